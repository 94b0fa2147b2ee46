"""The limits of docs/limits.md, under a cap on memory and processor time: the most works, and more is refused."""
import base64
import csv
import gzip
import json
import os
import re
from collections import namedtuple

import pytest

from capping import KB, MB, capped, padded, zstd_of_spaces
from ci_services import Build, GitLab, Storage
from editing import FAULT, SOURCE, Editor, Project
from repositories import Repo
from stand_in import Reply

REPORT = '<testsuite><testcase name="t"/></testsuite>'
PLAN = json.dumps({"portent_plan": 1, "method": "local",
                   "tests": [{"test": "t", "reason": "new", "share": 1, "seconds": 1}]})
RANKS = "".join(f"{base64.b64encode(bytes([byte])).decode()} {byte}\n" for byte in range(256))


def columns(count):
    return "message" + "".join(f",c{i}" for i in range(count - 1)) + "\nFix it" + ",1" * (count - 1) + "\n"


def wide_and_sparse(rows):
    """Rows of 4,096 columns, all but one empty."""
    names = "".join(f"@attribute c{i} numeric\n" for i in range(4096))
    return f"@relation r\n{names}@data\n" + "{0 1}\n" * rows


def classes(count):
    return "x,y\n" + "".join(f"{row % 7},k{row % count}\n" for row in range(4 * count))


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
    "title rows": Limit("commits classify input", lambda n: "Report\n" * n + "id,message\n" + "1,Fix it\n" * 40,
                        29, 30, "its columns are Report"),
    "classes": Limit("model train input --label y --learner gaussian-nb -o out.model", classes, 1000, 1001, "1000"),
    "expansion": Limit("explain input", zstd_of_spaces, 256 * MB, 64 << 30, "1,000 times"),
    "window": Limit("explain input", lambda n: zstd_of_spaces(MB, n), 27, 28, "128 MB"),
    "tag": Limit("tests import input", lambda n: padded('<testsuite><testcase name="t"', n) +
                 gzip.compress(b"/></testsuite>"), 64 * MB - KB, 65 * MB, "64 MB"),
    "line of TAP": Limit("tests import input", lambda n: padded("1..1\nok 1 - t\n# ", n), 64 * MB - KB, 65 * MB,
                         "64 MB"),
    "preamble": Limit("tests import input.xml", lambda n: "note\n" * (n // 5) + REPORT, 60 * KB, MB, "report",
                      "input.xml"),
    "plan": Limit("tests order --plan input", lambda n: padded(PLAN, n), 16 * MB, 256 * MB + 1, "256 MB"),
    "plan's depth": Limit("tests order --plan input", lambda n: f'{PLAN[:-1]},"x":{"[" * n}{"]" * n}}}', 2047, 2048,
                          "not a whole plan"),
    "list's depth": Limit("tests order --runner jest --tests input", lambda n: f'["a.js",{"[" * n}{"]" * n}]', 2047,
                          2048, "failed or is incomplete"),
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


def test_a_sparse_table_of_too_many_cells(release):
    done = capped(release, "model audit input.arff", wide_and_sparse(MB), name="input.arff")
    assert done.returncode == 1 and "rows for a table so wide" in done.stderr, done.stderr


def test_a_token_file(release):
    release.env["PORTENT_TOKEN_FILE"] = "/dev/zero"
    with Storage() as stand_in:
        assert "at most 64 KB" in capped(release, f"sync --server {stand_in.url}").stderr
    assert not stand_in.requests


@pytest.mark.parametrize("path, size, words", [("/trace", 4 << 30, "over 4 GB"), ("/jobs/1", 64 * MB, "over 64 MB")])
def test_a_services_reply_is_refused_by_its_announced_size(release, path, size, words):
    with Storage() as storage, GitLab(storage, [Build(1, "fail")]) as service:
        release.env.update(service.access())
        service.intercept = lambda asked: asked.path.endswith(path) and Reply(200, "x", {"Content-Length": size + 1})
        assert words in capped(release, f"explain {service.address(service.builds[0])}", megabytes=128).stderr


def test_a_services_reply_that_unpacks_past_its_limit(release):
    with Storage() as storage, GitLab(storage, [Build(1, "fail")]) as service:
        release.env.update(service.access())
        service.intercept = lambda _: Reply(200, gzip.compress(bytes(64 * MB + 1), 1), {"Content-Encoding": "gzip"})
        assert "over 64 MB" in capped(release, f"explain {service.address(service.builds[0])}", megabytes=256).stderr


def test_a_regular_expression(release):
    table = "y,t\n" + f"0,ab\n1,ab\n1,{'a' * 60}c\n"
    audit = "model audit input --label y --where t~"
    assert capped(release, audit + "(" * 200 + "ab" + ")" * 200, table).returncode == 0
    assert "too deeply nested" in capped(release, audit + "(" * 251 + "ab" + ")" * 251, table).stderr
    endless = capped(release, audit + "(a+)+[bd] --format json", table, seconds=5)
    assert json.loads(endless.stdout)["rows"] == 2


def test_a_large_file_and_a_long_message_in_a_commit(release):
    repo = Repo(release.folder / "repo")
    line = b"x" * (KB - 1) + b"\n"
    repo.commit("Add", {"most.c": line * 8 * KB})
    repo.commit("Add", {"past.c": line * 8 * KB + b"\n"})
    for padding in 60 * KB, 64 * KB:
        repo.commit(f"Tidy\n\n{'x' * padding}\n\nFixes: {repo.git('rev-list', '--max-parents=0', 'HEAD')}", {})
    rows = list(csv.DictReader(capped(release, "commits list --repo repo --format csv").stdout.splitlines()))
    assert [(row["la"], row["bugfix"]) for row in rows] == [("0", "0"), ("0", "1"), ("0", "0"), ("8192", "0")]


def test_the_end_of_a_long_defect_report_is_not_compared(release):
    reports = [("near", "x " * 200 + "walrus", ""), ("far", "x " * 256 + "walrus", ""),
               ("soon", "y", "x " * 8000 + "walrus"), ("late", "y", "x " * 8192 + "walrus"), *[("z", "z", "z")]]
    table = "id,title,description,created\n" + "".join(",".join(report) + ",2024-01-31\n" for report in reports)
    assert capped(release, "defects import input", table).returncode == 0
    assert {row["id"] for row in release.rows("defects", "similar", "--title", "walrus")} == {"near", "soon"}


def test_a_source_file_past_the_limit_gets_no_diagnostics(release):
    project = Project(release)
    large = project.file.with_name("large.c")
    large.write_text(SOURCE)
    project.commit()
    project.run_job()
    project.run_job(FAULT.replace("ledger.c", "large.c"), job="other")
    project.file.write_bytes(SOURCE.encode().ljust(8 * MB))
    large.write_bytes(SOURCE.encode().ljust(8 * MB + 1))
    with Editor(release) as editor:
        editor.start(project.root)
        assert editor.diagnostics_when(project.file.as_uri())
    assert not editor.diagnostics.get(large.as_uri())


def test_a_rank_file(release):
    runs = "job,run,outcome,path\n" + "".join(f"j,{run},pass,runs.csv\n" for run in range(3))
    (release.folder / "runs.csv").write_text(runs)
    assert "too few runs" in capped(release, "logs study runs.csv --ranks input", padded(RANKS, 32 * MB)).stderr
    assert "at most 32 MB" in capped(release, "logs study runs.csv --ranks input", padded(RANKS, 32 * MB + 1)).stderr
    assert "262144" in capped(release, "logs study runs.csv --ranks input", RANKS + "YWI= 262144\n").stderr


@pytest.mark.parametrize("make, most, name", [
    (lambda n: "<testsuite><testcase " + "".join(f'a{i}="" ' for i in range(n - 2)) + 'name="t" classname="c"/>', 48,
     "c::t"),
    (lambda n: f"1..1\n{' ' * (n + n % 2)}ok 1 - t\nok 1 - s\n", 128, "t")])
def test_the_last_attribute_and_indent_that_are_read(release, make, most, name):
    for size in most, most + 1:
        release.env["PORTENT_PROJECT"] = str(size)
        release.run("tests", "import", "-", input=make(size))
        assert any(row["test"].endswith(name) for row in release.rows("tests", "order")) == (size == most)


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


def test_a_json_body_of_too_many_values_or_levels(server):
    server.token = server.create_token("hook", "--write", "--project=p")

    def refusal(body, status):
        return server.post("/api/v1/hooks/jenkins", body, project="p", status=status).json["error"]
    assert "500000 commas and brackets" in refusal("[" * 500001, 413)
    assert "2048 levels" in refusal("[" * 2049 + "]" * 2049, 400)
