"""`risk`, `risk replay`, `retrain risk` and `commits sample` on repositories."""
import csv
import io
import os
import random
import subprocess

import pytest

DAY = 86400
START = 1_500_000_000
GIT_ENVIRONMENT = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", "GIT_AUTHOR_NAME": "Dev",
                   "GIT_AUTHOR_EMAIL": "dev@example.org", "GIT_COMMITTER_NAME": "Dev",
                   "GIT_COMMITTER_EMAIL": "dev@example.org"}


def git(folder, *arguments, **options):
    return subprocess.run(["git", "-C", folder, *map(str, arguments)], env=GIT_ENVIRONMENT, check=True, text=True,
                          capture_output=True, **options).stdout.strip()


def code(name, count):
    return "".join(f"if ({name}_{n} > limit) total = {name}_step(buffer[{n}]);\n" for n in range(count))


def history(count):
    """A commit a day. Additions to fragile.c nearly always need a fix; api.c always changes with api.h."""
    dice = random.Random(1)
    files = dict.fromkeys(("fragile.c", "sturdy.c", "api.c", "api.h"), "")
    broken = None
    for day in range(count):
        if broken:
            message, paths = "Fix crash on an empty buffer", ["fragile.c"]
            files["fragile.c"] = files["fragile.c"].replace(f"({broken}_1 >", f"({broken}_1 >=")
            broken = None
        else:
            message, paths = "Add a step", dice.choice([["fragile.c"], ["sturdy.c"], ["api.c", "api.h"]])
            for path in paths:
                files[path] += code(f"day{day}", dice.randint(3, 12))
            broken = f"day{day}" if paths == ["fragile.c"] and dice.random() < 0.9 else None
        yield f"commit refs/heads/main\ncommitter Dev <dev@example.org> {START + day * DAY} +0000\n"
        yield f"data {len(message)}\n{message}\n"
        for path in paths:
            yield f"M 100644 inline {path}\ndata {len(files[path])}\n{files[path]}\n"


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    folder = tmp_path_factory.mktemp("origin")
    git(folder, "init", "--bare", "-b", "main")
    git(folder, "fast-import", input="".join(history(520)))
    return folder


@pytest.fixture
def repo(portent, origin):
    git(portent.folder, "clone", origin, "repo")
    portent.folder /= "repo"
    return portent.folder


@pytest.fixture
def young(portent):
    git(portent.folder, "init", "-b", "main", "young")
    portent.folder /= "young"
    return portent.folder


def append(path, text):
    with open(path, "a") as file:
        file.write(text)


def commit(folder, message, files):
    for path, text in files.items():
        append(folder / path, text)
    git(folder, "add", "-A")
    git(folder, "commit", "-m", message)


def test_a_young_repository_gets_the_built_in_model(portent, young):
    commit(young, "Add the engine", {"engine.c": code("engine", 400)})
    large = portent.json("risk")
    commit(young, "Explain the engine", {"README.md": "It runs.\n"})
    small = portent.json("risk")
    assert 1 > large["risk"] > 5 * small["risk"] > 0
    assert (large["model"], large["percentile"]) == ("built-in", None)
    assert "400 lines" in " ".join(large["reasons"]) and "Add tests" in " ".join(large["advice"])


@pytest.mark.parametrize("path", ["package-lock.json", "web/yarn.lock", "vendor/x.c", "api/client.c", "lib/zip/z.c"])
def test_files_that_nobody_wrote_leave_the_risk_alone(portent, young, monkeypatch, path):
    for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
        monkeypatch.setitem(GIT_ENVIRONMENT, name, f"{START} +0000")
    marks = "api/*.c linguist-generated\n/lib/** linguist-vendored\n"
    commit(young, "Start", {"a.c": code("a", 5), ".gitattributes": marks})
    commit(young, "Fix the totals", {"a.c": code("more", 9)})
    alone = portent.json("risk")
    (young / path).parent.mkdir(parents=True, exist_ok=True)
    git(young, "reset", "--soft", "HEAD~")
    commit(young, "Fix the totals", {path: code("foreign", 3000)})
    beside = portent.json("risk")
    assert (beside["added"], beside["risk"], beside["reasons"]) == (3009, alone["risk"], alone["reasons"])


def test_each_way_to_name_a_change(portent, young):
    commit(young, "Start", {"a.c": code("a", 1)})
    git(young, "switch", "-c", "topic")
    commit(young, "Add b", {"b.c": code("b", 2)})
    commit(young, "Add c", {"c.c": code("c", 4)})
    git(young, "switch", "main")
    commit(young, "Move on", {"a.c": code("more", 100)})
    git(young, "switch", "topic")
    ways = [], ["HEAD~"], ["HEAD~2..HEAD"], ["--base", "main"]
    assert [portent.json("risk", *words)["added"] for words in ways] == [6, 2, 6, 6]
    append(young / "d.c", code("d", 8))
    git(young, "add", "d.c")
    append(young / "e.c", code("e", 16))
    assert [portent.json("risk", *words)["added"] for words in (["--staged"], ["--working"], [])] == [8, 24, 24]


