"""A server's background work. The tests make it due at once, in place of waiting for it."""
import time

import pytest

from serving import eventually
from stand_in import Reply, StandIn
from study_runs import write_runs
from verdicts import BUG, Forge, github, record


@pytest.fixture
def server_store(portent):
    return portent.store


def done(servers, kind):
    return sum(server.metrics().get(f'portent_work_done_total{{kind="{kind}"}}', 0) for server in servers)


def hasten(portent, servers, kind, pieces=1):
    waiting = f"kind = '{kind}' AND claim IS NULL AND due_at > {int(time.time() + 5) * 10**6}"
    eventually(lambda: portent.sql(f"SELECT count(*) FROM work WHERE {waiting}") == [(pieces,)])
    before = done(servers, kind)
    portent.sql(f"UPDATE work SET due_at = 0 WHERE {waiting}")
    eventually(lambda: done(servers, kind) >= before + pieces)


def await_no(portent, kind):
    eventually(lambda: not portent.sql(f"SELECT 1 FROM work WHERE kind = '{kind}'"))


def channels(portent, text):
    (portent.folder / "channels.ini").write_text(text)
    return "--channels", "channels.ini"


def test_two_servers_send_each_verdict_once_to_its_own_projects_channels(portent, serve):
    with StandIn() as chat, Forge() as forge:
        for run in range(6):
            record(portent, BUG, "--run", run, "--project", "shop")
        record(portent, "", "--run", "passed", "--project", "shop", failed=False)
        record(portent, BUG, "--project", "app", env=github(forge))
        record(portent, BUG, "--project", "unlisted", env=github(forge, 2))
        record(portent, BUG, "--run", "old", "--project", "shop")
        portent.sql("UPDATE runs SET ended_at = 1, alert_at = 0 WHERE name = 'old'")
        (portent.folder / "token").write_text("forge-token-123\n")
        options = channels(portent, f"[shop]\nnotify = webhook\nPORTENT_WEBHOOK = {chat.url}/shop\n"
                                    f"[app]\nnotify = comment\nPORTENT_GITHUB_API_URL = {forge.url}\n"
                                    "PORTENT_GITHUB_REPOSITORY = team/app\nPORTENT_GITHUB_TOKEN_FILE = token\n")
        chat.faults = [Reply(400)]
        servers = serve(*options), serve(*options)
        eventually(lambda: len(chat.requests) == 7 and forge.ours())
        await_no(portent, "dispatch")
        hasten(portent, servers, "sweep")
        await_no(portent, "dispatch")

        assert sorted(request.json["run"] for request in chat.requests[1:]) == list("012345")
        [comment] = forge.ours()
        assert "undeclared" in comment and comment.count("\n<!-- portent:") == 1
        log = servers[0].log + servers[1].log
        assert log.count("will be tried again") == 1 and "/shop" not in log

        portent.run("logs", "mark", "pass", "3", "--project", "shop")
        hasten(portent, servers, "sweep")
        await_no(portent, "dispatch")
        assert [(request.json["run"], request.json["state"]) for request in chat.requests[7:]] == [("3", "passed")]


def test_the_work_of_a_server_that_died_is_taken_over(portent, serve):
    with StandIn() as chat:
        record(portent, BUG)
        portent.sql("INSERT INTO work (project, kind, name, due_at, claim, attempts) "
                    f"SELECT project, 'dispatch', id, {int(time.time() + 3600) * 10**6}, 'dead', 1 FROM runs")
        server = serve(*channels(portent, f"[*]\nnotify = slack\nPORTENT_SLACK_WEBHOOK = {chat.url}\n"))
        eventually(lambda: done([server], "sweep"))
        assert chat.requests == []
        portent.sql("UPDATE work SET due_at = 0 WHERE kind = 'dispatch'")
        await_no(portent, "dispatch")
        assert len(chat.requests) == 1


