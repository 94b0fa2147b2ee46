"""The verdict at a desk, where one commit is tried again and again with edits that are not committed."""
import itertools

import pytest

from verdicts import BUG, record

REPORTS = itertools.count()


def try_out(portent, commit, failing, branch="main", reported=True):
    """Watches a run in which the test `failing` fails, or none, and returns its id."""
    place = "--commit", commit * 8, "--branch", branch
    record(portent, BUG if failing else "", *place, failed=bool(failing))
    if reported:
        cases = "".join(f'<testcase classname="t" name="{name}">{"<failure/>" * (name == failing)}</testcase>'
                        for name in ("sum", "mean"))
        (portent.folder / "report.xml").write_text(f'<testsuite name="{next(REPORTS)}">{cases}</testsuite>')
        portent.run("tests", "import", "report.xml", *place)
    return portent.rows("logs", "list")[0]["id"]


@pytest.mark.parametrize("reported", [False, True])
@pytest.mark.parametrize("tries", [
    [("a", "main"), ("a", "main")],
    [("b", "main"), ("b", "main")],
    [("a", "main"), ("b", "main")],
    [("a", "main"), ("b", "topic")],
], ids=["edited twice", "committed untried", "edited then committed", "edited then branched"])
def test_an_edit_that_failed_before_did_not_break_the_main_branch(portent, tries, reported):
    try_out(portent, "a", None, reported=reported)
    for commit, branch in tries:
        try_out(portent, commit, "sum", branch, reported)
        assert portent.json("verdict")["whose"] == "change"


@pytest.mark.parametrize("reported", [False, True])
def test_a_commit_that_never_passed_did(portent, reported):
    try_out(portent, "a", None, reported=reported)
    try_out(portent, "b", "sum", reported=reported)
    try_out(portent, "c", "sum", "topic", reported)
    assert portent.json("verdict")["whose"] == "main"


def test_a_test_that_edits_break_and_mend_is_no_flake(portent):
    for _ in range(5):
        try_out(portent, "a", None)
        try_out(portent, "a", "sum")
    assert portent.json("verdict")["whose"] == "change"
    assert portent.rows("tests", "flaky") == []


def test_a_report_belongs_to_the_run_that_it_followed(portent):
    runs = [try_out(portent, "a", "sum"), try_out(portent, "a", "mean"), try_out(portent, "a", "sum", reported=False)]
    failed = [[test["name"] for test in portent.json("verdict", run)["failed_tests"]] for run in runs]
    assert failed == [["t::sum"], ["t::mean"], []]


def test_an_empty_log_has_no_end_to_show(portent):
    portent.run("watch", "--", "false", status=1)
    assert portent.run("verdict").stdout.strip().endswith("Nothing in the log stands out.")


def test_explain_takes_an_id_as_verdict_does_unless_a_file_has_that_name(portent):
    run = try_out(portent, "a", "sum", reported=False)[:12]
    try_out(portent, "a", "mean", reported=False)
    assert portent.json("explain", run)["run"].startswith(run)
    (portent.folder / run).write_text(BUG)
    assert portent.json("explain", run)["run"] is None
