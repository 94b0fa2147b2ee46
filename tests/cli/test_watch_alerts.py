"""Warnings, causes, and what follows from a warning."""
import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from watching import PIPE, events, outcomes, start, state_of, wait_for, watch

STEPS = "for part in parser lexer linker loader writer; do echo compiling $part; done; "
REST = "for part in red green blue cyan pink grey; do echo checking $part; done; "
ERROR = "echo 'src/main.c:3: error: undefined reference to frobnicate'; "


@pytest.fixture
def trained(portent):
    for _ in range(3):
        assert watch(portent, STEPS + REST).stderr == ""
    return portent


def run_until_alert(portent, script, *options, **popen_options):
    """The script is to wait for its input, so that the alert is sure to come while it runs."""
    job = start(portent, script, "--events", "events", *options, **popen_options)
    wait_for(lambda: events(portent, "alert") or job.poll() is not None)
    assert job.poll() is None
    return job


def test_warning_comes_mid_run_and_the_cause_at_the_end(trained):
    job = run_until_alert(trained, STEPS + ERROR + "read go; " + REST + "exit 2")
    assert job.stderr.readline().startswith(b"portent: this run is likely to fail")
    assert b"line 6 | src/main.c:3: error: undefined" in job.stderr.readline()
    job.stdin.close()
    assert b"frobnicate" in job.stderr.read() and job.wait() == 2

    first, *_, last = events(trained)
    [alert] = events(trained, "alert")
    assert (first["event"], last["event"], last["outcome"], last["alert_line"]) == ("start", "end", "fail", 6)
    assert alert["probability"] >= alert["threshold"] and alert["probability"] > first["probability"]
    assert (last["causes"][0]["line"], last["causes"][0]["source_file"]) == (6, "src/main.c")


def test_names_earlier_runs_that_failed_alike(portent):
    assert "earlier" not in watch(portent, STEPS + ERROR + "exit 1", "--run=1", "--commit=abc123", status=1).stderr
    watch(portent, STEPS + REST, "--run=2", "--commit=abc123")
    said = watch(portent, STEPS + ERROR + "exit 1", "--run=3", "--commit=def456", status=1).stderr
    assert "1 earlier run failed the same way" in said and "commit abc123; a rerun of that commit passed" in said


def test_error_that_passing_runs_hold_is_no_evidence(portent):
    for _ in range(3):
        watch(portent, STEPS + ERROR + REST)
    assert watch(portent, STEPS + ERROR + REST).stderr == ""


def test_muted_line_is_no_evidence(trained):
    trained.run("logs", "mute", "frobnicate")
    assert watch(trained, STEPS + ERROR + REST).stderr == ""


def test_shadow_records_but_neither_prints_nor_acts(trained):
    job = run_until_alert(trained, STEPS + ERROR + "read go; exit 2", "--shadow", "--cancel", "--on-alert", "touch ran")
    assert job.communicate(b"\n")[1] == b"" and job.returncode == 2
    assert outcomes(trained)[0] == "fail" and not (trained.folder / "ran").exists()


def test_warning_starts_its_own_line_and_stays_text(trained):
    script = STEPS + r"printf '::stop-commands::x ##[endgroup] \033]0;title\007 fatal error: build FAILED'; read go"
    said = run_until_alert(trained, script + "; exit 1", stderr=subprocess.STDOUT).communicate(b"\n")[0].decode()
    ours = said.partition("build FAILED\nportent: ")[2]
    assert "fatal error" in ours and "\033" not in ours and "##[" not in ours
    assert not any(line.lstrip().startswith("::") for line in ours.splitlines())


def test_on_alert_gets_text_as_data_and_holds_nothing_up(trained):
    (trained.folder / "line").write_text(line := "fatal error: $(touch a) `touch b` '; touch c; \" failed")
    hook = 'echo $$ >pid; printf %s "$PORTENT_ALERT_TEXT" >text; cat >alert; mv alert alert.json; exec sleep 100'
    job = run_until_alert(trained, STEPS + "cat line; echo; read go; exit 2", "--on-alert", hook)
    job.communicate(b"\n", timeout=60)
    wait_for((trained.folder / "alert.json").exists)
    subprocess.run(["sh", "-c", "kill $(cat pid)"], cwd=trained.folder, check=True)
    assert (trained.folder / "text").read_text() == line and not list(trained.folder.glob("[abc]"))
    assert json.loads((trained.folder / "alert.json").read_text())["lines"][0]["text"] == line


