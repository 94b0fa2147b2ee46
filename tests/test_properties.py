"""Runs each fuzz target on its seeds, its past faults and seeded mutations of both."""
import os
import subprocess

import pytest

from paths import MUTATE, ROOT

ENV = {"PATH": os.environ["PATH"], "G_SLICE": "always-malloc", "UBSAN_OPTIONS": "print_stacktrace=1"}
TARGETS = subprocess.run([MUTATE], env=ENV, capture_output=True, text=True, check=True).stdout.split()


@pytest.mark.parametrize("target", TARGETS)
def test_properties(target, tmp_path):
    last = tmp_path / "input"
    done = subprocess.run([MUTATE, target, last], cwd=ROOT, env=ENV, capture_output=True, errors="replace", timeout=300)
    assert done.returncode == 0, f"{done.stdout}{done.stderr}The input is {last}"
    assert done.stdout.endswith("mutations\n")


def test_every_folder_of_seeds_has_its_target():
    assert set(os.listdir(ROOT / "tests/fuzz/seeds")) <= set(TARGETS)
