"""A watched command behaves as it would unwatched."""
import fcntl
import os
import random
import signal
import socket
import subprocess
import sys

import pytest

from watching import PIPE, outcomes, start, state_of, stored_log, wait_for, watch

COUNT_SIGNALS = """
import signal, sys
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGUSR2])
print("ready", flush=True)
while (got := signal.sigwaitinfo([signal.SIGINT, signal.SIGUSR2])).si_signo == signal.SIGINT:
    print("interrupted by", got.si_pid, flush=True)
    open("interrupted", "w").close()
"""


@pytest.mark.parametrize("size", [1, 5000, 1_500_000])
def test_bytes_pass_through_and_streams_stay_apart(portent, size):
    (portent.folder / "out").write_bytes(out := random.Random(1).randbytes(size))
    (portent.folder / "err").write_bytes(err := random.Random(2).randbytes(size))
    done = watch(portent, "cat out & cat err >&2; wait", "--shadow", text=False)
    assert (done.stdout, done.stderr) == (out, err)


def test_streams_keep_their_order_in_one_file(portent):
    with open(portent.folder / "both", "wb") as both:
        script = "for i in $(seq 300); do echo out $i; echo err $i >&2; done"
        assert start(portent, script, stdout=both, stderr=both).wait() == 0
    expected = "".join(f"out {i}\nerr {i}\n" for i in range(1, 301))
    assert (portent.folder / "both").read_text() == stored_log(portent) == expected


def test_output_comes_at_once_and_input_reaches_the_command(portent):
    job = start(portent, 'printf "name? "; read name; echo "hello $name"')
    assert job.stdout.read(6) == b"name? "
    assert job.communicate(b"you\n") == (b"hello you\n", b"")


def test_full_output_does_not_hold_up_errors(portent):
    job = start(portent, "head -c 3000000 /dev/zero & sleep 0.2; echo ready >&2; wait", "--shadow")
    assert job.stderr.readline() == b"ready\n"
    assert len(job.stdout.read()) == 3_000_000 and job.wait() == 0


@pytest.mark.parametrize("script, status, outcome", [
    ("exit 7", 7, "fail"), ("exit 255", 255, "fail"), ("kill -KILL $$", -signal.SIGKILL, "fail"),
    ("ulimit -c 0; kill -SEGV $$", -signal.SIGSEGV, "fail"), ("kill -INT $$", -signal.SIGINT, "cancelled")])
def test_ends_as_the_command_does(portent, script, status, outcome):
    watch(portent, script, status=status)
    assert outcomes(portent) == [outcome]


def test_command_that_cannot_run(portent):
    (portent.folder / "plain").write_text("")
    assert "no-such-program: command not found" in portent.run("watch", "no-such-program", status=127).stderr
    assert "./plain: Permission denied" in portent.run("watch", "--", "./plain", status=126).stderr


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_signal_is_forwarded_and_the_run_is_saved_as_cancelled(portent, number):
    job = start(portent, f"trap 'echo cleaned up; exit 42' {int(number)}; echo ready; while :; do sleep 0.02; done")
    job.stdout.readline()
    job.send_signal(number)
    assert job.communicate() == (b"cleaned up\n", b"") and job.returncode == 42
    assert stored_log(portent) == "ready\ncleaned up\n" and outcomes(portent) == ["cancelled"]


