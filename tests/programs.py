"""Runs the real programs, as a user would. RC_BUILD names the build folder under test."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BIN = Path(os.environ.get("RC_BUILD", ROOT / "build")).resolve() / "bin"
ENVIRONMENT = {
    **os.environ,
    "PATH": f"{os.environ['PATH']}:/usr/sbin",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",  # Open MPI 5
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    # Probing for network cards costs 0.2 s a launch, and one machine needs none.
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "OPENBLAS_NUM_THREADS": "1",
}


def command(program, *arguments, ranks=None):
    launcher = ["mpirun", "-n", str(ranks)] if ranks else []
    return [*launcher, str(BIN / program), *map(str, arguments)]


def run(program, *arguments, ranks=None, status=0, env=None, timeout=180):
    """Runs one of our programs and checks its exit status."""
    done = subprocess.run(
        command(program, *arguments, ranks=ranks),
        env={**ENVIRONMENT, **(env or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=timeout,
    )
    assert done.returncode == status, f"status {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done


def ensemble(*arguments, **options):
    return run("rc_ensemble", *arguments, **options)


def in_namespaces():
    """The words that give a command its own network, mounts, host name and processes."""
    user = ["--map-current-user", "--keep-caps"] if os.geteuid() else []
    words = ["unshare", *user, "--net", "--uts", "--pid", "--mount-proc", "--kill-child"]
    trial = subprocess.run([*words, "true"], capture_output=True, text=True)
    if trial.returncode:
        pytest.skip(f"no privilege to make namespaces: {trial.stderr.strip()}")
    return words


def public_data(name):
    """A public data set that the project may not ship; the test is skipped where it is absent."""
    path = Path(os.environ.get("RC_PUBLIC_DATA", ROOT.parent / "shared" / "data")) / name
    if not path.exists():
        pytest.skip(f"{name} is absent; RC_PUBLIC_DATA names its folder")
    return path
