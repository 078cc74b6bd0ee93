"""Every kernel of the build gives the same bits, alone or beside another in a group."""

import itertools
import subprocess

import pytest
from programs import ENVIRONMENT, ROOT, command
from studies import arguments, assert_same, study


def refusal(kernel):
    """Why the program will not use this kernel, or else nothing."""
    words = command("rc_ensemble", ROOT / "inputs" / "lorenz.ini", "--dry-run")
    env = ENVIRONMENT | {"RC_KERNEL": kernel}
    return subprocess.run(words, env=env, capture_output=True, text=True).stderr


KERNELS = refusal("?").split("the choices are ")[1].strip().split(", ")


def require(*kernels):
    for kernel in kernels:
        if "this processor cannot run" in refusal(kernel):
            pytest.skip(f"this processor has no {kernel}")


@pytest.mark.parametrize("kernel", KERNELS[1:])
def test_same_bits_from_every_kernel(kernel):
    require(kernel)
    awkward = {"reservoir__nodes": 131, "ensemble__replicas": 2}
    study(output="generic.h5", env={"RC_KERNEL": "generic"}, **awkward)
    study(env={"RC_KERNEL": kernel}, **awkward)
    assert_same("generic.h5", "out.h5")


@pytest.mark.parametrize(("density", "steps"), [(0.1, 600), (0.4, 180)], ids=["primal", "dual"])
@pytest.mark.parametrize("kernels", list(itertools.combinations(KERNELS, 2)), ids="+".join)
def test_a_group_may_mix_kernels(kernels, density, steps):
    require(*kernels)
    settings = {
        "reservoir__nodes": 100,
        "reservoir__density": density,
        "training__steps": steps,
        "training__ridge": 1e-5,
        "ensemble__replicas": 2,
        "ensemble__accept": "all",
        "validation__steps": 200,
        "task__window_start": 0,
        "task__window": 60,
        "parallel__ranks_per_replica": 2,
    }
    study(output="same.h5", ranks=2, **settings)
    program = command("rc_ensemble", *arguments(**settings))
    first, second = (["-n", "1", "env", f"RC_KERNEL={name}", *program] for name in kernels)
    subprocess.run(["mpirun", *first, ":", *second], env=ENVIRONMENT, check=True, timeout=120)
    assert_same("same.h5", "out.h5")
