"""`watch` under an interactive shell on a real pseudo-terminal."""
import fcntl
import os
import select
import struct
import subprocess
import sys
import termios

import pytest

from watching import outcomes

JOB = r"""
import os, signal, sys
def size(*_):
    os.write(1, b"size %dx%d\n" % os.get_terminal_size(1))
signal.signal(signal.SIGWINCH, size)
print("terminals", os.isatty(0), os.isatty(1), os.isatty(2))
size()
for line in sys.stdin:
    print("got", line.strip().upper())
"""


class Terminal:
    def __init__(self, portent):
        self.fd, side = os.openpty()
        self.resize(100, 30)
        self.seen = b""
        self.shell = subprocess.Popen(
            ["bash", "--norc", "--noediting", "-i"], stdin=side, stdout=side, stderr=side, cwd=portent.folder,
            env={**portent.env, "PS1": "prompt>", "WATCH": f"{portent.program} watch"}, start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))
        os.close(side)
        self.expect("prompt>")

    def resize(self, columns, rows):
        fcntl.ioctl(self.fd, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def expect(self, text):
        while text.encode() not in self.seen:
            assert select.select([self.fd], [], [], 20)[0], self.seen
            self.seen += os.read(self.fd, 65536)
        before, _, self.seen = self.seen.partition(text.encode())
        return before

    def type(self, keys, expected):
        os.write(self.fd, keys.encode())
        return self.expect(expected)


@pytest.fixture
def terminal(portent):
    terminal = Terminal(portent)
    yield terminal
    os.close(terminal.fd)
    terminal.shell.wait(60)


def test_size_typing_and_job_control(portent, terminal):
    (portent.folder / "job.py").write_text(JOB)
    terminal.type(f"$WATCH -- {sys.executable} job.py\n", "terminals True True True\r\nsize 100x30\r\n")
    terminal.type("one\n", "got ONE\r\n")
    terminal.resize(120, 40)
    terminal.expect("size 120x40")

    terminal.type("\x1a", "Stopped")
    terminal.expect("prompt>")
    terminal.type("fg\n", "job.py\r\n")
    terminal.type("two\n", "got TWO")

    terminal.type("\x03", "prompt>")
    terminal.type("echo status $?\n", "status 130")
    assert outcomes(portent) == ["cancelled"]


def test_background_job_stops_for_input(terminal):
    terminal.type("set -b; $WATCH -- head -n 1 &\n", "Stopped")
    terminal.type("fg\n", "head -n 1\r\n")
    terminal.type("typed\n", "typed\r\ntyped\r\n")
    terminal.expect("prompt>")


def test_all_output_reaches_the_terminal_and_only_it_is_one(terminal):
    shown = terminal.type("$WATCH -- seq 20000\n", "prompt>")
    assert shown.endswith("".join(f"{i}\r\n" for i in range(1, 20001)).encode())
    terminal.type("$WATCH -- sh -c 'test -t 1; out=$?; test -t 2; echo $out-$? >&2' >file\n", "1-0\r\n")


def test_needs_something_to_watch(terminal):
    terminal.type("$WATCH\n", "needs a command, a pipe or --follow FILE")
