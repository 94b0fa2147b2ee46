"""Whose problem a failure is, and the verdict's formats."""
import json
import re
import subprocess

import pytest

from verdicts import BUG, HOSTILE, record

FLAKE = "FAILED tests/test_queue.py::test_drain - AssertionError: assert 2 == 3\n"


def whose(portent):
    return portent.json("verdict")["whose"]


def commit(folder, name):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(f"int {name[-3]};\n")
    git = ["git", "-C", folder, "-c", "user.name=Dev", "-c", "user.email=dev@team.example"]
    for words in ["init", "-qb", "main"], ["add", name], ["commit", "-qm", "Change"]:
        subprocess.run(git + words, check=True, capture_output=True)


def test_a_first_failure_is_nobodys_yet(portent):
    record(portent, BUG)
    verdict = portent.json("verdict")
    assert (verdict["state"], verdict["whose"], verdict["causes"][0]["line"]) == ("failed", "unknown", 3)


def test_a_failure_after_a_green_main_is_the_changes(portent):
    record(portent, "", "--branch", "main", failed=False)
    record(portent, BUG, "--branch", "topic")
    assert portent.run("verdict").stdout.startswith("test failed: your change.\n")


@pytest.mark.parametrize("touched, expected", [("src/main.c", "change"), ("src/other.c", "unknown")])
def test_a_cause_in_a_changed_file_is_the_changes(portent, touched, expected):
    commit(portent.folder, "README.c" if touched == "src/main.c" else "src/main.c")
    commit(portent.folder, touched)
    record(portent, "/builds/team/app/" + BUG, "--run", "1")
    assert whose(portent) == expected


@pytest.mark.parametrize("on_main, expected", [(BUG, "main"), (FLAKE, "unknown")])
def test_the_main_branch_must_fail_the_same_way(portent, on_main, expected):
    record(portent, on_main, "--branch", "main")
    record(portent, BUG, "--branch", "topic")
    assert whose(portent) == expected


def test_a_cause_that_reruns_cured_is_a_flake(portent):
    record(portent, FLAKE, "--run", "1", "--commit", "aaaa")
    record(portent, "", "--run", "1", "--attempt", "2", "--commit", "aaaa", failed=False)
    assert portent.json("verdict", "--run", "1", "--attempt", "1")["whose"] == "flake"
    record(portent, FLAKE, "--run", "2", "--commit", "bbbb", "--branch", "topic")
    assert whose(portent) == "flake"
    record(portent, BUG, "--run", "3", "--commit", "cccc", "--branch", "topic")
    assert whose(portent) == "change"


def report_tests(portent, run, branch, **cases):
    tags = {"pass": "", "fail": '<failure message="boom"/>', "flaky": '<flakyFailure message="once"/>'}
    body = "".join(f'<testcase classname="t" name="{name}">{tags[how]}</testcase>' for name, how in cases.items())
    (portent.folder / "report.xml").write_text(f'<testsuite name="run{run}">{body}</testsuite>')
    portent.run("tests", "import", "report.xml", "--job", "test", "--run", run, "--branch", branch, "--commit", run * 8)


@pytest.mark.parametrize("failing, expected", [(["shaky"], "flake"), (["shaky", "broken"], "main"),
                                               (["shaky", "sound"], "change")])
def test_failed_tests_speak_for_themselves(portent, failing, expected):
    record(portent, "", "--run", "1", "--branch", "main", failed=False)
    for run in "234":
        report_tests(portent, run, "main", shaky="flaky", broken="fail", sound="pass")
    record(portent, FLAKE, "--run", "5", "--branch", "topic")
    report_tests(portent, "5", "topic", **dict.fromkeys(failing, "fail"))
    verdict = portent.json("verdict")
    assert verdict["whose"] == expected
    assert sorted(test["name"] for test in verdict["failed_tests"]) == sorted("t::" + name for name in failing)


def test_a_first_try_is_not_the_main_branch_of_its_own_rerun(portent):
    record(portent, "", "--run", "1", "--commit", "aaaa", failed=False)
    for attempt in "1", "2":
        record(portent, BUG, "--run", "2", "--attempt", attempt, "--commit", "bbbb")
    assert whose(portent) == "change"


