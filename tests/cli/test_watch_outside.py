"""`portent watch URL`, against stand-ins whose job takes a step each time its state is asked for."""
import re

import pytest

from ci_services import FAILING, PASSING, Build, GitHub, GitLab, Jenkins, Storage
from stand_in import CUT, Reply, StandIn
from watching import events, outcomes, wait_for

NOTE = "\x1b[8mha:////4ExkZXRhaWxzIG9mIGEgbm90ZQ==\x1b[0m"


@pytest.fixture(params=[GitLab, Jenkins])
def service(request, portent):
    with Storage() as storage, request.param(storage) as server:
        portent.env.update(server.access())
        yield server


def script(service, logs, outcome):
    """Adds a running build whose log is each of `logs` in turn, and which ends with the last."""
    build = Build(len(service.builds) + 1, None)
    service.builds.append(build)
    steps = [logs[0], *logs]

    def step(request):
        if steps and re.search(rf"/({build.number}|lastBuild)(/api/json)?$", request.path):
            build.log = steps.pop(0)
            build.outcome = None if steps else outcome
    service.intercept = step
    return build


def follow(portent, address, status):
    return portent.run("watch", "--poll", "0.02s", "--events", "events", address, status=status)


def test_the_alert_comes_while_the_job_runs_and_the_run_counts_once(portent, service):
    service.builds = [Build(number) for number in range(1, 9)]
    portent.run("logs", "import", service.address())
    build = script(service, [FAILING[:17], FAILING[:22], FAILING, FAILING, FAILING + "Cleaning up\n"], "fail")
    done = follow(portent, service.address(build), 1)
    assert events(portent, "alert")[0]["line"] in (3, 4)
    assert "unknown type name" in done.stderr
    assert (events(portent, "end")[0]["line"], events(portent, "end")[0]["outcome"]) == (5, "fail")
    assert portent.json("logs", "import", service.address())["imported"] == 0
    assert "already stored" in follow(portent, service.address(build), 1).stderr
    assert outcomes(portent) == ["fail"] + ["pass"] * 8
    assert portent.run("logs", "show").stdout == build.log


@pytest.mark.parametrize("service", [GitLab], indirect=True)
@pytest.mark.parametrize("knows_offsets", [True, False])
def test_gitlab_text_comes_once_with_or_without_offsets(portent, service, knows_offsets):
    service.knows_offsets = knows_offsets
    cut = "Job's log exceeded limit of 4194304 bytes.\n"
    build = script(service, ["", PASSING[:5], PASSING[:20], PASSING[:20], PASSING, PASSING + cut], "pass")
    assert "output_limit" in follow(portent, service.address(build), 0).stderr
    assert events(portent, "end")[0]["line"] == 5
    assert any(request.query.get("byte_offset") == "20" for request in service.requests) == knows_offsets


@pytest.mark.parametrize("service", [Jenkins], indirect=True)
@pytest.mark.parametrize("logs", [
    pytest.param(["", NOTE + "one\n", NOTE + "one\n" + PASSING], id="notes and line ends"),
    pytest.param(["one\n", "one\n" + "more\n" * 10_500], id="a reply that is full"),
    pytest.param([NOTE + "one\ntwo\n", "one\ntwo\n"], id="an offset past the end"),
])
def test_jenkins_loses_and_repeats_no_line(portent, service, logs):
    last = logs[-1] + "error: the last line has no end"
    build = script(service, [*logs, last], "fail")
    follow(portent, service.address(build).replace("/1/console", "/"), 1)
    end = events(portent, "end")[0]
    assert end["line"] == end["causes"][0]["line"] == last.count("\n") + 1
    assert portent.run("logs", "show", "--raw").stdout == last.replace(NOTE, "")


@pytest.mark.parametrize("service", [GitLab], indirect=True)
def test_a_warning_is_sent_and_then_corrected(portent, service):
    service.builds = [Build(number) for number in range(1, 9)]
    portent.run("logs", "import", service.address())
    build = Build(9, None, FAILING)
    service.builds.append(build)
    with StandIn() as hook, portent.popen("watch", "--poll", "0.02s", "--notify", "webhook", service.address(build),
                                          env={"PORTENT_WEBHOOK": hook.url}) as watcher:
        try:
            wait_for(lambda: hook.requests)
        finally:
            build.outcome = "pass"
        assert watcher.wait() == 0
        wait_for(lambda: len(hook.requests) == 2)
    assert [request.json["state"] for request in hook.requests] == ["warning", "passed"]


def test_faults_do_not_end_the_watch(portent, service):
    build = script(service, [PASSING[:17], PASSING[:29], PASSING], "pass")
    step, faults = service.intercept, [CUT, Reply(501), Reply(503)]
    service.intercept = lambda request: faults.pop(0) if faults and len(service.requests) > 4 else step(request)
    assert "trying on" in follow(portent, service.address(build), 0).stderr
    assert events(portent, "end")[0]["line"] == 4


def test_an_interrupted_watch_is_replaced_by_the_import(portent, service):
    build = Build(1, None, PASSING[:17])
    service.builds = [build]
    with portent.popen("watch", "--poll", "0.02s", "--events", "events", service.address(build)) as watcher:
        wait_for(lambda: len(service.requests) > 6)
        watcher.terminate()
    wait_for(lambda: events(portent, "end"))
    build.outcome, build.log = "pass", PASSING
    assert portent.json("logs", "import", service.address())["imported"] == 1
    assert (outcomes(portent), portent.run("logs", "show").stdout) == (["pass"], PASSING)


@pytest.mark.parametrize("service", [GitHub], indirect=True)
def test_github_has_no_running_log(portent, service):
    assert "inside this one" in portent.error("watch", service.address(Build(1)))


def test_a_server_gives_the_memory_and_gets_the_run_once(portent, service, server):
    service.builds = [Build(number) for number in range(1, 9)]
    portent.run("logs", "import", service.address(), "--store", server.store)
    portent.env["PORTENT_SERVER"] = server.url
    build = script(service, [FAILING[:22], FAILING, FAILING, FAILING + "Cleaning up\n"], "fail")
    assert "never seen in a passing run" in follow(portent, service.address(build), 1).stderr
    assert [run["outcome"] for run in server.get("/api/v1/runs", project="default").json["runs"]] == (
        ["fail"] + ["pass"] * 8)
    assert portent.run("logs", "show", "--store", portent.folder / "empty.db").stdout == build.log
