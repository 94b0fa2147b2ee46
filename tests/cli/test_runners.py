"""Commands with --server: the same results as on one store, and what happens when things go wrong."""
import http.client
import random
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from runners import BUG, STORIES, Runner, Twins, write_defects, write_report, write_runs
from serving import eventually
from stand_in import CUT, Reply, StandIn
from stores import sql
from streaming import block, frame, parcel, run_id
from study_runs import write_runs as write_study_runs

ONE_RUN = [("test", 1, "fail", BUG, "main", "c1")]


class Proxy(StandIn):
    """Passes requests on to a server. It can refuse them, or lose the answers to pushes."""

    def __init__(self, server):
        super().__init__()
        self.server, self.refuses, self.loses, self.replied = server, False, False, 0

    def answer(self, request):
        if self.refuses:
            return Reply(501)
        with closing(http.client.HTTPConnection("127.0.0.1", self.server.port)) as connection:
            connection.request(request.method, f"{request.path}?project={request.query['project']}", request.body)
            reply = connection.getresponse()
            body = reply.read()
        self.replied += len(body)
        return CUT if self.loses and request.path.endswith("push") else Reply(reply.status, body)

    def pushes(self):
        return [request.body for request in self.requests if request.path.endswith("push")]


@pytest.fixture
def proxy(server):
    with Proxy(server) as started:
        yield started


@pytest.fixture
def team(portent, server):
    return Runner(portent, server.url)


def patterns(runner):
    return [mute["pattern"] for mute in runner.json("logs", "mute")["mutes"]]


def outcomes(runner, *options):
    return {run["run"]: run["outcome"] for run in runner.json("logs", "list", *options)["runs"]}


@pytest.mark.parametrize("story", STORIES)
def test_empty_runners_say_what_one_store_says(portent, server, story):
    story(Twins(portent, server.url))


def test_a_warm_mirror_follows_changes_and_brings_nothing_back(portent, server, team):
    warm = Runner(portent, server.url, "warm")
    warm.run("logs", "import", write_runs(portent.folder, [*ONE_RUN, ("old", 2, "pass", "", "main", "c2")]))
    warm.run("logs", "mute", "noise")
    team.run("logs", "mute", "--remove", "noise")
    team.run("logs", "mark", "pass", "1")
    team.run("logs", "alias", "old", "test")
    warm.run("logs", "mute", "other")
    assert patterns(warm) == patterns(team) == ["other"]
    assert warm.json("logs", "list") == team.json("logs", "list")
    assert outcomes(warm, "--job", "test") == {"1": "pass", "2": "pass"}


def test_a_pull_takes_no_history_and_then_nothing(portent, proxy, team):
    choose = random.Random(1)
    runs = [("test", run, "pass", f"digest {choose.getrandbits(80000):b}\n", "main", run) for run in range(40)]
    team.run("logs", "import", write_runs(portent.folder, runs))
    warm = Runner(portent, proxy.url, "warm")
    (portent.folder / "new.log").write_text(BUG)
    sizes = []
    for _ in range(2):
        proxy.replied = 0
        assert warm.json("explain", "new.log", "--job", "test")["compared"]
        sizes.append(proxy.replied)
    assert sizes[0] < 10000 and sizes[1] < 100


def test_records_wait_for_the_server_and_outlast_pruning(portent, proxy, team):
    runner = Runner(portent, proxy.url, "kept")
    proxy.refuses = True
    runs = write_runs(portent.folder, [*ONE_RUN, ("test", 2, "pass", "", "main", "c2")])
    assert "unsent records wait" in runner.run("logs", "import", runs, "--keep-runs", 1).stderr
    runner.run("tests", "import", write_report(portent.folder, "a.xml"))
    assert "going on without" in runner.run("tests", "order").stderr
    assert runner.json("verdict", "1")["state"] == "failed"
    assert "501" in runner.error("logs", "list")
    assert "prunes the team's store itself" in runner.error("prune", "--keep-runs", 1)
    assert runner.json("sync", status=1)["unsent"] > 0
    proxy.refuses = False
    assert runner.json("sync")["unsent"] == 0 and runner.json("sync")["sent"] == 0
    assert outcomes(team) == {"1": "fail", "2": "pass"}
    assert len(team.rows("tests", "order")) == 4


