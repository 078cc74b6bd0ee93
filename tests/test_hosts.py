"""Two hosts, made of namespaces, give the bits of one. Even ranks are on one, odd on the other."""

import subprocess

from programs import ENVIRONMENT, ROOT, command, in_namespaces
from studies import arguments, assert_same, attributes, study
from test_kernels import KERNELS, require


def on_two_hosts(words, ranks, kernels=("", "")):
    rank = (
        'echo "rank $OMPI_COMM_WORLD_RANK on $(hostname)"; '
        "case $(hostname) in hosta) kernel=$1 ;; *) kernel=$2 ;; esac; shift 2; "
        'exec env ${kernel:+RC_KERNEL=$kernel} "$@"'
    )
    launcher = [*in_namespaces(), ROOT / "tests" / "two_hosts.sh", "-n", str(ranks)]
    done = subprocess.run(
        [*launcher, "sh", "-c", rank, "-", *kernels, *command("rc_ensemble", *words)],
        env=ENVIRONMENT,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=180,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "rank 0 on hosta" in done.stdout and "rank 1 on hostb" in done.stdout
    assert attributes("out.h5", "/")["ranks"] == ranks


def test_a_study_spans_two_hosts():
    on_two_hosts(arguments(), ranks=4)
    study(output="alone.h5")
    assert_same("alone.h5", "out.h5")


def test_a_group_spans_two_hosts_with_different_kernels():
    require(KERNELS[1])  # so that the first host chooses another than the plain one
    group = {
        "reservoir__nodes": 211,
        "training__steps": 600,
        "validation__steps": 200,
        "task__window_start": 0,
        "task__window": 60,
        "ensemble__replicas": 1,
        "ensemble__accept": "all",
        "parallel__ranks_per_replica": 3,
    }
    on_two_hosts(arguments(**group), ranks=3, kernels=("", KERNELS[0]))
    study(output="one_host.h5", ranks=3, **group)
    assert_same("one_host.h5", "out.h5")
