"""The C tests, run from here so that one rule for skips holds for all; and that rule."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from programs import ROOT, run


@pytest.mark.parametrize("name", sorted(path.stem for path in ROOT.glob("tests/unit/test_*.c")))
def test_unit(name):
    report = run(f"../tests/unit/{name}", timeout=600).stdout
    # cmocka's skip takes no reason, so a test prints it first.
    skips = re.findall(r"^\[ RUN +\] (\w+)\n((?:[^[].*\n)*)\[ +SKIPPED \]", report, re.M)
    assert bool(skips) == ("SKIPPED" in report)
    for test, reason in skips:
        assert "this processor" in reason, f"{test} was skipped: {reason}"
    if skips:
        pytest.skip("; ".join(f"{test}: {reason.strip()}" for test, reason in skips))


def test_only_what_cannot_be_installed_excuses_a_skip():
    shutil.copy(ROOT / "tests" / "conftest.py", ".")
    Path("test_module.py").write_text("import pytest\npytest.importorskip('absent_module')")
    Path("test_calls.py").write_text(
        "import pytest\n"
        "def test_feature(): pytest.skip('this processor has no avx512')\n"
        "def test_tool(): pytest.skip('no sbatch')\n"
        "def test_known_fault(): pytest.xfail()\n"
        "@pytest.mark.skipif(True, reason='no package')\n"
        "def test_marked(): pass\n"
    )
    words = [sys.executable, "-m", "pytest", "-q", "--continue-on-collection-errors"]
    done = subprocess.run(words, capture_output=True, text=True)
    assert done.returncode == 1
    assert "2 failed, 1 skipped, 2 errors" in done.stdout