def test_an_edit_whose_answer_was_lost_is_made_once(portent, proxy, team):
    team.run("logs", "import", write_runs(portent.folder, ONE_RUN))
    Runner(portent, proxy.url, "a").run("logs", "mute", "noise")
    Runner(portent, proxy.url, "b").run("logs", "mark", "pass", "1")
    team.run("logs", "mute", "--remove", "noise")
    team.run("logs", "mark", "cancelled", "1")
    for body in proxy.pushes():
        proxy.server.post("/api/v1/sync/push", body, project="default")
    assert (patterns(team), outcomes(team)) == ([], {"1": "cancelled"})

    proxy.loses = True
    runner = Runner(portent, proxy.url, "c")
    assert "unsent" in runner.run("tests", "import", write_report(portent.folder, "a.xml")).stderr
    proxy.loses = False
    assert runner.json("sync")["sent"] == 1
    assert proxy.server.sql("SELECT count(*) FROM test_parts") == [(1,)]


def test_two_runners_notify_once(portent, team):
    team.run("logs", "import", write_runs(portent.folder, ONE_RUN))
    with StandIn() as chat:
        for _ in range(2):
            team.run("verdict", "--notify", "slack", env={"PORTENT_SLACK_WEBHOOK": chat.url})
    assert len(chat.requests) == 1


@pytest.mark.parametrize("shared", ["server", "file"])
def test_two_that_notify_in_the_same_moment_send_once(portent, team, shared):
    sender = team if shared == "server" else portent
    sender.run("logs", "import", write_runs(portent.folder, ONE_RUN))
    with StandIn() as chat, ThreadPoolExecutor() as pool:
        def notify():
            return sender.run("verdict", "--notify", "slack", env={"PORTENT_SLACK_WEBHOOK": chat.url}).stderr
        chat.faults = [Reply(400)]
        assert "nothing was sent" in notify()
        chat.answer = lambda request: Reply(200, b"ok") if len(chat.requests) > 2 or not pool.submit(
            notify).result() else Reply(400)
        assert notify() == ""
    assert len(chat.requests) == 2


def test_a_model_reaches_the_team_and_is_taken_back(portent, server, team):
    team.run("logs", "import", write_study_runs(portent.folder, 60))
    assert team.json("logs", "train", "--job", "build", "--trials", 3)["won"]
    assert server.sql("SELECT job FROM job_models WHERE data IS NOT NULL") == [("build",)]
    team.run("logs", "train", "--job", "build", "--forget")
    assert server.sql("SELECT data FROM job_models") == [(None,)]


def test_a_local_store_is_sent_only_by_merge(portent, server, team):
    portent.run("logs", "import", write_runs(portent.folder, ONE_RUN))
    portent.run("logs", "mute", "noise")
    portent.run("logs", "import", "runs.csv", "--project", "secret")
    assert portent.json("logs", "list", "--server", server.url)["runs"] == []
    assert 'it has "default" and others' in team.run("merge", portent.store, "--project", "shop").stderr
    assert team.json("merge", portent.store)["runs_added"] == 1
    assert team.json("merge", portent.store)["already_stored"] == 1
    assert (outcomes(team), patterns(team)) == ({"1": "fail"}, ["noise"])
    assert server.sql("SELECT DISTINCT project FROM runs") == [("default",)]


def test_a_branch_leaves_the_default_branchs_memory_alone(portent, server, team):
    team.run("logs", "import", write_runs(portent.folder, [("test", run, "pass", "", "main", run) for run in range(3)]))
    before = server.sql("SELECT * FROM job_memories WHERE lineage = ''")
    team.run("logs", "import", write_runs(portent.folder, [("test", run, "pass", BUG, "topic", run) for run in (4, 5)]))
    assert before and server.sql("SELECT * FROM job_memories WHERE lineage = ''") == before


def test_projects_and_tokens_keep_apart(portent, serve):
    tokens = {name: portent.run("token", "create", name, "--store", portent.folder / "team.db", *options).stdout.strip()
              for name, options in {"a": ("--project", "a", "--write"), "b": ("--project", "b", "--write"),
                                    "reader": ("--project", "a")}.items()}
    url = serve().url
    a, b, reader = (Runner(portent, url, name, PORTENT_TOKEN=token, PORTENT_PROJECT=name if name == "b" else "a")
                    for name, token in tokens.items())
    a.run("logs", "import", write_runs(portent.folder, ONE_RUN))
    assert (outcomes(a), outcomes(b), outcomes(reader)) == ({"1": "fail"}, {}, {"1": "fail"})
    assert "token" in b.error("logs", "list", "--project", "a")
    assert reader.run("verdict").stderr == ""
    assert "unsent" in reader.error("logs", "mute", "noise")
    assert reader.json("sync", "--discard")["discarded"] == 1
    assert patterns(reader) == patterns(a) == []


