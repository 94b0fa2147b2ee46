"""Keeps what this release stores in tests/data/releases/VERSION, with its answers, for every later one to open.

Run it once for each release, after ./dev build: python3 tests/keep_release.py
"""
import gzip
import json
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from conftest import Portent
from paths import RELEASE, ROOT
from releases import RELEASES, answer, migration_digests, page
from serving import Server

sys.path.insert(0, str(ROOT / "tests/cli"))
from docs_project import BUG, add_commits, add_tables, write  # noqa: E402
from study_runs import log_of, write_runs  # noqa: E402

LEARNERS = ("blend boosting forest tree logistic linear-svm perceptron rbf-svm poly-svm gaussian-nb multinomial-nb "
            "knn mlp vote").split()
REPORT = '<testsuite><testcase name="adds" time="1.5">{}</testcase><testcase name="rounds"/></testsuite>'
RUN = "id job run attempt branch commit started_at outcome lines alert_line"


def fill_store(portent):
    portent.run("logs", "import", write_runs(portent.folder, 60))
    assert portent.json("logs", "train", "--job", "build", "--trials", 3)["won"]
    portent.run("watch", "--job", "noisy", "--outcome", "pass", input=BUG)
    portent.run("watch", "--job", "noisy", "--outcome", "pass", input=BUG)  # stores the job's memory
    for step, text, outcome in ("make", "cc café.c\n", "pass"), ("check", "linking\n" + BUG, "fail"):
        portent.run("watch", "--job", "check", "--run", "own", "--step", step, "--branch", "topic", "--outcome",
                    outcome, input=text)
    portent.run("logs", "cause", "own", 2, "right")
    portent.run("logs", "mute", "noise")
    portent.run("logs", "alias", "old", "build")
    for run, result in ("1", '<failure message="2 != 3"/>'), ("2", ""):
        write(portent.folder, "report.xml", REPORT.format(result))
        portent.run("tests", "import", "report.xml", "--commit", "c0ffee1", "--job", "check", "--run", run)
    write(portent.folder, "described.csv", "id,created,title,description\nAPP-9,2023-01-01,Slow,The walrus waits\n")
    portent.run("defects", "import", "jira.csv", "described.csv")
    portent.run("tests", "order")
    portent.run("commits", "hotspots", "--repo", "shop")
    return [("logs list --limit 100", RUN), ("logs show own", None), ("logs show 59", None), ("logs mute", "pattern"),
            ("logs alias", "name job"), ("logs jobs", "job runs model"), ("logs cause own", "line mark"),
            ("tests flaky", "test passed_on_same_commit runs latest_build message"), ("tests order", "test"),
            ("defects triage APP-110", "id title"), ("defects similar --title 'The walrus waits'", "id title"),
            ("token list", "name access projects"), ("commits list --repo shop", "sha la ld nf")]


def read_pages(portent, token):
    """What only the API shows: steps, curves, causes as they were found, durations and recorded rankings."""
    run, = (run["id"] for run in portent.rows("logs", "list", "--job", "check"))
    asked = {f"runs/{run}": "run steps marks curve causes", "tests": "flaky slow", "hotspots": "hotspots"}
    server = Server(portent, portent.store)
    server.token = token
    try:
        return {path: page(server, path, members.split()) for path, members in asked.items()}
    finally:
        server.stop()


def fill_outbox(portent):
    """A runner's mirror that holds a record which no server has taken."""
    write(portent.folder, "red/1.log", log_of(True))
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        portent.run("logs", "import", "--failing", "red", "--job", "unsent", "--server",
                    f"http://127.0.0.1:{unanswered.getsockname()[1]}")
    mirror, = portent.folder.glob("*.mirror")
    mirror.rename(portent.folder / "outbox.db")


def train_tables(portent):
    options = {name: ("--learner", name) for name in LEARNERS}
    options["transfer"] = ("--source", "newer.csv")
    for name, chosen in options.items():
        portent.run("model", "train", "fixes.csv", "--label", "went_bad", "--ignore", "date", *chosen, "-o",
                    f"table-{name}.model")
    rows = (portent.folder / "open.csv").read_text().splitlines(keepends=True)
    write(portent.folder, "rows.csv", "".join(rows[:5]))
    return [(f"model predict table-{name}.model rows.csv", "probability") for name in options]


def copy_built_in_models(portent):
    """`portent retrain` writes the same kinds."""
    for model in ROOT.glob("models/*.model"):
        shutil.copy(model, portent.folder)
    subprocess.run(["git", "-C", "shop", "bundle", "create", "-q", "../shop.bundle", "--all"], cwd=portent.folder,
                   check=True)
    write(portent.folder, "failed.log", log_of(False) + BUG)
    return [("logs replay --model live.model", "run outcome alert_line probability"),
            ("explain failed.log --top 1 --model cause.model", "line"),
            ("commits classify commits.csv --model fixes.model", "fix_probability"),
            ("commits origins --repo shop --ignore-trailers HEAD --model origins.model", "fix inducing"),
            ("risk replay --repo shop --learner built-in --model risk.model", "sha risk"),
            ("tests order --method built-in --model tests.model", "test probability")]


def keep(portent, kept):
    add_tables(portent.folder)
    add_commits(portent.folder / "shop")
    token = portent.run("token", "create", "ci", "--project", "default").stdout.strip()  # it opens only the kept store
    of_store = fill_store(portent)
    fill_outbox(portent)
    of_models = train_tables(portent) + copy_built_in_models(portent)
    kept.mkdir(parents=True)
    for name in "store.db", "outbox.db":
        (kept / f"{name}.gz").write_bytes(gzip.compress((portent.folder / name).read_bytes(), mtime=0))
    for pattern in "*.model", "rows.csv", "commits.csv", "failed.log", "shop.bundle":
        for path in portent.folder.glob(pattern):
            shutil.copy(path, kept)
    answers = {part: [{"command": command, "columns": columns, "answer": answer(portent, command, columns)}
                      for command, columns in questions]
               for part, questions in (("store", of_store), ("models", of_models))}
    answers.update(migrations=migration_digests(), token=token, pages=read_pages(portent, token))
    (kept / "answers.json").write_text(json.dumps(answers, indent=1) + "\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        program = Portent(RELEASE, Path(scratch))
        keep(program, RELEASES / program.run("version").stdout.split()[1])
