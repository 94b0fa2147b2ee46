"""The C unit tests that open pt_test_store(), on PostgreSQL."""
import pytest

from paths import ROOT
from test_unit import NAMES, run_unit_test

FILES = {file.stem for file in (ROOT / "tests/unit").glob("*.c") if "pt_test_store()" in file.read_text()}


@pytest.mark.parametrize("name", [name for name in NAMES if name.split("/")[1] in FILES])
def test_unit(name, database):
    run_unit_test(name, TEST_DATABASE_URL=database.url)
