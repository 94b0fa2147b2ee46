"""`watch --server`, with servers that work and servers that do not."""
import threading
import time

import pytest

from stand_in import CUT, Reply
from stores import connect
from streaming import Balancer, feed, is_live, numbered
from watching import wait_for, watch

STEPS = "for part in parser lexer linker loader writer; do echo compiling $part; done; "
REST = "for part in red green blue cyan pink grey; do echo checking $part; done; "
ERROR = "echo 'src/main.c:3: error: undefined reference to frobnicate'; "


def stored(server):
    return server.portent.run("logs", "show", "--raw", "--store", server.store, text=False, status=None).stdout


def test_lines_come_live_and_redacted_and_end_as_one_chunk(server, runners):
    events = server.events("default")
    job = runners.start(server.url)
    assert events.until("started")["job"] == "j"
    feed(job, b"password: ghp_" + b"a1B2c3" * 6 + b"\n")
    wait_for(lambda: stored(server))
    feed(job, numbered(2, 3))
    wait_for(lambda: stored(server).endswith(numbered(2, 3)))
    live = stored(server)
    assert b"a1B2c3" not in live and server.sql("SELECT count(*) FROM log_chunks") == [(2,)]
    job.communicate(b"")
    assert events.until("ended")["outcome"] == "pass"
    assert stored(server) == live and server.sql("SELECT count(*) FROM log_chunks") == [(1,)]
    assert server.sql("SELECT stored_bytes FROM run_steps") == server.sql("SELECT length(data) FROM log_chunks")


def test_a_new_runner_warns_from_the_team_s_memory(server, runners):
    for _ in range(3):
        watch(server.portent, STEPS + REST, "--store", server.store)
    events = server.events("default")
    job = runners.start(server.url, script=STEPS + ERROR + "read go; exit 2")
    alert = events.until("alert")
    assert alert["line"] == 6 and "frobnicate" in alert["text"] and b"frobnicate" in stored(server)
    assert b"likely to fail" in job.communicate(b"")[1] and job.returncode == 2
    assert events.until("ended")["outcome"] == "fail"


@pytest.mark.parametrize("same_disk", [True, False])
def test_steps_form_one_run(server, runners, same_disk):
    disk = runners.disk() if same_disk else ()
    for step in (1, 2):
        job = runners.start(server.url, "--run", "7", *disk)
        feed(job, numbered(step, step))
        wait_for(lambda: stored(server) == numbered(1, step))
        job.communicate(b"")
        runners.await_senders()
    assert server.sql("SELECT steps, lines, outcome, complete FROM runs") == [(2, 2, "pass", 1)]


def test_a_run_without_a_server_follows_when_that_is_back(server, runners):
    server.stop()
    job = runners.start(server.url, script="echo one; exit 3")
    output, said = job.communicate(b"")
    assert (output, job.returncode, said.count(b"when the server takes it")) == (b"one\n", 3, 1)
    server.start()
    runners.await_senders()
    assert stored(server) == b"one\n" and server.sql("SELECT outcome FROM runs") == [("fail",)]


def test_the_next_step_sends_what_a_killed_sender_left(server, runners):
    options = "--run", "7", *runners.disk()
    server.stop()
    runners.start(server.url, *options, script="echo one").communicate(b"")
    runners.kill_senders()
    server.start()
    job = runners.start(server.url, *options)
    feed(job, b"two\n")
    wait_for(lambda: stored(server) == b"one\ntwo\n")
    job.communicate(b"")
    runners.await_senders()
    assert server.sql("SELECT steps, lines, complete FROM runs") == [(2, 2, 1)]


@pytest.mark.parametrize("from_the_start", [True, False])
def test_a_hung_server_holds_up_neither_the_job_nor_its_end(server, runners, from_the_start):
    released, hung = threading.Event(), threading.Event()

    def hang(request, forward):
        if from_the_start or not request.path.endswith("/pull"):
            hung.set()
            released.wait()
        return forward()

    with Balancer(server) as balancer:
        balancer.meddle = hang
        job = runners.start(balancer.url, script="read go; seq 400000")
        assert hung.wait(20)
        output, said = job.communicate(b"go\n")
        assert output.count(b"\n") == 400000 and job.returncode == 0
        assert said.count(b"\n") == 1 and b"has not answered" in said
        # It returned while the sender's first request still hung, so no time-out of a request set the bound.
        assert len(balancer.requests) == (1 if from_the_start else 2) and runners.left_running()
        released.set()
        runners.await_senders()
    assert stored(server) == output and server.sql("SELECT outcome FROM runs") == [("pass",)]


def test_lost_receipts_and_a_slow_server_double_nothing(server, runners):
    def lose_receipt(request, forward):
        time.sleep(0.3)
        reply = forward()
        return CUT if is_live(request) and len(balancer.requests) in (2, 4) else reply

    with Balancer(server) as balancer:
        balancer.meddle = lose_receipt
        job = runners.start(balancer.url)
        for number in (1, 2):
            feed(job, numbered(number, number))
            wait_for(lambda: stored(server) == numbered(1, number))
        job.communicate(b"")
        runners.await_senders()
    assert stored(server) == numbered(1, 2)


def test_a_server_that_lost_the_run_gets_it_again(server, runners):
    job = runners.start(server.url)
    feed(job, numbered(1, 2))
    wait_for(lambda: stored(server))
    with connect(server.store) as db:
        db.executescript("PRAGMA foreign_keys = ON; DELETE FROM runs")
    feed(job, numbered(3, 3))
    wait_for(lambda: stored(server) == numbered(1, 3))
    job.communicate(b"")


@pytest.mark.parametrize("lie", [
    "<html>Sign in to this network</html>",
    {"state": "stored", "offset": 5000, "lines": 1},
    {"state": "resume", "offset": 1 << 60, "lines": 1},
    {"state": "resume", "offset": -1, "lines": -1},
    {"state": "resume", "offset": 0, "lines": 0},
    {"state": "closed", "offset": 0, "lines": 0},
])
def test_false_receipts_cost_no_line_and_cause_no_flood(server, runners, lie):
    with Balancer(server) as balancer:
        balancer.meddle = lambda request, forward: Reply(body=lie) if is_live(request) else forward()
        job = runners.start(balancer.url)
        feed(job, numbered(1, 3))
        wait_for(lambda: any(map(is_live, balancer.requests)))
        began = time.monotonic()
        time.sleep(0.2)
        assert job.communicate(b"")[0] == b"" and job.returncode == 0
        runners.await_senders()
        assert sum(map(is_live, balancer.requests)) <= 4 * (2 + time.monotonic() - began)
    assert stored(server) == numbered(1, 3)


def test_a_refused_token_is_one_warning_and_the_run_waits(server, runners):
    token, disk = server.create_token("runners", "--write"), runners.disk()
    said = watch(server.portent, "echo one", "--server", server.url, *disk, env={"PORTENT_TOKEN": "wrong-token"}).stderr
    assert said.count("\n") == 1 and "token" in said
    runners.await_senders()
    watch(server.portent, "echo two", "--server", server.url, *disk, env={"PORTENT_TOKEN": token})
    runners.await_senders()
    assert server.sql("SELECT lines, outcome FROM runs") == [(1, "pass")] * 2
