"""The API's tests, with the server's store in PostgreSQL."""
import sys

import pytest

from paths import ROOT

sys.path.append(str(ROOT / "tests/cli"))

from test_api_runs import *  # noqa: E402, F401, F403
from test_api_subjects import *  # noqa: E402, F401, F403


@pytest.fixture
def server_store(database):
    return database.url
