"""The main command's answers to studies that fail, and `show`."""

import csv
import io
import json
import os
import pty
import random
import re
import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from programs import ENVIRONMENT, ROOT, command, ensemble, public_data
from studies import arguments, assert_same, attributes, read, study


def test_help_and_version_are_printed_once():
    assert ensemble("--version", ranks=3).stdout.count("rc_ensemble") == 1
    text = ensemble("--help").stdout
    assert all(word in text for word in ("--set", "show", "fit", "export", "forecast", "search"))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "STUDY.ini"),
        (["absent.ini"], "absent.ini"),
        (["a.ini", "--frobnicate"], "--frobnicate"),
        (["a.ini", "-o"], "needs a value"),
        ([ROOT / "inputs/lorenz.ini", "--set", "reservoir.node=5"], "nodes"),
        ([ROOT / "inputs/lorenz.ini", "--set", "training.steps=100"], "washout"),
        ([ROOT / "inputs/lorenz.ini", "--set", "task.param.rho=5"], "fixed point"),
    ],
)
def test_bad_input_gets_one_message(words, cause):
    errors = ensemble(*words, ranks=2, status=2).stderr
    (message,) = [line for line in errors.splitlines() if line.startswith("rc_ensemble:")]
    assert cause in message
    assert not list(Path().iterdir())


@pytest.mark.parametrize("path", sorted((ROOT / "inputs").rglob("*.ini")), ids=lambda p: p.name)
def test_every_preset_resolves(path):
    if path.name == "attractors.ini":  # it is the first half of a study, as its head says
        halves = path.read_text() + (path.parent / "systems/lorenz.ini").read_text()
        path = Path("joined.ini")
        path.write_text(halves)
    for name in re.findall(r"^file = (\S+)", path.read_text(), re.M):
        Path(name).symlink_to(public_data(name))
        path = Path(shutil.copy(path, "."))
    Path("resolved.ini").write_text(ensemble(path, "--dry-run").stdout)
    assert ensemble("resolved.ini", "--dry-run").stdout == Path("resolved.ini").read_text()


def test_dry_run_predicts_the_file_and_config_repeats_it():
    planned = study("lorenz", "out.h5", "--dry-run", ensemble__replicas=30).stdout
    assert not list(Path().iterdir())
    study(ensemble__replicas=30)
    megabytes = float(planned.split("disk: ")[1].split()[0])
    assert Path("out.h5").stat().st_size / 1e6 == pytest.approx(megabytes, rel=0.15)
    Path("again.ini").write_bytes(read("out.h5", "config"))
    ensemble("again.ini")
    assert_same("out.h5", "again.h5")


def test_every_dataset_is_described():
    study(diagnostics__spectra=True, diagnostics__exponents=True, validation__one_step=50)
    names = []
    with h5py.File("out.h5") as file:
        file.visit(names.append)
        datasets = [file[name] for name in names if isinstance(file[name], h5py.Dataset)]
        assert len(datasets) > 30
        assert all(each.attrs["description"] and each.attrs["units"] for each in datasets)


@pytest.mark.parametrize("ranks", [None, 3])
def test_a_hopeless_study_stops_early_with_a_diagnosis(ranks):
    hopeless = {
        "reservoir__spectral_radius": 5,
        "reservoir__symmetric": False,
        "ensemble__give_up_after": 7,
    }
    for _ in range(2):
        done = study(ranks=ranks, status=3, **hopeless)
        assert "0 of 6 replicas after 7 attempts" in done.stdout
        assert "does not synchronise" in done.stdout
    assert attributes("out.h5", "/")["complete"] == 0
    assert list(read("out.h5", "attempts/accepted")) == [0] * 7


