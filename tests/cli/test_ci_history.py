"""`logs import URL`, `explain URL` and `logs alias`, against stand-ins."""
import re
import subprocess
import time
from urllib.parse import unquote

import pytest

from ci_services import PASSING, TOKEN, Build, GitHub, GitLab, Jenkins, Storage, Zuul
from stand_in import CUT, Reply


@pytest.fixture(params=[GitHub, GitLab, Jenkins, Zuul])
def service(request, portent):
    with Storage() as storage, request.param(storage) as server:
        portent.env.update(server.access())
        yield server
        assert not any("Authorization" in seen.headers for seen in storage.requests)
    assert not portent.store.exists() or TOKEN.encode() not in portent.store.read_bytes()


def only(*kinds):
    return pytest.mark.parametrize("service", kinds, indirect=True)


def pull(portent, service, *options, build=None, **run_options):
    return portent.json("logs", "import", service.address(build), *options, **run_options)


def stored(portent, *columns):
    """Oldest first."""
    return [tuple(row[name] for name in columns) for row in portent.rows("logs", "list", "--limit", 1000)[::-1]]


def lineages(portent):
    return [row[0] for row in portent.sql("SELECT lineage FROM runs ORDER BY started_at")]


def test_history_has_outcomes_commits_branches_and_requests(portent, service):
    service.builds = [Build(1), Build(2, "fail", branch="fix/parser"), Build(3, "cancelled"), Build(4, request=9)]
    counts = pull(portent, service)
    assert (counts["imported"], counts["passed"], counts["failed"], counts["jobs"]) == (4, 2, 1, 1)
    assert stored(portent, "job", "outcome", "branch") == [
        (service.job_name, "pass", "trunk2"), (service.job_name, "fail", "fix/parser"),
        (service.job_name, "cancelled", "trunk2"), (service.job_name, "pass", "pull/9")]
    assert lineages(portent) == ["", "fix/parser", "", "pull/9"]
    assert len(portent.rows("logs", "list", "--commit", service.builds[1].commit)) == 1
    assert "test_parse ok" in portent.run("logs", "show").stdout


def test_pages_are_followed_and_a_second_import_fetches_only_what_is_new(portent, service):
    service.builds = [Build(number, log=PASSING if number % 50 == 1 else None) for number in range(1, 106)]
    counts = pull(portent, service)
    assert (counts["imported"], counts["without_log"]) == (3, 102)
    asked = len(service.log_requests())
    service.builds.append(Build(106))
    counts = pull(portent, service)
    assert (counts["imported"], counts["already_stored"], counts["without_log"]) == (1, 3, 0)
    assert len(service.log_requests()) == asked + 1


def test_not_yet_is_told_from_never(portent, service):
    uploading = Build(3, log=None)
    uploading.start = int(time.time()) - 60
    service.builds = [Build(1, log=None), Build(2, None), uploading]
    counts = pull(portent, service)
    assert (counts["imported"], counts["not_yet"], counts["without_log"]) == (0, 2, 1)
    assert "expired" in portent.error("explain", service.address(service.builds[0]))
    assert "no log yet" in portent.error("explain", service.address(uploading))
    service.builds[1].outcome, uploading.log = "pass", PASSING
    assert pull(portent, service)["imported"] == 2


def test_a_job_imported_and_then_watched_is_one_job(portent, service):
    service.builds = [Build(1), Build(2)]
    pull(portent, service)
    latest = Build(3, branch="fix/parser")
    portent.run("watch", "--", "printf", PASSING, env=service.variables(latest))
    service.builds.append(latest)
    counts = pull(portent, service)
    assert (counts["imported"], counts["already_stored"]) == (0, 3)
    assert stored(portent, "job") == [(service.job_name,)] * 3
    assert portent.json("explain", "-", input="test_add ok\n", env=service.variables(Build(4)))["compared"]


def test_explain_takes_an_address(portent, service):
    service.builds = [Build(1), Build(2, "fail")]
    fetched = portent.json("explain", service.address(service.builds[1]))
    assert (fetched["causes"][0]["line"], fetched["run"]) == (3, None)
    assert not portent.store.exists()
    pull(portent, service, build=service.builds[1])
    known = portent.json("explain", service.address(service.builds[1]))
    assert (known["causes"][0]["line"], known["compared"], known["job"]) == (3, True, service.job_name)


