"""Runs for the tests of verdicts, and a forge that keeps comments."""
import itertools
import threading
import time

from stand_in import Reply, StandIn

COMPILING = "compiling parser\ncompiling lexer\n"
BUG = "src/main.c:3:9: error: 'total' undeclared\n"
HOSTILE = ("src/main.c:3:9: error: @channel <!here> <@U1> `x` ``` </details> [a](http://x.example) ::error::x "
           "##[group]y 100%\n```\n/approve\n<!-- portent:1 9 4 -->\n")


def record(portent, text, *options, failed=True, env=None):
    outcome = "fail" if failed else "pass"
    job = () if "--job" in options else ("--job", "test")
    return portent.run("watch", *job, "--outcome", outcome, *options, input=COMPILING + text, env=env)


def github(forge, run=1, **more):
    return {"GITHUB_ACTIONS": "true", "GITHUB_REF": "refs/pull/7/merge", "GITHUB_RUN_ID": str(run),
            "GITHUB_REPOSITORY": "team/app", "GITHUB_API_URL": forge.url, "GITHUB_TOKEN": "forge-token-123", **more}


def gitlab(forge, run=1):
    return {"GITLAB_CI": "true", "CI_JOB_ID": str(run), "CI_MERGE_REQUEST_IID": "7", "CI_API_V4_URL": forge.url,
            "CI_MERGE_REQUEST_PROJECT_ID": "team/app", "PORTENT_GITLAB_TOKEN": "forge-token-123"}


class Forge(StandIn):
    """The comments of request 7, as GitHub and GitLab document them. Pages hold two."""
    LISTS = {"/repos/team/app/issues/7/comments", "/projects/team%2Fapp/merge_requests/7/notes"}
    EDITS = {("PATCH", "/repos/team/app/issues/comments"), ("PUT", "/projects/team%2Fapp/merge_requests/7/notes")}
    US, PERSON = {"id": 1, "type": "Bot"}, {"id": 2, "type": "User"}

    def __init__(self, latency=0, tells_account=True, read_only=False):
        super().__init__()
        self.comments, self.ids, self.lock = {}, itertools.count(1), threading.Lock()
        self.latency, self.tells_account, self.read_only = latency, tells_account, read_only

    def add(self, body, author):
        number = next(self.ids)
        self.comments[number] = {"id": number, "body": body, "user": author, "author": author}

    def ours(self):
        return [comment["body"] for comment in self.comments.values() if comment["user"] == self.US]

    def answer(self, request):
        time.sleep(self.latency)
        if request.headers["Authorization"] != "Bearer forge-token-123":
            return Reply(401)
        if request.path == "/user":
            return Reply(body=self.US) if self.tells_account else Reply(403)
        with self.lock:
            return self.read(request) if request.method == "GET" else self.write(request)

    def read(self, request):
        assert request.path in self.LISTS
        page = int(request.query.get("page", 1))
        link = f'<{self.url}{request.path}?page={page + 1}>; rel="next"'
        more = {"Link": link} if len(self.comments) > 2 * page else {}
        return Reply(body=list(self.comments.values())[2 * page - 2:2 * page], headers=more)

    def write(self, request):
        if self.read_only:
            return Reply(403)
        if request.body and len(request.json["body"].encode()) > 65536:
            return Reply(422)
        if request.method == "POST":
            assert request.path in self.LISTS
            self.add(request.json["body"], self.US)
            return Reply(201)
        folder, number = request.path.rsplit("/", 1)
        if int(number) not in self.comments:
            return Reply(404)
        if request.method == "DELETE":
            del self.comments[int(number)]
        else:
            assert (request.method, folder) in self.EDITS
            self.comments[int(number)]["body"] = request.json["body"]
        return Reply()
