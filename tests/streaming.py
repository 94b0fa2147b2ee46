"""Helpers for tests of `watch --server`."""
import hashlib
import http.client
import itertools
import json
import os
import signal
import struct
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from stand_in import CUT, Reply, StandIn
from watching import start, wait_for


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def block(data):
    data = data.encode() if isinstance(data, str) else data
    return varint(len(data)) + data


def frame(text, stated_size=None):
    """A zstd frame of one block that is not compressed."""
    return (b"\x28\xb5\x2f\xfd\xa0" + struct.pack("<I", stated_size or len(text))
            + struct.pack("<I", len(text) << 3 | 1)[:3] + text)


def run_id(project="default", job="j", run="1"):
    return hashlib.sha256(f"{len(project)}:{project}{len(job)}:{job}1:{run}".encode()).hexdigest()[:32]


def parcel(text=b"", offset=0, lines=0, first_line=None, opening=False, step=1, started_at=1000, probability=0.25,
           alert=None, packed=None, project="default", job="j"):
    """As docs/fleet.md describes it."""
    numbers = step, started_at, 0, offset, lines, lines + 1 if first_line is None else first_line
    body = bytes([1, bool(opening) + 2 * bool(alert)]) + block(run_id(project)) + b"".join(map(varint, numbers))
    body += struct.pack("<ff", 1, probability) + block(struct.pack("<qff", lines, 1, probability))
    if opening:
        body += b"".join(map(block, (job, "1", "", "", "", "", "", "", "make"))) + varint(1) + b"\1"
    if alert:
        body += varint(alert[0]) + varint(2000) + varint(1) + varint(alert[0]) + block(alert[1])
    return body + block(packed or (text and frame(text)))


class Balancer(StandIn):
    """Passes requests to its servers in turn, and notes the furthest offset that one acknowledged."""

    def __init__(self, *servers):
        super().__init__()
        self.servers, self.turns = list(servers), itertools.count()
        self.acknowledged = 0
        self.meddle = lambda request, forward: forward()

    def answer(self, request):
        return self.meddle(request, lambda: self.forward(request))

    def forward(self, request):
        connection = http.client.HTTPConnection(urlsplit(self.servers[next(self.turns) % len(self.servers)].url).netloc)
        try:
            connection.request(request.method, f"{request.path}?{urlencode(request.query)}", request.body,
                               {name: value for name, value in request.headers.items() if name != "Host"})
            answer = connection.getresponse()
            reply = Reply(answer.status, answer.read(), {"Content-Type": answer.getheader("Content-Type", "")})
        except (OSError, http.client.HTTPException):
            return CUT
        finally:
            connection.close()
        if is_live(request) and reply.status == 200 and json.loads(reply.body)["state"] == "stored":
            self.acknowledged = max(self.acknowledged, json.loads(reply.body)["offset"])
        return reply


def is_live(request):
    return request.path.endswith("/live")


class Runners:
    """Machines that share nothing but the server."""

    def __init__(self, portent):
        self.portent, self.numbers = portent, itertools.count()

    def disk(self):
        """Options for a store that has seen nothing yet."""
        return "--store", self.portent.folder / f"disk{next(self.numbers)}" / "store.db"

    def start(self, url, *options, script="cat"):
        return start(self.portent, script, "--server", url, *(() if "--store" in options else self.disk()), *options)

    def ask(self, server, *arguments, **options):
        return self.portent.run(*arguments, "--server", server.url, *self.disk(), **options).stdout

    def log(self, server):
        return self.ask(server, "logs", "show", "--job", "j", "--raw", status=None, text=False)

    def runs(self, server):
        return json.loads(self.ask(server, "logs", "list", "--format", "json"))["runs"]

    def left_running(self):
        """Processes of this test's watches, which are detached senders once those have returned."""
        def is_ours(process):
            try:
                return (b"\0watch\0" in (process / "cmdline").read_bytes() and
                        (process / "cwd").resolve() == self.portent.folder)
            except OSError:
                return False
        return [int(process.name) for process in Path("/proc").glob("[0-9]*") if is_ours(process)]

    def await_senders(self):
        wait_for(lambda: not self.left_running())

    def kill_senders(self):
        for pid in self.left_running():
            os.kill(pid, signal.SIGKILL)
        self.await_senders()


def feed(job, text):
    job.stdin.write(text)
    job.stdin.flush()
    assert job.stdout.read(len(text)) == text


def numbered(first, last):
    return "".join(f"compiling part {number}\n" for number in range(first, last + 1)).encode()
