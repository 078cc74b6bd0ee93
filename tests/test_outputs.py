"""Files that are in the way, locks, and folders that not all ranks share."""

import fcntl
import os
import shutil
import signal
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from dde_files import EXAMPLES
from programs import ENVIRONMENT, command
from studies import arguments, assert_same, computed, read, started, study, wait_for

MANY = {"ensemble__replicas": 30, "ensemble__accept": "all"}
FEW = MANY | {"ensemble__replicas": 2}
JOURNALS = Path("out.h5.journal")


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    path = tmp_path_factory.mktemp("whole") / "out.h5"
    study(output=path, **MANY)
    return path


def disturbed(words, act):
    """The status and the messages of a job that is held still for `act`."""
    with started(words) as job:
        assert wait_for(job, ".", "*.journal/*.journal")
        job.send_signal(signal.SIGSTOP)
        act()
        job.send_signal(signal.SIGCONT)
        _, errors = job.communicate(timeout=60)
    return job.returncode, errors


def test_a_file_that_appears_during_a_study_survives(whole):
    Path("out.new1.h5").write_text("older")
    status, errors = disturbed(arguments(**MANY), lambda: Path("out.h5").write_text("mine"))
    assert status == 1
    assert "the new work is in out.new2.h5" in errors
    assert [Path(name).read_text() for name in ("out.h5", "out.new1.h5")] == ["mine", "older"]
    assert_same("out.new2.h5", whole)
    assert not JOURNALS.exists()


def test_a_result_that_changes_while_it_is_extended_survives(whole):
    def annotate():
        with h5py.File("out.h5", "r+") as file:
            file["mine"] = [1, 2]

    study(**FEW)
    status, errors = disturbed(arguments(**MANY), annotate)
    assert status == 1
    assert "the new attempts are in out.h5.journal" in errors
    assert list(read("out.h5", "mine")) == [1, 2]
    assert len(read("out.h5", "replicas/attempt")) == 2
    assert computed(study(**MANY)) == 0
    assert_same("out.h5", whole, ignore=["mine"])


def test_a_file_that_appears_during_a_fold_survives():
    os.mkfifo("weights")
    words = command("rc_dde", "fold", "weights", "-o", "net.h5")
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as job:
        with open("weights", "w") as pipe:
            Path("net.h5").write_text("mine")
            pipe.write((EXAMPLES / "weights.txt").read_text())
        assert "the new work is in net.new1.h5" in job.communicate(timeout=60)[1]
    assert job.returncode == 1
    assert Path("net.h5").read_text() == "mine"
    assert h5py.is_hdf5("net.new1.h5")


def test_extending_follows_links_and_keeps_the_mode(whole):
    Path("store").mkdir()
    study(output="store/real.h5", **FEW)
    Path("store/real.h5").chmod(0o640)
    Path("store/latest.h5").symlink_to("real.h5")
    Path("out.h5").symlink_to("store/latest.h5")
    assert computed(study(ranks=2, **MANY)) == 28
    assert Path("out.h5").is_symlink()
    assert sorted(os.listdir("store")) == ["latest.h5", "real.h5"]
    assert Path("store/real.h5").stat().st_mode & 0o777 == 0o640
    assert_same("store/real.h5", whole)


def test_a_read_only_result_is_shown_but_not_extended():
    study(**FEW)
    Path("out.h5").chmod(0o444)
    before = Path("out.h5").read_bytes()
    study(**FEW)
    assert "read-only" in study(status=2, **MANY).stderr
    assert Path("out.h5").read_bytes() == before
    assert os.listdir() == ["out.h5"]


def test_a_lock_file_that_was_replaced_is_no_lock():
    """A run is held between opening and locking, while one job ends and another starts."""
    Path("pause.c").write_text("""
        #include <signal.h>
        #include <sys/syscall.h>
        #include <unistd.h>
        int fcntl(int file, int what, void *argument) {
          static int calls;
          if (what == SET_LOCK && !calls++) raise(SIGSTOP);
          return syscall(SYS_fcntl, file, what, argument);
        }""")
    subprocess.run(
        ["cc", f"-DSET_LOCK={fcntl.F_SETLK}", "-shared", "-fPIC", "pause.c", "-o", "pause.so"],
        check=True,
    )
    words = command("rc_dde", "train", EXAMPLES / "spirals.csv", "--epochs=1", "-o", "out.h5")
    env = ENVIRONMENT | {"LD_PRELOAD": "./pause.so", "ASAN_OPTIONS": "verify_asan_link_order=0"}
    with subprocess.Popen(words, env=env, stderr=subprocess.PIPE, text=True) as job:
        assert os.WIFSTOPPED(os.waitpid(job.pid, os.WUNTRACED)[1])
        (JOURNALS / "lock").unlink()
        with open(JOURNALS / "lock", "w") as lock:
            fcntl.lockf(lock, fcntl.LOCK_EX)
            job.send_signal(signal.SIGCONT)
            assert "another job" in job.communicate(timeout=60)[1]
    assert job.returncode == 2


def in_two_folders(words):
    """The messages of a job whose ranks work in the folders a and b, and which is refused."""
    ranks = [
        ["-n", "1", "-wdir", os.path.abspath(f), *command("rc_ensemble", *words)] for f in "ab"
    ]
    done = subprocess.run(
        ["mpirun", *ranks[0], ":", *ranks[1]],
        env=ENVIRONMENT,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert done.returncode == 2, done.stderr
    assert done.stderr.count("must be shared") == 1
    return done.stderr


@pytest.mark.parametrize("words", [arguments(), ["search", *arguments("search_multi2")[:3]]])
def test_an_output_folder_must_be_shared(words):
    Path("a").mkdir()
    Path("b", JOURNALS).mkdir(parents=True)
    assert "output's folder" in in_two_folders(words)
    assert not os.listdir("a")


@pytest.mark.parametrize("name", ["own.ini", "series.txt"])
@pytest.mark.parametrize("absent", [True, False])
def test_inputs_must_be_shared(name, absent):
    Path("a").mkdir()
    Path("a/own.ini").write_text("[task.own]\nfile = series.txt\nthreshold = 0.9\n")
    np.savetxt("a/series.txt", np.sin(0.3 * np.arange(400)))
    shutil.copytree("a", "b")
    other = Path("b", name)
    other.write_text(other.read_text().replace("9", "8"))
    if absent:
        other.unlink()
    errors = in_two_folders(["own.ini", "-o", os.path.abspath("out.h5")])
    assert "rank 1 on" in errors
    assert name in errors
