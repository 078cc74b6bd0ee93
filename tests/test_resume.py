"""Nothing is lost: kills, signals, full disks, and running again on a finished result."""

import os
import random
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from studies import (
    arguments,
    assert_same,
    children,
    computed,
    read,
    signal_all,
    started,
    study,
    wait_for,
)

LONG = {"ensemble__replicas": 60, "reservoir__nodes": 200, "validation__min_valid_time": 6}
JOURNALS = Path("out.h5.journal")


@pytest.fixture(scope="module")
def uninterrupted(tmp_path_factory):
    path = tmp_path_factory.mktemp("reference") / "out.h5"
    study(output=path, **LONG)
    return path


def attempts(path):
    return len(read(path, "attempts/accepted"))


def test_killed_at_random_moments(uninterrupted):
    chance = random.Random(1)
    kills_while_writing = 0
    for run, ranks in enumerate([3, 1, 5, 2, 4, 3, 2], start=1):
        with started(arguments(**LONG), ranks) as job:
            writing = run > 4
            if writing:
                wait_for(job, JOURNALS, "draft-*")
                time.sleep(chance.uniform(0, 0.01))
            if not writing and wait_for(job, JOURNALS, f"run{run}-*.journal"):
                time.sleep(chance.uniform(0, 0.02))
            signal_all(job, signal.SIGKILL)
        kills_while_writing += writing and not Path("out.h5").exists()
    assert kills_while_writing > 0
    study(ranks=2, **LONG)
    assert_same("out.h5", uninterrupted)
    assert not JOURNALS.exists()


def stop_early(ranks):
    with started(arguments(**LONG), ranks) as job:
        assert wait_for(job, JOURNALS, "*.journal")
        job.send_signal(signal.SIGUSR1)
        _, errors = job.communicate(timeout=60)
    assert job.returncode == 75
    assert errors.count("the same command resumes") == 1
    assert not Path("out.h5").exists()
    return computed(subprocess.CompletedProcess("", 75, "", errors))


@pytest.mark.parametrize("ranks", [None, 3])
def test_a_signal_stops_and_only_the_rest_is_computed(uninterrupted, ranks):
    before = stop_early(ranks)
    assert before + computed(study(**LONG)) == attempts(uninterrupted)
    assert_same("out.h5", uninterrupted)


@pytest.mark.parametrize("damage", ["cut", "flip"])
def test_a_damaged_journal_loses_only_its_end(uninterrupted, damage):
    before = stop_early(None)
    (journal,) = JOURNALS.glob("*.journal")
    data = bytearray(journal.read_bytes())
    data[-20] ^= 1
    journal.write_bytes(data[:-20] if damage == "cut" else data)
    assert before + computed(study(**LONG)) == attempts(uninterrupted) + 1
    assert_same("out.h5", uninterrupted)


def test_wall_time(uninterrupted):
    study(ranks=2, status=75, parallel__wall_time=0.01, **LONG)
    study(ranks=2, parallel__wall_time="1h", **LONG)
    assert_same("out.h5", uninterrupted, ignore=["config"])


def test_unfinished_work_is_not_discarded_by_another_study():
    stop_early(None)
    assert "reservoir.nodes" in study(status=2).stderr
    assert list(JOURNALS.glob("*.journal"))
    study("lorenz", "out.h5", "--force")
    study(output="fresh.h5")
    assert_same("out.h5", "fresh.h5")


def test_unfinished_work_is_not_discarded_by_a_smaller_ensemble():
    stop_early(None)
    assert (
        "ensemble.replicas is 1, not 60"
        in study(status=2, **LONG | {"ensemble__replicas": 1}).stderr
    )
    assert list(JOURNALS.glob("*.journal"))


def test_a_finished_result_is_only_summarised():
    first = study()
    written = Path("out.h5").stat().st_mtime_ns
    again = study(ranks=2, parallel__wall_time="2h")
    assert (again.stdout, again.stderr) == (first.stdout, "")
    assert Path("out.h5").stat().st_mtime_ns == written


def test_more_replicas_extend_a_result(uninterrupted):
    study(**LONG | {"ensemble__replicas": 45, "output__networks": 1})
    before = attempts("out.h5")
    assert computed(study(**LONG)) == attempts(uninterrupted) - before
    assert_same("out.h5", uninterrupted)


@pytest.mark.parametrize(
    ("change", "recounted"), [({"task__fit_range": "2:12"}, 0), ({"task__threshold": 0.9}, 6)]
)
def test_statistics_change_without_training(change, recounted):
    study()
    readouts = read("out.h5", "networks/W_out")
    # Training with another BLAS kernel would change the readouts' last bits.
    assert computed(study(env={"OPENBLAS_CORETYPE": "Nehalem"}, **change)) == recounted
    assert np.array_equal(read("out.h5", "networks/W_out"), readouts)
    study(output="fresh.h5", **change)
    assert_same("out.h5", "fresh.h5", ignore=["tasks/lorenz/fit"])
    assert "[2, 12]" in study(**change).stdout or recounted


