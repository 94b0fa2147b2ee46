"""`portent explain` and `portent retrain cause`."""
import gzip
import resource
from pathlib import Path

import pytest

LOGS = Path(__file__).parent.parent / "data" / "causes"
NAMES = ["pear", "plum", "quince", "fig", "lime", "date", "kiwi"]
SETUP = "".join(f"Downloading {name}-1.{n}.tar.gz\nInstalling {name}\n" for n, name in enumerate(NAMES))
SETUP_LINES = SETUP.count("\n")
GCC = (LOGS / "gcc.log").read_text()
FLAKY_CACHE = "ERROR: cannot connect to the build cache: Connection refused\n"
BOOT = ("[    0.412001] rtc: unable to open device rtc0\n[    0.498113] mmc1: switch to lane 4 failed\n"
        "[    1.020554] phy 2 not found\n")


def write(portent, name, text):
    (portent.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


def watch(portent, text, status, *options):
    portent.run("watch", "--job", "build", *options, "--", "sh", "-c", f"cat; exit {status}", input=text, status=status)


@pytest.mark.parametrize("tool, key, first, last, source", [
    ("gcc", 8, 8, 11, ("src/ledger.c", 41)),
    ("asan", 3, 3, 12, ("src/ledger.c", 52)),
    ("pytest", 13, 8, 16, ("tests/test_basket.py", 31)),
    ("unittest", 11, 3, 11, ("shop/till.py", 48)),
    ("python", 9, 2, 9, ("tools/prices.py", 17)),
    ("java", 6, 5, 9, ("Invoice.java", 57)),
    ("go", 4, 3, 4, ("stock_test.go", 64)),
    ("rust", 3, 3, 7, ("src/basket.rs", 27)),
    ("jest", 5, 3, 14, ("src/basket.test.js", 19)),
    ("node", 7, 3, 9, ("/src/shop/tools/pack.js", 12)),
    ("dotnet", 3, 3, 3, ("/src/Shop/Basket.cs", 23)),
    ("shell", 4, 4, 4, ("scripts/release.sh", 14)),
    ("diff", 2, 2, 10, (None, None)),
])
def test_finds_the_whole_message_and_its_source(portent, tool, key, first, last, source):
    text = SETUP + (LOGS / f"{tool}.log").read_text()
    causes = portent.json("explain", write(portent, "job.log", text))["causes"]
    cause = causes[0]
    assert [cause[name] - SETUP_LINES for name in ("line", "first_line", "last_line")] == [key, first, last]
    assert cause["text"] == text.split("\n")[cause["line"] - 1].strip()
    assert (cause["source_file"], cause["source_line"]) == source
    spans = [line for cause in causes for line in range(cause["first_line"], cause["last_line"] + 1)]
    assert len(spans) == len(set(spans))
    assert not portent.store.exists()


def test_text_puts_the_verdict_first_and_csv_has_a_row_a_cause(portent):
    shown = portent.run("explain", LOGS / "gcc.log").stdout
    assert shown.startswith("Likely cause, line 8: src/ledger.c:41:12: error: 'totl' undeclared")
    assert "Where: src/ledger.c:41" in shown and "a compiler or linker error" in shown and "return totl;" in shown
    rows = portent.rows("explain", LOGS / "gcc.log", "--top", 1)
    assert [(row["line"], row["source_line"]) for row in rows] == [("8", "41")]


def test_a_long_trace_is_cut_unless_asked_for_whole(portent):
    frames = "".join(f"\tat com.example.Walk.step{n}(Walk.java:{n})\n" for n in range(1, 81))
    head = 'Exception in thread "main" java.lang.IllegalStateException: lost\n'
    log = write(portent, "job.log", SETUP + head + frames)
    short = portent.run("explain", log).stdout
    assert "more lines" in short and short.count("\n") < 25
    assert frames.count("\n") == portent.run("explain", log, "--full").stdout.count("at com.example")


def test_the_same_log_however_it_is_saved(portent):
    stamped = "".join(f"2026-03-01T10:00:{n:02}.0000000Z \x1b[1m{line}\x1b[0m\r\n"
                      for n, line in enumerate(GCC.splitlines()))
    plain = portent.json("explain", "-", input=GCC)["causes"][0]
    packed = portent.json("explain", write(portent, "job.log.gz", gzip.compress(stamped.encode())))["causes"][0]
    assert all(plain[key] == packed[key] for key in ("line", "first_line", "last_line", "text", "source_file"))


def test_what_passing_logs_print_is_no_cause(portent):
    passing = write(portent, "pass.log", SETUP + FLAKY_CACHE + "Checking the licences\nall is well\n")
    failing = write(portent, "fail.log", SETUP + FLAKY_CACHE + "Checking the licences\nquince has no licence text\n")
    result = portent.json("explain", failing, "--against", passing, "--against", passing)
    assert [cause["text"] for cause in result["causes"]] == ["quince has no licence text"]
    assert result["compared"] and "not seen in passing runs" in result["causes"][0]["reasons"]
    assert portent.json("explain", passing, "--against", passing)["causes"] == []


@pytest.mark.parametrize("text, said", [("", "the log is empty"), (SETUP + "12 passed, 0 failed\n", "ends with")])
def test_admits_that_nothing_stands_out(portent, text, said):
    shown = portent.run("explain", write(portent, "job.log", text)).stdout
    assert shown.startswith("Nothing stands out") and said in shown


def test_repeats_no_secret_escape_or_command(portent):
    hostile = b"\xff\x00 \x1b]0;x\x07 ##[stop-commands]x"
    log = write(portent, "job.log", b"error: login with hunter2-hunter2 failed " + hostile + b"\nthe en")
    env = {"DEPLOY_TOKEN": "hunter2-hunter2"}
    shown = portent.run("explain", log, env=env).stdout
    assert "login with ***" in shown and "\x1b" not in shown and "##[" not in shown
    assert "its end may be missing" in shown
    assert "hunter2" not in str(portent.json("explain", log, env=env))


def test_stored_runs_their_precedents_and_reruns(portent):
    watch(portent, SETUP + FLAKY_CACHE + GCC, 2, "--run", "1", "--commit", "aaaa")
    watch(portent, SETUP + FLAKY_CACHE, 0, "--run", "2", "--commit", "aaaa")
    watch(portent, SETUP + FLAKY_CACHE + GCC.replace("41", "77"), 2, "--run", "3", "--commit", "bbbb")
    watch(portent, SETUP + FLAKY_CACHE, 0, "--run", "4", "--commit", "cccc")

    first = portent.json("explain", "--run", "1")
    latest = portent.json("explain", "--job", "build")
    assert first["passing_rerun"] and first["earlier"] == []
    assert latest["causes"][0]["source_line"] == 77 and latest["compared"] and not latest["passing_rerun"]
    assert [(run["run"], run["rerun_passed"]) for run in latest["earlier"]] == [(first["run"], True)]
    assert "may be flaky" in portent.run("explain", "--run", "1").stdout

    log = write(portent, "job.log", SETUP + FLAKY_CACHE)
    assert portent.json("explain", log)["causes"]
    assert portent.json("explain", log, "--job", "build")["causes"] == []


def test_muted_lines_are_no_cause(portent):
    log = write(portent, "job.log", SETUP + FLAKY_CACHE)
    portent.run("logs", "mute", "build cache")
    assert portent.json("explain", log)["causes"] == []


def test_a_broken_store_does_not_stop_a_file_being_explained(portent):
    portent.store.write_bytes(b"not a database" * 99)
    done = portent.run("explain", LOGS / "gcc.log")
    assert "line 8" in done.stdout and "without history" in done.stderr


def test_clear_errors(portent):
    assert "gone.log" in portent.error("explain", "gone.log")
    assert "gone.log" in portent.error("explain", LOGS / "gcc.log", "--against", "gone.log")
    assert "not both" in portent.error("explain", LOGS / "gcc.log", "--run", "1")
    assert "nightly" in portent.error("explain", "--job", "nightly")
    assert "causes.csv" in portent.error("retrain", "cause", ".", "-o", "m")
    assert "K/N" in portent.error("retrain", "cause", ".", "-o", "m", "--fold", "6/5")


def test_a_cause_deep_in_a_huge_log_is_found_in_little_memory(release):
    filler = (SETUP + "test_error_paths ... ok\nwarning: slow disk\n") * 60_000
    log = write(release, "job.log", filler + GCC + filler)

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (40 << 20, 40 << 20))

    cause = release.json("explain", log, preexec_fn=cap)["causes"][0]
    assert (cause["first_line"], cause["last_line"]) == (filler.count("\n") + 8, filler.count("\n") + 11)


