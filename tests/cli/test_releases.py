"""Stores and model files of every release open whole. Mend the program when one fails, never the kept files."""
import subprocess

import pytest

from docs_project import BUG
from releases import VERSIONS, check_answers, check_pages, migration_digests, unpack
from study_runs import log_of


@pytest.fixture(params=VERSIONS)
def kept(request, portent):
    answers = unpack(request.param, portent.folder)
    subprocess.run(["git", "clone", "-q", "shop.bundle", "shop"], cwd=portent.folder, check=True)
    return answers


def check_memory(portent):
    """A run's summary that cannot be read is passed over in silence, so only what it taught shows that it was."""
    def warnings(job):
        return portent.run("watch", "--job", job, "--outcome", "pass", "--keep-days", 0, input=BUG).stderr

    assert "totl" in warnings("new") and "totl" not in warnings("noisy")


def test_the_first_release_is_kept():
    assert "0.1.0" in VERSIONS


def test_no_released_migration_has_changed(kept):
    assert kept["migrations"].items() <= migration_digests().items()


def test_a_store_gives_the_same_answers_and_its_own_model_serves(portent, kept):
    check_answers(portent, kept["store"])
    check_memory(portent)
    said = portent.run("watch", "--job", "old", "--outcome", "fail", input=log_of(True), status=None).stderr
    assert "by the job's own model" in said


def test_caches_are_rebuilt_from_a_stores_records(portent, kept):
    portent.store.rename(portent.folder / "old.db")
    portent.run("merge", "old.db", "--trust", "--keep-days", 0)
    check_answers(portent, [question for question in kept["store"] if question["command"] != "token list"])
    check_memory(portent)


def test_a_server_takes_a_stores_token_and_gives_the_same_pages(portent, kept, server_store, serve):
    portent.store.rename(server_store)
    server = serve("--keep-days", "0")
    server.get("/api/v1/runs", project="default", status=401)
    server.token = kept["token"]
    check_pages(server, kept["pages"])


def test_model_files_give_the_same_answers(portent, kept):
    check_answers(portent, kept["models"])


def test_a_runners_unsent_record_arrives(portent, kept, serve, server_store):
    server = serve("--keep-days", "0")
    runner = {"PORTENT_STORE": str(portent.folder / "runner.db"), "PORTENT_SERVER": server.url}
    portent.run("logs", "list", env=runner)
    mirror, = portent.folder.glob("runner.db.*.mirror")
    (portent.folder / "outbox.db").replace(mirror)
    portent.run("sync", env=runner)
    assert "using worker pool 7" in portent.run("logs", "show", "--job", "unsent", "--store", server_store).stdout