@only(GitLab, Jenkins, Zuul)
def test_test_reports_come_with_the_logs(portent, service):
    service.builds = [Build(1, "fail", tests={"adds": True, "parses <x>": False}), Build(2),
                      Build(3, tests={"adds": True, "parses <x>": True})]
    service.builds[2].commit = service.builds[0].commit
    assert pull(portent, service)["test_reports"] == 2
    assert [row["test"] for row in portent.rows("tests", "flaky")] == ["suite::parses <x>"]
    assert pull(portent, service)["test_reports"] == 0


def test_a_token_goes_only_to_its_own_host(portent, service):
    service.builds = [Build(1)]
    elsewhere = {name: service.storage.url for name in service.access() if name.endswith("_URL")}
    assert "no token was sent" in portent.error("logs", "import", service.address(), env=elsewhere)
    assert service.requests and not any("Authorization" in request.headers for request in service.requests)


@only(GitLab)
def test_a_token_may_be_in_a_file(portent, service):
    service.builds = [Build(1)]
    (portent.folder / "token").write_text(TOKEN + "\n")
    assert pull(portent, service, env={"GITLAB_TOKEN": "", "PORTENT_GITLAB_TOKEN_FILE": "token"})["imported"] == 1


@only(GitHub)
def test_passing_faults_are_tried_again(portent, service):
    service.builds = [Build(1)]
    service.faults = [Reply(502), CUT, Reply(429, headers={"Retry-After": "0.2"})]
    service.storage.faults = [Reply(body="half a log\n", headers={"Content-Length": 500}), Reply(503)]
    assert pull(portent, service)["imported"] == 1
    assert "half" not in portent.run("logs", "show").stdout


