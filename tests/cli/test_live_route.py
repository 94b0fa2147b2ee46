"""The server's side of a running job."""
from concurrent.futures import ThreadPoolExecutor

import pytest

from streaming import frame, parcel, run_id


def post(server, body, project="default", **options):
    return server.post("/api/v1/live", body, project=project, **options).json


def receipt(state, offset=0, lines=0):
    return {"state": state, "offset": offset, "lines": lines}


def log(server, *options):
    return server.portent.run("logs", "show", "--raw", "--store", server.store, *options).stdout


def test_text_is_taken_only_where_the_log_ends(server):
    assert post(server, parcel(b"one\n")) == receipt("unknown")
    first = parcel(b"one\ntw", opening=True)
    assert post(server, first) == receipt("stored", 6, 2)
    assert post(server, first) == receipt("resume", 6, 2)
    assert post(server, parcel(b"gap\n", 8, 2)) == receipt("resume", 6, 2)
    assert post(server, parcel(b"other\n", 6, 2, started_at=5, opening=True)) == receipt("closed", 6, 2)
    assert post(server, parcel(b"skipped\n", step=3, opening=True)) == receipt("early")
    assert post(server, parcel(b"o\nthree\n", 6, 2, first_line=2)) == receipt("stored", 14, 3)
    assert post(server, parcel(b"next step\n", step=2, opening=True)) == receipt("stored", 10, 1)
    assert log(server) == "one\ntwo\nthree\nnext step\n"
    assert server.metrics()["portent_live_lines_total"] == 4


def test_of_many_copies_at_once_one_is_stored(server):
    post(server, parcel(opening=True))
    with ThreadPoolExecutor(12) as pool:
        states = [reply["state"] for reply in pool.map(lambda _: post(server, parcel(b"once\n")), range(24))]
    assert sorted(states) == ["resume"] * 23 + ["stored"]
    assert log(server) == "once\n"


def test_events_tell_of_start_progress_and_one_alert(server):
    events = server.events("default")
    post(server, parcel(b"one\n", opening=True))
    assert events.until("started")["run"] == run_id()
    assert events.until("progress")["runs"] == [{"run": run_id(), "lines": 1, "seconds": 1, "probability": 0.25}]
    post(server, parcel(b"<b>error\n", 4, 1, probability=0.75, alert=(2, "<b>error")))
    assert events.until("alert") == {"project": "default", "run": run_id(), "job": "j", "name": "1", "branch": None,
                                     "line": 2, "probability": 0.75, "text": "<b>error"}
    post(server, parcel(b"three\n", 13, 2, alert=(3, "again")))
    post(server, parcel(step=2, opening=True))
    assert next(name for name, _ in iter(events.next, None) if name != "progress") == "started"
    assert server.portent.rows("logs", "list", "--store", server.store)[0]["alert_line"] == "2"


def test_projects_stay_apart(server):
    for project in "ab":
        assert post(server, parcel(project.encode(), opening=True, project=project), project)["state"] == "stored"
    assert post(server, parcel(b"!", 1, 1, project="a"), "b") == receipt("unknown")
    assert [log(server, "--project", project).strip() for project in "ab"] == ["a", "b"]


def test_bad_parcels_are_refused_and_leave_nothing(server):
    good = parcel(b"one\n", opening=True)
    repeats = b"\x28\xb5\x2f\xfd\x00\x58" + b"\2\0\x10x" * 9 + b"\1\0\0"
    for body in (b"", b"\2" + good[1:], good + b"x", *(good[:size] for size in range(1, len(good), 7)),
                 parcel(packed=b"no zstd", opening=True), parcel(packed=frame(b"one\n")[:-1], opening=True),
                 parcel(packed=repeats, opening=True), parcel(b"x", first_line=3, opening=True),
                 parcel(probability=float("nan"), opening=True), parcel(probability=2, opening=True),
                 parcel(opening=True, job="not the id's"), parcel(opening=True, alert=(1, b"\xff")),
                 parcel(opening=True, step=0), parcel(b"x", offset=1, lines=5)):
        post(server, body, status=400)
    post(server, parcel(b"x", offset=1 << 30), status=413)
    assert server.portent.rows("logs", "list", "--store", server.store) == []


@pytest.mark.parametrize("opening", [True, False])
def test_nothing_is_acknowledged_while_the_store_refuses(server, opening):
    if not opening:
        post(server, parcel(opening=True))
    server.sql("CREATE TRIGGER full BEFORE INSERT ON log_chunks BEGIN SELECT RAISE(ABORT, 'no room'); END")
    post(server, parcel(b"one\n", opening=opening), status=503)
    server.sql("DROP TRIGGER full")
    assert post(server, parcel(b"one\n", opening=opening)) == receipt("stored", 4, 1)
    assert log(server) == "one\n" and "no room" in server.log
