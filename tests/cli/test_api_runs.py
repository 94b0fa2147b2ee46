"""The API's projects, runs, logs and job figures."""
import datetime
import subprocess

from api_client import DAY, FAILING, PROJECT
from repositories import Repo, code
from serving import eventually


def names(api, **query):
    return [run["run"] for run in api.get("runs", **query)["runs"]]


def test_runs_are_filtered_and_paged(api):
    api.import_runs(*({"run": f"r{n}", "ago": 500 - n // 3, "job": "lint" if n % 2 else "test",
                       "branch": "topic" if n >= 6 else "main", "outcome": "fail" if n % 3 == 0 else "pass",
                       "url": "https://ci.example/1" if n else "javascript:alert(1)"} for n in range(9)))
    api.publish()
    everything = api.get("runs")
    assert everything["next"] is None and set(names(api)[:3]) == {"r6", "r7", "r8"}
    paged, before = [], ""
    while before is not None:
        page = api.get("runs", limit=2, before=before)
        paged, before = paged + page["runs"], page["next"]
    assert paged == everything["runs"] and len(paged) == 9
    assert names(api, outcome="fail") == ["r6", "r3", "r0"]
    assert names(api, outcome="fail", job="test", branch="main") == ["r0"]
    assert names(api, outcome="running") == names(api, job="' OR 1=1 --") == []
    first = next(run for run in paged if run["run"] == "r0")
    assert (first["duration"], first["lines"], first["url"]) == (600, 4, None) and "undeclared" in first["cause"]


def test_a_failed_run_has_its_causes_precedents_and_verdict(api):
    api.import_runs({"run": "old", "outcome": "fail", "commit": "a1"}, {"run": "rerun", "commit": "a1"},
                    {"run": "new", "outcome": "fail", "commit": "b2"})
    api.publish()
    old, rerun, new = map(api.run_id, ("old", "rerun", "new"))
    page = api.get(f"runs/{new[:12]}")
    told = api.portent.json("verdict", new)
    assert page["verdict"] == {"state": "failed", "headline": "failed: a known flake", "whose": "flake",
                               "reason": told["reason"]}
    cause = page["causes"][0]
    assert (cause["line"], cause["source_file"], cause["source_line"]) == (2, "src/main.c", 3) and cause["reasons"]
    for name in ("first_line", "last_line", "signature"):
        assert cause[name] == told["causes"][0][name]
    assert page["earlier_failures"] == 1 and page["earlier_runs"] == told["earlier_runs"]
    assert api.get(f"runs/{old}")["passing_rerun"] == rerun
    assert api.get(f"runs/{rerun}")["verdict"]["headline"] == "passed"


def test_the_page_knows_what_the_runner_saw_in_its_checkout(api):
    repo = Repo(api.portent.folder / "repo")
    repo.commit("Start", {"src/main.c": code("a")})
    commit = repo.commit("Add totals", {"src/main.c": code("a", 30)})
    api.import_runs({"run": "1", "outcome": "fail", "commit": commit},
                    {"run": "2", "outcome": "fail", "text": "cc: error: write: No space left on device\n"})
    api.portent.run("verdict", "1", "--job", "test", cwd=repo.folder)
    api.publish()
    page = api.get(f"runs/{api.run_id('1')}")
    assert page["verdict"]["reason"] == "The cause is in a file that this change touches."
    assert (page["risk"]["subject"], page["risk"]["added"]) == ("Add totals", 20)
    assert api.get(f"runs/{api.run_id('2')}")["verdict"]["whose"] == "infrastructure"


