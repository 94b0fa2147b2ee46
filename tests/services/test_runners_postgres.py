"""Commands with --server, where the server's store is PostgreSQL."""
import pytest

from runners import STORIES, Twins


@pytest.fixture
def server_store(database):
    return database.url


@pytest.mark.parametrize("story", STORIES)
def test_empty_runners_say_what_one_store_says(portent, server, story):
    story(Twins(portent, server.url))
