"""Marks on causes, and what later rankings learn from them."""

import pytest

from runners import Runner

PLAIN = "using the fallback mirror for libfoo 3"
ERROR = "src/a.c:10:2: error: foo.h: No such file or directory"
OTHER = "src/b.c:7:1: error: expected ';' before 'return'"


def log(error=ERROR, plain=PLAIN):
    lines = ["configuring", plain, *(f"compiling part {chr(97 + i) * 3}" for i in range(5)), error,
             "make: *** [Makefile:4: all] Error 1"]
    return "\n".join(lines) + "\n"


def watch(portent, text, *options, status=1):
    (portent.folder / "job.log").write_text(text)
    done = portent.run("watch", "--job", "build", *options, "--", "sh", "-c", f"cat job.log; exit {status}",
                       status=status)
    return portent.rows("logs", "list", *options)[0]["id"], done.stderr


def causes(portent, text, *options):
    (portent.folder / "new.log").write_text(text)
    return [cause["text"] for cause in portent.json("explain", "new.log", *options)["causes"]]


def test_a_right_mark_leads_in_every_ranking_until_it_is_withdrawn(portent):
    run, _ = watch(portent, log())
    assert causes(portent, log())[0] == ERROR
    assert portent.rows("logs", "cause", run, 2, "Right") == [{"line": "2", "mark": "right", "text": PLAIN}]

    again = PLAIN.replace("3", "41")
    assert causes(portent, log(plain=again))[0] == again
    cause = portent.json("explain", "--run", run)["causes"][0]
    assert cause["line"] == 2 and "marked" in str(cause["reasons"])
    assert f"Likely cause, line 2: {again}" in watch(portent, log(plain=again))[1]
    assert portent.json("verdict")["causes"][0]["text"] == again
    assert causes(portent, log(), "--project", "other")[0] == ERROR

    assert portent.rows("logs", "cause", run, 2, "withdraw") == []
    assert causes(portent, log())[0] == ERROR


def test_an_import_learns_from_marks(portent):
    run, _ = watch(portent, log())
    portent.run("logs", "cause", run, 2, "right")
    (portent.folder / "runs.csv").write_text("job,run,outcome,path\nnightly,7,fail,job.log\n")
    portent.run("logs", "import", "runs.csv")
    assert portent.sql("SELECT c.line FROM run_causes c JOIN runs r ON r.id = c.run_id "
                       "WHERE r.job = 'nightly' AND c.place = 1") == [(2,)]


def test_a_wrong_mark_puts_the_other_fault_first(portent):
    text = log() + "running the second build\n" * 3 + OTHER + "\nmake: *** [Makefile:9: more] Error 1\n"
    run, _ = watch(portent, text)
    first, second = portent.json("explain", "--run", run)["causes"][:2]
    portent.run("logs", "cause", run, first["line"], "wrong")
    assert first["line"] not in [cause["line"] for cause in portent.json("explain", "--run", run)["causes"]]
    assert causes(portent, text)[0] == second["text"]


def test_a_stray_mark_leaves_other_failures_and_passing_logs_alone(portent):
    run, _ = watch(portent, log())
    portent.run("logs", "cause", run, 1, "right")
    assert causes(portent, log(error=OTHER))[0] == OTHER
    assert causes(portent, "configuring\ncompiling\ndone\n") == []


def test_a_line_that_passing_runs_print_is_no_cause_of_later_runs(portent):
    watch(portent, f"configuring\n{PLAIN}\ndone\n", status=0)
    run, _ = watch(portent, log())
    portent.run("logs", "cause", run, 2, "right")
    assert causes(portent, log(), "--job", "build")[0] == ERROR
    assert portent.json("explain", "--run", run)["causes"][0]["line"] == 2


def test_merging_carries_marks_and_never_brings_back_a_withdrawn_one(portent):
    run, _ = watch(portent, log())
    portent.run("logs", "cause", run, 2, "right")
    portent.run("merge", portent.store, "--store", "team.db")
    assert causes(portent, log(), "--store", "team.db")[0] == PLAIN
    portent.run("logs", "cause", run, 2, "withdraw", "--store", "team.db")
    portent.run("merge", portent.store, "--store", "team.db")
    portent.run("merge", "team.db")
    assert portent.rows("logs", "cause", run, "--store", "team.db") == portent.rows("logs", "cause", run) == []


def test_marks_follow_a_renamed_job(portent):
    run, _ = watch(portent, log())
    portent.run("logs", "cause", run, 2, "right")
    portent.run("logs", "alias", "build", "compile")
    assert len(portent.rows("logs", "cause", portent.rows("logs", "list")[0]["id"])) == 1


@pytest.mark.parametrize("words, message", [((99, "right"), "not in its log"), ((3, "right"), "blank"),
                                            ((0, "right"), "line's number"), ((1,), "line's number"),
                                            ((1, "maybe"), "right, wrong or withdraw")])
def test_bad_marks_are_refused(portent, words, message):
    run, _ = watch(portent, f"one\ntwo\n\n{ERROR}\n")
    assert message in portent.error("logs", "cause", run, *words)


def test_marks_through_the_api(portent, server):
    run, _ = watch(portent, log(), "--store", server.store)
    path = f"/api/v1/runs/{run}/marks/2"
    marks = server.request("PUT", path, {"mark": "right"}, project="default").json["marks"]
    assert [(mark["line"], mark["mark"], mark["text"]) for mark in marks] == [(2, "right", PLAIN)]
    assert server.get(f"/api/v1/runs/{run}", project="default").json["marks"] == marks
    assert causes(portent, log(), "--store", server.store)[0] == PLAIN

    server.request("PUT", path, {"mark": "maybe"}, project="default", status=400)
    server.request("PUT", path + "00", {"mark": "right"}, project="default", status=400)
    server.request("PUT", path, {"mark": "right"}, project="other", status=404)
    assert server.request("DELETE", path, project="default").json == {"marks": []}


def test_a_runners_mark_reaches_every_other_runner(portent, server):
    run, _ = watch(portent, log(), "--store", server.store)
    team = Runner(portent, server.url)
    team.run("logs", "cause", run, 2, "right")
    assert team.json("explain", "job.log")["causes"][0]["text"] == PLAIN
    assert "Likely cause, line 2" in team.run("watch", "--", "sh", "-c", "cat job.log; exit 1", status=1).stderr
    team.run("logs", "cause", run, 2, "withdraw")
    assert team.json("explain", "job.log")["causes"][0]["text"] == ERROR
