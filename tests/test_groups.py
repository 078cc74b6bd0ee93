"""The unit tests of the regression, the window and the team, on teams of several ranks."""

import pytest
from programs import run


@pytest.mark.parametrize("ranks", [2, 3, 4])
@pytest.mark.parametrize("subject", ["mpi_group", "ridge", "clusters"])
def test_a_group_passes_the_unit_tests(subject, ranks):
    # Without the abort, the other ranks would wait for one whose assertion has failed.
    done = run(f"../tests/unit/test_{subject}", ranks=ranks, env={"CMOCKA_TEST_ABORT": "1"})
    assert (done.stdout + done.stderr).count("PASSED") == ranks


def test_a_group_without_shared_memory_sums_by_messages():
    settings = {"CMOCKA_TEST_ABORT": "1", "OMPI_MCA_osc": "^sm"}
    done = run("../tests/unit/test_mpi_group", ranks=3, env=settings)
    assert (done.stdout + done.stderr).count("PASSED") == 3