@pytest.mark.parametrize("line, expected", [
    ("fatal: unable to access 'https://git.example/a.git/': Could not resolve host: git.example", "infrastructure"),
    ("error: failed to write target/app: No space left on device (os error 28)", "infrastructure"),
    ("ERROR: Job failed (system failure): prepare environment: exit status 1", "infrastructure"),
    ("curl: (22) The requested URL returned error: 503", "infrastructure"),
    ("curl: (22) The requested URL returned error: 404", "change"),
    ("error: failed to connect to localhost port 5432", "change"),
    ("warning: connection timed out, retrying\n" + "compiling more\n" * 20 + BUG, "change"),
])
def test_infrastructure(portent, line, expected):
    record(portent, "", failed=False)
    record(portent, line + "\n")
    assert whose(portent) == expected


def test_a_running_job_gives_its_warning(portent):
    record(portent, "", failed=False)
    ask = f"until {portent.program} verdict --format json | grep '\"warning\"' >verdict; do sleep 0.05; done"
    portent.run("watch", "--job", "test", "--", "sh", "-c", f'printf "{BUG}"; {ask}')
    verdict = json.loads((portent.folder / "verdict").read_text())
    assert verdict["probability"] > 0.5 and verdict["warning_lines"] == [{"line": 1, "text": BUG.strip()}]
    assert "passed: the warning was wrong" in portent.run("verdict").stdout


def test_findings_stand_at_the_source_line(portent):
    commit(portent.folder, "src/main.c")
    record(portent, "../" + BUG)
    [result] = json.loads(portent.run("verdict", "--format", "sarif").stdout)["runs"][0]["results"]
    assert result["locations"] == [
        {"physicalLocation": {"artifactLocation": {"uri": "src/main.c"}, "region": {"startLine": 3}}}]
    [item] = json.loads(portent.run("verdict", "--format", "codequality").stdout)
    assert item["location"] == {"path": "src/main.c", "lines": {"begin": 3}} and item["severity"] == "major"
    assert portent.run("verdict", "--format", "github").stdout.startswith("::error file=src/main.c,line=3,title=test ")
    assert portent.rows("verdict")[0]["state"] == "failed"


def test_quoted_text_stays_text(portent):
    record(portent, HOSTILE, "--job", "::x, `y` @all")
    markdown = portent.run("verdict", "--format", "markdown").stdout
    outside_code = re.sub(r"`[^`\n]*`", "", re.sub(r"^(`{3,})text\n.*?^\1$", "", markdown, flags=re.M | re.S))
    assert "/approve" in markdown and not re.search(r"[@`]|approve|x\.example|<!", outside_code)
    assert not re.search(r"^(/|<!--)", markdown, re.M)

    annotations = portent.run("verdict", "--format", "github").stdout
    assert "100%25" in annotations and "##[" not in annotations
    assert all(re.fullmatch(r"::(error|notice) title=[^:,]+::.+", line) for line in annotations.splitlines())
    assert not re.search(r"^\s*::|##\[", portent.run("verdict").stdout, re.M)


@pytest.mark.parametrize("options, kept", [((), False), (("--keep-messages",), True)])
def test_a_secret_of_another_step_stays_out_of_a_failed_tests_message(portent, options, kept):
    job = {"GITHUB_ACTIONS": "true", "GITHUB_JOB": "test", "GITHUB_RUN_ID": "1"}
    record(portent, "AssertionError: got hunter2hunter2\n", env={**job, "SHOP_API_KEY": "hunter2hunter2"})
    (portent.folder / "report.xml").write_text(
        '<testsuite><testcase name="pays"><failure message="got hunter2hunter2"/></testcase></testsuite>')
    portent.run("tests", "import", "report.xml", *options, env=job)
    said = portent.run("verdict", env=job).stdout
    assert "pays" in said and ("hunter2" in said) == kept


def test_the_changes_risk_is_that_of_the_risk_command(portent):
    commit(portent.folder, "src/other.c")
    commit(portent.folder, "src/main.c")
    record(portent, BUG, "--run", "1")
    unmined = portent.json("verdict")["risk"]["probability"]
    assert unmined == pytest.approx(portent.json("risk", "HEAD")["risk"])
    assert portent.json("verdict")["risk"]["probability"] == unmined
    assert "The change's risk of a defect: " in portent.run("verdict").stdout
