"""rc_ensemble search, through the real program."""

import configparser
import csv
import shutil
import signal
import subprocess
import time

import h5py
import numpy as np
import pytest
from programs import ENVIRONMENT, ROOT, command, ensemble, public_data

STUDY = """
[reservoir]
nodes = 40
[training]
steps = 400
[validation]
steps = 300
[task.lorenz]
system = lorenz
lyapunov = 1
transient = 20
window_start = 100
[fit]
resamples = 0
[output]
networks = 0
[search]
trials = 22
population = 6
"""
OUTPUTS = ("best.ini", "best.trials.csv")


def sets(*settings):
    return [word for setting in settings for word in ("--set", setting)]


def search(folder, *settings, force=False, **options):
    study = folder / "study.ini"
    if not study.exists():
        study.write_text(STUDY)
    flags = ["--force"] if force else []
    return ensemble("search", study, "-o", folder / "best.ini", *sets(*settings), *flags, **options)


def trials_in(folder):
    with (folder / "best.trials.csv").open() as stream:
        return list(csv.DictReader(stream))


def outputs_in(folder):
    return [(folder / name).read_text() for name in OUTPUTS]


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def computed_first_generation(done):
    return any(line.startswith("6/22 trials") for line in done.stderr.splitlines())


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reference")
    assert computed_first_generation(search(folder))
    return folder


def interrupt(folder, number, *settings, study=STUDY):
    """Signals a search once it has journalled about 25 attempts, and returns its status."""
    (folder / "study.ini").write_text(study)
    words = ["search", folder / "study.ini", "-o", folder / "best.ini", *sets(*settings)]
    journal = folder / "best.ini.journal" / "run1-rank0.journal"
    with subprocess.Popen(command("rc_ensemble", *words), env=ENVIRONMENT) as job:
        while job.poll() is None and not (journal.exists() and journal.stat().st_size >= 1000):
            time.sleep(0.001)
        job.send_signal(number)
    return job.returncode


@pytest.mark.parametrize("objective", ["deviation", "valid_time", "one_step"])
def test_scores_are_those_of_an_ordinary_run(tmp_path, objective):
    search(tmp_path, f"search.objective={objective}", "search.trials=8", "search.seeds=2")
    trials = trials_in(tmp_path)
    (winner,) = [trial for trial in trials if trial["state"] == "winner"]
    finals = [float(trial[f"final_{objective}"]) for trial in trials if trial["final_attempts"]]
    pick = max if objective == "valid_time" else min
    assert len(finals) == 6
    assert float(winner[f"final_{objective}"]) == pick(finals)

    result = tmp_path / "best.h5"
    every_attempt = sets("ensemble.accept=all", "ensemble.replicas=24")
    ensemble(tmp_path / "best.ini", "-o", result, *every_attempt)
    with h5py.File(result) as file:
        task = file["tasks/lorenz"]
        if objective == "deviation":
            scores = np.abs(task["deviation"][:] - task["d0"][:])
        else:
            scores = task["valid_time" if objective == "valid_time" else "one_step_error"][:]
        proficient = file["attempts/reason"][16:] == 0
    first = 2 * int(winner["trial"])
    assert float(winner[objective]) == pytest.approx(scores[first : first + 2].mean(), rel=1e-12)
    assert pick(finals) == pytest.approx(scores[16:].mean(), rel=1e-12)
    assert int(winner["final_proficient"]) == proficient.sum()


