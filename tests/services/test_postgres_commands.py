"""The tests of the commands that keep records, with the store in PostgreSQL."""
import importlib
import sys

import pytest

from paths import ROOT

sys.path.insert(0, str(ROOT / "tests/cli"))

# By module, words of the tests that are left out: those about the file itself.
MODULES = {
    "merge": ("cannot_touch", "hides_it", "bad_store"),
    "store": ("default_store", "cannot_be_read", "damaged", "locked", "full_disk", "kill_9", "space_back"),
    "logs_runs": (),
    "tests_import": (),
    "verdict_desk": (),
    "defects": ("replay_sees",),
    "server_work": ("bad_channels",),
}

for name, left_out in MODULES.items():
    for member, value in vars(importlib.import_module(f"test_{name}")).items():
        if member.startswith("test_") and not any(word in member for word in left_out):
            globals()[f"test_{name}_{member[5:]}"] = value
        elif hasattr(value, "_pytestfixturefunction"):
            globals()[member] = value


@pytest.fixture
def portent(portent, database):
    portent.store = database
    portent.env["PORTENT_STORE"] = database.url
    return portent