def test_the_settings_file_cannot_name_a_server(portent):
    with StandIn() as stranger:
        (portent.folder / "portent.ini").write_text(f"server = {stranger.url}\n")
        assert "PORTENT_SERVER" in portent.run("logs", "mute", "noise", env={"PORTENT_TOKEN": "x" * 20}).stderr
    assert not stranger.requests


def test_what_is_no_server_empties_no_outbox(portent):
    with StandIn() as page:
        runner = Runner(portent, page.url, "kept")
        assert "not a bundle" in runner.run("tests", "import", write_report(portent.folder, "a.xml")).stderr
        assert runner.json("sync", status=1)["unsent"] == 1
    assert "https://" in portent.error("logs", "list", "--server", "portent.example")


def mute_bundle(header, *values):
    rows = block(header) + b"\1" + b"".join(values) + b"\0"
    return b"Sync\1\1\x16" + block(b"") + block(b"noise") + random.randbytes(8) + block(rows)


def test_rows_stay_in_their_project_and_columns(server):
    text = b"\4" + block(b"other\0")
    server.post("/api/v1/sync/push", frame(mute_bundle(b"project,regex,x); DROP TABLE runs", text, b"\2\0", text)),
                project="mine")
    assert server.sql("SELECT * FROM mutes") == [("mine", "", "noise", 0)]


def test_bad_bundles_are_refused(server):
    whole = mute_bundle(b"regex", b"\2\0")
    for body, status, words in [
        (b"SQLite format 3\0", 400, "not a bundle"), (frame(b"Sync\x09"), 400, "upgrade"),
        (frame(b"Sync\1", 1 << 30), 413, "MiB"), (frame(whole)[:-1], 400, "damaged"),
        *((frame(whole[:cut]), 400, "damaged") for cut in range(7, len(whole))),
        (frame(mute_bundle(b"regex", b"\4" + block(b"text\0"))), 400, "damaged"),
        (frame(mute_bundle(b"regex", b"\1")), 400, "nothing of the bundle"),
    ]:
        assert words in server.post("/api/v1/sync/push", body, status=status, project="p").json["error"]
    server.post("/api/v1/sync/pull", frame(whole), status=400, project="p")
    assert server.sql("SELECT * FROM mutes") == []


def test_a_mirror_with_some_reports_still_gets_them_all(portent, proxy, team):
    team.run("defects", "import", write_defects(portent.folder))
    team.run("logs", "import", write_runs(portent.folder, ONE_RUN))
    warm = Runner(portent, proxy.url, "warm")
    assert warm.json("defects", "similar", "--job", "test")["matches"][0]["resolution"] == "open"
    team.run("defects", "import", write_defects(portent.folder, resolution="Fixed"))
    assert warm.json("defects", "similar", "--job", "test")["matches"][0]["resolution"] == "fixed"
    assert warm.json("defects", "import", "defects.csv")["unchanged"] == 28


def test_the_server_takes_a_runners_defect_models_unless_it_saw_too_few_reports(portent, serve):
    server = serve("--no-retrain")
    (portent.folder / "many.csv").write_text("id,created,title\n" + "".join(
        f"m{number},2019-01-01,Crash in part{number}\n" for number in range(200)))
    Runner(portent, server.url).run("defects", "import", "many.csv")
    models = server.sql("SELECT name, data FROM defect_models")
    assert models
    with Proxy(server) as proxy:
        proxy.refuses = True
        cut_off = Runner(portent, proxy.url, "kept")
        cut_off.run("defects", "import", write_defects(portent.folder))
        proxy.refuses = False
        assert cut_off.json("sync")["unsent"] == 0
    assert server.sql("SELECT name, data FROM defect_models") == models
    assert server.sql("SELECT max(changes_left) FROM defect_models")[0][0] < 0
    serve()
    eventually(lambda: server.sql("SELECT min(changes_left) FROM defect_models") == [(12,)])


def test_a_pull_comes_in_pages(portent, proxy, team):
    choose = random.Random(1)
    team.run("logs", "import", write_runs(portent.folder, [("test", run, "pass", "", "main", run) for run in range(5)]))
    for row, in proxy.server.sql("SELECT rowid FROM run_summaries"):
        proxy.server.sql("UPDATE run_summaries SET data = ? WHERE rowid = ?", choose.randbytes(9 << 20), row)
    Runner(portent, proxy.url, "kept").run("logs", "import", "runs.csv")
    [path] = (portent.folder / "disks/kept").glob("*.mirror")
    every = "SELECT run_id, data FROM run_summaries ORDER BY 1"
    assert sql(path, every) == proxy.server.sql(every)
    assert len([request for request in proxy.requests if request.path.endswith("pull")]) >= 3


