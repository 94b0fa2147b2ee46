"""`logs replay` and, through it, how the built-in live model treats young jobs."""
import random

import pytest

NAMES = "cart tax ship stock price order user mail pay refund search login".split()
BUILD = [f"[{i + 1}/24] Building C object src/{name}.c.o" for i, name in enumerate(NAMES)]
TESTS = [f"tests/test_{name}.py ......    [{8 * i:3}%]" for i, name in enumerate(NAMES)]
PASSING = BUILD + TESTS + ["72 passed in 3.1s"]

FAILURES = [
    "tests/test_ship.py ..F...    [ 16%]",
    "tests/test_ship.py::test_rates FAILED    [ 16%]",
    " 3/12 Test  #3: ship .............................***Failed    0.02 sec",
    "FAILED: src/CMakeFiles/shop.dir/ship.c.o",
    "src/ship.c:41:9: error: 'rate' undeclared (first use in this function)",
    "--- FAIL: TestRates (0.00s)",
]
HARMLESS = [
    "[13/25] Building C object src/error.c.o",
    "src/ship.c:41:9: warning: unused variable 'rate' [-Wunused-variable]",
    "tests/test_errors.py::test_failed_payment PASSED    [ 20%]",
    "Downloading left-pad from the cache",
    "WARNING: connection timed out, retrying",
    "100% tests passed, 0 tests failed out of 13",
]


def inserted(*lines, at=5):
    return PASSING[:at] + list(lines) + PASSING[at:]


def manifest(portent, jobs, branches=None):
    """`jobs` maps a job's name to its (outcome, lines) runs."""
    rows = ["job,run,outcome,path,branch"]
    for job, runs in jobs.items():
        for i, (outcome, lines) in enumerate(runs):
            (portent.folder / f"{job}-{i}.log").write_text("".join(line + "\n" for line in lines))
            rows.append(f"{job},{i},{outcome},{job}-{i}.log,{branches[i] if branches else ''}")
    (portent.folder / "runs.csv").write_text("\n".join(rows) + "\n")
    return "runs.csv"


def alerts(portent, jobs, *options, branches=None):
    found = {job: [] for job in jobs}
    for row in portent.rows("logs", "replay", manifest(portent, jobs, branches), *options):
        found[row["job"]].append(int(row["alert_line"]) if row["alert_line"] else None)
    return found


@pytest.mark.parametrize("passes", [1, 2, 3, 5, 30])
def test_a_young_job_alerts_at_the_failing_line(portent, passes):
    jobs = {f"j{i}": [("pass", PASSING)] * passes + [("fail", inserted(line))] for i, line in enumerate(FAILURES)}
    assert alerts(portent, jobs) == {job: [None] * passes + [6] for job in jobs}


def test_the_first_run_alerts_within_a_real_failure(portent):
    error = ["FAILED: src/ship.c.o", "cc -c src/ship.c", FAILURES[4], "ninja: build stopped: subcommand failed."]
    assert alerts(portent, {"j": [("fail", inserted(*error))]})["j"][0] in (6, 8)


@pytest.mark.parametrize("passes", [0, 1, 3, 30])
def test_harmless_new_lines_do_not_alert(portent, passes):
    many = [f"Installing {a}-{b}" for a in NAMES for b in NAMES]
    logs = [inserted(line) for line in HARMLESS] + [inserted(*HARMLESS), inserted(*many), PASSING[:3] + PASSING[12:]]
    jobs = {f"j{i}": [("pass", PASSING)] * passes + [("pass", log)] for i, log in enumerate(logs)}
    assert alerts(portent, jobs) == {job: [None] * (passes + 1) for job in jobs}


@pytest.mark.parametrize("failures", [1, 2])
def test_the_run_that_fixes_a_failure_is_quiet(portent, failures):
    added = "[13/25] Building C object src/coupon.c.o"
    runs = [("pass", PASSING)] * 4 + [("fail", inserted(added, FAILURES[0]))] * failures + [("pass", inserted(added))]
    found = alerts(portent, {"j": runs, "same": runs[:-1] + [("pass", PASSING)]})
    assert found["j"][-1] is None and found["same"][-1] is None


def test_a_job_whose_first_runs_failed_is_quiet_when_it_passes(portent):
    usual = inserted("cache entry not found", "upload failed for the optional report")
    runs = [("fail", usual + [FAILURES[3]])] * 2 + [("pass", usual)]
    assert alerts(portent, {"j": runs})["j"][-1] is None


def test_an_error_that_passes_alarms_only_once(portent):
    runs = [("pass", PASSING)] * 4 + [("pass", inserted("FAILED: optional upload"))] * 3
    assert alerts(portent, {"j": runs})["j"][4:] == [6, None, None]


def test_a_count_that_leaves_zero_is_news(portent):
    runs = [("pass", inserted("Tests run: 9, Failures: 0"))] * 3 + [("fail", inserted("Tests run: 9, Failures: 2"))]
    assert alerts(portent, {"j": runs})["j"] == [None, None, None, 6]


def test_interleaving_changes_nothing(portent):
    shuffle = random.Random(1).sample
    usual = PASSING + ["ERROR: expected by the test of bad input"]
    runs = [("pass", shuffle(usual, len(usual))) for _ in range(12)]
    runs.append(("fail", runs[3][1][:9] + [FAILURES[3]] + runs[3][1][9:]))
    assert alerts(portent, {"j": runs})["j"][1:] == [None] * 11 + [10]


def test_a_branch_does_not_teach_the_default_branch(portent):
    odd = inserted("FAILED: optional upload")
    runs = [("pass", PASSING)] * 3 + [("pass", odd), ("pass", odd), ("fail", odd)]
    assert alerts(portent, {"j": runs}, branches=["main"] * 3 + ["try", "try", "main"])["j"][3:] == [6, None, 6]


