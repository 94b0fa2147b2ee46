"""Where the tests find the source tree and the built programs."""
import os
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT / "tests/data"
SANITIZED = Path(os.environ.get("TEST_PROGRAM", ROOT / "build/sanitized/portent"))
RELEASE = ROOT / "build/portent"
UNIT_TESTS = ROOT / "build/sanitized/unit-tests"
MUTATE = ROOT / "build/sanitized/tests/mutate"
PACKAGE = ROOT / "build/package"
SERVICES = ROOT / "build/conda/services/bin"
