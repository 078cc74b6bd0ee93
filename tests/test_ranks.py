"""Results that do not depend on the ranks or the kernel, and groups that share a replica."""

from pathlib import Path

import numpy as np
import pytest
from studies import arguments, assert_same, computed, read, started, study

MIXED = {"ensemble__replicas": 9, "ensemble__seed": 7, "validation__min_valid_time": 6}


@pytest.mark.parametrize("ranks", [1, 2, 3, 64])
def test_same_bits_on_any_number_of_ranks(ranks):
    study(output="alone.h5", **MIXED)
    done = study(ranks=ranks, **MIXED)
    assert not read("alone.h5", "attempts/accepted").all()
    assert_same("alone.h5", "out.h5")
    assert done.stdout.count("9 of 9 replicas") == 1
    assert sorted(path.name for path in Path().iterdir()) == ["alone.h5", "out.h5"]


@pytest.mark.parametrize("symmetric", [True, False])
def test_tiny_reservoirs_repeat(symmetric):
    tiny = {
        "reservoir__nodes": 40,
        "reservoir__symmetric": symmetric,
        "ensemble__replicas": 5,
        "ensemble__seed": 7,
        "ensemble__accept": "all",
    }
    for name, ranks in [("a.h5", 1), ("b.h5", 1), ("c.h5", 2), ("d.h5", 3)]:
        study(output=name, ranks=ranks, **tiny)
        assert_same("a.h5", name)
    study(output="other.h5", **tiny | {"ensemble__seed": 8})
    assert not np.array_equal(
        read("a.h5", "networks/heights"), read("other.h5", "networks/heights")
    )


def test_two_jobs_in_one_folder_and_more_ranks_than_replicas():
    with (
        started(arguments(output="a.h5", ensemble__replicas=1), ranks=3) as first,
        started(arguments(output="b.h5", ensemble__seed=2), ranks=2) as second,
    ):
        assert (first.wait(120), second.wait(120)) == (0, 0)
    study(output="a_solo.h5", ensemble__replicas=1)
    study(output="b_solo.h5", ensemble__seed=2)
    assert_same("a.h5", "a_solo.h5")
    assert_same("b.h5", "b_solo.h5")


def test_nothing_is_computed_in_vain_when_all_are_accepted():
    assert computed(study(ranks=4, ensemble__accept="all", ensemble__replicas=10)) == 10


@pytest.mark.parametrize(("steps", "density"), [(600, 0.4), (250, 0.02)])
@pytest.mark.parametrize("group", [2, 3, 4])
def test_groups_agree_with_one_rank(group, steps, density):
    settings = {
        "reservoir__nodes": 211,
        "reservoir__density": density,
        "training__steps": steps,
        "training__ridge": 1e-5,
        "ensemble__replicas": 4,
        "ensemble__accept": "all",
        "validation__steps": 200,
        "task__window_start": 0,
        "task__window": 60,
    }
    study(output="alone.h5", **settings)
    ranks = 4 if group == 2 else group
    study(ranks=ranks, parallel__ranks_per_replica=group, **settings)
    modulations = ["heights"] if density > 0.1 else ["delay_ptr", "slot", "height"]
    for name in [*modulations, "gain", "W_in", "W_b"]:
        assert np.array_equal(
            read("out.h5", f"networks/{name}"), read("alone.h5", f"networks/{name}")
        )
    assert read("out.h5", "networks/dde_error").max() < 1e-6

    features = read("alone.h5", "tasks/lorenz/state")
    assert np.array_equal(read("out.h5", "tasks/lorenz/state"), features)
    features[:, 1::2] **= 2
    difference = read("out.h5", "networks/W_out") - read("alone.h5", "networks/W_out")
    assert np.abs(np.einsum("kdn,kn->kd", difference, features)).max() < 1e-6
    for name in ("p", "driven/p"):
        p = [read(file, f"tasks/lorenz/{name}") for file in ("out.h5", "alone.h5")]
        assert np.abs(np.cumsum(p[0] - p[1])).max() < 0.02


def test_ranks_must_fill_the_groups():
    done = study(ranks=3, parallel__ranks_per_replica=2, status=2)
    assert done.stderr.count("must be a multiple") == 1
    assert not list(Path().iterdir())


def test_a_study_too_large_for_the_node_says_what_would_fit():
    large = {"reservoir__nodes": 6000, "training__steps": 8000}
    megabytes = float(
        study("lorenz", "out.h5", "--dry-run", **large).stdout.split("memory: ")[1].split()[0]
    )
    assert megabytes > 8 * 6000**2 / 1e6
    done = study(ranks=4, status=2, env={"SLURM_MEM_PER_NODE": str(int(2.5 * megabytes))}, **large)
    assert "at most 2 ranks a node" in done.stderr
    assert "ranks_per_replica = 2" in done.stderr
    assert not list(Path().iterdir())
