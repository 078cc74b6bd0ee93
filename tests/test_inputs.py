"""Study files and tables, through the real program."""

import json
import re

import h5py
import numpy as np
import pytest
from programs import ROOT, ensemble, public_data

SETTINGS_PAGE = (ROOT / "docs" / "settings.md").read_text()
HISTOGRAM = np.array([[1, 144], [2, 36], [3, 16], [4, 9]])


def test_the_settings_page_ends_with_the_programs_reference():
    short = ensemble("settings", "--short").stdout
    assert SETTINGS_PAGE[SETTINGS_PAGE.index("### [ensemble]") :] == short
    tabled = re.findall(r"^\| `(\S+)` \| (.*?) \|", ensemble("settings").stdout, re.M)
    assert tabled == re.findall(r"^- `([^ `]+)(?: = )?(.*?)`", short, re.M)
    assert ("nodes", "2000") in tabled


def test_the_examples_of_the_settings_page_are_accepted(tmp_path):
    study = tmp_path / "study.ini"
    study.write_text("\n".join(re.findall(r"```ini\n(.*?)```", SETTINGS_PAGE, re.S)))
    overrides = re.findall(r"^\| `--set (\S+)`", SETTINGS_PAGE, re.M)
    resolved = ensemble(study, "--dry-run", *(f"--set={each}" for each in overrides)).stdout
    for line in ["param.rho = 28", "window = 200", "reservoir.nodes = 200, 400"]:
        assert line in resolved.splitlines()


def test_a_mistyped_key_gives_one_message_on_several_ranks(tmp_path):
    study = tmp_path / "study.ini"
    study.write_bytes(b"[task.a]\rsystem = lorenz\r[reservoir]\r  Nodse = 50\r")
    errors = ensemble(study, "--dry-run", ranks=2, status=2).stderr
    assert (
        errors.count("study.ini:4: unknown key 'Nodse' in [reservoir]; did you mean 'nodes'") == 1
    )


def save_with_numpy(path):
    np.savetxt(path, HISTOGRAM, header="size count")
    return path


def save_as_a_german_spreadsheet(path):
    rows = "".join(f"{size};{count},00\r\n" for size, count in HISTOGRAM)
    path.write_bytes(f"Größen;\r\n;\r\nGröße;Anzahl\r\n{rows};\r\n".encode("utf-8-sig"))
    return path


def save_with_h5py(path):
    with h5py.File(path, "w") as file:
        file.create_dataset("run 1/sizes", data=HISTOGRAM.astype(">i2"), compression="gzip")
    return f"{path}:/run 1/sizes"


@pytest.mark.parametrize("save", [save_with_numpy, save_as_a_german_spreadsheet, save_with_h5py])
def test_a_histogram_fits_however_it_was_saved(tmp_path, save):
    fit = json.loads(ensemble("fit", save(tmp_path / "sizes"), "--range", "1:4", "--json").stdout)
    assert fit["ml"]["n"] == 205
    assert fit["ml"]["gamma"] == pytest.approx(-2, abs=1e-5)


@pytest.mark.parametrize(
    ("name", "columns", "rows"),
    [
        ("santafe_laser.txt", "1", 10093),
        ("SN_m_tot_V2.0.csv", "4", 3285),
        ("beninca_interp_short_allsystem.csv", "green flagellates, Bacteria", 692),
    ],
)
def test_public_series_load_with_every_row(tmp_path, name, columns, rows):
    study = tmp_path / "study.ini"
    study.write_text(f"[task.a]\nfile = {public_data(name)}\ncolumns = {columns}\n")
    ensemble(study, "--dry-run", f"--set=task.rows=1:{rows}")
    refusal = ensemble(study, "--dry-run", f"--set=task.rows=1:{rows + 1}", status=2)
    assert f"{rows} rows" in refusal.stderr
