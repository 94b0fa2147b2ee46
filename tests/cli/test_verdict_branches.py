"""Whose problem a failure is, on branches, merges and reruns as CI systems check them out."""
import subprocess

import pytest

from stand_in import Reply, StandIn
from verdicts import BUG, record


@pytest.fixture
def git(portent):
    def run(*words, author="other"):
        return subprocess.run(["git", "-C", portent.folder, "-c", "user.name=Dev", "-c",
                               f"user.email={author}@team.example", *words],
                              check=True, capture_output=True, text=True).stdout.strip()

    def commit(name, author="other"):
        (portent.folder / name).parent.mkdir(exist_ok=True)
        with (portent.folder / name).open("a") as file:
            file.write("int x;\n")
        run("add", name)
        run("commit", "-qm", "Change", author=author)
        return run("rev-parse", "HEAD")

    run("init", "-qb", "main")
    run.commit = commit
    run.start = commit("src/main.c")
    run("checkout", "-qb", "topic")
    return run


class Slack(StandIn):
    asked = None

    def answer(self, request):
        self.asked = request.query.get("email", self.asked)
        return Reply(body={"ok": True, "user": {"id": "U1"}})


def whose(portent, *options):
    return portent.json("verdict", *options)["whose"]


def test_a_change_is_all_of_its_branchs_commits(portent, git):
    git.commit("src/main.c")
    git.commit("notes.txt")
    record(portent, BUG, "--run", "1")
    assert whose(portent) == "change"


@pytest.mark.parametrize("trial_merge", [False, True])
def test_what_main_brought_into_a_branch_is_not_its_change(portent, git, trial_merge):
    git.commit("notes.txt", author="dev")
    git("checkout", "-q", "main")
    base = git.commit("src/main.c")
    git("checkout", "-q", "topic")
    git("merge", "-q", "main", "-m", "Catch up", author="dev")
    if trial_merge:
        head = git("rev-parse", "HEAD")
        git("checkout", "-q", "--detach", base)
        git("merge", "-q", "--no-ff", head, "-m", f"Merge {head} into {base}", author="forge")
    record(portent, BUG, "--run", "1", "--branch", "pull/7")
    with Slack() as slack:
        portent.run("verdict", "--notify", "slack-author",
                    env={"PORTENT_SLACK_URL": slack.url, "PORTENT_SLACK_TOKEN": "slack-token-123"})
    assert (whose(portent), slack.asked) == ("unknown", "dev@team.example")


def test_a_branch_from_a_broken_main_is_not_blamed_once_main_is_mended(portent, git):
    record(portent, BUG, "--run", "1", "--branch", "main", "--commit", git.start)
    record(portent, "", "--run", "2", "--branch", "main", "--commit", "bbbb", failed=False)
    git.commit("notes.txt")
    record(portent, BUG, "--run", "3")
    assert whose(portent) == "main"


def test_a_dependencys_file_is_not_the_projects_of_that_name(portent, git):
    git.commit("src/main.c")
    record(portent, "/opt/lib/site-packages/other/" + BUG, "--run", "1")
    assert whose(portent) == "unknown"


def test_a_commit_that_passed_once_and_keeps_failing_is_no_flake(portent):
    record(portent, "", "--run", "1", "--commit", "aaaa", failed=False)
    calls = []
    for run in "23":
        record(portent, BUG, "--run", run, "--commit", "aaaa")
        calls.append(whose(portent))
    assert calls == ["flake", "main"]


def test_a_pass_of_the_head_alone_does_not_excuse_its_request(portent):
    request = {"GITHUB_ACTIONS": "true", "GITHUB_REF": "refs/pull/7/merge", "GITHUB_RUN_ID": "1"}
    record(portent, BUG, "--commit", "aaaa", env=request)
    record(portent, "", "--run", "2", "--commit", "aaaa", "--branch", "topic", failed=False)
    assert whose(portent, "--run", "1") == "unknown"


def test_steps_that_passed_hold_no_cause(portent):
    record(portent, "", failed=False)
    step = {"GITHUB_ACTIONS": "true", "GITHUB_JOB": "test", "GITHUB_RUN_ID": "2", "GITHUB_ACTION": "__run"}
    portent.run("watch", "--", "printf", "error: connection timed out, retrying\nbuilt\n", env=step)
    portent.run("logs", "mark", "failure", env=step)
    verdict = portent.json("verdict", env=step)
    assert (verdict["state"], verdict["whose"], verdict["causes"]) == ("failed", "unknown", [])
    assert "not watched" in verdict["reason"]


def test_a_shallow_trial_merge_still_tells_its_head_and_base(portent, git):
    record(portent, BUG, "--run", "1", "--branch", "main", "--commit", git.start)
    record(portent, "", "--run", "2", "--branch", "main", "--commit", "bbbb", failed=False)
    head = git.commit("notes.txt")
    git("checkout", "-q", "--detach", git.start)
    git("merge", "-q", "--no-ff", head, "-m", f"Merge {head} into {git.start}")
    (portent.folder / ".git/shallow").write_text(git("rev-parse", "HEAD") + "\n")
    record(portent, BUG, "--run", "3", "--branch", "pull/7")
    assert f"already broken on the main branch** at `{head[:8]}`" in portent.run("verdict", "--format=markdown").stdout