def test_failing_on_alert_is_reported(trained):
    job = run_until_alert(trained, STEPS + ERROR + "read go", "--on-alert", "echo no route; exit 5")
    said = [job.stderr.readline() for _ in range(4)]
    assert said[2:] == [b"portent: on-alert: no route\n", b"portent: the --on-alert command exited with status 5\n"]
    job.communicate(b"\n")
    assert job.returncode == 0


def test_cancel_stops_the_whole_tree_and_spares_the_next_run(trained):
    orphans = "(setsid sleep 100 & echo $! >pids); sleep 100 & echo $! >>pids; trap 'exit 0' TERM; "
    done = watch(trained, orphans + STEPS + ERROR + "wait", "--cancel", status=1)
    assert "cancelling the job" in done.stderr and outcomes(trained)[0] == "cancelled"
    assert [state_of(pid) for pid in (trained.folder / "pids").read_text().split()] == ["Z", "Z"]

    job = run_until_alert(trained, STEPS + ERROR + "read go; exit 2", "--cancel")
    assert b"goes to its end" in job.communicate(b"\n")[1] and job.returncode == 2


def test_hang_is_noticed(trained):
    job = run_until_alert(trained, STEPS + "read go", "--false-alarms", "50%")
    job.send_signal(signal.SIGTERM)
    assert b"is usual" in job.communicate()[1]
    assert events(trained, "alert")[0]["evidence"] in ("silence", "overrun")


# Each project's last part waits for a file, which the failing run only gets after its alert.
WAIT = "while test ! -e go; do sleep 0.02; done"
PYTEST = {"test_sums.py": "import os\n" + "".join(f"def test_{name}():\n    assert 2 + 2 == 4\n" for name in "abcde")
          + "def test_answer():\n    assert int(open('answer').read()) == 42\n"
          + f"def test_slow():\n    assert os.system({WAIT!r}) == 0\n"}
CTEST = {"CTestTestfile.cmake": "".join(f"add_test({name} true)\n" for name in ("parser", "lexer", "writer"))
         + f'add_test(answer grep -q 42 answer)\nadd_test(slow sh -c "{WAIT}")\n'}
NINJA = {"main.c": 'int main(void)\n{\n    return\n#include "answer"\n    ;\n}\n', "other.c": "int other;\n",
         "build.ninja": f"rule cc\n  command = cc -c $in -o /dev/null\nrule slow\n  command = {WAIT}\n"
                        "build a.o: cc main.c\nbuild b.o: cc other.c\nbuild z: slow b.o\n"}


@pytest.mark.parametrize("files, command, bug, cause", [
    (PYTEST, f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {sys.executable} -m pytest", "41", "41 == 42"),
    (CTEST, "ctest", "41", "answer"),
    (NINJA, "ninja -k0 -j2", "forty_two", "forty_two"),
], ids=["pytest", "ctest", "ninja"])
def test_real_tools(portent, files, command, bug, cause):
    for name, text in {**files, "answer": "42\n", "go": ""}.items():
        (portent.folder / name).write_text(text)
    for _ in range(3):
        assert "portent:" not in watch(portent, command).stderr

    (portent.folder / "answer").write_text(bug + "\n")
    (portent.folder / "go").unlink()
    try:
        job = run_until_alert(portent, command)
    finally:
        (portent.folder / "go").touch()
    assert cause.encode() in job.communicate()[1] and job.returncode > 0
    assert events(portent, "alert")[0]["evidence"] == "line"


def test_demo(portent):
    demo = Path(__file__).parents[2] / "examples" / "demo"
    shown = subprocess.run([demo], env={**portent.env, "PORTENT": portent.program}, stdout=PIPE,
                           stderr=subprocess.STDOUT, text=True, check=True).stdout
    before, _, after = shown.partition("Now a change")
    assert "portent:" not in before and before.count("6 of 6 tests passed") == 3
    assert after.index("portent: this run") < after.index("5 of 6 tests passed") < after.rindex("expected 29, got 28")
