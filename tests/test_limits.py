"""What cannot work is refused before any work, and what was not learned is not proficient."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from programs import BIN, ENVIRONMENT, ROOT, ensemble, run
from studies import read

TINY = "[reservoir]\nnodes = 30\n[ensemble]\nreplicas = 3\n[fit]\nresamples = 10\n"


def file_study(values, tasks, more=""):
    np.savetxt("series.txt", values)
    sections = "".join(f"[task.t{i}]\nfile = series.txt\n" for i in range(tasks))
    Path("study.ini").write_text(TINY + sections + more)
    return "study.ini"


@pytest.mark.parametrize("flags", [[], ["--dry-run"]])
@pytest.mark.parametrize(
    "steps", ["[training]\nsteps = 390\n", "[sweep]\ntraining.steps = 300, 390\n"]
)
def test_too_few_rows_for_a_warm_start(steps, flags):
    study = file_study(np.sin(np.arange(400) / 5), 2, steps)
    errors = ensemble(study, *flags, status=2).stderr
    assert "[task.t0]: a recall needs more than its 15 warm-start rows" in errors
    assert sorted(os.listdir()) == ["series.txt", "study.ini"]


@pytest.mark.parametrize("tasks", [1, 2])
def test_a_series_whose_first_forecast_is_wrong_is_not_proficient(tasks):
    values = np.sin(2.5 * np.arange(400))  # repeating the last row fails at once
    values[300:] *= -1  # and so does any forecast of the held-out rows
    values[315:] *= -1
    study = file_study(values, tasks, "[validation]\ndeviation_tolerance = 2\n")
    options = ["--set", "ensemble.give_up_after=6"]
    ensemble(study, *options, status=3)
    assert not read("study.h5", "attempts/accepted").any()
    assert 2 in read("study.h5", "attempts/reason")
    ensemble(study, "-o", "any.h5", *options, "--set", "validation.min_valid_time=0")


@pytest.mark.parametrize(
    ("settings", "needed"),
    [
        (["reservoir.nodes=65536", "training.steps=70000"], 3),
        (["reservoir.nodes=60000", "diagnostics.spectra=true", "task.window=150000"], 5),
    ],
)
def test_a_block_too_large_for_scalapack_names_the_group_that_would_do(settings, needed):
    def dry_run(group, status):
        chosen = [*settings, "validation.steps=160000", f"parallel.ranks_per_replica={group}"]
        options = [word for setting in chosen for word in ("--set", setting)]
        return ensemble(ROOT / "inputs" / "lorenz.ini", "--dry-run", *options, status=status)

    for group in {2, needed - 1}:
        assert f"ranks_per_replica = {needed} or more" in dry_run(group, 2).stderr
    dry_run(needed, 0)
    dry_run(1, 0)


@pytest.mark.parametrize("variable", ["PMIX_RANK", "PMI_RANK"])
def test_an_inherited_rank_silences_no_command(variable):
    commands = {
        "rc_ensemble": ["fit", "show", "compare", "export", "forecast", "settings"],
        "rc_dde": ["fold", "unfold", "check", "signals", "run", "train", "test"],
    }
    for program, names in commands.items():
        for name in names:
            assert program in run(program, name, "absent", status=2, env={variable: "1"}).stderr


def test_a_script_runs_its_command_on_every_rank():
    for rank in range(2):
        Path(f"{rank}.txt").write_text("1 144\n2 36\n3 16\n4 9\n")
    script = '"$1" fit $RANK.txt >$RANK.out\nexit $?\n'
    Path("each.sh").write_text("RANK=${PMIX_RANK:-$PMI_RANK}\n" + script)
    words = ["mpirun", "-n", "2", "sh", "each.sh", BIN / "rc_ensemble"]
    subprocess.run(words, env=ENVIRONMENT, check=True, timeout=60)
    assert "gamma" in Path("1.out").read_text() == Path("0.out").read_text()