def test_every_trial_is_written(reference):
    trials = trials_in(reference)
    assert [int(trial["generation"]) for trial in trials] == [n // 6 for n in range(22)]
    pruned = [trial for trial in trials if trial["state"] == "pruned"]
    assert pruned
    assert all(int(trial["attempts"]) < 3 and trial["generation"] != "0" for trial in pruned)
    assert names_in(reference) == [*OUTPUTS, "study.ini"]


@pytest.mark.parametrize("ranks", [2, 8])
def test_any_rank_count_gives_the_same_files(reference, tmp_path, ranks):
    done = search(tmp_path, ranks=ranks)
    assert outputs_in(tmp_path) == outputs_in(reference)
    assert done.stdout.count(" won: ") == 1


def test_groups_of_ranks_search_together(tmp_path):
    few = ("search.trials=4", "search.seeds=1", "parallel.ranks_per_replica=2")
    search(tmp_path, *few, ranks=2)
    one_group = outputs_in(tmp_path)
    search(tmp_path, *few, ranks=4, force=True)
    assert outputs_in(tmp_path) == one_group


def test_the_seed_decides_the_trials(reference, tmp_path):
    search(tmp_path, "ensemble.seed=2", "search.trials=1")
    assert trials_in(tmp_path)[0]["reservoir.leak"] != trials_in(reference)[0]["reservoir.leak"]


@pytest.mark.parametrize(("number", "status"), [(signal.SIGKILL, -9), (signal.SIGUSR1, 75)])
def test_an_interrupted_search_resumes(reference, tmp_path, number, status):
    assert interrupt(tmp_path, number) == status
    assert not (tmp_path / "best.ini").exists()
    done = search(tmp_path, ranks=2)
    assert outputs_in(tmp_path) == outputs_in(reference)
    assert not computed_first_generation(done)
    assert "\nFinal" in done.stderr
    assert names_in(tmp_path) == [*OUTPUTS, "study.ini"]


def test_wall_time_stops_a_search(reference, tmp_path):
    search(tmp_path, "parallel.wall_time=0.001", status=75)
    search(tmp_path, "parallel.wall_time=1000")
    assert outputs_in(tmp_path) == outputs_in(reference)


def test_a_series_is_searched_over_large_ridges_unless_it_began_without(tmp_path):
    np.savetxt(tmp_path / "series.txt", np.random.default_rng(1).standard_normal(600))
    study = "[reservoir]\nnodes = 40\n[task.a]\nfile = series.txt\n[search]\ntrials = 40\n"

    def largest_ridge(**options):
        search(tmp_path, **options)
        return max(float(trial["training.ridge"]) for trial in trials_in(tmp_path))

    as_release_1 = "search.training.ridge=1e-8:1e-2 log"
    assert interrupt(tmp_path, signal.SIGUSR1, as_release_1, study=study) == 75
    assert largest_ridge(ranks=2) <= 0.01
    assert largest_ridge(force=True) > 1


def test_unfinished_work_is_not_lost_to_a_changed_study(reference, tmp_path):
    assert interrupt(tmp_path, signal.SIGUSR1, "search.trials=20") == 75
    for change, named in [
        ("reservoir.nodes=41", "reservoir.nodes"),
        ("search.objective=valid_time", "search.objective"),
        ("search.trials=19", "search.trials"),
        ("search.reservoir.leak=0.5:1", "reservoir.leak"),
    ]:
        assert named in search(tmp_path, change, status=2).stderr
    assert "finished attempts" in search(tmp_path).stderr  # now with two more trials
    assert outputs_in(tmp_path) == outputs_in(reference)


def test_force_reuses_nothing_of_another_study(reference, tmp_path):
    assert interrupt(tmp_path, signal.SIGUSR1, "search.objective=valid_time") == 75
    assert "finished attempts" not in search(tmp_path, force=True).stderr
    assert outputs_in(tmp_path) == outputs_in(reference)


def test_force_resumes_the_same_search(reference, tmp_path):
    assert interrupt(tmp_path, signal.SIGUSR1) == 75
    assert not computed_first_generation(search(tmp_path, force=True))
    assert outputs_in(tmp_path) == outputs_in(reference)


@pytest.mark.parametrize("name", OUTPUTS)
def test_existing_files_are_kept(tmp_path, name):
    (tmp_path / name).write_text("mine")
    assert "--force" in search(tmp_path, status=2).stderr
    assert (tmp_path / name).read_text() == "mine"
    assert names_in(tmp_path) == [name, "study.ini"]


def test_a_file_that_appears_meanwhile_is_kept(reference, tmp_path):
    assert interrupt(tmp_path, signal.SIGUSR1) == 75
    (tmp_path / "best.ini").write_text("mine")
    search(tmp_path, status=2)
    assert (tmp_path / "best.ini").read_text() == "mine"
    (tmp_path / "best.ini").unlink()
    assert "computed" not in search(tmp_path).stderr
    assert outputs_in(tmp_path) == outputs_in(reference)


def test_trials_that_cannot_run_stop_nothing(tmp_path):
    search(tmp_path, "search.training.steps=10:200", "search.reservoir.leak=off", "search.seeds=1")
    trials = trials_in(tmp_path)
    invalid = [trial["state"] == "invalid" for trial in trials]
    assert any(invalid)
    assert invalid == [int(trial["training.steps"]) <= 100 for trial in trials]
    best = configparser.ConfigParser()
    best.read(tmp_path / "best.ini")
    assert best["reservoir"]["leak"] == "0.85"


SEARCHED = "reservoir.density reservoir.input_scale reservoir.leak reservoir.spectral_radius"


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (["sweep.reservoir.leak=0.5,0.6"], "[sweep]"),
        (["search.training.steps=10:50"], "training.washout"),
        (["search.reservoir.nodes=40:65536", "training.steps=50000000"], "memory"),
        (
            [
                f"search.{key}=off"
                for key in [*SEARCHED.split(), "training.ridge", "training.noise"]
            ],
            "nothing to search",
        ),
    ],
)
def test_bad_studies_are_refused(tmp_path, settings, words):
    assert words in search(tmp_path, *settings, status=2).stderr
    assert names_in(tmp_path) == ["study.ini"]


