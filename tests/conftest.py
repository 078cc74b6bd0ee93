import re

import pytest

# What no installation can supply. A test that is skipped for any other reason has failed.
EXCUSES = re.compile("this processor|privilege|RC_PUBLIC_DATA")


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def fail_unless_excused(report):
    if not report.skipped:
        return
    reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else "expected to fail"
    if not EXCUSES.search(reason):
        report.outcome = "failed"
        report.longrepr = f"{reason}\nA skip must name one of: {EXCUSES.pattern}"
        vars(report).pop("wasxfail", None)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    fail_unless_excused((yield).get_result())


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report():
    fail_unless_excused((yield).get_result())