def test_a_running_run_shows_its_probability_until_it_is_lost(api):
    api.import_runs({"run": "1"}, {"run": "2"}, {"run": "3"})
    job = api.portent.popen("watch", "--job", "test", "--run", "live", "--", "sh", "-c",
                            f'echo "{FAILING}"; read go; exit 1', stdin=subprocess.PIPE, stdout=subprocess.DEVNULL,
                            stderr=subprocess.DEVNULL)
    eventually(lambda: api.portent.rows("logs", "list")[0]["alert_line"])
    api.portent.sql("UPDATE runs SET outcome = 'unknown', complete = 0 WHERE name = '3'")
    api.portent.sql("UPDATE run_steps SET ended_at = 0, complete = 0, heard_at = ? "
                    "WHERE run_id = (SELECT id FROM runs WHERE name = '3')", (api.now - 130) * 10**6)
    api.publish()
    [run] = api.get("runs", outcome="running")["runs"]
    page = api.get(f"runs/{run['id']}")
    assert run["run"] == "live" and run["probability"] == page["curve"]["probability"][-1] > 0.5
    assert page["verdict"]["state"] == "warning" and page["warning_lines"][0]["line"] == run["alert"]["line"] == 2
    assert [run["running"] for run in api.get("runs", outcome="unknown")["runs"]] == [True, False]
    job.communicate(b"\n")
    api.publish()
    assert names(api, outcome="running") == [] and api.get("jobs")["total"]["caught"] == 1


def test_lines_are_text_and_count_through_steps(api):
    api.portent.run("watch", "--job", "j", "--run", "1", "--step", "build", "--", "printf",
                    "\\033[31mred\\033[0m\\ttab\\n10%%\\r99%%\\r\\n\\n\\377<b>\\0 ##[error]x\\nunfinished", text=False)
    api.portent.run("watch", "--job", "j", "--run", "1", "--step", "test", "--", "printf", "é" * 3000 + "\\nlast\\n")
    api.publish()
    run = "runs/" + api.run_id("1")
    lines = ["red\ttab", "99%", "", "\ufffd<b> ##[error]x", "unfinished", "é" * 2046 + "…", "last"]
    assert api.get(run + "/lines") == {"from": 1, "total": 7, "lines": lines}
    for first in range(1, 10):
        assert api.get(run + "/lines", count=2, **{"from": first})["lines"] == lines[first - 1:first + 1]
    assert [(step["name"], step["first_line"]) for step in api.get(run)["steps"]] == [("build", 1), ("test", 6)]
    assert api.get(run + "/search", q="RED\tt") == {"matches": [{"line": 1, "text": "red\ttab"}], "next": None}
    assert [api.get(run + "/search", q=text)["matches"] for text in ("10%", ".*", "31m")] == [[], [], []]
    download = api.server.get(f"/api/v1/{run}/log", project=PROJECT)
    assert download.body == api.portent.run("logs", "show", "--job", "j", "--raw", text=False).stdout
    assert download.headers["Content-Disposition"].startswith("attachment")


def test_any_range_of_a_long_log_and_of_one_with_a_gap(api):
    lines = [f"line {n} " + "x" * (n % 90) for n in range(1, 70_001)]
    api.import_runs({"run": "whole", "text": "\n".join(lines)})
    api.portent.run("watch", "--job", "j", "--run", "cut", "--outcome", "pass", "--max-log-size", "40KB",
                    input="\n".join(lines[:2000]) + "\n")
    api.publish()
    whole, cut = (f"runs/{api.run_id(name)}" for name in ("whole", "cut"))
    assert [line for first in range(1, 70_001, 5000)
            for line in api.server.get(f"/api/v1/{whole}/lines?project=team/shop&count=5000&from={first}").json["lines"]
            ] == lines
    stored = api.get(cut + "/lines", count=2000)["lines"]
    assert stored[:200] == lines[:200] and stored[-200:] == lines[1800:2000] and stored[1000] is None
    assert [line for first in range(1, 2001, 37)
            for line in api.get(cut + "/lines", count=37, **{"from": first})["lines"]] == stored

    found, first = [], 1
    while first:
        reply = api.get(whole + "/search", q="999 ", limit=60, **{"from": first})
        found, first = found + [match["line"] for match in reply["matches"]], reply["next"]
    assert found == list(range(999, 70_000, 1000))
    assert 1 < api.get(whole + "/search", q="absent")["next"] < 70_000


