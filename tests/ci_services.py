"""Loopback stand-ins for GitHub Actions, GitLab, Jenkins and Zuul, written from their documentation.

Each serves a list of `Build`s, oldest first, and knows the variables that a job of that build would have."""
import gzip
import re
from dataclasses import dataclass, field
from datetime import datetime, timezone
from html import escape
from urllib.parse import quote, unquote, urlencode

from stand_in import Reply, StandIn

TOKEN = "s3cret-for-the-stand-in"
PASSING = "Collecting tests\ntest_add ok\ntest_parse ok\nAll done\n"
FAILING = "Collecting tests\ntest_add ok\nsrc/parse.c:12: error: unknown type name 'widget'\nmake: *** [all] Error 1\n"
MISSING = Reply(404, {"message": "Not Found"})


@dataclass
class Build:
    number: int
    outcome: str | None = "pass"  # None while it runs
    log: str | None = ""  # None once it has expired; empty for the outcome's usual one
    job: str = "test"
    branch: str = "trunk2"
    request: int | None = None  # the number of a fork's pull request
    tests: dict = field(default_factory=dict)  # whether each passed, by name
    extra: dict = field(default_factory=dict)  # overrules members of the service's record

    def __post_init__(self):
        if self.log == "":
            self.log = FAILING if self.outcome == "fail" else PASSING
        self.commit = f"{self.number:040x}"
        self.start = 1_700_000_000 + 100 * self.number

    def time(self, later=0):
        return datetime.fromtimestamp(self.start + later, timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


class Storage(StandIn):
    """Another host, which refuses credentials as the real ones do."""

    def __init__(self):
        super().__init__()
        self.files = {}

    def answer(self, request):
        if "Authorization" in request.headers:
            return Reply(401)
        if request.path not in self.files:
            return Reply(404, "<Error><Code>BlobNotFound</Code></Error>")
        return Reply(body=self.files[request.path])


class Service(StandIn):
    ROUTES = ()
    CREDENTIAL = f"Bearer {TOKEN}"

    def __init__(self, storage, builds=()):
        super().__init__()
        self.storage, self.builds = storage, list(builds)
        self.intercept = lambda request: None  # may answer in place of the service

    def answer(self, request):
        if request.headers.get("Authorization") != self.CREDENTIAL:
            return MISSING
        if reply := self.intercept(request):
            return reply
        for pattern, name in self.ROUTES:
            if match := re.fullmatch(pattern, request.path):
                reply = getattr(self, name)(request, *match.groups())
                return reply if isinstance(reply, Reply) else Reply(body=reply)
        return MISSING

    def build(self, number):
        return next(build for build in self.builds if build.number == int(number))

    def page(self, request, items):
        size, number = min(int(request.query.get("per_page", 20)), 100), int(request.query.get("page", 1))
        following = number + 1 if number * size < len(items) else None
        return items[(number - 1) * size:number * size], following

    def log_requests(self):
        return [request for request in self.requests + self.storage.requests if re.search(self.LOG, request.path)]


class GitHub(Service):
    ROOT, LOG = "/api/v3/repos/acme/app", r"/logs$"
    ROUTES = [(ROOT, "repository"), (ROOT + "/actions/workflows", "workflows"), (ROOT + "/pulls", "pulls"),
              (ROOT + "/actions(?:/workflows/(?:7|ci.yml))?/runs", "runs"), (ROOT + r"/actions/runs/(\d+)", "run"),
              (ROOT + r"/actions/runs/(\d+)/jobs", "jobs"), (ROOT + r"/actions/jobs/(\d+)", "job"),
              (ROOT + r"/actions/jobs/(\d+)/logs", "log"), (ROOT + r"/check-runs/(\d+)/annotations", "notes")]
    RESULTS = {"pass": "success", "fail": "failure", "cancelled": "cancelled", None: None}
    job_name = "CI/test (linux, 3.12)"

    def address(self, build=None):
        below = f"/runs/{build.number}/job/{build.number}" if build else "/workflows/ci.yml?query=branch%3Amain"
        return f"{self.url}/acme/app/actions{below}"

    def access(self):
        return {"GITHUB_TOKEN": TOKEN, "PORTENT_GITHUB_API_URL": self.url + "/api/v3"}

    def variables(self, build):
        return {"GITHUB_ACTIONS": "true", "GITHUB_WORKFLOW": "CI", "GITHUB_JOB": build.job,
                "PORTENT_LEG": "linux, 3.12", "GITHUB_RUN_ID": str(build.number), "GITHUB_RUN_ATTEMPT": "1",
                "GITHUB_REF_NAME": build.branch}

    def linked(self, request, member, items):
        items, following = self.page(request, items)
        link = f'<{self.url}{request.path}?{urlencode({**request.query, "page": following})}>; rel="next"'
        return Reply(body={member: items}, headers={"Link": link} if following else {})

    def state(self, build):
        return {"id": build.number, "status": "completed" if build.outcome else "in_progress", "run_attempt": 1,
                "conclusion": self.RESULTS[build.outcome], "head_sha": build.commit}

    def repository(self, _):
        return {"default_branch": "trunk2"}

    def workflows(self, _):
        return {"workflows": [{"id": 7, "name": "CI"}]}

    def notes(self, _, number):
        return [{"annotation_level": "failure", "message": self.build(number).extra.get("note")}]

    def pulls(self, request):
        return [{"number": build.request, "created_at": build.time(-5)} for build in self.builds
                if build.request and request.query["head"] == f"stranger:{build.branch}"]

    def describe_run(self, build):
        head = {"id": 2, "owner": {"login": "stranger"}} if build.request else {"id": 1, "owner": {"login": "acme"}}
        return {**self.state(build), "name": f"Run by someone, {build.number}", "workflow_id": 7, "pull_requests": [],
                "event": "pull_request" if build.request else "push", "head_branch": build.branch,
                "created_at": build.time(), "repository": {"id": 1}, "head_repository": head, **build.extra}

    def runs(self, request):
        return self.linked(request, "workflow_runs", [self.describe_run(build) for build in self.builds[::-1]])

    def run(self, _, number):
        return self.describe_run(self.build(number))

    def job(self, _, number):
        build = self.build(number)
        return {**self.state(build), "name": f"{build.job} (linux, 3.12)", "started_at": build.time(),
                "completed_at": build.time(50), **build.extra}

    def jobs(self, request, number):
        skipped = {"id": 999_999, "name": "deploy", "status": "completed", "conclusion": "skipped"}
        return self.linked(request, "jobs", [self.job(request, number), skipped])

    def log(self, _, number):
        build = self.build(number)
        if build.log is None:
            return Reply(410)
        if build.outcome:
            stamp = build.time().replace("Z", ".0000000Z ")
            self.storage.files[f"/{number}"] = "\ufeff" + "".join(stamp + line for line in build.log.splitlines(True))
        return Reply(302, headers={"Location": f"{self.storage.url}/{number}?sig=signed"})


class GitLab(Service):
    ROOT, LOG = "/api/v4/projects/acme%2Ftools%2Fapp", r"/trace$"
    ROUTES = [(ROOT, "project"), (ROOT + "/jobs", "jobs"), (ROOT + r"/jobs/(\d+)", "job"),
              (ROOT + r"/jobs/(\d+)/trace", "log"), (ROOT + r"/pipelines/(\d+)/jobs", "failed_jobs"),
              (ROOT + r"/pipelines/(\d+)/test_report(?:_summary)?", "report")]
    RESULTS = {"pass": "success", "fail": "failed", "cancelled": "canceled", None: "running"}
    job_name = "test"
    knows_offsets = True

    def address(self, build=None):
        return f"{self.url}/acme/tools/app/-/jobs" + (f"/{build.number}#L12" if build else "")

    def access(self):
        return {"GITLAB_TOKEN": TOKEN, "PORTENT_GITLAB_API_URL": self.url + "/api/v4"}

    def variables(self, build):
        return {"GITLAB_CI": "true", "CI_JOB_NAME": build.job, "CI_JOB_ID": str(build.number),
                "CI_COMMIT_REF_NAME": build.branch, "CI_DEFAULT_BRANCH": "trunk2"}

    def project(self, _):
        return {"default_branch": "trunk2"}

    def describe(self, build):
        ref = f"refs/merge-requests/{build.request}/head" if build.request else build.branch
        return {"id": build.number, "name": build.job, "status": self.RESULTS[build.outcome], "ref": build.branch,
                "commit": {"id": build.commit}, "pipeline": {"id": build.number, "ref": ref},
                "started_at": build.time(), "finished_at": build.time(50) if build.outcome else None,
                "artifacts": [{"file_type": "junit"}] if build.tests else [], **build.extra}

    def jobs(self, request):
        builds, following = self.page(request, self.builds[::-1])
        return Reply(body=[self.describe(build) for build in builds], headers={"X-Next-Page": following or ""})

    def job(self, _, number):
        return self.describe(self.build(number))

    def failed_jobs(self, _, number):
        return [self.describe(build) for build in [self.build(number)] if build.outcome == "fail"]

    def log(self, request, number):
        text = (self.build(number).log or "").encode()
        if not self.knows_offsets:
            return text
        return text[int(request.query.get("byte_offset", 0)):][:int(request.query.get("byte_limit", 1 << 30))]

    def report(self, _, number):
        build = self.build(number)
        cases = [{"classname": "suite", "name": name, "status": "success" if passed else "failed",
                  "execution_time": 0.5} for name, passed in build.tests.items()]
        return {"test_suites": [{"name": "lint", "build_ids": [0], "test_cases": [{"name": "other"}]},
                                {"name": build.job, "build_ids": [build.number], "test_cases": cases}]}


class Jenkins(Service):
    """A multibranch project in a folder."""
    ROOT, LOG = "/ci/job/team/job/app", r"/consoleText$"
    BRANCH = ROOT + "/job/([^/]+)"
    ROUTES = [(ROOT + "/api/json", "project"), (BRANCH + "/api/json", "job"), (BRANCH + r"/(\w+)/api/json", "one"),
              (BRANCH + r"/(\d+)/consoleText", "log"), (BRANCH + r"/(\d+)/logText/progressiveText", "progress"),
              (BRANCH + r"/(\d+)/testReport/api/json", "report")]
    RESULTS = {"pass": "SUCCESS", "fail": "UNSTABLE", "cancelled": "ABORTED", None: "SUCCESS"}
    CREDENTIAL = "Basic YWRhOnMzY3JldC1mb3ItdGhlLXN0YW5kLWlu"
    job_name = "team/app"

    def name_of(self, build):
        return f"PR-{build.request}" if build.request else quote(build.branch, safe="")

    def address(self, build=None):
        return self.url + self.ROOT + (f"/job/{quote(self.name_of(build))}/{build.number}/console" if build else "/")

    def access(self):
        return {"JENKINS_TOKEN": TOKEN, "JENKINS_USER": "ada", "PORTENT_JENKINS_URL": self.url + "/ci/",
                "PORTENT_DEFAULT_BRANCH": "trunk2"}

    def variables(self, build):
        return {"JENKINS_URL": self.url, "JOB_NAME": f"team/app/{self.name_of(build)}", "BRANCH_NAME": build.branch,
                "BUILD_NUMBER": str(build.number)}

    def describe(self, build):
        revision = {"SHA1": build.commit, "branch": [{"name": unquote(self.name_of(build))}]}
        library = {"SHA1": "f" * 40, "branch": [{"name": "refs/remotes/origin/library"}]}
        return {"number": build.number, "result": self.RESULTS[build.outcome], "building": not build.outcome,
                "timestamp": build.start * 1000, "duration": 50_000,
                "actions": [{}, {"lastBuiltRevision": library}, {"lastBuiltRevision": revision},
                            {"totalCount": len(build.tests)}], **build.extra}

    def project(self, _):
        names = sorted(set(map(self.name_of, self.builds)))
        return {"fullName": "team/app", "jobs": [{"name": name} for name in names]}

    def job(self, request, name):
        if span := re.search(r"^allBuilds.*\{(\d+),(\d+)\}$", request.query["tree"]):
            builds = [build for build in self.builds[::-1] if self.name_of(build) == unquote(name)]
            return {"allBuilds": [self.describe(build) for build in builds[int(span[1]):int(span[2])]]}
        return {"fullName": f"team/app/{unquote(name)}",
                "property": [{"_class": "org.jenkinsci.plugins.workflow.multibranch.BranchJobProperty"}]}

    def one(self, _, __, number):
        return self.describe(self.builds[-1] if number == "lastBuild" else self.build(number))

    def log(self, _, __, number):
        log = self.build(number).log
        return MISSING if log is None else re.sub("\x1b\\[8mha:.*?\x1b\\[0m", "", log)

    def progress(self, request, _, number):
        stored = self.build(number).log.encode()
        stored = stored[:stored.rfind(b"\n") + 1]
        start = int(request.query["start"])
        lines = stored[start if start <= len(stored) else 0:].splitlines(True)[:10_000]
        return Reply(body=b"".join(lines).replace(b"\n", b"\r\n"),
                     headers={"X-Text-Size": len(stored), "X-More-Data": "true"})

    def report(self, _, __, number):
        cases = [{"className": "suite", "name": name, "status": "FIXED" if passed else "REGRESSION", "duration": 0.5}
                 for name, passed in self.build(number).tests.items()]
        return {"suites": [{"cases": cases}]}


class Zuul(Service):
    ROOT, LOG = "/zuul/api/tenant/acme", r"/job-output.txt$"
    ROUTES = [(ROOT + "/builds", "listing"), (ROOT + r"/build/(\w+)", "one")]
    RESULTS = {"pass": "SUCCESS", "fail": "TIMED_OUT", "cancelled": "ABORTED", None: None}
    job_name = "test"

    def address(self, build=None):
        page = f"build/{build.number:032x}/logs" if build else "builds?project=app&skip=0"
        return f"{self.url}/zuul/t/acme/{page}"

    def access(self):
        return {"PORTENT_ZUUL_TOKEN": TOKEN, "PORTENT_ZUUL_URL": self.url, "PORTENT_DEFAULT_BRANCH": "trunk2"}

    def variables(self, build):
        return {"ZUUL_UUID": f"{build.number:032x}", "ZUUL_JOB": build.job, "ZUUL_BRANCH": build.branch}

    def describe(self, build):
        folder = f"/{build.number}/"
        if build.log is not None:
            packed = build.number % 2
            self.storage.files[folder + "job-output.txt" + ".gz" * packed] = \
                gzip.compress(build.log.encode()) if packed else build.log
        cases = "".join(f'<testcase classname="suite" name="{escape(name)}">{"<failure/>" * (not passed)}</testcase>'
                        for name, passed in build.tests.items())
        self.storage.files[folder + "junit.xml"] = f"<testsuite>{cases}</testsuite>"
        return {"uuid": f"{build.number:032x}", "job_name": build.job, "result": self.RESULTS[build.outcome],
                "start_time": build.time()[:-1], "end_time": build.time(50)[:-1],
                "log_url": self.storage.url + folder if build.outcome else None,
                "artifacts": [{"url": f"{self.storage.url}{folder}junit.xml"}] if build.tests else [],
                "ref": {"project": "app", "branch": build.branch, "change": build.request, "newrev": build.commit},
                **build.extra}

    def listing(self, request):
        builds = [build for build in self.builds[::-1]
                  if request.query.get("job_name", build.job) == build.job and request.query["project"] == "app"]
        return [self.describe(build) for build in builds[int(request.query["skip"]):][:int(request.query["limit"])]]

    def one(self, _, uuid):
        return self.describe(self.build(int(uuid, 16)))