def test_a_cancelled_run_teaches_nothing(portent):
    runs = [("pass", PASSING)] * 3 + [("cancelled", inserted(FAILURES[3])), ("fail", inserted(FAILURES[3]))]
    summary = portent.json("logs", "replay", manifest(portent, {"j": runs}))
    assert (summary["passed_runs"], summary["failed_runs"], summary["runs"][-1]["alert_line"]) == (3, 1, 6)


def stamped(lines, hang_after=None):
    seconds = [2 * i + (3000 if hang_after is not None and i >= hang_after else 0) for i in range(len(lines))]
    return [f"2024-05-01T10:{s // 60:02}:{s % 60:02}.0000000Z {line}" for s, line in zip(seconds, lines)]


def test_timestamps_show_silence_and_minutes_saved(portent):
    runs = [("pass", stamped(PASSING))] * 5 + [("fail", stamped(PASSING, hang_after=7))]
    result = portent.json("logs", "replay", manifest(portent, {"j": runs}))
    assert (result["runs"][-1]["alert_line"], result["runs"][-1]["evidence"]) == (7, "silence")
    ours, rule = result["summary"][:2]
    assert (ours["caught"], ours["false_alarms"], rule["caught"]) == (1, 0, 0)
    assert 48 < ours["minutes_saved"] < 50.6


def test_the_summary_counts_beside_the_baselines(portent):
    usual = inserted("error: expected here")
    runs = [("pass", usual)] * 4 + [("fail", usual[:10] + [FAILURES[3]] + usual[10:]), ("fail", usual), ("pass", usual)]
    path = manifest(portent, {"j": runs})
    summary = {row["alert_by"]: row for row in portent.json("logs", "replay", path, "--warm-up", "30%")["summary"]}
    assert {name: (row["caught"], round(3 * row["false_alarms"])) for name, row in summary.items()} == {
        "portent": (1, 0), "new error line": (1, 0), "any error line": (2, 3), "last run failed": (1, 1)}
    assert summary["portent"]["lead"] == pytest.approx(16 / 27 / 2) and summary["portent"]["lead_lines"] == 16
    assert "new error line" in portent.run("logs", "replay", path, "--html", "page.html").stdout
    assert "Failures caught early" in (portent.folder / "page.html").read_text()
    assert not portent.store.exists()


def test_no_budget_means_no_alert(portent):
    runs = [("pass", PASSING)] * 3 + [("fail", inserted(*FAILURES))]
    assert alerts(portent, {"j": runs}, "--false-alarms", "0%") == {"j": [None] * 4}


def test_stored_runs_replay_alike_and_stay_as_they_are(portent):
    path = manifest(portent, {"j": [("pass", PASSING)] * 3 + [("fail", inserted(FAILURES[0]))]})
    portent.run("logs", "import", path)
    before = portent.store.read_bytes()
    assert portent.rows("logs", "replay", "--job", "j") == portent.rows("logs", "replay", path)
    assert portent.store.read_bytes() == before


def test_bad_input_names_its_cause(portent):
    path = manifest(portent, {"j": [("pass", PASSING)]})
    assert "--false-alarms" in portent.error("logs", "replay", path, "--false-alarms", "often")
    assert "'other'" in portent.error("logs", "replay", path, "--job", "other")
    assert "no runs" in portent.error("logs", "replay")
    (portent.folder / "j-0.log").unlink()
    assert "j-0.log" in portent.error("logs", "replay", path)


def test_retraining_gives_one_model_at_any_thread_count(portent):
    data = portent.folder
    portent.folder = data / "logs" / "shop"
    portent.folder.mkdir(parents=True)
    runs = [("fail", inserted(FAILURES[3])) if i % 4 == 3 else ("pass", inserted(f"Fetched {NAMES[i % 12]} {'x' * i}"))
            for i in range(160)]
    path = manifest(portent, {"a": runs, "b": runs})
    for threads in (1, 3):
        portent.run("retrain", "live", data, "-o", f"{threads}.model", "--threads", threads)
    assert (portent.folder / "1.model").read_bytes() == (portent.folder / "3.model").read_bytes()
    ours = portent.json("logs", "replay", path, "--model", "1.model", "--warm-up", "50%")["summary"][0]
    assert (ours["caught"], ours["false_alarms"]) == (40, 0)
    assert "both passing and failing" in portent.error("retrain", "live", data, "--without", "shop", "-o", "m")
    assert "'typo'" in portent.error("retrain", "live", data, "--without", "typo", "-o", "m")


@pytest.mark.parametrize("line", [" > git fetch origin # timeout=10", "CPU 1 failed to enter its idle state"])
def test_earlier_failures_do_not_turn_a_complaint_into_evidence(portent, line):
    manifest(portent, {"j": [("fail", inserted(line, FAILURES[0]))] * 3 + [("pass", inserted(line))]})
    assert [row["alert_line"] for row in portent.rows("logs", "replay", "runs.csv")] == ["7", "7", "7", ""]


def test_a_young_noisy_job_needs_a_verdict(portent):
    noise = [f"error: no {name} cache" for name in NAMES[:3]]
    history = [("pass", noise + PASSING)] * 3
    manifest(portent, {"harmless": history + [("pass", noise + inserted("error: no disk cache", "error: no index"))],
                       "broken": history + [("fail", noise + inserted(FAILURES[0]))]})
    assert {row["job"] for row in portent.rows("logs", "replay", "runs.csv") if row["alert_line"]} == {"broken"}


def test_with_no_stored_runs_it_says_how_to_get_some(portent):
    assert "`portent logs import`" in portent.error("logs", "replay")