@pytest.mark.parametrize(
    "change",
    [
        {"reservoir__leak": 0.8},
        {"ensemble__seed": 2},
        {"ensemble__replicas": 3},
        {"task__dt": 0.04},
    ],
)
def test_a_change_to_the_replicas_is_refused(change):
    study()
    before = Path("out.h5").read_bytes()
    assert next(iter(change)).split("__")[1] in study(status=2, **change).stderr
    assert Path("out.h5").read_bytes() == before
    assert not JOURNALS.exists()


def test_changed_data_is_refused():
    Path("own.ini").write_text("[task.own]\nfile = series.txt\n")
    for frequency, status in [(0.3, 0), (0.31, 2)]:
        np.savetxt("series.txt", np.sin(frequency * np.arange(3000)))
        done = study(Path("own.ini"), status=status, ensemble__accept="all")
    assert "file have changed" in done.stderr


def test_force_replaces_only_once_the_new_result_is_whole(uninterrupted):
    Path("out.h5").write_text("precious")
    assert "--force" in study(status=2, **LONG).stderr
    with started([*arguments(**LONG), "--force"]) as job:
        assert wait_for(job, JOURNALS, "*.journal")
    assert Path("out.h5").read_text() == "precious"
    assert computed(study("lorenz", "out.h5", "--force", **LONG)) <= attempts(uninterrupted)
    assert_same("out.h5", uninterrupted)


def test_a_second_job_on_one_output_is_refused(uninterrupted):
    with started(arguments(**LONG)) as job:
        assert wait_for(job, JOURNALS, "*.journal")
        job.send_signal(signal.SIGSTOP)
        assert "another job" in study("lorenz", "out.h5", "--force", status=2, **LONG).stderr
        job.send_signal(signal.SIGCONT)
        assert job.wait(120) == 0
    assert_same("out.h5", uninterrupted)


@pytest.mark.parametrize("output", ["missing/out.h5", "/proc/out.h5", "."])
def test_an_unwritable_output_is_found_first(output):
    done = study(output=output, status=2, ranks=2)
    assert done.stderr.count("cannot write") == 1
    assert "replicas" not in done.stderr


def test_the_death_of_one_rank_ends_the_job():
    with started(arguments(**LONG | {"ensemble__replicas": 5000}), ranks=3) as job:
        assert wait_for(job, JOURNALS, "*.journal")
        os.kill(children(job)[-1], signal.SIGKILL)
        assert job.wait(60) != 0


@pytest.fixture
def small_disk(tmp_path):
    """8 MB, mounted in a namespace of its own and reached through the process that holds it."""
    (tmp_path / "disk").mkdir()
    script = "mount -t tmpfs -o size=8m none disk && echo mounted && cat"
    with subprocess.Popen(
        ["unshare", "-rm", "sh", "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as holder:
        if not holder.stdout.readline():
            pytest.skip("no privilege to mount a small disk")
        yield Path(f"/proc/{holder.pid}/cwd/disk")


def test_too_little_disk_is_found_first(small_disk):
    done = study(output=small_disk / "out.h5", status=2, ensemble__replicas=5000)
    assert "MB of disk" in done.stderr
    assert not list(small_disk.iterdir())


@pytest.mark.parametrize("room", [0, 1_100_000])
def test_a_disk_that_fills_up(uninterrupted, small_disk, room):
    """With no room the journals fail; with some, the result does, in any of its datasets."""
    output = small_disk / "out.h5"
    with started(arguments(output=output, **LONG), ranks=4) as job:
        assert wait_for(job, f"{output}.journal", "*.journal")
        signal_all(job, signal.SIGSTOP)
        (small_disk / "ballast").write_bytes(bytes(shutil.disk_usage(small_disk).free - room))
        signal_all(job, signal.SIGCONT)
        _, errors = job.communicate(timeout=120)
    assert job.returncode == 1
    failures = [line for line in errors.splitlines() if "cannot write" in line]
    assert all("No space left" in line or "disk full" in line for line in failures), errors
    assert failures and any("run1-" in line for line in failures) == (room == 0), errors
    assert not output.exists()
    (small_disk / "ballast").unlink()
    again = computed(study(output=output, ranks=3, **LONG))
    assert again == 0 or not room
    shutil.copy(output, "out.h5")
    assert_same("out.h5", uninterrupted)
