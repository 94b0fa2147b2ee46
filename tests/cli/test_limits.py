"""The limits of docs/limits.md, under a cap on memory and processor time: the most works, and more is refused."""
import base64
import gzip
import json
import os
import re
import subprocess
from collections import namedtuple

import pytest

KB, MB = 1 << 10, 1 << 20
REPORT = '<testsuite><testcase name="t"/></testsuite>'
PLAN = json.dumps({"portent_plan": 1, "method": "local",
                   "tests": [{"test": "t", "reason": "new", "share": 1, "seconds": 1}]})
RANKS = "".join(f"{base64.b64encode(bytes([byte])).decode()} {byte}\n" for byte in range(256))


def capped(release, command, content=None, megabytes=512, seconds=20, name="input"):
    """`content` goes to a file, and to standard input. The cap on data leaves out what is merely reserved."""
    path = release.folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content or b"")
    with path.open("rb") as stdin:
        return subprocess.run(["prlimit", f"--data={megabytes * MB}", f"--cpu={seconds}", release.program,
                               *command.split()], cwd=release.folder, env={**release.env, "PORTENT_THREADS": "2"},
                              stdin=stdin, capture_output=True, text=True, errors="replace")


def padded(text, size, filler=" "):
    """gzip of `text` and then `filler`, `size` bytes in all."""
    whole, left = divmod(size - len(text), MB)
    return gzip.compress((text + filler * left).encode()) + gzip.compress(filler.encode() * MB) * whole


def zstd_of_spaces(size, window_log=17):
    """Blocks that each repeat one byte."""
    blocks = size // (128 * KB)
    return b"\x28\xb5\x2f\xfd\x00" + bytes([window_log - 10 << 3]) + b"".join(
        (128 * KB << 3 | 2 | (block == blocks - 1)).to_bytes(3, "little") + b" " for block in range(blocks))


def columns(count):
    return "message" + "".join(f",c{i}" for i in range(count - 1)) + "\nFix it" + ",1" * (count - 1) + "\n"


def lsp_message(size):
    body = '{"jsonrpc":"2.0","id":1,"method":"shutdown"}'.ljust(size)
    return f"Content-Length: {size}\r\n\r\n{body}"


