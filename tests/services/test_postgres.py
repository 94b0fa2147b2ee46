"""Opening a PostgreSQL store, moving a store into it and back, and pruning it."""
import json
import subprocess
import sys

import pytest

from paths import ROOT
from postgres import PASSWORD
from serving import eventually
from stores import sql

sys.path.insert(0, str(ROOT / "tests/cli"))
from study_runs import log_of, write_runs  # noqa: E402

DERIVED = {"job_memories", "test_memories", "defect_numbers", "defect_indexes", "defect_postings", "defect_models",
           "change_segments", "change_caches", "job_tallies", "run_tallies", "digests", "work", "delivery_claims"}
REQUEST = {"GITLAB_CI": "true", "CI_MERGE_REQUEST_IID": "7"}


def test_programs_that_start_at_once_migrate_once(portent, database):
    starting = [portent.popen("token", "create", f"t{number}", "--project", "p", "--store", database,
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) for number in range(6)]
    assert [(process.communicate()[1], process.returncode)[1] for process in starting] == [0] * 6
    assert len(portent.rows("token", "list", "--store", database)) == 6
    assert database.rows("SELECT format FROM portent_format") == [(len(list(ROOT.glob("src/store/migrations/*"))),)]


@pytest.mark.parametrize("statement, words", [
    ("CREATE TABLE orders (id int)", "another program's database"),
    ("CREATE TABLE portent_format AS SELECT 9999::bigint AS format", "upgrade Portent"),
])
def test_a_foreign_or_newer_database_is_left_alone(portent, database, statement, words):
    database.sql(statement)
    assert words in portent.error("logs", "mute", "noise", "--store", database)
    assert database.rows("SELECT count(*) FROM pg_tables WHERE schemaname = 'public'") == [(1,)]


def test_a_reader_creates_nothing_and_a_narrow_encoding_is_refused(portent, database):
    assert portent.json("prune", "--store", database)["runs_removed"] == 0
    assert database.rows("SELECT count(*) FROM pg_tables WHERE schemaname = 'public'") == [(0,)]
    narrow = database.cluster.new_database("TEMPLATE template0 ENCODING 'LATIN1'")
    assert "createdb -E UTF8" in portent.error("prune", "--store", narrow)


def test_the_password_is_never_shown_or_stored(portent, database):
    right, place = database.url.split("portent:")[1].split("@")
    for url, words in [(f"postgresql://portent:hunter2@{place}", "password authentication failed"),
                       (f"postgresql://portent@{place}?password=hunter2", "password authentication failed"),
                       (f"postgresql://portent:hunter2%zz@{place}", "malformed"),
                       (f"postgresql://portent:x@hunter2@{place}", "malformed"),
                       (f"postgresql://portent:x/hunter2@{place}", "malformed"),
                       (f"postgresql+psycopg://portent:hunter2@{place}", "starts with postgresql://"),
                       ("dbname=portent password=hunter2", "starts with postgresql://")]:
        said = portent.error("logs", "mute", "noise", "--store", url) + portent.error("merge", url)
        assert said.count(words) == 2 and "hunter2" not in said
    assert [path.name for path in portent.folder.iterdir()] == ["store.db"]

    env = {"PORTENT_STORE": database.url}
    portent.run("watch", "--job", "j", "--", "sh", "-c", "echo $PORTENT_STORE", env=env)
    said = portent.run("logs", "show", env=env).stdout + portent.error("tests", "order", env=env)
    assert said.count("postgresql://") == 2 and right not in said and PASSWORD not in said


def test_a_settings_file_cannot_name_a_database(portent, database):
    (portent.folder / "portent.ini").write_text(f"[portent]\nstore = {database}\n")
    assert "set PORTENT_STORE" in portent.error("logs", "mute", "noise", env={"PORTENT_STORE": ""})


