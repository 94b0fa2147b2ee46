"""Runs the tests in the file that $PORTENT_TEST_LIST names, in its order.

Save as portent_order.py, and run: python -m pytest -p portent_order
If the list is empty or names a test that is gone, every test runs, the listed ones first.
"""
import os
import warnings
from typing import Dict, Generator, List

import pytest


def read_ranks(config: "pytest.Config") -> Dict[str, int]:
    path = config.invocation_params.dir / os.environ["PORTENT_TEST_LIST"]
    ids = [line[2:] if line.startswith("./") else line for line in path.read_text("utf-8").split("\n") if line]
    return {test: rank for rank, test in enumerate(ids)}


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_collection_modifyitems(config: "pytest.Config", items: List["pytest.Item"]) -> Generator[None, None, None]:
    # Other plugins deselect, reorder and (xdist) rename tests, so we look before them and sort after them.
    ranks = read_ranks(config) if os.environ.get("PORTENT_TEST_LIST") else None
    listed = {item: ranks[item.nodeid] for item in items if item.nodeid in ranks} if ranks else {}
    yield
    if ranks is None:
        return
    found = len(set(listed.values()))
    items.sort(key=lambda item: listed.get(item, len(listed) + len(ranks or ())))
    if found < len(ranks) or not found:
        warnings.warn(pytest.PytestWarning(f"portent: {found} of {len(ranks)} listed tests exist, so all tests run"))
        return
    config.hook.pytest_deselected(items=[item for item in items if item not in listed])
    items[:] = [item for item in items if item in listed]
