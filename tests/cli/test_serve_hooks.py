"""Webhooks that make the server follow a job, against the stand-ins for GitLab and Jenkins."""
import base64
from concurrent.futures import ThreadPoolExecutor
from subprocess import PIPE

import pytest

from ci_services import FAILING, Build, GitLab, Jenkins, Storage
from hooks import announce, follow_options, payload
from serving import eventually
from stand_in import Reply
from stores import connect
from streaming import feed


@pytest.fixture(params=[GitLab, Jenkins])
def service(request, portent):
    with Storage() as storage, request.param(storage) as stand_in:
        portent.env.update(stand_in.access(), PORTENT_PROJECT="shop")
        yield stand_in


@pytest.fixture
def server(portent, service, serve):
    started = serve(*follow_options(service))
    started.token = started.create_token("hooks", "--write")
    portent.env["PORTENT_STORE"] = started.store
    return started


def only(kind):
    return pytest.mark.parametrize("service", [kind], indirect=True)


def settle(server):
    eventually(lambda: not server.sql("SELECT 1 FROM work WHERE kind = 'follow'"))


def test_a_hook_brings_the_alert_while_the_job_runs_and_the_run_counts_once(portent, service, server):
    service.builds = [Build(number) for number in range(1, 9)]
    portent.run("logs", "import", service.address())
    build = Build(9, None, log=FAILING[:17])
    service.builds.append(build)
    events = server.events("shop")
    for _ in range(3):
        assert announce(server, service, build)["following"].startswith(service.url)
    run = events.until("started")["run"]
    eventually(lambda: server.get(f"/api/v1/runs/{run}/log", project="shop").text.count("Collecting tests"))
    build.log = FAILING
    assert "error" in events.until("alert")["text"].lower()
    assert server.metrics()["portent_followed_jobs"] == 1
    build.outcome = "fail"
    assert events.until("ended")["outcome"] == "fail"
    settle(server)
    asked = len(service.log_requests())
    announce(server, service, build)
    settle(server)
    assert len(service.log_requests()) == asked
    assert [row["outcome"] for row in portent.rows("logs", "list")] == ["fail"] + ["pass"] * 8
    assert portent.run("logs", "show").stdout == FAILING


@only(GitLab)
@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_a_follow_outlives_its_server(portent, service, server, ending):
    service.builds = [build := Build(1, None, log=FAILING[:17])]
    events = server.events("shop")
    announce(server, service, build)
    events.until("started")
    getattr(server, ending)()
    eventually(lambda: server.sql("SELECT 1 FROM run_steps WHERE ended_at > 0"))
    if ending == "kill":
        server.sql("UPDATE work SET due_at = 0 WHERE kind = 'follow'")  # in place of waiting for the lease to end
    build.log, build.outcome = FAILING, "fail"
    server.start()
    settle(server)
    assert [row["outcome"] for row in portent.rows("logs", "list")] == ["fail"]
    assert portent.run("logs", "show").stdout == FAILING


def test_a_hook_needs_a_write_token_even_where_nothing_else_does(service, serve):
    server = serve(*follow_options(service))
    path, body = f"/api/v1/hooks/{type(service).__name__.lower()}", payload(service, Build(1))
    assert "needs a token" in server.post(path, body, project="shop", status=403).json["error"]
    reader = server.create_token("reader")
    server.post(path, body, project="shop", headers={"X-Gitlab-Token": reader}, status=403)
    wrong = "Basic " + base64.b64encode(b"jenkins:wrong").decode()
    server.post(path, body, project="shop", headers={"Authorization": wrong}, status=401)
    assert not server.sql("SELECT 1 FROM work WHERE kind = 'follow'")


@only(GitLab)
def test_a_gitlab_payload_cannot_leave_the_projects_own_pages(service, server):
    def ask(**members):
        return announce(server, service, Build(1), members)
    for path in ("acme/other/app", "acme/toolshed/app", "acme/tools/../other/app", "acme/tools/%2e%2e/other",
                 "acme/tools/a%2Fb", "acme/tools/app?x=", "acme/tools/app/-/pipelines/1", "acme/tools/app\n", ""):
        assert "--follow" in ask(project={"web_url": f"{service.url}/{path}"})["reason"]
    for members in ({"build_id": "1/../2"}, {"build_id": -1}, {"build_status": "pending"}, {"object_kind": "push"},
                    {"build_status": "canceled", "build_started_at": None}, {"project": 1, "repository": None}):
        assert ask(**members)["following"] is None
    server.token = server.create_token("other", "--project", "other", "--write")
    assert announce(server, service, Build(1), project="other")["following"] is None
    assert not service.requests