@pytest.mark.parametrize("text, words", [
    ("[*]\nnotify = comment\n", "needs the section of one project"),
    ("[p]\nnotify = summary\n", "only a job can"),
    ("[p]\nPORTENT_WEBHOOK = hunter2\n", "name its channels"),
    ("[p]\nhunter2\n", "NAME = VALUE"),
])
def test_a_bad_channels_file_is_refused_and_not_quoted(portent, text, words):
    said = portent.error("serve", "--listen", "127.0.0.1:0", *channels(portent, text))
    assert words in said and "hunter2" not in said


def test_every_project_is_pruned_and_a_vanished_runners_run_is_closed(portent, serve):
    for project in "a", "b":
        for run in range(3):
            record(portent, "", "--run", run, "--project", project, failed=False)
    servers = serve("--keep-runs", 2), serve("--keep-runs", 2)
    eventually(lambda: done(servers, "sweep"))
    assert portent.sql("SELECT count(*) FROM runs") == [(6,)]
    hasten(portent, servers, "upkeep", 2)
    assert portent.sql("SELECT project, name FROM runs ORDER BY 1, 2") == [(p, run) for p in "ab" for run in "12"]
    assert done(servers, "upkeep") == 2

    portent.sql("UPDATE runs SET outcome = 'unknown', ended_at = 0, complete = 0 WHERE name = '2'")
    for project, heard_at in ("a", 5), ("b", int(time.time()) * 10**6):
        portent.sql(f"UPDATE run_steps SET ended_at = 0, heard_at = {heard_at} WHERE run_id IN "
                    f"(SELECT id FROM runs WHERE project = '{project}' AND name = '2')")
    hasten(portent, servers, "sweep")
    assert portent.sql("SELECT project, ended_at FROM runs WHERE name = '2' ORDER BY 1") == [("a", 5), ("b", 0)]


def test_a_job_with_enough_new_runs_gets_its_own_model_once(portent, serve):
    portent.run("logs", "import", write_runs(portent.folder, 100))
    (portent.folder / "d.csv").write_text("id,title,created\n1,Crash on save,2024-01-02\n")
    portent.run("defects", "import", "d.csv")
    portent.sql("DELETE FROM defect_models")
    portent.sql("DELETE FROM job_memories")
    servers = [serve()]
    for _ in range(2):
        hasten(portent, servers, "upkeep")
        await_no(portent, "train")
        await_no(portent, "defects")
    assert done(servers, "train") == 1
    assert portent.sql("SELECT job FROM job_models WHERE data IS NOT NULL") == [("build",)]
    assert portent.sql("SELECT job FROM job_memories") == [("build",)]
    assert portent.sql("SELECT name FROM defect_models")


def test_a_runners_verdict_goes_out_once_though_a_fuller_record_replaces_it(portent, serve):
    with StandIn() as chat:
        options = channels(portent, f"[*]\nnotify = webhook\nPORTENT_WEBHOOK = {chat.url}\n")
        servers = serve(*options), serve(*options)
        eventually(lambda: done(servers, "sweep"))
        for step, server in enumerate(servers, 1):
            record(portent, BUG, "--run", 1, "--step", step, "--store", f"runner-{step}.db", "--server", server.url)
            eventually(lambda: done(servers, "dispatch") >= step)
        await_no(portent, "dispatch")
        assert portent.sql("SELECT steps FROM runs") == [(2,)]
        assert [request.json["state"] for request in chat.requests].count("failed") == 1


def test_a_drain_cuts_the_fitting_of_defect_models_short(portent, serve):
    server = serve()
    portent.sql("INSERT INTO defects (project, id, title, description, duplicate_of, url, product, component, version, "
                "severity, os, resolution, created) WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n "
                "WHERE i < 30000) SELECT 'p', 'd' || i, 'Crash on save ' || i, "
                "'', '', '', '', '', '', '', '', 1, i FROM n")
    portent.sql("INSERT INTO work (project, kind, name, due_at) VALUES ('p', 'defects', '', 0)")
    eventually(lambda: portent.sql("SELECT 1 FROM work WHERE kind = 'defects' AND claim IS NOT NULL"))
    server.stop()
    assert portent.sql("SELECT claim FROM work WHERE kind = 'defects'") == [(None,)]
    assert not portent.sql("SELECT name FROM defect_models")
