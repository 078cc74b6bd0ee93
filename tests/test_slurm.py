"""The jobs, through a real SLURM that has only a loopback network of its own."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from programs import BIN, ENVIRONMENT, ROOT, in_namespaces
from studies import arguments, assert_same, attributes, study

JOBS = ROOT / "jobs"
SRUN = "srun --mpi=pmix"
HOSTILE = "-a b;touch pwned $(touch pwned) 'q' \"*\""
# Keeps the user's own cluster, and the job that these tests may run in, out of the private one.
OUTSIDE = ("SLURM_", "SBATCH_", "SQUEUE_", "SINFO_", "SCANCEL_", "SRUN_", "RC_LAUNCHER")
JOB_ENVIRONMENT = {key: value for key, value in ENVIRONMENT.items() if not key.startswith(OUTSIDE)}
JOB_ENVIRONMENT["PATH"] = f"{BIN}:{ENVIRONMENT['PATH']}"
JOB_ENVIRONMENT["OMPI_MCA_oob_tcp_if_include"] = "lo"
JOB_ENVIRONMENT["PRTE_MCA_hwloc_default_binding_policy"] = "none"  # the node's 64 cores are made up


def eventually(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


def descendants(pid):
    with contextlib.suppress(OSError):
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in map(int, children.read_text().split()):
                yield child
                yield from descendants(child)


def process_status(pid, field):
    with contextlib.suppress(OSError):
        return re.search(rf"^{field}:\s*(.*)", Path(f"/proc/{pid}/status").read_text(), re.M)[1]


class Cluster:
    def __init__(self, pid, environment):
        self.pid, self.environment = pid, environment

    def run(self, *words, check=True):
        user = ["--user", "--preserve-credentials"] if os.geteuid() else []
        done = subprocess.run(
            ["nsenter", f"--target={self.pid}", "--net", *user, *map(str, words)],
            env=self.environment,
            capture_output=True,
            text=True,
            timeout=60,
        )
        assert done.returncode == 0 or not check, done.stderr
        return done.stdout.strip()

    def submit(self, *words):
        return self.run(*words).split()[-1]

    def field(self, job, name):
        return re.search(rf"\b{name}=(\S*)", self.run("scontrol", "show", "job", job))[1]

    def wait_for(self, job, state, condition=lambda: True):
        def has_arrived_or_ended():
            now = self.field(job, "JobState")
            return (now == state and condition()) or now not in ("PENDING", "RUNNING", "COMPLETING")

        eventually(has_arrived_or_ended)
        logs = "\n".join(log.read_text() for log in Path().glob("*.out"))
        assert self.field(job, "JobState") == state, logs

    def interrupt(self, job, journals):
        """Warns the job as its time limit would, and holds its ranks so that it cannot end first.
        Returns how many ranks it had; it resumes on three."""
        self.wait_for(job, "RUNNING", lambda: any(map(os.path.getsize, journals.glob("*.journal"))))
        ranks = [p for p in descendants(self.pid) if process_status(p, "Name") == "rc_ensemble"]
        for rank in ranks:
            os.kill(rank, signal.SIGSTOP)
        self.run("scancel", "--batch", "--signal=USR1", job)
        assert eventually(lambda: any(Path().glob(".rc_stop-*")))
        for rank in ranks:
            os.kill(rank, signal.SIGCONT)
        self.wait_for(job, "PENDING")
        # It would wait two minutes; but within the second of its requeue, the node refuses it.
        self.run("scontrol", "update", f"JobId={job}", "StartTime=now+2", "NumTasks=3", "NumCPUs=3")
        return len(ranks)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    for program in ("slurmctld", "slurmd", "sbatch", "ip"):
        assert shutil.which(program, path=JOB_ENVIRONMENT["PATH"]), f"{program} is not installed"
    folder = tmp_path_factory.mktemp("slurm")
    environment = JOB_ENVIRONMENT | {"SLURM_CONF": f"{folder}/slurm.conf", "TMPDIR": str(folder)}
    with (
        open(folder / "log", "w") as log,
        subprocess.Popen(
            [*in_namespaces(), ROOT / "tests" / "private_slurm.sh"],
            cwd=folder,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
        ) as daemons,
    ):
        cluster = Cluster(daemons.pid, environment)
        eventually(lambda: (folder / "started").exists() or daemons.poll() is not None)
        if daemons.poll() is not None or not eventually(
            lambda: cluster.run("sinfo", "-ho", "%t", check=False) == "idle", seconds=30
        ):
            pytest.fail(f"SLURM cannot start: {(folder / 'log').read_text()[-300:]}")
        yield cluster


def options(**changes):
    return arguments(**changes)[3:]


@pytest.mark.parametrize(
    ("launcher", "words", "ranks"), [("./mpirun", [], 64), (SRUN, ["--ntasks=3"], 3)]
)
def test_a_study_is_interrupted_requeued_and_resumed(cluster, launcher, words, ranks):
    size = {"ensemble__replicas": 100, "output__networks": 4}
    # Like Intel's, this mpirun is a script, which SIGUSR1 would kill.
    Path("mpirun").write_text('#!/bin/sh\nmpirun "$@"\nexit $?\n')
    Path("mpirun").chmod(0o755)
    shutil.copy(ROOT / "inputs" / "lorenz.ini", f"{HOSTILE}.ini")
    job = cluster.submit(
        "env",
        f"RC_LAUNCHER={launcher}",
        "sbatch",
        *words,
        JOBS / "study.sbatch",
        f"./{HOSTILE}.ini",
        *options(**size),
    )
    assert cluster.interrupt(job, Path(f"{HOSTILE}.h5.journal")) == ranks
    cluster.wait_for(job, "COMPLETED")

    assert cluster.field(job, "Restarts") == "1"
    log = Path(f"rc_study-{job}.out").read_text()
    assert re.search(r"back in the queue.*Resuming with [1-9]", log, re.S), log
    assert attributes(f"{HOSTILE}.h5", "/")["ranks"] == 3
    assert not list(Path().glob(".rc_stop-*"))
    assert not Path("pwned").exists()
    study(**size)
    assert_same(f"{HOSTILE}.h5", "out.h5")


def test_an_array_runs_each_study_and_requeues_only_the_interrupted_one(cluster):
    size = {"ensemble__replicas": 40, "ensemble__accept": "all", "output__networks": 4}
    shutil.copy(ROOT / "inputs" / "halvorsen.ini", f"{HOSTILE}.ini")
    shutil.copy(ROOT / "inputs" / "lorenz.ini", ".")
    # One at a time, so that the ranks that are held belong to the last.
    words = [JOBS / "array.sbatch", f"{HOSTILE}.ini", "lorenz.ini", "--", *options(**size)]
    job = cluster.submit("env", "SBATCH_EXCLUSIVE=exclusive", *words)
    cluster.interrupt(f"{job}_2", Path("lorenz.h5.journal"))
    cluster.wait_for(f"{job}_2", "COMPLETED")

    assert cluster.field(f"{job}_1", "JobState") == "COMPLETED"
    assert [cluster.field(f"{job}_{element}", "Restarts") for element in (1, 2)] == ["0", "1"]
    assert not Path("pwned").exists()
    for preset, result in [("halvorsen", f"{HOSTILE}.h5"), ("lorenz", "lorenz.h5")]:
        study(preset, f"{preset}_alone.h5", **size)
        assert_same(result, f"{preset}_alone.h5")


@pytest.mark.parametrize("launcher", ["", SRUN])
def test_a_node_shares_a_large_reservoir(cluster, launcher):
    words = ["--nodes=1", "--ntasks-per-node=3", JOBS / "large.sbatch"]
    job = cluster.submit(
        "env", f"RC_LAUNCHER={launcher}", "sbatch", *words, *arguments(output=f"./{HOSTILE}.h5")
    )
    cluster.wait_for(job, "COMPLETED")
    study(ranks=3, parallel__ranks_per_replica=3)
    assert_same(f"{HOSTILE}.h5", "out.h5")


def test_a_study_that_outgrows_its_jobs_memory_is_refused(cluster):
    large = arguments(reservoir__nodes=12000, training__steps=14000)
    job = cluster.submit("sbatch", "--ntasks=2", JOBS / "study.sbatch", *large)
    cluster.wait_for(job, "FAILED")
    assert cluster.field(job, "ExitCode") == "2:0"
    assert "1.05 GB free" in Path(f"rc_study-{job}.out").read_text()  # 2 x 500 MiB


def test_any_other_command_is_sent_the_signal():
    script = "trap 'exit 75' USR1; touch ready; for _ in {1..600}; do sleep 0.1; done"
    with subprocess.Popen(["rc_requeue", "bash", "-c", script], env=JOB_ENVIRONMENT) as job:
        assert eventually(Path("ready").exists)
        job.send_signal(signal.SIGUSR1)
        assert job.wait() == 75


@pytest.mark.parametrize(
    ("words", "restarts", "status"),
    [(["--set", "reservoir.nodez=1"], 0, 2), (["--set", "parallel.wall_time=0.001"], 20, 75)],
)
def test_a_mistake_or_a_job_that_gets_nowhere_is_not_requeued(words, restarts, status):
    done = subprocess.run(
        ["rc_requeue", "rc_ensemble", *arguments(), *words],
        env=JOB_ENVIRONMENT
        | {"SLURM_JOB_ID": "1", "SLURM_RESTART_COUNT": str(restarts), "SLURM_CONF": os.devnull},
        capture_output=True,
        text=True,
    )
    assert done.returncode == status
    assert "back in the queue" not in done.stderr
    assert ("after 20 restarts" in done.stderr) == (status == 75)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "expected STUDY.ini"),
        (["a.ini", "--force"], "options go after --"),
        (["a.ini", "other/a.ini"], "would both write 'a.h5'"),
    ],
)
def test_a_wrong_array_is_refused_before_it_is_submitted(words, cause):
    Path("other").mkdir()
    for name in ("a.ini", "other/a.ini"):
        Path(name).touch()
    done = subprocess.run(
        [JOBS / "array.sbatch", *words],
        env=JOB_ENVIRONMENT | {"SLURM_CONF": os.devnull},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 2
    assert cause in done.stderr
