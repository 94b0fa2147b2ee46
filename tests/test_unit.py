"""Runs each C unit test in a process of its own, so that one failure hides no other."""
import os
import subprocess

import pytest

from paths import ROOT, UNIT_TESTS

ENV = {"PATH": os.environ["PATH"], "G_TEST_SRCDIR": str(ROOT / "tests"), "G_SLICE": "always-malloc"}
LISTED = subprocess.run([UNIT_TESTS, "-l"], env=ENV, capture_output=True, text=True, check=True).stdout
NAMES = [line for line in LISTED.splitlines() if line.startswith("/")]


def run_unit_test(name, **env):
    done = subprocess.run([UNIT_TESTS, "-p", name], env={**ENV, **env}, capture_output=True, errors="replace",
                          timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"ok 1 {name}" in done.stdout


@pytest.mark.parametrize("name", NAMES)
def test_unit(name):
    run_unit_test(name)