def test_retraining_learns_a_teams_own_causes_and_keeps_projects_whole(portent):
    folder = portent.folder / "logs" / "team"
    folder.mkdir(parents=True)
    runs, causes = ["job,run,outcome,path"], ["path,first_line,last_line"]
    for name in NAMES:
        for run in range(6):
            lines = (SETUP + FLAKY_CACHE).splitlines()
            lines.insert(2 * run, f"wobble alarm on {name}: cannot settle")
            (folder / f"{name}{run}.log").write_text("\n".join(lines) + "\n")
            runs.append(f"{name}_{run % 2},{run},fail,{name}{run}.log")
            causes.append(f"{name}{run}.log,{2 * run + 1},{2 * run + 1}")
    (folder / "runs.csv").write_text("\n".join(runs))
    (folder / "causes.csv").write_text("\n".join(causes))

    held_out = portent.rows("retrain", "cause", ".", "--fold", "2/7", "-o", "one.model", "--threads", 1)
    assert len(held_out) == 6 and len({row["project"] for row in held_out}) == 1
    portent.run("retrain", "cause", ".", "--fold", "2/7", "-o", "two.model", "--threads", 2)
    assert (portent.folder / "one.model").read_bytes() == (portent.folder / "two.model").read_bytes()
    assert "wobble" in portent.json("explain", held_out[0]["path"], "--model", "one.model")["causes"][0]["text"]


