"""rc_dde train goes on after a kill, a signal or a full disk."""

import contextlib
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest
from dde_files import EXAMPLES, dde, refused
from programs import ENVIRONMENT, command
from studies import study, wait_for

OPTIONS = ["--nodes=60", "--epochs=500", "--batch=50", "--noise=0.1", "-o", "model.h5"]
TRAIN = ["train", EXAMPLES / "spirals.csv", *OPTIONS]
FOLDER = Path("model.h5.journal")


@pytest.fixture(scope="module")
def uninterrupted(tmp_path_factory):
    path = tmp_path_factory.mktemp("whole") / "model.h5"
    dde(*TRAIN, "-o", path)
    return path.read_bytes()


@contextlib.contextmanager
def training(*flags, **options):
    """Up to its first line of progress, and killed if it is left running."""
    words = command("rc_dde", *TRAIN, *flags)
    with subprocess.Popen(
        words, env=ENVIRONMENT, stderr=subprocess.PIPE, text=True, **options
    ) as job:
        try:
            assert any(line.startswith("epoch") for line in job.stderr)
            yield job
        finally:
            job.kill()


def stop_early():
    with training() as job:
        job.send_signal(signal.SIGUSR1)
        assert job.wait(60) == 75


def saved_work():
    return {path.name: path.read_bytes() for path in FOLDER.glob("*.journal")}


def test_signals_kills_and_a_full_disk_change_no_bit(uninterrupted):
    stop_early()
    before = saved_work()
    limit = (resource.RLIMIT_FSIZE, (50_000, 50_000))
    with training(preexec_fn=lambda: resource.setrlimit(*limit)) as job:
        job.send_signal(signal.SIGUSR1)
        assert job.wait(60) == 1
    assert saved_work() == before
    with training() as job:
        job.send_signal(signal.SIGSTOP)
        time.sleep(0.2)  # so that a checkpoint falls due
        job.send_signal(signal.SIGCONT)
        assert wait_for(job, FOLDER, "run2-*")
    stop_early()
    assert len(saved_work()) == 1
    assert "epoch 10 of" not in dde(*TRAIN).stderr
    assert Path("model.h5").read_bytes() == uninterrupted
    assert os.listdir() == ["model.h5"]


def test_other_work_does_not_take_its_place():
    stop_early()
    before = saved_work()
    Path("other.csv").write_text((EXAMPLES / "spirals.csv").read_text().replace("7", "8", 1))
    refused("its --rate", *TRAIN, "--rate=0.02")
    refused("its examples", "train", "other.csv", *OPTIONS)
    assert "in the way" in study(output="model.h5", status=2).stderr
    assert saved_work() == before
    assert "Resuming" not in dde(*TRAIN, "--epochs=1", "--force").stderr
    assert not FOLDER.exists()


def test_a_second_training_and_a_new_file_lose_nothing(uninterrupted):
    with training() as job:
        job.send_signal(signal.SIGSTOP)
        refused("another job", *TRAIN, "--seed=2")
        Path("model.h5").write_text("mine")
        job.send_signal(signal.SIGCONT)
        assert "the new work is in model.new1.h5" in job.stderr.read()
        assert job.wait(60) == 1
    assert Path("model.h5").read_text() == "mine"
    assert Path("model.new1.h5").read_bytes() == uninterrupted