def test_rows_outside_the_study_play_no_part(tmp_path):
    (tmp_path / "study.ini").write_text(
        "[reservoir]\nnodes = 20\n[task.wave]\nfile = wave.txt\nrows = 1:400\n"
        "[search]\ntrials = 8\npopulation = 4\nobjective = one_step\n"
    )
    wave = np.sin(0.3 * np.arange(600)) + np.sin(0.71 * np.arange(600))
    np.savetxt(tmp_path / "wave.txt", wave)
    search(tmp_path)
    before = outputs_in(tmp_path)
    wave[400:] *= 5
    np.savetxt(tmp_path / "wave.txt", wave)
    search(tmp_path, force=True)
    assert outputs_in(tmp_path) == before
    assert "holds out" in search(tmp_path, "training.steps=399", force=True, status=2).stderr


def test_the_winners_error_stands_beside_the_baselines(tmp_path):
    (tmp_path / "study.ini").write_text(
        "[reservoir]\nnodes = 20\n[training]\nsteps = 400\n[task.wave]\nfile = wave.txt\n"
        "[search]\ntrials = 4\npopulation = 4\nobjective = one_step\n"
    )
    wave = np.sin(0.3 * np.arange(600)) + np.sin(0.71 * np.arange(600))
    np.savetxt(tmp_path / "wave.txt", wave)
    printed = search(tmp_path).stdout
    last_row = float(printed.split("on the same rows")[1].split()[0])
    assert last_row == pytest.approx(np.diff(wave[400:]).std() / wave[401:].std(), rel=0.01)
    assert "loses to the linear autoregression" in printed


def test_a_short_search_forecasts_the_laser(tmp_path):
    """0.0388 is ReservoirPy's error on these rows, with 500 nodes and tuned by validation."""
    series = public_data("santafe_laser.txt")
    shutil.copy(series, tmp_path)
    shutil.copy(ROOT / "inputs" / "laser.ini", tmp_path / "study.ini")
    search(tmp_path, "search.trials=60", "search.population=12", "search.seeds=1")
    result = tmp_path / "laser.h5"
    settings = sets("training.steps=3999", "ensemble.replicas=3", "fit.resamples=0")
    ensemble(tmp_path / "best.ini", "-o", result, *settings)
    table = ensemble("forecast", result, "--input", series, "--rows", "4001:5000").stdout
    forecast = np.loadtxt(table.splitlines(), delimiter=",", skiprows=1, usecols=1)
    truth = np.loadtxt(series)[4000:5000]
    assert np.sqrt(np.mean((forecast - truth) ** 2)) / truth.std() < 0.0388


def test_the_two_attractor_preset_can_be_searched(tmp_path):
    shutil.copy(ROOT / "inputs" / "search_multi2.ini", tmp_path / "study.ini")
    search(tmp_path, "reservoir.nodes=30", "search.trials=1", "search.seeds=1")
    result = tmp_path / "two.h5"
    settings = sets("ensemble.accept=all", "ensemble.replicas=1", "fit.resamples=0")
    ensemble(tmp_path / "best.ini", "-o", result, *settings)
    with h5py.File(result) as file:
        misses = [abs(task["deviation"][0] - task["d0"][0]) for task in file["tasks"].values()]
    assert len(misses) == 2
    assert float(trials_in(tmp_path)[0]["deviation"]) == pytest.approx(np.mean(misses), rel=1e-12)
