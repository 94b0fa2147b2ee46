"""The server's stated limits on bodies, headers, rates and connections."""
import contextlib
import resource
import select
import time

import pytest

from serving import eventually
from stores import locked
from streaming import frame, parcel

SIGN_IN = "POST /api/v1/session HTTP/1.1\r\nHost: localhost\r\n"
HEALTH = "GET /healthz HTTP/1.1\r\nHost: localhost\r\n"


def status(connection):
    return int(connection.recv(4096).split()[1])


def test_a_body_past_its_limit_is_refused_before_it_is_sent(server):
    assert status(server.dial(SIGN_IN + "Content-Length: 99999999999\r\n\r\n")) == 413
    assert status(server.dial(SIGN_IN + "Content-Length: 1025\r\nExpect: 100-continue\r\n\r\n")) == 413
    assert "larger than 1" in server.post("/api/v1/session", " " * 1025, status=413).json["error"]
    server.post("/api/v1/session", '{"token": ""}'.ljust(1024), status=401)
    server.request("GET", "/healthz", "body", status=413)


def test_a_body_in_chunks_has_the_same_limit(server):
    server.post("/api/v1/session", iter([b'{"token"', b': ""}']), status=401)
    server.post("/api/v1/session", iter([b" " * 600] * 3), status=413)
    assert status(server.dial(SIGN_IN + "Transfer-Encoding: chunked\r\nContent-Length: 3\r\n\r\n")) == 400


def test_long_headers_and_addresses_are_refused(server):
    server.get("/healthz", headers={"Cookie": "a=" + "b" * 6000})
    assert status(server.dial(HEALTH + f"Cookie: {'a' * 16400}\r\n\r\n")) == 431
    assert status(server.dial(f"GET /{'a' * 16400}")) == 414


def test_each_token_has_its_own_rate(serve):
    server = serve("--max-rate", "5")
    busy, calm = server.create_token("busy"), server.create_token("calm")
    refusal = eventually(lambda: next((reply for reply in (server.get("/metrics", token=busy, status=None)
                                                           for _ in range(20)) if reply.status == 429), None))
    assert refusal.headers["Retry-After"] == "1"
    server.get("/metrics", token=calm)
    eventually(lambda: server.get("/metrics", token=busy, status=None).status == 200)


def test_idle_and_trickling_connections_are_closed_and_readers_of_events_are_not(serve):
    server = serve("--idle-timeout", "1s")
    server.events("shop")
    silent, used = server.dial(), server.dial(HEALTH + "\r\n")
    assert status(used) == 200
    trickling = [server.dial(HEALTH + "Padding: "), server.dial(SIGN_IN + "Content-Length: 1000\r\n\r\n")]
    for _ in range(300):
        for connection in list(trickling):
            try:
                connection.send(b"a")
            except ConnectionError:
                trickling.remove(connection)
        if not trickling:
            break
        time.sleep(0.1)
    assert not trickling
    assert silent.recv(1) == b""
    assert b"HTTP" not in used.makefile("rb").read()
    assert server.metrics()["portent_event_readers"] == 1


def test_a_connection_past_the_limit_is_told_so(serve):
    server = serve("--max-connections", "3")
    with contextlib.ExitStack() as held:
        for _ in range(3):
            assert status(held.enter_context(server.dial(HEALTH + "\r\n"))) == 200
        assert "limit of 3 connections" in server.get("/healthz", status=503).json["error"]
    eventually(lambda: server.get("/healthz", status=None).status == 200)


def test_those_without_a_token_cannot_fill_the_server(serve):
    server = serve("--max-connections", "3")
    server.token = server.create_token("ada")
    events = server.events("default")
    strangers = [server.dial() for _ in range(100)]
    assert server.metrics()["portent_event_readers"] == 1
    assert strangers[0].recv(1) == b""
    events.close()


def post(path, body=b"", length=None, more=""):
    return (f"POST /api/v1/{path}?project=default HTTP/1.1\r\nHost: localhost\r\n{more}"
            f"Content-Length: {length or len(body)}\r\n\r\n").encode() + body


@pytest.fixture
def crowd(server):
    """Sends a request over each of many new connections, and returns them."""
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (limits[1], limits[1]))
    with contextlib.ExitStack() as held:
        def send(request, count=1):
            connections = [held.enter_context(server.dial()) for _ in range(count)]
            for connection in connections:
                connection.sendall(request)
            return connections
        yield send
    resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def test_large_bodies_share_one_budget(server, crowd):
    def ask(megabytes):
        return crowd(post("sync/push", length=megabytes << 20, more="Expect: 100-continue\r\n"))[0]
    first = ask(100)
    assert [status(first), status(ask(29)), status(ask(28)), status(ask(1))] == [100, 503, 100, 503]
    server.post("/api/v1/sync/push", b"small", project="default", status=400)
    first.close()
    eventually(lambda: status(ask(100)) == 100)


def test_a_full_queue_refuses_and_the_other_lane_goes_on(server, crowd):
    with locked(server.store):
        crowd(post("defects", b'{"id": "1", "title": "Crash"}'), 40)  # each holds a thread until its wait is over
        eventually(lambda: server.metrics()['portent_http_requests_waiting{lane="slow"}'] > 30)
        waiting = crowd(post("sync/pull", b"?"), 8200)
        eventually(lambda: server.metrics()['portent_http_requests_total{status="5xx"}'] > 20)
        server.get("/api/v1/projects")
    answers = [status(connection) for connection in waiting]
    assert set(answers) == {400, 503} and answers.count(400) >= 8192 - 40


def test_parcels_past_the_backlog_are_refused(server, crowd):
    with locked(server.store):
        waiting = crowd(post("live", parcel(packed=frame(b"a" * (1 << 17)))), 520)
        # A parcel that is still unread when the lock goes would find room.
        refused = eventually(lambda: len(ready := select.select(waiting, [], [], 0)[0]) > 10 and ready)
        assert set(map(status, refused)) == {503}
    assert [status(connection) for connection in waiting if connection not in refused].count(200) > 500


def test_readers_of_events_are_limited(server, crowd):
    readers = crowd(b"GET /api/v1/events?project=a HTTP/1.1\r\nHost: localhost\r\n\r\n", 1001)
    assert sorted(map(status, readers)) == [200] * 1000 + [503]


def test_tries_to_sign_in_count_as_wrong_tokens(server, crowd):
    eventually(lambda: 429 in map(status, crowd(post("session", b'{"token": "guess"}'), 120)))