def test_what_was_found_is_written_when_attempts_run_out():
    study(
        status=3,
        ensemble__replicas=12,
        ensemble__attempts_per_replica=1,
        validation__min_valid_time=6,
    )
    accepted = read("out.h5", "attempts/accepted")
    assert len(accepted) == 12
    task, valid_time = (
        attributes("out.h5", "tasks/lorenz"),
        read("out.h5", "tasks/lorenz/valid_time"),
    )
    assert task["median_valid_time"] == pytest.approx(np.median(valid_time[accepted == 1]))
    assert task["attempts_median_valid_time"] == pytest.approx(np.median(valid_time))
    assert 0 < accepted.sum() == len(read("out.h5", "networks/gain")) < 12


@pytest.mark.parametrize("symmetric", [True, False])
def test_a_matrix_without_a_radius_is_rejected_by_name(symmetric):
    study(
        reservoir__nodes=5,
        reservoir__density=0.012,
        reservoir__symmetric=symmetric,
        ensemble__accept="all",
        ensemble__replicas=2,
        ensemble__attempts_per_replica=100,
        ensemble__give_up_after=200,
    )
    assert ",0,zero_radius," in ensemble("show", "out.h5", "--attempts").stdout
    assert np.isfinite(read("out.h5", "networks/gain")).all()
    assert np.isfinite(read("out.h5", "tasks/lorenz/example/forecast")).all()


@pytest.mark.parametrize("rows", [49, 50, 51])
def test_regression_without_ridge_is_finite_or_rejected(rows):
    words = arguments(
        reservoir__nodes=50, training__steps=100 + rows, training__ridge=0, ensemble__accept="all"
    )
    done = subprocess.run(command("rc_ensemble", *words), env=ENVIRONMENT, capture_output=True)
    assert done.returncode in (0, 3)
    assert np.isfinite(read("out.h5", "networks/W_out")).all()
    table = csv.DictReader(io.StringIO(ensemble("show", "out.h5", "--attempts").stdout))
    assert all(row["accepted"] == "1" or row["reason"] == "singular" for row in table)


def test_a_shared_series_is_shared_and_pointed_out():
    done = study(ensemble__series="shared")
    assert "share one series" in done.stdout
    assert np.ptp(read("out.h5", "tasks/lorenz/scale"), axis=0).max() == 0


@pytest.mark.parametrize("ranks", [None, 2])
def test_progress_is_redrawn_on_a_terminal_only(ranks):
    assert "\r" not in study(output="log.h5", ranks=ranks).stderr
    ours, theirs = pty.openpty()
    words = command("rc_ensemble", *arguments(), ranks=ranks)
    subprocess.run(words, env=ENVIRONMENT, stdout=subprocess.DEVNULL, stderr=theirs, check=True)
    assert b"\r6/6 replicas" in os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)


def test_show_gives_the_stored_numbers_and_keeps_names_text():
    name = '=SUM(A1,"é")'
    Path("named.ini").write_text(f"[task.{name}]\nsystem = lorenz\n")
    done = study(Path("named.ini"))
    assert ensemble("show", "out.h5", ranks=2).stdout == done.stdout
    p, valid_time = (read("out.h5", f"tasks/{name}/{key}") for key in ("p", "valid_time"))
    task = json.loads(ensemble("show", "out.h5", "--json").stdout)["tasks"][name]
    np.testing.assert_allclose(task["p"], p)
    np.testing.assert_allclose(task["valid_time"], valid_time)

    sizes = list(csv.DictReader(io.StringIO(ensemble("show", "out.h5", "--csv").stdout)))
    assert all(float(row["p"]) == p[int(row["s"])] for row in sizes)
    assert sum(float(row["p"]) for row in sizes) == pytest.approx(1)
    attempts = list(csv.DictReader(io.StringIO(ensemble("show", "out.h5", "--attempts").stdout)))
    assert [float(row["valid_time"]) for row in attempts] == list(valid_time)
    assert {row["task"] for row in sizes + attempts} == {"'" + name}