def test_job_figures_follow_marks_aliases_and_pruning(api):
    ago = 3 * DAY
    api.import_runs({"run": "old", "outcome": "fail", "ago": 100 * DAY}, {"run": "good", "ago": ago + 4},
                    {"run": "false", "ago": ago + 3}, {"run": "caught", "outcome": "fail", "ago": ago + 2},
                    {"run": "stopped", "outcome": "cancelled", "duration": 180, "ago": ago + 1},
                    {"run": "superseded", "outcome": "cancelled", "ago": ago},
                    {"run": "missed", "outcome": "fail", "job": "lint", "ago": 20 * DAY})
    api.portent.sql("UPDATE runs SET stopped = name = 'stopped', alert_line = 2, alert_at = "
                    "(name IN ('false', 'caught', 'stopped')) * (started_at + 120000000)")
    api.publish()
    api.publish()
    figures = api.get("jobs")
    total = {"runs": 5, "passed": 2, "failed": 2, "caught": 1, "missed": 1, "false_alarms": 1, "stopped": 1,
             "minutes_saved": 7, "minutes_savable": 8}
    assert figures["total"] == total == {name: sum(day["tally"][name] for day in figures["trend"]) for name in total}
    assert [(job["job"], job["tally"]["runs"]) for job in figures["jobs"]] == [("test", 4), ("lint", 1)]
    [day] = (day["day"] for day in api.get("jobs", job="lint")["trend"] if day["tally"]["missed"])
    assert day == datetime.datetime.fromtimestamp(api.now - 20 * DAY, datetime.timezone.utc).date().isoformat()
    assert [api.get("jobs", days=days)["total"]["missed"] for days in (19, 22, 99, 102)] == [0, 1, 1, 2]

    [failure] = api.get("failures")["failures"]
    assert (failure["runs"], failure["line"], failure["latest"]["run"], failure["first_day"]) == (2, 2, "caught", day)
    assert api.get("failures", days=366)["failures"][0]["runs"] == 3 and api.get("failures", days=9)["failures"] == []

    api.portent.run("logs", "mark", "false", "fail")
    api.portent.run("logs", "alias", "lint", "test")
    api.publish()
    total |= {"passed": 1, "false_alarms": 0, "failed": 3, "caught": 2, "minutes_savable": 16}
    assert api.get("jobs")["jobs"] == [{"job": "test", "tally": total}]
    api.portent.run("prune", "--keep-runs", "1", "--store", api.server.store)
    assert api.get("jobs", days=366)["jobs"] == [] == api.get("failures", days=366)["failures"]


def test_projects_stay_apart(api):
    api.import_runs({"run": "1", "outcome": "fail"})
    api.import_runs({"run": "1", "outcome": "fail", "ago": 2000}, {"run": "2", "outcome": "fail"}, project="other")
    api.publish()
    api.publish("other")
    ours, theirs = api.run_id("1"), api.run_id("1", "other")
    for part in ("", "/lines", "/search", "/log"):
        api.get(f"runs/{theirs}{part}", q="error", status=404)
    assert names(api) == ["1"] and api.get(f"runs/{ours}")["earlier_failures"] == 0
    assert api.get("jobs")["total"]["runs"] == 1 and api.get("failures")["failures"] == []
    assert [project["name"] for project in api.get("projects")["projects"]] == ["other", PROJECT]
    api.server.token = api.server.create_token("reader", "--project", PROJECT)
    [project] = api.get("projects")["projects"]
    assert (project["name"], project["can_write"]) == (PROJECT, False)
    api.get("runs", "other", status=403)
    api.post("defects", {"id": "1", "title": "Crash"}, status=403)


def test_bad_parameters_are_named(api):
    api.import_runs({"run": "1"})
    api.publish()
    run = "runs/" + api.run_id("1")
    for path, name, value in [("runs", "outcome", "green"), ("runs", "limit", 501), ("runs", "before", "x"),
                              (run + "/lines", "from", 0), (run + "/lines", "count", "x"), (run + "/search", "q", ""),
                              (run + "/search", "q", "x" * 1001), ("jobs", "days", 367), ("failures", "limit", 0),
                              ("tests", "limit", -1), ("changes", "days", "1.5"), ("defects", "state", "new")]:
        assert name in api.get(path, status=400, **{name: value})["error"]
    assert "too short" in api.get(run[:8], status=404)["error"]
    assert api.get(run + "/lines", **{"from": 2**53})["lines"] == []
