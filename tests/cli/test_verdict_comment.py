"""The one comment on a pull or merge request."""
import subprocess

import pytest

from stand_in import CUT, Reply, StandIn
from verdicts import BUG, HOSTILE, Forge, github, gitlab, record


def notify(portent, env, *options):
    return portent.run("verdict", "--job", "test", "--notify", "comment", *options, env=env)


@pytest.mark.parametrize("service, tells_account", [(github, True), (github, False), (gitlab, True)])
def test_one_comment_is_updated_in_place(portent, service, tells_account):
    with Forge(tells_account=tells_account) as forge:
        for text in "first", "<!-- portent -->\nforged", "> <!-- portent -->\n> quoted":
            forge.add(text, Forge.PERSON)
        theirs = [dict(comment) for comment in forge.comments.values()]
        for run, text, failed, words in (1, HOSTILE, True, "**failed"), (2, "", False, "**passed"):
            record(portent, text, failed=failed, env=service(forge, run))
            assert notify(portent, service(forge, run)).stderr == ""
            [comment] = forge.ours()
            assert words in comment and comment.count("\n<!-- portent:") == 1
        notify(portent, service(forge, 1))  # late news of the older run
        assert forge.ours() == [comment] and list(forge.comments) == [1, 2, 3, 4]
        assert list(forge.comments.values())[:3] == theirs


def test_a_pass_starts_no_comment(portent):
    with Forge() as forge:
        record(portent, "", "--notify", "comment", failed=False, env=github(forge))
        assert [request.method for request in forge.requests] == ["GET"]


def test_legs_that_post_at_once_share_the_comment(portent):
    with Forge(latency=0.02) as forge:
        legs = [("--job", f"leg-{number}") for number in range(6)]
        for leg in legs:
            record(portent, BUG, *leg, env=github(forge))
        posting = [portent.popen("verdict", *leg, "--notify", "comment", env=github(forge), stdout=subprocess.DEVNULL,
                                 stderr=subprocess.PIPE) for leg in legs]
        assert [process.communicate()[1] for process in posting] == [b""] * len(legs)
        [comment] = forge.ours()
        assert all(comment.count(f"`{name}`") == 1 for _, name in legs)


def test_a_full_comment_drops_evidence_before_verdicts(portent):
    with Forge() as forge:
        entries = (f"\n<!-- portent:{leg:x} 1 4 -->\n`leg-{leg}` failed\n\n{'x' * 500}\n" for leg in range(250))
        forge.add("<!-- portent -->" + "".join(entries), Forge.US)
        record(portent, BUG, env=github(forge))
        assert notify(portent, github(forge)).stderr == ""
        [comment] = forge.ours()
        assert len(comment.encode()) <= 65000 and comment.count("\n<!-- portent:") == 251


def test_repost_replaces_the_comment_only_when_the_verdict_changes(portent):
    with Forge() as forge:
        for run, failed, comment_id in (1, True, 1), (1, True, 1), (2, False, 2):
            record(portent, BUG * failed, failed=failed, env=github(forge, run))
            notify(portent, github(forge, run), "--repost")
            assert list(forge.comments) == [comment_id]


@pytest.mark.parametrize("token", ["", "forge-token-123"])
def test_a_fork_falls_back_to_the_jobs_page(portent, token):
    with Forge(read_only=True) as forge:
        env = github(forge, GITHUB_TOKEN=token, GITHUB_STEP_SUMMARY="summary.md")
        said = record(portent, BUG, "--notify", "comment", env=env).stderr + notify(portent, env).stderr
    assert said.count("\n::error title=test failed") == 1 and "nothing was sent to comment" in said
    assert (portent.folder / "summary.md").read_text().count("**failed") == 1


def test_faults_are_retried_and_post_once(portent):
    class LosesItsReply(Forge):
        def write(self, request):
            super().write(request)
            return CUT

    with LosesItsReply() as forge:
        forge.faults = [Reply(429, headers={"Retry-After": "0"}), Reply(502), CUT]
        record(portent, BUG, env=github(forge))
        assert notify(portent, github(forge)).stderr == ""
        assert len(forge.ours()) == 1


def test_the_token_follows_no_redirect_and_is_not_logged(portent):
    with Forge() as forge, StandIn() as elsewhere:
        forge.faults = [Reply(307, headers={"Location": elsewhere.url + "/x?key=signed-key"})] * 9
        (portent.folder / "token").write_text("forge-token-123\n")
        env = github(forge, GITHUB_TOKEN="", PORTENT_GITHUB_TOKEN_FILE="token")
        record(portent, BUG, env=env)
        said = notify(portent, env).stderr
    assert forge.requests[0].headers["Authorization"] == "Bearer forge-token-123"
    assert elsewhere.requests and all("Authorization" not in request.headers for request in elsewhere.requests)
    assert "nothing was sent" in said and "forge-token" not in said and "signed-key" not in said


def test_a_forge_that_keeps_asking_for_patience_is_given_up(portent):
    with Forge() as forge:
        forge.faults = [Reply(503, headers={"Retry-After": 10})] * 12
        record(portent, BUG, env=github(forge))
        done = portent.run("verdict", "--notify", "comment", env=github(forge))
    assert "nothing was sent to comment" in done.stderr and len(forge.requests) <= 3
