"""Two servers on one PostgreSQL database: tokens, events, followed jobs and health."""
import pytest

from ci_services import FAILING, Build, GitLab, Storage
from hooks import announce, follow_options
from serving import eventually


@pytest.fixture
def server_store(database):
    return database.url


def test_two_servers_follow_a_job_once_and_the_survivor_ends_it(portent, serve, database):
    with Storage() as storage, GitLab(storage) as service:
        portent.env.update(service.access(), PORTENT_PROJECT="shop", PORTENT_STORE=database.url)
        servers = [serve(*follow_options(service)) for _ in range(2)]
        servers[0].token = servers[1].token = servers[0].create_token("hooks", "--write")
        readers = [server.events("shop") for server in servers]
        service.builds = [build := Build(1, None, log=FAILING[:17])]
        for server in servers * 2:
            announce(server, service, build)
        assert readers[0].until("started") == readers[1].until("started")
        counts = [server.metrics()["portent_followed_jobs"] for server in servers]
        assert sorted(counts) == [0, 1]
        servers[counts.index(1)].kill()
        survivor = readers[counts.index(0)]
        survivor.until("started")
        build.log, build.outcome = FAILING, "fail"
        assert survivor.until("ended")["outcome"] == "fail"
    assert [row["outcome"] for row in portent.rows("logs", "list")] == ["fail"]
    assert portent.run("logs", "show").stdout == FAILING


def test_without_its_database_a_server_says_so_and_stays_closed(server, cluster):
    token = server.create_token("ada", "--all-projects")
    events = server.events("shop", token=token)
    cluster.stop()
    try:
        eventually(lambda: server.get("/healthz", status=None).status == 503)
        assert "portent-pg" not in server.get("/api/v1/projects", token=token, status=503).text
        server.get("/metrics", status=401)
        server.get("/metrics", token="unknown", status=503)
        assert "portent_store_up 0" in server.get("/metrics", token=token).text
    finally:
        cluster.start()
    assert events.next() is None
    eventually(lambda: server.get("/healthz", status=None).status == 200)
    eventually(lambda: server.get("/api/v1/projects", token=token, status=None).status == 200)


def test_a_reader_that_stalls_is_dropped_and_the_others_read_on(server, database):
    stalled = server.dial("GET /api/v1/events?project=shop HTTP/1.1\r\nHost: localhost\r\n\r\n")
    assert b" 200 " in stalled.recv(1000)
    reader, other = server.events("shop"), server.events("other")
    for _ in range(100):
        database.sql("""SELECT pg_notify('events', n || E'.another server\\nshop note "' || repeat('x', 7000) || '"')
                        FROM generate_series(0, 49) n""")
        assert [reader.next()[0] for _ in range(50)] == ["note"] * 50
        if server.metrics().get("portent_event_readers_dropped_total"):
            break
    assert server.metrics()["portent_event_readers_dropped_total"] == 1
    eventually(lambda: server.metrics()["portent_event_readers"] == 2)
    server.stop()
    assert other.next() is None


def test_a_moved_history_outlasts_a_servers_pruning_until_a_bound_is_given(portent, serve, database):
    portent.run("watch", "--job", "j", "--", "true")
    portent.sql("UPDATE runs SET stored_at = 1")
    portent.run("merge", portent.store, "--store", database)
    portent.run("watch", "--job", "j", "--store", database, "--", "true")
    assert "no default bounds" in portent.run("prune", "--store", database).stderr
    for options, kept in ((), 2), (("--keep-days", 365), 1):
        server = serve(*options)
        eventually(lambda: database.sql("UPDATE work SET due_at = 0 WHERE kind = 'upkeep' RETURNING 1"))
        eventually(lambda: server.metrics().get('portent_work_done_total{kind="upkeep"}'))
        server.stop()
        assert database.rows("SELECT count(*) FROM runs") == [(kept,)]


def test_followed_jobs_leave_the_servers_their_connections(portent, serve, database):
    with Storage() as storage, GitLab(storage) as service:
        portent.env.update(service.access(), PORTENT_PROJECT="shop")
        server = serve(*follow_options(service))
        server.token = server.create_token("hooks", "--write")
        database.sql("INSERT INTO work (project, kind, name, due_at, claim) SELECT 'shop', 'follow', n, 9e18, 'other' "
                     "FROM generate_series(2, current_setting('max_connections')::int / 3) n")
        service.builds = [Build(number, None) for number in (1, 2)]
        for build in service.builds:
            announce(server, service, build)
        eventually(lambda: len(service.log_requests()) > 30)
        assert server.metrics()["portent_followed_jobs"] == 1
        database.sql("DELETE FROM work WHERE claim = 'other'")
        eventually(lambda: server.metrics()["portent_followed_jobs"] == 2)
        server.stop()