def test_no_change_is_no_risk(portent, young):
    assert portent.json("risk", "--staged", "--fail-above", "0")["risk"] == 0
    assert portent.rows("risk", "replay") == []


def test_fail_above(portent, young):
    commit(young, "Add the engine", {"engine.c": code("engine", 400)})
    assert "above 1%" in portent.run("risk", "--fail-above", "1%", status=3).stderr
    portent.run("risk", "--fail-above", "0.999")
    assert "60" in portent.error("risk", "--fail-above", "60")


def test_a_file_name_stays_text(portent, young):
    commit(young, "Add", {"a\x1b[2J\n::error::b.c": code("a", 300)})
    said = portent.run("risk").stdout
    assert "b.c" in said and "\x1b" not in said and "\n::error" not in said


def test_history_tells_fragile_files_from_sturdy_ones(portent, repo):
    said = {}
    for path in ("fragile.c", "sturdy.c"):
        git(repo, "checkout", ".")
        append(repo / path, code("new", 8))
        said[path] = portent.json("risk")
    fragile, sturdy = said.values()
    assert fragile["model"] == "own" and fragile["risk"] > 2 * sturdy["risk"]
    assert fragile["percentile"] > 70 > sturdy["percentile"]
    assert "fragile.c later needed a fix" in " ".join(fragile["reasons"])
    append(repo / "fragile.c", code("new", 8))
    assert [file["file"] for file in portent.json("risk")["riskiest_files"]] == ["fragile.c", "sturdy.c"]


def test_names_a_file_that_usually_changes_too(portent, repo):
    append(repo / "api.c", code("new", 5))
    assert "api.h must change too" in portent.run("risk").stdout
    append(repo / "api.h", code("new", 5))
    assert "must change too" not in portent.run("risk").stdout


def test_a_fix_is_set_against_earlier_ones(portent, repo):
    said = portent.json("risk", git(repo, "log", "-1", "--grep=^Fix", "--format=%H"))
    assert said["bugfix"] and said["similar_fixes"] > 50 and said["similar_fixes_gone_bad"] < 10
    assert not portent.json("risk", "HEAD~20..HEAD")["bugfix"]


@pytest.mark.parametrize("learner", ["auto", "oob"])
def test_replay_says_what_risk_says(portent, repo, learner):
    replayed = portent.rows("risk", "replay", "--learner", learner)[-3]
    assert not portent.store.exists()
    for _ in ("derived", "stored"):
        assert portent.json("risk", replayed["sha"], "--learner", learner)["risk"] == \
            pytest.approx(float(replayed["risk"]), abs=1e-4)


def test_replay_never_sees_the_future(portent, repo):
    whole = portent.json("risk", "replay")
    assert whole["summary"][0]["auc"] > whole["summary"][1]["auc"] + 0.1
    git(repo, "reset", "--hard", "HEAD~70")
    assert [row["risk"] for row in portent.json("risk", "replay")["risks"]] == \
        [row["risk"] for row in whole["risks"][:-70]]


def test_a_shallow_clone_learns_nothing(portent, origin):
    git(portent.folder, "clone", "--depth", 300, f"file://{origin}", "shallow")
    assert "--unshallow" in portent.run("risk", "--repo", "shallow").stderr
    assert portent.json("risk", "--repo", "shallow")["settled_commits"] == 0
    assert len(portent.rows("risk", "replay", "--repo", "shallow")) == 299


def test_a_retrained_model_replaces_the_built_in_one(portent, origin):
    assert portent.json("retrain", "risk", origin, "-o", "risk.model")["commits"] == 520
    replay = portent.json("risk", "replay", "--repo", origin, "--model", "risk.model", "--learner", "built-in")
    assert replay["summary"][0]["auc"] > 0.95


def test_a_sample_is_stratified_and_can_be_trained_on(portent, repo):
    text = portent.run("commits", "sample", "--size", 40).stdout
    rows = list(csv.DictReader(io.StringIO(text)))
    assert len({row["sha"] for row in rows}) == 40 and sum(row["bugfix"] == "1" for row in rows) == 20
    (repo / "sample.csv").write_text(text)
    assert portent.json("retrain", "fixes", "sample.csv", "-o", "own.model")["training_commits"] == 40


def test_a_command_drafts_the_sample(portent, repo):
    rows = portent.rows("commits", "sample", "--size", 6, "--draft", "grep -q step && echo 'Yes, it is.' || echo 0.1")
    assert {(row["message"][:3], row["bugfix"], row["drafted_by"]) for row in rows} == \
        {("Add", "1", "command"), ("Fix", "0", "command")}
    assert "maybe" in portent.error("commits", "sample", "--draft", "echo maybe")
    assert "code 7" in portent.error("commits", "sample", "--draft", "exit 7")