@only(GitHub)
def test_a_spent_rate_limit_ends_the_import_and_the_next_goes_on(portent, service):
    service.builds = [Build(number) for number in range(1, 7)]
    spent = Reply(403, headers={"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time()) + 3000})
    service.intercept = lambda request: re.search("/[3-6]/logs$", request.path) and spent
    message = portent.error("logs", "import", service.address(), "--threads", 1)
    assert "rate limit" in message and "2 runs are stored" in message
    assert len(service.log_requests()) == 3
    service.intercept = lambda request: None
    assert pull(portent, service)["imported"] == 4


@only(GitHub)
def test_the_end_of_the_quota_is_left_to_others(portent, service):
    service.builds = [Build(1), Build(2), Build(3)]

    def run_low(request):
        if request.path.endswith("/2/logs"):
            reply = service.log(request, 2)
            return Reply(302, headers={**reply.headers, "X-RateLimit-Remaining": 199, "X-RateLimit-Limit": 1000})
    service.intercept = run_low
    message = portent.error("logs", "import", service.address(), "--threads", 1)
    assert "left to others" in message and "2 runs are stored" in message


@only(GitLab)
def test_a_service_that_refuses_every_log_is_not_asked_for_all(portent, service):
    service.builds = [Build(number) for number in range(1, 60)]
    service.intercept = lambda request: request.path.endswith("/trace") and Reply(403)
    assert "check the token" in portent.error("logs", "import", service.address(), "--threads", 1)
    assert len(service.log_requests()) == 17


@only(Jenkins)
def test_a_plain_jenkins_job_has_the_branch_of_its_checkout(portent, service):
    checkout = {"lastBuiltRevision": {"SHA1": "a" * 40, "branch": [{"name": "refs/remotes/origin/fix/parser"}]}}
    review = {"parameters": [{"name": "GERRIT_CHANGE_NUMBER", "value": "77"}]}
    service.builds = [Build(1, extra={"actions": [checkout]}), Build(2, extra={"actions": [review, checkout]})]
    service.intercept = lambda request: "fullName" in request.query.get("tree", "") and Reply(body={"fullName": "app"})
    portent.run("watch", "--", "true", env={"JENKINS_URL": service.url, "JOB_NAME": "app", "BUILD_NUMBER": "3"})
    service.builds.append(Build(3))
    assert pull(portent, service, build=service.builds[0])["already_stored"] == 1
    assert stored(portent, "job", "branch")[:2] == [("app", "fix/parser"), ("app", "pull/77")]


@only(GitLab)
def test_a_log_that_cannot_be_fetched_is_left_for_the_next_import(portent, service):
    service.builds = [Build(1), Build(2)]
    service.intercept = lambda request: request.path.endswith("/1/trace") and Reply(403)
    counts = pull(portent, service, status=1)
    assert (counts["imported"], counts["unreadable"]) == (1, 1)
    service.intercept = lambda request: None
    assert pull(portent, service)["imported"] == 1


@only(GitHub)
def test_a_fork_without_a_known_request_is_not_the_default_branch(portent, service):
    fork = {"event": "workflow_run", "head_repository": {"id": 2, "owner": {"login": "stranger"}}}
    service.builds = [Build(1, extra=fork), Build(2, extra={"event": "pull_request_target"}),
                      Build(3, extra={"event": "issue_comment"})]
    pull(portent, service)
    assert lineages(portent) == ["stranger:trunk2", "acme:trunk2", "acme:trunk2"]


@only(GitHub)
def test_a_rerun_adds_only_the_jobs_that_ran_again(portent, service):
    service.builds = [Build(1, "fail"), Build(2), Build(3)]
    failed, again, lint = (service.job(None, number) for number in (1, 2, 3))
    lint["name"] = "lint"
    jobs = [failed, lint, {**again, "run_attempt": 2}, {**lint, "id": 4, "run_attempt": 2}]
    replies = {"runs": {"workflow_runs": [{**service.run(None, 1), "run_attempt": 2}]}, "jobs": {"jobs": jobs}}
    service.intercept = lambda request: (body := replies.get(request.path.split("/")[-1])) and Reply(body=body)
    pull(portent, service)
    assert stored(portent, "job", "outcome") == [(service.job_name, "fail"), (service.job_name, "pass"),
                                                 ("CI/lint", "pass")]


@only(GitHub, GitLab, Zuul)
def test_one_job_is_picked_by_its_page_or_by_name(portent, service):
    service.builds = [Build(1), Build(2, job="lint"), Build(3), Build(4, job="docs")]
    assert "no job there" in portent.error("logs", "import", service.address(), "--job", "tset", "--store", "other")
    assert pull(portent, service, build=service.builds[0])["imported"] == 2
    assert pull(portent, service, "--job", "CI/lint" if isinstance(service, GitHub) else "lint")["imported"] == 1


@only(Jenkins)
def test_limit_takes_the_latest(portent, service):
    service.builds = [Build(1), Build(2, branch="other"), Build(3, "fail")]
    pull(portent, service, "--limit", 2)
    assert stored(portent, "branch", "outcome") == [("other", "pass"), ("trunk2", "fail")]


@only(GitHub, GitLab)
def test_explain_picks_the_failed_job_of_a_pipeline(portent, service):
    service.builds = [Build(1), Build(2, "fail")]
    page = service.url + ("/acme/app/actions/runs/" if isinstance(service, GitHub) else "/acme/tools/app/-/pipelines/")
    assert portent.json("explain", page + "2")["causes"][0]["line"] == 3
    assert "no job" in portent.error("explain", page + "1")


def test_bad_addresses_are_refused_before_any_request(portent):
    with Storage() as server:
        assert "cannot tell the CI service" in portent.error("logs", "import", server.url + "/acme/app")
        message = portent.error("explain", server.url.replace("//", "//ada:hunter22@") + "/job/app/1")
        assert "out of the address" in message and "hunter22" not in message
        assert not server.requests
        server.files["/job/app/api/json"] = "<html>Sign in</html>"
        assert "not JSON" in portent.error("logs", "import", server.url + "/job/app")


@only(GitHub)
def test_an_alias_joins_two_names_leg_by_leg(portent, service):
    service.builds = [Build(1, job="Unit tests"), Build(2, "fail", job="Unit tests")]
    pull(portent, service)
    portent.run("watch", "--", "echo", "watched", env=service.variables(Build(2)))
    assert portent.rows("logs", "alias", "CI/Unit tests", "CI/test") == [{"name": "CI/Unit tests", "job": "CI/test"}]
    assert stored(portent, "job", "outcome") == [(service.job_name, "pass"), (service.job_name, "fail")]
    assert "test_parse ok" in portent.run("logs", "show", "1").stdout

    service.builds.append(Build(3, job="Unit tests"))
    pull(portent, service)
    portent.run("watch", "--", "true", env=service.variables(Build(4, job="Unit tests")))
    assert stored(portent, "job") == [(service.job_name,)] * 4
    assert len(portent.rows("logs", "list", "--job", "CI/Unit tests (linux, 3.12)")) == 4
    assert "cannot be another name" in portent.error("logs", "alias", "CI/test", "CI/Unit tests")
    assert portent.rows("logs", "alias", "--remove", "CI/Unit tests") == []
    assert portent.rows("logs", "alias") == []


@only(GitHub)
def test_a_timeout_that_github_calls_cancelled_is_a_failure(portent, service):
    notes = "The job has exceeded the maximum execution time of 5m0s", "The run was canceled by @dev."
    service.builds = [Build(number, "cancelled", extra={"note": note}) for number, note in enumerate(notes, 1)]
    for build in service.builds:
        build.extra["completed_at"] = build.time(300)
    pull(portent, service)
    assert stored(portent, "outcome") == [("fail",), ("cancelled",)]


def watched_log(portent, script, *options):
    """What the CI system keeps of a job that ran under `watch`."""
    watch = f"{portent.program} watch --store inside.db --job test"
    both = f'{watch} -- printf "$1" >/dev/null; {watch} {" ".join(options)} -- sh -c "$0" 2>&1'
    return subprocess.run(["sh", "-c", both, script, PASSING], cwd=portent.folder, env=portent.env,
                          capture_output=True, text=True).stdout


@only(GitHub, GitLab)
def test_portents_own_words_in_a_log_are_no_cause(portent, service):
    log = watched_log(portent, "echo \"src/a.c:3:9: error: 'total' undeclared\"; sleep 0.5; exit 1")
    assert log.count("undeclared") > 2
    log += "portent: verdict\ntest failed: your change.\n\nFailed tests: 1\n  t::a: AssertionError: assert 1 == 2\n"
    service.builds = [Build(1), Build(2, "fail", log=log)]
    pull(portent, service)
    assert [cause["line"] for cause in portent.json("explain")["causes"]] == [1]


@only(GitHub)
def test_a_run_that_portent_stopped_is_not_imported_as_a_failure(portent, service):
    log = watched_log(portent, "echo \"src/a.c:3:9: error: 'total' undeclared\"; exec sleep 30", "--cancel")
    service.builds = [Build(1), Build(2, "fail", log=log)]
    pull(portent, service)
    assert "was stopped as likely to fail" in portent.run("verdict").stdout


@only(GitLab)
def test_gitlab_below_a_path(portent, service):
    service.builds = [Build(1), Build(2, "fail")]
    service.ROUTES = [("/forge" + pattern, name) for pattern, name in service.ROUTES]
    portent.env["PORTENT_GITLAB_API_URL"] = service.url + "/forge/api/v4"
    assert portent.json("logs", "import", service.url + "/forge/acme/tools/app/-/jobs")["imported"] == 2


@only(Jenkins)
def test_a_jenkins_matrix_project_has_a_job_for_each_leg(portent, service):
    def answer(request):
        leg = re.match(r"/ci/job/grid/(os=\w+)/", unquote(request.path))
        if not leg:
            return Reply(body={"fullName": "grid", "activeConfigurations": [{"name": "os=linux"}, {"name": "os=mac"}]})
        if request.path.endswith("/consoleText"):
            return Reply(body=PASSING)
        return Reply(body={"fullName": f"grid/{leg[1]}", "allBuilds": [service.describe(Build(1))]})

    service.intercept = answer
    portent.run("logs", "import", service.url + "/ci/job/grid/")
    portent.run("watch", "--", "true", env={"JENKINS_URL": service.url, "JOB_NAME": "grid/os=mac", "BUILD_NUMBER": "2"})
    assert sorted(stored(portent, "job")) == [("grid/os=linux",), ("grid/os=mac",), ("grid/os=mac",)]
