"""Two servers on one PostgreSQL behind a balancer, while things die."""
import threading

import pytest

from serving import Server, eventually
from streaming import Balancer, feed, is_live, numbered, parcel
from stand_in import CUT


@pytest.fixture
def pair(portent, database):
    servers = [Server(portent, database.url) for _ in range(2)]
    yield servers
    for server in servers:
        server.stop()


class Job:
    """A watched job that never stops printing, so that whatever dies does so in mid-run."""

    def __init__(self, runners, balancer):
        self.process, self.balancer = runners.start(balancer.url), balancer
        self.lines, self.stopping = 0, threading.Event()
        self.writer = threading.Thread(target=self.write, daemon=True)
        self.writer.start()

    def write(self):
        while not self.stopping.wait(0.02):
            self.lines += 2
            feed(self.process, numbered(self.lines - 1, self.lines))

    def await_progress(self):
        before = self.balancer.acknowledged
        eventually(lambda: self.balancer.acknowledged > before)

    def end(self):
        self.stopping.set()
        self.writer.join()
        self.process.communicate(b"")
        assert self.process.returncode == 0


def check_acknowledged(runners, server, job, acknowledged):
    log = eventually(lambda: runners.log(server))
    assert len(log) >= acknowledged > 0 and numbered(1, job.lines).startswith(log)


def check_end(runners, server, job):
    job.await_progress()
    check_acknowledged(runners, server, job, job.balancer.acknowledged)
    job.end()
    runners.await_senders()
    assert runners.log(server) == numbered(1, job.lines)
    assert [(run["outcome"], run["lines"]) for run in runners.runs(server)] == [("pass", job.lines)]


def hold_back(request, forward):
    """So that the runner cannot mend a loss before the test has looked."""
    return CUT


@pytest.mark.parametrize("moment", ["before the commit", "before the receipt"])
def test_kill_9_of_one_server(pair, runners, database, moment):
    victim, survivor = pair
    killed = threading.Event()

    def kill(request, forward):
        if not is_live(request):
            return forward()
        balancer.meddle, balancer.servers = hold_back, [victim]
        if moment == "before the commit":
            database.sql("CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS "
                         "'BEGIN PERFORM pg_sleep(600); END';"
                         "CREATE TRIGGER stall AFTER INSERT ON log_chunks EXECUTE FUNCTION stall()")
            threading.Thread(target=forward, daemon=True).start()
            stalled = "FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
            eventually(lambda: database.sql(f"SELECT pid {stalled}"))
            victim.kill()
            database.sql(f"SELECT pg_terminate_backend(pid) {stalled}; DROP TRIGGER stall ON log_chunks")
        else:
            forward()
            victim.kill()
        killed.set()
        return CUT

    with Balancer(*pair) as balancer:
        job = Job(runners, balancer)
        job.await_progress()
        job.await_progress()
        passing, balancer.meddle = balancer.meddle, kill
        assert killed.wait(60)
        check_acknowledged(runners, survivor, job, balancer.acknowledged)
        balancer.servers, balancer.meddle = pair, passing
        job.await_progress()
        balancer.servers = [survivor]
        check_end(runners, survivor, job)


@pytest.mark.parametrize("crash", [False, True])
def test_restart_of_postgresql(pair, runners, database, crash):
    with Balancer(*pair) as balancer:
        job = Job(runners, balancer)
        job.await_progress()
        job.await_progress()
        database.cluster.stop(crash)
        try:
            tried = len(balancer.requests)
            eventually(lambda: len(balancer.requests) > tried)
            passing, balancer.meddle = balancer.meddle, hold_back
        finally:
            database.cluster.start()
        check_acknowledged(runners, pair[0], job, balancer.acknowledged)
        balancer.meddle = passing
        check_end(runners, pair[1], job)


def test_copies_sent_to_both_are_stored_once_and_both_tell_of_the_alert(pair, runners):
    streams = [server.events("default") for server in pair]
    states = []

    def post(server, body):
        states.append(server.post("/api/v1/live", body, project="default").json["state"])

    for number in range(20):
        body = parcel(b"line\n", 5 * number, number, opening=number == 0, alert=number == 19 and (20, "line"))
        racers = [threading.Thread(target=post, args=(server, body)) for server in pair]
        for racer in racers:
            racer.start()
        for racer in racers:
            racer.join()
    assert sorted(states) == ["resume"] * 20 + ["stored"] * 20
    assert runners.log(pair[0]) == b"line\n" * 20
    assert [stream.until("alert")["line"] for stream in streams] == [20, 20]
