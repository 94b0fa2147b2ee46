"""With a server, every form of a verdict links to the run's page."""
import pytest

from runners import BUG, Runner, write_runs
from serving import eventually
from stand_in import StandIn
from verdicts import Forge, github, record

PROJECT = ("--project", "team/my shop")


def import_run(program, folder):
    program.run("logs", "import", write_runs(folder, [("test", 1, "fail", BUG, "main", "c1")]), *PROJECT)
    return "/#/run/team%2Fmy%20shop/" + program.json("verdict", *PROJECT)["id"]


def test_the_terminal_summary_comment_and_chats_link_to_the_page(portent, server):
    team = Runner(portent, server.url)
    page = server.url + import_run(team, portent.folder)
    assert team.json("verdict", *PROJECT)["page"] == page
    assert f"Details: {page}\n" in team.run("verdict", *PROJECT).stdout
    summary = portent.folder / "summary.md"
    with StandIn() as chat:
        hooks = {f"PORTENT_{name}": chat.url for name in ("SLACK_WEBHOOK", "TEAMS_WEBHOOK", "WEBHOOK")}
        team.run("verdict", *PROJECT, "--notify", "slack,teams,webhook,summary",
                 env={**hooks, "GITHUB_STEP_SUMMARY": str(summary)})
    assert [page in request.body.decode() for request in chat.requests] == [True] * 3
    assert f"[details]({page})" in summary.read_text()


def test_a_comment_from_watch_links_to_the_page(portent, server):
    with Forge() as forge:
        team = Runner(portent, server.url)
        team.run("watch", "--notify", "comment", "--", "sh", "-c", f'echo "{BUG}"; exit 1', env=github(forge), status=1)
        assert f"[details]({server.url}/#/run/default/" in b"".join(sent.body for sent in forge.requests).decode()


def test_the_link_is_the_servers_public_one(portent, server):
    token = server.create_token("runner", "--project", PROJECT[1], "--write")
    server.stop()
    server.options = (*server.options, "--public-url", "https://ci.example.com/portent/")
    server.start()
    team = Runner(portent, server.url, PORTENT_TOKEN=token)
    path = import_run(team, portent.folder)
    assert team.json("verdict", *PROJECT)["page"] == "https://ci.example.com/portent" + path


@pytest.mark.parametrize("served", [False, True])
def test_a_store_has_pages_only_while_it_is_served(portent, server, served):
    record(portent, BUG, "--store", server.store)
    if not served:
        assert portent.json("verdict", "--store", server.store)["page"] is None
        return
    with StandIn() as chat:
        (portent.folder / "channels.ini").write_text(f"[default]\nnotify = webhook\nPORTENT_WEBHOOK = {chat.url}\n")
        server.stop()
        server.options = (*server.options, "--channels", "channels.ini")
        server.start()
        eventually(lambda: chat.requests)
    assert f"{server.url}/#/run/default/" in chat.requests[0].body.decode()