def test_ignored_signal_cancels_nothing(portent):
    job = start(portent, "echo ready; read go", preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
    job.stdout.readline()
    job.send_signal(signal.SIGHUP)
    job.communicate(b"\n")
    assert job.returncode == 0 and outcomes(portent) == ["pass"]


def test_signal_to_the_group_is_not_doubled(portent):
    job = portent.popen("watch", "--", sys.executable, "-c", COUNT_SIGNALS, stdout=PIPE, start_new_session=True)
    job.stdout.readline()
    job.send_signal(signal.SIGSTOP)  # else a double could merge with the first signal
    wait_for(lambda: state_of(job.pid) == "T")
    os.killpg(job.pid, signal.SIGINT)
    wait_for((portent.folder / "interrupted").exists)
    job.send_signal(signal.SIGCONT)
    job.send_signal(signal.SIGUSR2)
    assert job.communicate()[0] == b"interrupted by %d\n" % os.getpid() and job.returncode == 0


def test_signal_ends_a_job_whose_output_nobody_reads(portent):
    job = start(portent, "echo ready >&2; exec yes")
    job.stderr.readline()
    job.terminate()
    assert job.wait(60) == -signal.SIGTERM
    job.stdout.close()


def test_timeout_is_a_failure(portent):
    timer = subprocess.Popen(["timeout", "100", portent.program, "watch", "--", "sh", "-c", "echo ready; sleep 100"],
                             env=portent.env, cwd=portent.folder, stdout=PIPE, stderr=PIPE)
    timer.stdout.readline()
    timer.send_signal(signal.SIGALRM)
    assert timer.wait() == 124 and outcomes(portent) == ["fail"]

    job = start(portent, "echo ready; exec sleep 100",
                env={"CI_JOB_STARTED_AT": "2020-01-01T00:00:00Z", "CI_JOB_TIMEOUT": "3600"})
    job.stdout.readline()
    job.terminate()
    assert job.wait() == -signal.SIGTERM and outcomes(portent) == ["fail", "fail"]


def test_descendants_outlive_the_command(portent):
    job = start(portent, "exec 3<&0; (read go <&3; echo late; echo later >&2) & echo started")
    assert job.wait(60) == 0 and outcomes(portent) == ["pass"]
    job.stdin.close()
    assert (job.stdout.read(), job.stderr.read()) == (b"started\nlate\n", b"later\n")


def test_reader_that_leaves_gives_the_command_sigpipe(portent):
    job = start(portent, "exec yes")
    job.stdout.read(10)
    job.stdout.close()
    assert job.wait(60) == -signal.SIGPIPE and job.stderr.read() == b""
    assert outcomes(portent) == ["unknown"]


def test_closed_descriptors_stay_closed(portent):
    script = "for fd in 0 1; do test -e /proc/$$/fd/$fd || echo closed $fd >&2; done"
    job = start(portent, script, "--events", "events", preexec_fn=lambda: (os.close(0), os.close(1)))
    assert job.stderr.read() == b"closed 0\nclosed 1\n" and job.wait() == 0


def test_non_blocking_and_socket_outputs_lose_nothing(portent):
    for reader, writer in (os.pipe(), [end.detach() for end in socket.socketpair()]):
        fcntl.fcntl(writer, fcntl.F_SETFL, os.O_NONBLOCK)
        job = start(portent, "head -c 1000000 /dev/zero", stdout=writer)
        os.close(writer)
        with open(reader, "rb") as output:
            assert len(output.read()) == 1_000_000 and job.wait() == 0


def test_descriptors_are_inherited_and_their_closing_is_seen(portent):
    reader, writer = os.pipe()
    script = f"ls /proc/$$/fd; echo hello >&{writer}; exec {writer}>&- >&-; read go"
    job = portent.popen("watch", "--", "bash", "-c", script, stdin=PIPE, stdout=PIPE, pass_fds=[writer])
    os.close(writer)
    with open(reader) as extra:
        assert extra.read() == "hello\n"
    assert sorted(map(int, job.stdout.read().split())) == [0, 1, 2, writer]
    job.stdin.write(b"\n")
    job.stdin.close()
    assert job.wait() == 0


def test_signal_dispositions_and_environment_are_inherited(portent):
    def prepare():
        for number in (signal.SIGHUP, signal.SIGCHLD, signal.SIGPIPE):
            signal.signal(number, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])

    for command in (["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"], ["env"]):
        bare = subprocess.run(command, preexec_fn=prepare, env=portent.env, capture_output=True, text=True)
        assert portent.run("watch", "--", *command, preexec_fn=prepare).stdout == bare.stdout
