"""Where the tests find the source tree and the built programs."""
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT / "tests/data"
SANITIZED = ROOT / "build/sanitized/portent"
RELEASE = ROOT / "build/portent"
UNIT_TESTS = ROOT / "build/sanitized/unit-tests"
PACKAGE = ROOT / "build/package"
SERVICES = ROOT / "build/conda/services/bin"
