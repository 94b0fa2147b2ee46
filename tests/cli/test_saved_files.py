"""Files as people, Windows and spreadsheets save them, and files that cannot be read or written."""
import os
import signal
import subprocess
import unicodedata

import pytest

from stores import sql

HISTORY = "build,test,outcome\n" + "".join(f"{build},{test},{'fail' if build % 2 == turn else 'pass'}\n"
                                           for build in range(100, 108) for turn, test in enumerate(["a.py", "b.py"]))


def put(portent, name, text, encoding="utf-8"):
    (portent.folder / name).write_bytes(text.encode(encoding))
    return name


def decomposed(text):
    return unicodedata.normalize("NFD", text)


@pytest.mark.parametrize("line_end, encoding", [("\r\n", "utf-8-sig"), ("\r", "utf-8"), ("\r\n", "utf-16")])
def test_settings(portent, line_end, encoding):
    lines = ["  ; a note", "[Tests Order]", 'Must_Run\xa0= "café # 1" ; why']
    put(portent, "portent.ini", line_end.join(lines), encoding)
    assert "--must-run café # 1 matches no test" in portent.run("tests", "order", "--tests=-", input="a\n").stderr


def test_a_bad_line_of_settings_is_named(portent):
    put(portent, "portent.ini", "[watch]\r\n\r\nfalse-alarms 1%\r\n")
    assert "portent.ini:3: expected [SECTION] or NAME = VALUE" in portent.error("logs", "list")


def test_channels(portent):
    put(portent, "channels.ini", '; ours\r\n[*]\r\nNotify = "comment"\r\n', "utf-8-sig")
    assert "comment needs the section" in portent.error("serve", "--listen=127.0.0.1:0", "--channels=channels.ini")


def test_a_plan(portent):
    portent.run("tests", "order", "--tests=-", "--save-plan=plan.json", input="café\n")
    put(portent, "plan.json", (portent.folder / "plan.json").read_text(), "utf-8-sig")
    assert portent.run("tests", "order", "--plan=plan.json", "--names").stdout == "café\n"


def test_a_job_has_one_name_however_its_accents_are_stored(portent):
    put(portent, "log", "fine\n")
    put(portent, "runs.csv", f"job,run,outcome,path\ncafé 한글,1,pass,log\n{decomposed('café 한글')},2,pass,log\n")
    portent.run("logs", "import", "runs.csv")
    portent.run("watch", "--job", decomposed("café 한글"), "--", "true")
    assert [run["job"] for run in portent.rows("logs", "list", "--job", decomposed("café 한글"))] == ["café 한글"] * 3


def test_a_posted_file_may_start_with_a_byte_order_mark(api):
    assert api.post("defects", '{"id": "1", "title": "Réglé"}'.encode("utf-8-sig"))["title"] == "Réglé"


def test_the_api_finds_a_job_however_its_accents_are_stored(api):
    api.import_runs({"job": "café", "run": "1"})
    api.publish()
    assert [run["job"] for run in api.get("runs", job=decomposed("café"))["runs"]] == ["café"]
    assert api.get("jobs", job=decomposed("café")) == api.get("jobs", job="café") != api.get("jobs", job="cafe")


def test_a_report_matches_however_its_accents_are_stored(portent):
    put(portent, "reports.csv", decomposed("id,created,title\n1,2024-01-31,Réglé déjà\n2,2024-01-31,Slow start\n"))
    portent.run("defects", "import", "reports.csv")
    matches = portent.rows("defects", "similar", "--title", "Réglé déjà")
    assert [(match["id"], match["title"]) for match in matches] == [("1", "Réglé déjà")]


def test_builds_match_when_a_data_frame_made_floats_of_them(portent):
    def changes(spelling):
        return put(portent, "changes.csv", "build,file\n" + "".join(
            f"{spelling.format(build)},{'ab'[build % 2]}.py\n" for build in range(100, 108)))

    replay = ["tests", "replay", put(portent, "history.csv", HISTORY), "--changes"]
    assert portent.rows(*replay, changes("{}.0")) == portent.rows(*replay, changes("{}")) != portent.rows(*replay[:3])
    assert "a spreadsheet has rounded" in portent.error(*replay, changes("{:.1E}"))
    assert "none of the history's builds" in portent.error(*replay, changes("#{}"))


@pytest.mark.parametrize("spelling", ["1003.0", "1,003", "1\xa0003", "1\u202f003"])
def test_an_id_that_was_taken_for_a_quantity(portent, spelling):
    put(portent, "log", "fine\n")
    for run in "1003", spelling, "12.100", "1,00":
        portent.run("logs", "import", put(portent, "runs.csv", f"job;run;outcome;path\nj;{run};pass;log\n"))
    assert sorted(run["run"] for run in portent.rows("logs", "list")) == ["1,00", "1003", "12.100"]
    reports = "id;created;title;duplicate_of\n1003;2024-01-30;Crash;\n1004;2024-01-31;Crash;{}\n"
    replay = portent.json("defects", "replay", put(portent, "reports.csv", reports.format(spelling)))
    assert replay == portent.json("defects", "replay", put(portent, "reports.csv", reports.format("1003")))
    assert "rounded" in portent.error("defects", "import", put(portent, "reports.csv", reports.format("1.003E+03")))


