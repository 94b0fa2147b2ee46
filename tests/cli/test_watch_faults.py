"""A fault of ours costs one line of warning, never the job."""
import os
import random
import resource
import signal
import subprocess
import time

import pytest

from stores import locked
from watching import analyser_of, events, outcomes, start, state_of, stored_log, wait_for, watch


def assert_one_warning(text, part):
    assert text.count("\n") == 1 and text.startswith("portent: ") and part in text, text


def assert_sound(portent):
    assert portent.sql("PRAGMA integrity_check") == [("ok",)]


def test_broken_store_is_left_alone(portent):
    portent.store.write_bytes(junk := b"not a database" * 999)
    done = watch(portent, "echo hi")
    assert done.stdout == "hi\n" and portent.store.read_bytes() == junk
    assert_one_warning(done.stderr, "not stored")
    assert "error: no luck" in watch(portent, "echo 'error: no luck'; exit 3", status=3).stderr


def test_locked_store(portent):
    watch(portent, "true")
    with locked(portent.store, "EXCLUSIVE"):
        done = watch(portent, "echo hi")
    assert done.stdout == "hi\n"
    assert_one_warning(done.stderr, "not stored")


def test_store_that_cannot_grow(portent):
    watch(portent, "true")
    (portent.folder / "noise").write_bytes(noise := random.Random(1).randbytes(1_000_000).hex("\n", 40).encode())
    done = watch(portent, "cat noise", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (400_000,) * 2))
    assert done.stdout == noise.decode()
    assert_one_warning(done.stderr, "not stored")
    assert_sound(portent)


def test_full_disk_under_the_output(portent):
    with open("/dev/full", "wb") as full:
        job = start(portent, "seq 50000; touch finished", stdout=full)
    assert_one_warning(job.communicate()[1].decode(), "No space left")
    assert job.returncode == 1 and (portent.folder / "finished").exists()
    assert outcomes(portent) == ["unknown"]


@pytest.mark.parametrize("stream, script, status", [
    ("stdout", "true", 0), ("stdout", "echo lost; exit 7", 7), ("stderr", "echo lost >&2", 0)])
def test_full_disk_changes_no_other_status(portent, stream, script, status):
    with open("/dev/full", "wb") as full:
        job = start(portent, script, **{stream: full})
    job.communicate()
    assert job.returncode == status


def test_endless_output_to_a_full_disk_ends(portent):
    with open("/dev/full", "wb") as full:
        job = start(portent, f"exec yes {'y' * 1000}", stdout=full)
    job.communicate(timeout=60)
    assert job.returncode == -signal.SIGPIPE


def test_reader_that_left_before_the_start(portent):
    reader, writer = os.pipe()
    os.close(reader)
    job = start(portent, "echo lost", stdout=writer)
    os.close(writer)
    job.communicate()
    assert job.returncode == -signal.SIGPIPE and outcomes(portent) == ["unknown"]


@pytest.mark.parametrize("options, env, part", [
    (["--model", "missing.model"], {}, "missing.model"),
    (["--events", "no/such/folder"], {}, "no/such/folder"),
    (["--events", "/dev/full"], {}, "cannot write events"),
    (["--store", "/dev/null/store.db"], {}, "not stored"),
    (["--outcome", "perhaps"], {}, "perhaps"),
    ([], {"PORTENT_FALSE_ALARMS": "lots"}, "lots"),
    ([], {"PORTENT_MAX_LOG_SIZE": "big"}, "big"),
])
def test_bad_setting(portent, options, env, part):
    done = watch(portent, "echo hi", *options, env=env)
    assert done.stdout == "hi\n"
    assert_one_warning(done.stderr, part)


@pytest.mark.parametrize("number, word", [(signal.SIGKILL, "died"), (signal.SIGSTOP, "stalled")])
@pytest.mark.parametrize("size", [10, 5_000_000])
def test_analyser_that_dies_or_stalls(portent, number, word, size):
    job = start(portent, f"read go; head -c {size} /dev/zero; exit 3", "--events", "events")
    wait_for(lambda: events(portent, "start"))
    os.kill(analyser := analyser_of(job), number)
    output, errors = job.communicate(b"\n")
    assert (output, job.returncode) == (bytes(size), 3)
    assert_one_warning(errors.decode(), word)
    wait_for(lambda: state_of(analyser) == "Z")
    assert outcomes(portent) == ["unknown"]


def test_slow_analyser_gets_every_line(portent):
    done = watch(portent, "seq 400000")
    assert stored_log(portent) == done.stdout and done.stderr == ""


def test_twenty_watchers_lose_no_run(portent):
    jobs = [start(portent, f"echo run {i}; seq 500") for i in range(20)]
    assert [job.communicate()[1] for job in jobs] == [b""] * 20
    assert outcomes(portent) == ["pass"] * 20
    assert [path.name for path in portent.folder.glob("store.db*")] == ["store.db"]


def test_killing_watch_kills_the_command_and_keeps_its_log(portent):
    job = start(portent, "echo $$; read go; echo; exec sleep 100")
    command = int(job.stdout.readline())
    job.stdin.close()
    job.stdout.readline()
    analyser = analyser_of(job)
    job.kill()
    wait_for(lambda: state_of(command) == state_of(analyser) == "Z")
    assert job.wait() == -signal.SIGKILL
    assert stored_log(portent).startswith(f"{command}\n") and outcomes(portent) == ["unknown"]


def test_kill_9_at_any_moment_leaves_the_store_sound(portent):
    for delay in (0, 0.003, 0.01, 0.02, 0.04, 0.08, 0.16):
        job = start(portent, "seq 100000; read go", stdout=subprocess.DEVNULL)
        analyser = analyser_of(job)
        time.sleep(delay)
        os.kill(analyser, signal.SIGKILL)
        job.kill()
        job.communicate()
    assert watch(portent, "echo whole").stderr == "" and stored_log(portent) == "whole\n"
    assert_sound(portent)


@pytest.mark.parametrize("script", ["head -c 300000000 /dev/zero | tr '\\0' x",
                                    "seq 3000000 | tr 0-9 g-p | sed 's/.*/checked the word & today/'"])
def test_memory_is_bounded(release, script):
    if not os.path.exists(release.program):
        pytest.skip("needs ./dev build")
    job = start(release, script, "--shadow", stdout=subprocess.DEVNULL,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (200 << 20,) * 2))
    _, status, usage = os.wait4(job.pid, 0)
    assert status == 0 and job.stderr.read() == b"" and usage.ru_maxrss < 100 * 1024
    assert outcomes(release) == ["pass"]