def test_foreign_and_future_files_get_a_message():
    Path("text.h5").write_text("1 2 3")
    with h5py.File("foreign.h5", "w") as file:
        file["x"] = [1, 2]
    study(output="future.h5")
    with h5py.File("future.h5", "r+") as file:
        file.attrs["format_version"] = 99
    Path("cut.h5").write_bytes(Path("future.h5").read_bytes()[:5000])
    causes = {"text": "not an HDF5", "foreign": "not a result", "future": "99", "cut": "damaged"}
    for name, cause in causes.items():
        assert cause in ensemble("show", f"{name}.h5", status=2).stderr
        assert cause in study(output=f"{name}.h5", status=2).stderr


@pytest.mark.parametrize("density", [0.4, 0.03])
def test_damage_never_crashes(density):
    tiny = {"reservoir__nodes": 60, "ensemble__replicas": 2, "ensemble__accept": "all"}
    study(reservoir__density=density, output__example=False, **tiny)
    whole, chance, statuses = Path("out.h5").read_bytes(), random.Random(2), set()
    for _ in range(25):
        data = bytearray(whole)
        for _ in range(chance.choice([1, 3, 30])):
            data[chance.randrange(len(data))] = chance.randrange(256)
        Path("damaged.h5").write_bytes(data)
        for words in (["show", "--json"], ["forecast", "--steps", 3], ["fit", "--resamples", 5]):
            line = command("rc_ensemble", *words, "damaged.h5")
            statuses.add(subprocess.run(line, env=ENVIRONMENT, capture_output=True).returncode)
    assert statuses == {0, 2}


def test_the_study_file_is_never_the_output():
    text = "[task.lorenz]\nsystem = lorenz\n"
    Path("study.ini").write_text(text)
    assert "is the input" in ensemble("study.ini", "-o", "./study.ini", "--force", status=2).stderr
    assert Path("study.ini").read_text() == text


@pytest.mark.parametrize("words", [["own.ini"], ["search", "own.ini", "-o", "own.h5"]])
def test_a_series_is_never_the_output(words):
    with h5py.File("own.h5", "w") as file:
        file["x"] = np.sin(np.arange(900))
    Path("own.ini").write_text("[task.own]\nfile = own.h5:/x\n")
    assert "is the input" in ensemble(*words, "--force", status=2).stderr
    assert len(read("own.h5", "x")) == 900


def test_too_many_steps_in_all_are_refused():
    Path("many.ini").write_text("".join(f"[task.t{i}]\nsystem = lorenz\n" for i in range(24)))
    assert "training.steps" in study(Path("many.ini"), status=2, training__steps=10**8).stderr


def test_a_column_of_times_is_not_learned():
    times = np.arange(900)
    np.savetxt(
        "flow.csv", np.c_[times, np.sin(times)], delimiter=",", header="time,flow", comments=""
    )
    Path("own.ini").write_text("[task.own]\nfile = flow.csv\n")
    assert "'time') only rises" in ensemble("own.ini", "--dry-run", status=2).stderr
    ensemble("own.ini", "--dry-run", "--set", "task.columns=flow")


def test_an_output_at_rest_is_never_proficient():
    times = np.arange(900)
    np.savetxt("fading.txt", np.sin(0.3 * times) * np.exp(-times / 60))
    Path("own.ini").write_text(
        "[reservoir]\nnodes = 50\nspectral_radius = 0.5\n[task.own]\nfile = fading.txt\n"
    )
    ensemble(
        "own.ini", "--set", "ensemble.replicas=2", "--set", "ensemble.give_up_after=3", status=3
    )
    assert (
        np.abs(read("own.h5", "tasks/own/deviation") - read("own.h5", "tasks/own/d0")).max() < 0.1
    )


def test_tasks_that_nothing_tells_apart_are_diagnosed():
    Path("two.ini").write_text("[task.a]\nsystem = lorenz\n[task.b]\nsystem = rossler\n")
    done = study(Path("two.ini"), status=3, ensemble__give_up_after=2)
    assert "same label and shift" in done.stdout


def test_a_result_given_as_a_study_is_pointed_to_show():
    study()
    assert "rc_ensemble show" in ensemble("out.h5", status=2).stderr