@pytest.mark.parametrize("nothing", ["", "NULL", "NA", "NaN", "\\N"])
def test_what_a_database_writes_for_an_empty_cell(portent, nothing):
    def table(text):
        return put(portent, "table.csv", text.replace("~", nothing))

    portent.run("defects", "import", table("id,created,title,resolution,duplicate_of,url\n1,2024-01-30,None,~,~,~\n"))
    assert portent.sql("SELECT title, resolution, duplicate_of, url FROM defects") == [("None", 0, "", "")]
    portent.run("tests", "import", table("build,test,outcome,branch,commit\n1,a,pass,~,~\n2,a,fail,~,~\n"))
    assert [test["test"] for test in portent.rows("tests", "order")] == ["a"] and not portent.rows("tests", "flaky")
    put(portent, "log", "fine\n")
    portent.run("logs", "import", table("job,run,outcome,branch,path\nj,1,~,~,log\n"))
    assert [(run["outcome"], run["branch"]) for run in portent.rows("logs", "list")] == [("unknown", "")]


def test_a_shard_is_the_same_when_the_server_is_gone(portent, server):
    shard = ["tests", "order", "--tests=-", "--names", "--shard=2/2", "--server", server.url]
    names = "\n".join("abcdefgh")
    part = portent.run(*shard, input=names).stdout.split()
    server.stop()
    assert 0 < len(part) < 8 and portent.run(*shard, input=names).stdout.split() == part


def test_a_stale_index_of_reports_is_rebuilt(api):
    portent = api.portent
    put(portent, "reports.csv", "id,created,title\n1,2024-01-31,Crash on save\n2,2024-01-31,Slow start\n")
    portent.run("defects", "import", "reports.csv")
    api.publish()
    before = portent.rows("defects", "similar", "--title=Crash on save"), api.get("defects/search", q="crash")
    for store in portent.store, api.server.store:
        sql(store, "UPDATE defect_indexes SET version = 0")
    assert (portent.rows("defects", "similar", "--title=Crash on save"), api.get("defects/search", q="crash")) == before
    assert before[0][0]["id"] == "1" and portent.sql("SELECT version > 0 FROM defect_indexes") == [(1,)]


READERS = ["model audit", "model inspect", "commits classify", "tests import", "tests order --plan",
           "tests order --tests", "logs import", "defects import", "merge", "serve --listen=127.0.0.1:0 --channels"]


@pytest.mark.parametrize("command", READERS)
def test_a_file_that_cannot_be_read_gets_a_remedy(portent, command):
    (portent.folder / "binary").write_bytes(bytes(range(256)) * 4)
    (portent.folder / "folder").mkdir()
    assert "check the path" in portent.error(*command.split(), "missing")
    for name in "binary", "folder":
        assert "; " in portent.error(*command.split(), name)


@pytest.mark.parametrize("command", ["model train table.csv --label=y --learner=logistic -o",
                                     "model audit table.csv --html", "tests order --tests table.csv --save-plan"])
def test_a_file_that_cannot_be_written_gets_a_remedy(portent, command):
    put(portent, "table.csv", "x,y\n" + "1,a\n2,b\n2,a\n" * 10)
    os.symlink("/dev/full", portent.folder / "full")
    assert "no/file: No such file or directory; check the path" in portent.error(*command.split(), "no/file")
    assert "free some space" in portent.error(*command.split(), "full")
    assert (portent.folder / "full").is_symlink()


@pytest.mark.parametrize("command", ["--help", "logs --help", "help watch", "watch --help", "--version"])
def test_help_that_cannot_be_written_is_a_failure(portent, command):
    with open("/dev/full", "wb") as full:
        process = portent.popen(*command.split(), stdout=full, stderr=subprocess.PIPE)
    assert b"No space left" in process.communicate()[1] and process.returncode == 1


def test_a_closed_pipe_ends_quietly_and_leaves_one_whole_store(portent):
    reader, writer = os.pipe()
    os.close(reader)
    process = portent.popen("tests", "import", put(portent, "history.csv", HISTORY), stdout=writer,
                            stderr=subprocess.PIPE)
    os.close(writer)
    assert b"cannot write" not in process.communicate()[1] and process.returncode == -signal.SIGPIPE
    assert [path.name for path in portent.folder.glob("store.db*")] == ["store.db"]
    assert len(portent.rows("tests", "order")) == 2
