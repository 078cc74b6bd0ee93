"""A study that is too large for any of the limits that clusters set is refused before it starts."""

import subprocess
import sys
from pathlib import Path

import pytest
from programs import ENVIRONMENT, command, in_namespaces
from studies import arguments, study

LARGE = {"reservoir__nodes": 12000, "training__steps": 14000}  # over 1 GB


def after(prelude, launcher=(), **changes):
    """Runs a study from a shell, once that has set a limit."""
    words = command("rc_ensemble", *arguments(**changes))
    return subprocess.run(
        [*launcher, "bash", "-ec", f'{prelude}; exec "$@"', "-", *words],
        env=ENVIRONMENT,
        capture_output=True,
        text=True,
        timeout=60,
    )


@pytest.mark.parametrize(
    "cpus", [{"SLURM_CPUS_ON_NODE": "4"}, {"SLURM_CPUS_PER_TASK": "2"}], ids=["node", "task"]
)
def test_slurm_grants_memory_by_the_cpu(cpus):
    granted = {"SLURM_MEM_PER_CPU": "200", **cpus}
    errors = study(ranks=2, status=2, env=granted, **LARGE).stderr
    assert f"{4 * 200 * 2**20 / 1e9:.3g} GB free" in errors
    assert "--mem-per-cpu" in errors
    assert not list(Path().iterdir())


@pytest.mark.parametrize("option", ["-v", "-d"])
def test_a_limit_on_the_process_counts(option):
    refused = after(f"ulimit {option} 1000000", **LARGE)
    assert (refused.returncode, f"ulimit {option}" in refused.stderr) == (2, True), refused.stderr
    assert not list(Path().iterdir())
    assert after(f"ulimit {option} 1000000", ensemble__replicas=1).returncode == 0


@pytest.mark.parametrize(
    ("line", "folder", "file", "unlimited"),
    [
        ("0::/job/step", "job", "memory.max", "max"),
        ("4:memory:/job/step", "memory/job", "memory.limit_in_bytes", 2**63 - 4096),
        ("4:cpu,memory:/job/step", "memory/job", "memory.limit_in_bytes", 2**63 - 4096),
    ],
)
def test_a_limit_on_an_enclosing_control_group_counts(line, folder, file, unlimited):
    Path("tree", folder, "step").mkdir(parents=True)
    Path("tree", folder, file).write_text("700000000\n")
    Path("tree", folder, "step", file).write_text(f"{unlimited}\n")
    Path("groups").write_text(f"5:pids:/other\n{line}\n1:name=systemd:/\n")
    prelude = "mount --bind tree /sys/fs/cgroup; mount --bind groups /proc/$$/cgroup"
    refused = after(prelude, in_namespaces(), **LARGE)
    assert refused.returncode == 2, refused.stderr
    assert "0.7 GB free" in refused.stderr and "control group" in refused.stderr


def test_the_estimate_holds_where_the_descent_gives_way_to_the_gram_matrix():
    rough = {
        "ensemble__replicas": 1,
        "ensemble__accept": "all",
        "reservoir__nodes": 12000,
        "reservoir__density": 0.001,
        "reservoir__spectral_radius": 3,
        "diagnostics__control": "false",
        "output__networks": 0,
    }
    told = study("lorenz", "out.h5", "--dry-run", **rough).stdout.split("memory: ")[1].split()[0]
    # A child's peak starts at its parent's, so the parent must be small.
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    done = after("true", (sys.executable, "-c", measure), **rough)
    assert done.returncode == 0, done.stderr
    assert 8 * 12000 * 1400 < 1024 * int(done.stdout.split()[-1]) < 1e6 * float(told)