def fill(portent):
    """A row in every table that is not derived. A pull request's job writes last."""
    portent.run("logs", "import", write_runs(portent.folder, 60))
    assert portent.json("logs", "train", "--job", "build", "--trials", 3)["won"]
    portent.run("watch", "--job", "build", "--run", "own", "--outcome", "fail", input=log_of(True) + "error: café\n")
    portent.run("logs", "cause", "own", 6, "right")
    portent.run("logs", "mute", "noise", "--project", "other")
    portent.run("logs", "alias", "old", "build")
    (portent.folder / "r.xml").write_text('<testsuite><testcase name="adds"><failure/></testcase></testsuite>')
    portent.run("tests", "import", "r.xml")
    (portent.folder / "d.json").write_text(json.dumps([{"id": "1", "title": "Crash", "created": "2024-01-02"}]))
    portent.run("defects", "import", "d.json")
    portent.run("token", "create", "ci", "--project", "default")
    portent.run("watch", "--job", "build", "--project", "other", "--", "echo", "fine", env=REQUEST)
    portent.sql("UPDATE runs SET stored_at = 1 WHERE name = '3'")
    portent.sql("INSERT INTO deliveries SELECT project, id, 'slack', 4 FROM runs WHERE name = 'own'")
    portent.sql("INSERT INTO dispatches SELECT project, id, 'slack', 4, 'fail', 1 FROM runs WHERE name = 'own'")
    portent.sql("INSERT INTO trainings VALUES ('default', 'build', 1)")
    portent.sql("INSERT INTO settled_imports VALUES ('default', 'ci', '1', 0)")


def contents(query, tables):
    """Which runs a memory has learned so far is derived too."""
    return {table: sorted((tuple("learned" if value == "waiting" else value for value in row)
                           for row in query(f"SELECT * FROM {table}")), key=repr) for table in tables}


def test_a_store_moves_in_whole_and_back(portent, database):
    fill(portent)
    tables = {name for name, in portent.sql("SELECT name FROM sqlite_master WHERE type = 'table'")} - DERIVED
    original = contents(portent.sql, tables)
    assert {table for table in tables if not original[table]} <= {"assessments", "edit_receipts"}

    moved = portent.run("merge", portent.store, "--store", database)
    assert moved.stderr == "" and contents(database.rows, tables) == original
    assert portent.json("merge", portent.store, "--trust", "--store", database)["runs_added"] == 0
    portent.run("merge", database, "--store", "back.db")
    assert contents(lambda query: sql(portent.folder / "back.db", query), tables) == original

    assert portent.json("prune", "--store", database, "--project", "other", "--keep-runs", 1)["runs_removed"] == 0
    portent.run("watch", "--job", "build", "--project", "other", "--store", database, "--", "true")
    assert portent.json("prune", "--store", database, "--keep-runs", 1)["runs_removed"] == 61


def test_a_later_merge_grants_no_access(portent, database):
    portent.run("watch", "--job", "j", "--store", database, "--", "true")
    portent.run("watch", "--job", "j", "--", "true")
    portent.run("token", "create", "forged", "--project", "default")
    assert portent.json("merge", portent.store, "--store", database)["runs_added"] == 1
    assert database.rows("SELECT name FROM tokens") == []


def test_a_server_says_that_the_database_is_away_and_mends_itself(portent, database, serve):
    portent.run("watch", "--job", "j", "--store", database, "--", "true")
    server = serve("--store", database.url)
    database.cluster.stop()
    try:
        assert "out of reach" in server.get("/api/v1/runs", project="default", status=503).json["error"]
        assert "cannot reach the database" in portent.error("prune", "--store", database)
    finally:
        database.cluster.start()
    assert len(server.get("/api/v1/runs", project="default").json["runs"]) == 1
    database.sql("UPDATE work SET due_at = 0 WHERE kind = 'sweep'")
    eventually(lambda: database.rows("SELECT due_at > 0 AND claim IS NULL FROM work WHERE kind = 'sweep'") == [(True,)])
    assert database.url not in server.log