def test_a_stalled_server_gets_one_try_of_a_command_in_a_jobs_path(portent):
    released = threading.Event()
    with StandIn() as stalled:
        stalled.answer = lambda request: released.wait() and CUT
        runner = Runner(portent, stalled.url)
        try:
            said = runner.run("tests", "import", write_report(portent.folder, "a.xml"), timeout=50)
        finally:
            released.set()
    assert "going on without" in said.stderr and "unsent records wait" in said.stderr and len(stalled.requests) == 1


PULL_REQUEST = {"GITLAB_CI": "true", "CI_MERGE_REQUEST_IID": "7", "CI_COMMIT_REF_NAME": "main", "CI_JOB_NAME": "test",
                "CI_JOB_ID": "70"}


def test_a_pull_requests_job_merges_only_its_own_records_into_the_teams(portent, server, team):
    portent.run("logs", "import", write_runs(portent.folder, ONE_RUN))
    portent.run("logs", "mute", "error")
    portent.run("watch", "--", "true", env=PULL_REQUEST)
    team.run("merge", portent.store, env=PULL_REQUEST)
    assert (outcomes(team), patterns(team)) == ({"70": "pass"}, [])


def test_a_token_for_branches_changes_nothing_of_the_default_branch(portent, server):
    writer, guest = (Runner(portent, server.url, PORTENT_TOKEN=server.create_token(right, f"--{right}"))
                     for right in ("write", "branches"))
    server.token = guest.env["PORTENT_TOKEN"]
    writer.run("logs", "import", write_runs(portent.folder, ONE_RUN))
    server.post("/api/v1/live", parcel(b"one\n", opening=True), project="default", token=writer.env["PORTENT_TOKEN"])
    tables = "runs", "log_chunks", "mutes", "job_aliases", "test_parts", "defects", "cause_marks", "deliveries"
    before = [server.sql(f"SELECT * FROM {table}") for table in tables]

    write_runs(portent.folder, [("test", 2, "pass", BUG, "main", "c2")])
    for line in ("logs import runs.csv", "logs mute error", "logs mark pass 1 --job test", "logs alias test other",
                 "logs cause 1 1 right --job test", f"defects import {write_defects(portent.folder)}",
                 f"tests import {write_report(portent.folder, 'a.xml')} --branch main"):
        assert "this token may add only" in guest.run(*line.split(), status=None).stderr, line
    for body in parcel(b"two\n", 4, 1), parcel(b"two\n", opening=True, step=2):
        assert server.post("/api/v1/live", body, project="default").json["state"] != "stored"
    server.request("PUT", f"/api/v1/runs/{run_id()}/marks/1", {"mark": "right"}, project="default", status=403)
    server.post("/api/v1/sync/claim", {"run": run_id(), "channel": "slack", "state": 4, "release": False},
                project="default", status=400)
    server.post("/api/v1/live", parcel(opening=True, project="other"), project="other", status=403)
    assert [server.sql(f"SELECT * FROM {table}") for table in tables] == before

    events = server.events("default")
    job = guest.popen("watch", "--", "cat", env=PULL_REQUEST, stdin=subprocess.PIPE)
    assert events.until("started")["name"] == "70"
    job.communicate(b"")
    assert events.until("ended")["outcome"] == "pass"
    assert guest.run("tests", "import", "a.xml", env=PULL_REQUEST).stderr == ""
    assert len(server.sql("SELECT 1 FROM test_parts")) == 1


def test_the_end_of_a_run_with_a_killed_step_replaces_what_was_streamed(portent, server, team):
    portent.run("watch", "--job", "j", "--run", "1", "--outcome", "cancelled", input="one\n")
    portent.sql("UPDATE runs SET complete = 0, started_at = 1000")
    server.post("/api/v1/live", parcel(b"one\n", opening=True), project="default")
    portent.run("merge", portent.store, "--store", server.store)
    assert outcomes(team) == {"1": "cancelled"}


def test_no_token_of_portents_own_reaches_the_server(portent, server):
    own, other = (server.create_token(name, "--write") for name in ("own", "other"))
    for name, secret in ("token", own), ("jenkins", "plain-words-of-no-shape"):
        (portent.folder / name).write_text(secret + "\n")
    runner = Runner(portent, server.url, PORTENT_TOKEN_FILE="token", PORTENT_JENKINS_TOKEN_FILE="jenkins")
    metric = "portent_http_request_duration_seconds_bucket"
    runner.run("watch", "--job", "j", "--", "sh", "-c", f"cat token jenkins; echo {other} {metric}")
    assert eventually(lambda: runner.run("logs", "show", status=None).stdout) == f"***\n***\n*** {metric}\n"
    assert other not in str(server.sql("SELECT * FROM run_steps"))