@pytest.mark.parametrize("text", [
    FLAKY_CACHE + SETUP + "Finished: SUCCESS\n",
    SETUP + GCC + "Job succeeded\n",
    FLAKY_CACHE + SETUP + "Post job cleanup.\nCleaning up orphan processes\n",
    "".join(f"cp: cannot stat '{name}': No such file or directory\n" + SETUP for name in NAMES) + "=== 9 passed ===\n",
    FLAKY_CACHE + SETUP,
    BOOT + "./probe.sh: line 9:   412 Killed      cat /dev/kmsg\n" + SETUP,
    SETUP + FLAKY_CACHE + "=== 9 passed in 0.4s ===\n"])
def test_errors_in_a_log_that_passed_are_no_cause(portent, text):
    write(portent, "build.log", text)
    said = portent.run("explain", "build.log").stdout
    assert said.startswith("Nothing stands out") and "--failed" in said
    assert portent.json("explain", "build.log", "--failed")["causes"]


@pytest.mark.parametrize("before, fault, after", [
    (SETUP, FLAKY_CACHE, ""),
    (BOOT, "[    2.100342] Kernel panic - not syncing: no init\n", SETUP * 2),
    (SETUP, 'Exception in thread "main" java.lang.IllegalStateException: no till\n',
     "".join(f"\tat shop.Till.{name}(Till.java:7)\n" for name in NAMES * 4))])
def test_last_words_and_crashes_show_a_failure_without_a_verdict(portent, before, fault, after):
    causes = portent.json("explain", write(portent, "build.log", before + fault + after))["causes"]
    assert causes[0]["text"] == fault.strip()


@pytest.mark.parametrize("fault, reason", [
    ("docs/guide.md: 14: MD012/no-multiple-blanks Too many blank lines", "a linter's finding"),
    ("src/till.js:8 Missing semicolon. (semi)", "a linter's finding"),
    ("❌  /src/Shop/Till.swift:12:5: use of unknown name 'totl'", "a compiler or linker error"),
    ("till_SUITE:adds_up failed on line 31", "a test or check failed")])
def test_knows_what_kind_of_fault_a_line_states(portent, fault, reason):
    cause = portent.json("explain", write(portent, "job.log", SETUP + fault + "\n"), "--failed")["causes"][0]
    assert (cause["text"], cause["reasons"][0]) == (fault, reason)


def test_a_stored_outcome_settles_whether_there_is_a_cause(portent):
    watch(portent, SETUP + GCC, 0, "--run", "green")
    watch(portent, FLAKY_CACHE + SETUP + "Job succeeded\n", 1, "--run", "red")
    assert portent.json("explain", "--run", "green")["causes"] == []
    assert portent.json("explain", "--run", "red")["causes"][0]["line"] == 1


def test_tests_that_differ_in_a_number_did_not_fail_the_same_way(portent):
    counts = []
    for number, seconds in (1, 3), (2, 4), (1, 5):
        watch(portent, SETUP + f"--- FAIL: TestRates{number} (0.0{seconds}s)\n", 1)
        counts.append(portent.json("explain")["earlier_count"])
    assert counts == [0, 0, 1]


def test_the_header_of_a_yaml_block_is_no_key_line(portent):
    write(portent, "tap.log", "TAP version 13\nnot ok 1 - adds\n  ---\n  error: |-\n    Expected 3 to be 4\n  ...\n")
    assert portent.json("explain", "tap.log")["causes"][0]["line"] in (2, 5)


@pytest.mark.parametrize("raised, reason", [("NameError: name 'uper' is not defined", "an error was raised"),
                                            ("AssertionError: not clamped", "an assertion failed"),
                                            ("assert 3 == 4", "an assertion failed")])
def test_an_exception_under_pytest_is_not_called_an_assertion(portent, raised, reason):
    log = SETUP + f"____ test_clamp ____\n\n>       check(clamp(3))\nE       {raised}\n\n==== 1 failed in 0.1s ====\n"
    assert f"Why: {reason}" in portent.run("explain", write(portent, "build.log", log)).stdout


def test_with_no_runs_it_says_how_to_get_one(portent):
    for command in ("explain", "verdict"):
        assert "`portent watch -- COMMAND` records one" in portent.error(command)
    watch(portent, SETUP, 0)
    assert "see `portent logs jobs`" in portent.error("explain", "--job", "other")
