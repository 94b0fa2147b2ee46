"""A server's API for one project. Tests fill the local store, and `publish` merges it into the server's."""
import csv
import time

PROJECT = "team/shop"
PASSING = "compiling parser\ncompiling lexer\nlinking\nall done\n"
FAILING = "compiling parser\nsrc/main.c:3:9: error: 'total' undeclared\ncompiling lexer\nmake: *** [all] Error 1\n"
DAY = 86400


class Api:
    def __init__(self, portent, server):
        self.portent, self.server = portent, server
        self.now = int(time.time())

    def publish(self, project=PROJECT):
        self.portent.run("merge", self.portent.store, "--store", self.server.store, "--project", project)

    def get(self, path, project=PROJECT, **query):
        return self.server.get("/api/v1/" + path, project=project, **query).json

    def post(self, path, body, project=PROJECT, **query):
        return self.server.post("/api/v1/" + path, body, project=project, **query).json

    def run_id(self, name, project=PROJECT):
        return next(run["id"] for run in self.get("runs", project, limit=500)["runs"] if run["run"] == name)

    def import_runs(self, *runs, project=PROJECT):
        """Each is a dict of columns, with `ago` in seconds and its log's `text`."""
        with open(self.portent.folder / "runs.csv", "w", newline="") as file:
            columns = ["job", "run", "outcome", "path", "started_at", "duration", "branch", "commit", "url"]
            writer = csv.DictWriter(file, columns, extrasaction="ignore")
            writer.writeheader()
            for number, run in enumerate(runs):
                text = run.get("text", FAILING if run.get("outcome") == "fail" else PASSING)
                (self.portent.folder / f"{number}.log").write_bytes(text if isinstance(text, bytes) else text.encode())
                writer.writerow({"job": "test", "outcome": "pass", "path": f"{number}.log", "duration": 600,
                                 "started_at": self.now - run.get("ago", 1000 - number), **run})
        self.portent.run("logs", "import", "runs.csv", "--project", project)
