"""`logs import`, seen through `logs list` and `logs show`."""
import gzip
import os

import pytest

from stores import sql

HEADER = "job,run,outcome,started_at,path"
GOOD = "compiling\nlinking\nall done\n"
BAD = "compiling\nmain.c:3:1: error: expected ';' before '}' token\nmake: *** [all] Error 1\n"


def write_history(folder, *rows, header=HEADER):
    folder.mkdir(exist_ok=True)
    (folder / "good.log").write_text(GOOD)
    (folder / "bad.log").write_text(BAD)
    (folder / "runs.csv").write_text("\n".join([header, *rows]) + "\n")
    return folder / "runs.csv"


def listed(portent, *columns):
    return [tuple(row[column] for column in columns) for row in portent.rows("logs", "list")]


def test_runs_are_stored_in_time_order_and_twice_counts_once(portent):
    manifest = write_history(portent.folder / "history", "build,2,FAILURE,2024-01-02T10:00:00Z,bad.log",
                             "build,1,Success,2024-01-01T10:00:00Z,good.log",
                             "build,4,canceled,2024-01-04T10:00:00Z,good.log",
                             "build,3,timed_out,2024-01-03T10:00:00Z,bad.log")
    first = portent.json("logs", "import", manifest)
    assert (first["imported"], first["passed"], first["failed"]) == (4, 1, 2)
    again = portent.json("logs", "import", manifest)
    assert (again["imported"], again["already_stored"]) == (0, 4)
    assert listed(portent, "run", "outcome") == [("4", "cancelled"), ("3", "fail"), ("2", "fail"), ("1", "pass")]
    assert portent.run("logs", "show", "2").stdout == BAD
    earlier = portent.run("explain", "--run", "3").stdout
    assert "1 earlier run failed the same way" in earlier


def test_rows_without_a_time_keep_their_order(portent):
    names = [str(number) for number in (5, 3, 9, 1, 7)]
    portent.run("logs", "import", write_history(portent.folder, *(f"j,{name},pass,,good.log" for name in names)))
    assert [name for name, in listed(portent, "run")] == names[::-1]


def test_a_spreadsheet_from_windows(portent):
    write_history(portent.folder / "logs")
    text = "\ufeffJob;Run;Status;Started At;Log\r\n\r\nbuild;1;OK;31.01.2024 10:00;logs\\good.log\r\n"
    (portent.folder / "runs.csv").write_text(text, newline="")
    portent.run("logs", "import", "runs.csv")
    assert listed(portent, "job", "outcome", "started_at") == [("build", "pass", "2024-01-31T10:00:00Z")]


def test_numbers_and_gaps_from_a_data_frame(portent):
    manifest = write_history(portent.folder, "j,1.0,pass,,good.log,NaN", "j,2.0,fail,,bad.log,12.0",
                             header=HEADER + ",pull_request")
    portent.run("logs", "import", manifest)
    assert listed(portent, "run", "branch") == [("2", "pull/12"), ("1", "")]


@pytest.mark.parametrize("row, message", [
    ("j,2,1,,good.log", 'runs.csv:3: the outcome "1"'),
    ("j,1,fail,,bad.log", "runs.csv:3: run \"1\" of job \"j\" is listed before"),
    ("j,1.23E+10,pass,,good.log", "runs.csv:3: a spreadsheet has rounded"),
    (",2,pass,,good.log", "runs.csv:3: the row names no job"),
])
def test_a_bad_row_is_named_before_anything_is_stored(portent, row, message):
    assert message in portent.error("logs", "import", write_history(portent.folder, "j,1,pass,,good.log", row))
    assert not portent.store.exists()


def test_unreadable_logs_do_not_stop_the_others(portent):
    manifest = write_history(portent.folder, "j,1,pass,,gone.log", "j,2,pass,,cut.gz", "j,3,fail,,bad.log")
    (portent.folder / "cut.gz").write_bytes(gzip.compress(os.urandom(5000))[:2000])
    done = portent.run("logs", "import", manifest, status=1)
    assert "gone.log" in done.stderr and "cut.gz" in done.stderr
    assert listed(portent, "run") == [("3",)]


def test_folders_of_logs_compressed_or_not(portent):
    for folder in ("green/old", "red"):
        (portent.folder / folder).mkdir(parents=True)
    (portent.folder / "green/old/1.log.gz").write_bytes(gzip.compress(GOOD.encode()))
    (portent.folder / "green/.DS_Store").write_text("not a log")
    (portent.folder / "red/1.log").write_text(BAD)
    arguments = ["logs", "import", "--passing", "green", "--failing", "red"]
    assert "--job" in portent.error(*arguments)
    assert portent.json(*arguments, "--job", "j")["imported"] == 2

    (portent.folder / "red/1.log").write_text("another run, in a file of the same name\n")
    assert portent.json(*arguments, "--job", "j")["imported"] == 1
    passed, = portent.rows("logs", "list", "--outcome", "pass")
    assert portent.run("logs", "show", passed["id"][:12]).stdout == GOOD


def test_a_watched_run_is_the_same_run_and_takes_the_imported_outcome(portent):
    portent.run("watch", "--job", "j", "--run", "1", "--", "echo", "one step")
    manifest = write_history(portent.folder, "j,1,fail,,bad.log")
    assert portent.json("logs", "import", manifest)["already_stored"] == 1
    assert listed(portent, "run", "outcome") == [("1", "fail")]

    portent.run("logs", "mark", "cancelled")
    portent.run("logs", "import", manifest)
    assert listed(portent, "outcome") == [("cancelled",)]


def test_secrets_are_not_stored(portent):
    manifest = write_history(portent.folder, "j,1,fail,,bad.log,https://bot:hunter2hunter2@ci.example/1,"
                             "correct-horse-battery", header=HEADER + ",url,pull_request")
    (portent.folder / "bad.log").write_text("error: login with correct-horse-battery failed\n")
    portent.run("logs", "import", manifest, env={"DEPLOY_TOKEN": "correct-horse-battery"})
    assert portent.run("logs", "show", "--raw").stdout == "error: login with *** failed\n"
    assert b"correct-horse" not in portent.store.read_bytes() and b"hunter2" not in portent.store.read_bytes()


def test_any_thread_count_learns_the_same(portent):
    rows = [f"job{n % 2},{n},{'fail,,bad.log' if n % 5 == 0 else 'pass,,good.log'},{'topic' if n % 7 == 0 else 'main'}"
            for n in range(40)]
    manifest = write_history(portent.folder, *rows, header=HEADER + ",branch")
    learned = []
    for threads in (1, 4):
        store = portent.folder / f"{threads}.db"
        portent.run("logs", "import", manifest, "--threads", threads, "--store", store)
        learned.append(sql(store, "SELECT job, lineage, data FROM job_memories ORDER BY job"))
    assert learned[0] == learned[1] and len(learned[0]) == 2