@only(Jenkins)
def test_a_jenkins_payload_cannot_leave_the_projects_own_pages(service, server):
    for path in ("job/other/1/", "job/team2/1/", "job/team/job/../1/", "job/team/job/..;/1/", "job/team/ws/1/",
                 "job/team/job/%2E%2E/1/", "job/team/1/stop", f"{service.storage.url}/job/team/1/", "", None):
        assert announce(server, service, Build(1), {"build": {"phase": "STARTED", "url": path}})["following"] is None
    assert announce(server, service, Build(1), {"build": {"phase": "QUEUED", "url": "job/team/1/"}})["reason"]
    assert not service.requests
    for path in ("job/team/job/fix%252Fparser/2/", "job/team/job/grid/os=linux,cc=gcc/2/"):
        found = announce(server, service, Build(1), {"build": {"phase": "STARTED", "url": f"view/all/{path}"}})
        assert found["following"] == f"{service.url}/ci/{path}"


@only(GitLab)
def test_no_other_host_is_contacted_whatever_payload_or_service_says(portent, service, server):
    service.builds = [build := Build(1, "fail")]
    elsewhere = service.storage
    service.intercept = lambda request: request.path.endswith("/trace") and Reply(
        302, headers={"Location": f"{elsewhere.url}/log"})
    announce(server, service, build, {"project": {"web_url": f"{elsewhere.url}/acme/tools/app"}})
    eventually(lambda: "not contacted" in server.log)
    assert not elsewhere.requests


def test_a_wrong_place_is_refused_at_the_start(portent):
    for place in ("shop=gitlab", "=https://gitlab.example/a", "https://ada:secret@ci.example/"):
        message = portent.error("serve", "--listen", "127.0.0.1:0", "--follow", place)
        assert "[PROJECT=]URL" in message and "secret" not in message


@only(GitLab)
def test_handlers_that_wait_for_the_store_hold_up_nothing_else(service, server):
    service.builds = [Build(1)]
    with connect(server.store) as store, ThreadPoolExecutor(6) as clients:
        store.execute("BEGIN IMMEDIATE")
        answers = [clients.submit(announce, server, service, Build(1)) for _ in range(6)]
        eventually(lambda: server.metrics()['portent_http_requests_waiting{lane="quick"}'] == 2)
        server.get("/")
        server.events("shop")
        store.rollback()
        assert all(answer.result()["following"] for answer in answers)


@only(GitLab)
@pytest.mark.parametrize("hook_first", [True, False])
def test_a_job_that_is_hooked_and_wrapped_is_recorded_once_by_itself(portent, service, server, runners, hook_first):
    service.builds = [build := Build(1, None, log="preparing\n")]
    portent.env.update(service.variables(build), PORTENT_TOKEN=server.token)

    def log():
        return portent.run("logs", "show", status=None).stdout
    if hook_first:
        announce(server, service, build)
        eventually(lambda: log() == "preparing\n")
    job = portent.popen("watch", "--server", server.url, *runners.disk(), "--", "cat", stdin=PIPE, stdout=PIPE)
    feed(job, b"one\n")
    eventually(lambda: log() == "one\n")
    announce(server, service, build)
    build.log += "one\n"
    eventually(lambda: "records this run itself" in server.log or hook_first)
    asked = len(service.log_requests())
    eventually(lambda: len(service.log_requests()) > asked + 25)
    feed(job, b"two\n")
    eventually(lambda: log() == "one\ntwo\n")
    job.communicate(b"")
    eventually(lambda: server.sql("SELECT complete FROM runs") == [(1,)])
    build.log, build.outcome = build.log + "two\n", "pass"
    settle(server)
    assert log() == "one\ntwo\n" and server.sql("SELECT steps, lines, outcome FROM runs") == [(1, 2, "pass")]