Limit = namedtuple("Limit", "command make most past words name", defaults=["input"])
LIMITS = {
    "row": Limit("commits classify input", lambda n: "message\n" + "a" * n + "\n", 16 * MB - 16, 16 * MB, "16 MB"),
    "columns": Limit("commits classify input", columns, 16384, 16385, "16384"),
    "table depth": Limit("commits classify input", lambda n: '{"message":"a",' + '"b":{' * (n - 1) + "}" * n,
                         32, 34, "32"),
    "table path": Limit("commits classify input", lambda n: json.dumps({"message": "a", "b" * n: 1}),
                        1023, 1025, "1024"),
    "expansion": Limit("explain input", zstd_of_spaces, 256 * MB, 64 << 30, "1,000 times"),
    "window": Limit("explain input", lambda n: zstd_of_spaces(MB, n), 27, 28, "128 MB"),
    "tag": Limit("tests import input", lambda n: padded('<testsuite><testcase name="t"', n) +
                 gzip.compress(b"/></testsuite>"), 64 * MB - KB, 65 * MB, "64 MB"),
    "preamble": Limit("tests import input.xml", lambda n: "note\n" * (n // 5) + REPORT, 60 * KB, MB, "report",
                      "input.xml"),
    "plan": Limit("tests order --plan input", lambda n: padded(PLAN, n), 16 * MB, 256 * MB + 1, "256 MB"),
    "settings": Limit("logs list", lambda n: ";\n" * (n // 2), MB, MB + 2, "1 MB", "portent.ini"),
}


@pytest.mark.parametrize("name", LIMITS)
def test_the_most_works_and_more_is_refused(release, name):
    limit = LIMITS[name]
    most = capped(release, limit.command, limit.make(limit.most), name=limit.name)
    assert most.returncode == 0, most.stderr
    past = capped(release, limit.command, limit.make(limit.past), name=limit.name, megabytes=768)
    assert past.returncode == 1 and limit.words in past.stderr and not past.stdout, past.stderr


@pytest.mark.parametrize("command, words", [
    ("model audit /dev/zero", "at most 1 GB"),
    ("tests order --tests /dev/zero", "64 MB"),
    ("serve --listen 127.0.0.1:0 --channels /dev/zero", "at most 1 MB"),
    ("serve --listen 127.0.0.1:0 --tls-cert /dev/zero --tls-key /dev/zero", "at most 1 MB"),
    ("model inspect /dev/zero", "not a model file"),
    ("logs list --store /dev/zero", "not a Portent store"),
])
def test_endless_input_is_refused(release, command, words):
    done = capped(release, command)
    assert done.returncode in (1, 2) and words in done.stderr, done.stderr


def test_a_rank_file(release):
    runs = "job,run,outcome,path\n" + "".join(f"j,{run},pass,runs.csv\n" for run in range(3))
    (release.folder / "runs.csv").write_text(runs)
    assert "too few runs" in capped(release, "logs study runs.csv --ranks input", padded(RANKS, 32 * MB)).stderr
    assert "at most 32 MB" in capped(release, "logs study runs.csv --ranks input", padded(RANKS, 32 * MB + 1)).stderr


def test_a_mute(release):
    assert capped(release, "logs mute " + "a" * 1024).returncode == 0
    assert "at most 1024 bytes" in capped(release, "logs mute " + "a" * 1025).stderr


def test_an_editors_message(release):
    assert "32 MB" not in capped(release, "lsp", lsp_message(32 * MB)).stdout
    replies = capped(release, "lsp", lsp_message(32 * MB + 1) + lsp_message(50), megabytes=64).stdout
    assert "at most 32 MB" in replies and '"id":1' in replies
    assert "depth" in capped(release, "lsp", f"Content-Length: {MB}\r\n\r\n" + "[" * MB).stdout


def test_a_model_that_is_large_and_damaged(release):
    (release.folder / "table.csv").write_text("x,y\n" + "1,a\n2,b\n2,a\n" * 10)
    release.run("model", "train", "table.csv", "--label=y", "--learner=logistic", "-o", "big.model")
    os.truncate(release.folder / "big.model", 128 * MB)
    assert "damaged" in capped(release, "model inspect big.model", megabytes=32).stderr


def one_cell(text):
    return "y,c,x\n" + "".join(f"{row % 2},{text if row == 3 else 'ab'[row % 2]},{row % 7}\n" for row in range(24))


TRAIN = "model train input --label y --learner logistic -o out.model"
AWKWARD = {
    "accents in one cell": (TRAIN, lambda: one_cell("e\u0301" * MB)),
    "marks on one letter": (TRAIN, lambda: one_cell("\u0301\u0316" * (MB // 4))),
    "accents in a name": ("commits classify input", lambda: "message," + "e\u0301" * MB + "\na,b\n"),
    "many categories": (TRAIN + " --category c --keep c",
                        lambda: "y,c\n" + "".join(f"{row // 9 % 2},k{row // 9}\n" for row in range(200000))),
    "deep XML": ("tests import input", lambda: "<testsuite>" * 200000 + REPORT + "</testsuite>" * 200000),
    "deep JSON in a report": ("tests import input", lambda: '{"Action":"pass","Package":"p","Test":"T","x":' +
                              "[" * MB + "]" * MB + "}\n"),
    "one long line": ("explain input", lambda: padded("error: ", 64 * MB, "a")),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_input_below_the_limits_works(release, name):
    command, make = AWKWARD[name]
    done = capped(release, command, make(), megabytes=256)
    assert done.returncode == 0, done.stderr


def test_the_widest_table_in_another_letter_case(release):
    def table(letter):
        return "y" + "".join(f",{letter}{i}" for i in range(16383)) + "\n" + "".join(
            f"{row % 2}" + "".join(f",{(row * i + row // 3) % 5}" for i in range(16383)) + "\n" for row in range(12))

    assert capped(release, TRAIN, table("c")).returncode == 0
    same, other = (capped(release, "model predict out.model input --reasons 0", table(letter)) for letter in "cC")
    assert same.returncode == 0 and same.stdout == other.stdout


def test_each_route_refuses_a_body_past_its_limit(server):
    limits = {(method.upper(), path): operation["x-max-body-bytes"]
              for path, item in server.get("/api/v1/openapi.json").json["paths"].items()
              for method, operation in item.items() if "x-max-body-bytes" in operation}
    assert limits["POST", "/api/v1/defects"] == 256 * KB
    for (method, path), most in limits.items():
        connection = server.connect()
        target = re.sub("{.*?}", "1", path) + "?project=p"
        connection.request(method, target, b" " * (most + 1) if most < 4 * KB else None, {"Content-Length": most + 1})
        assert connection.getresponse().status == 413, path
        connection.close()
    report = json.dumps({"id": "1", "title": "Crash"}).ljust(256 * KB)
    headers = {"Content-Type": "application/json"}
    reply = server.post("/api/v1/defects", report, project="p", headers=headers, status=None)
    assert reply.status in (200, 201), reply.text
