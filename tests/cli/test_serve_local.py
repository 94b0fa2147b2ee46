"""`portent serve` on a developer's own store shows the runs that `watch` writes there, live."""
import socket

import pytest

from serving import eventually
from watching import start, watch

BUG = "src/main.c:3:9: error: 'total' undeclared"


@pytest.fixture
def server_store(portent):
    """Its path is too long for a socket's address."""
    portent.store = portent.folder / ("deep" * 30) / "store.db"
    portent.env["PORTENT_STORE"] = str(portent.store)
    return portent.store


def say(job, line):
    job.stdin.write(line.encode() + b"\n")
    job.stdin.flush()


def test_a_local_run_is_announced_from_start_to_end(portent, server):
    events = server.events("default")
    watch(portent, "echo compiling")
    assert events.until("ended")["outcome"] == "pass"
    with start(portent, "cat; exit 1") as job:
        run = events.until("started")["run"]
        say(job, "compiling")
        eventually(lambda: [each for each in events.until("progress")["runs"] if each["run"] == run and each["lines"]])
        page = server.get(f"/api/v1/runs/{run}", project="default").json
        assert page["run"]["running"] and 0 < page["curve"]["probability"][-1] < 0.5
        say(job, BUG)
        alert = events.until("alert")
        assert (alert["run"], alert["line"], alert["text"]) == (run, 2, BUG) and alert["probability"] > 0.5
        job.communicate()
    ended = events.until("ended")
    assert (ended["run"], ended["outcome"], ended["lines"]) == (run, "fail", 2)


def test_a_server_that_comes_later_or_again_picks_the_run_up(portent, serve):
    serve().kill()
    with start(portent, "cat") as job:
        eventually(lambda: portent.rows("logs", "list"))
        server = serve()
        assert server.events("default").until("progress")["runs"][0]["probability"] < 0.5
        server.stop()
        assert job.communicate(b"done\n") == (b"done\n", b"") and job.returncode == 0
    assert [path.name for path in portent.store.parent.iterdir()] == ["store.db"]


def test_what_is_no_signal_is_passed_over(portent, server, monkeypatch):
    events = server.events("default")
    monkeypatch.chdir(portent.store.parent)
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
        for size in range(0, 4096, 8):
            sender.sendto(b"\xff" * size, "store.db-live")
    watch(portent, "true")
    assert events.until("ended")["job"] == "j"


def test_a_file_in_the_sockets_place_is_kept(portent, serve):
    watch(portent, "true")
    notes = portent.store.with_name("store.db-live")
    notes.write_text("mine")
    server = serve()
    assert "only on a reload" in server.log
    server.stop()
    assert notes.read_text() == "mine"
