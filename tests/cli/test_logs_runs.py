"""`logs show`, `logs list`, `logs mark` and `logs mute`."""


def store_log(portent, text, *options, **run_options):
    portent.run("watch", "--job", "j", *options, input=text, text=False, **run_options)


def test_show_is_line_for_line_and_safe(portent):
    log = b"\x1b[31mred\x1b[0m\tstd::vector\r\n\n10%\r99%\n::set-output name=x::y\nbad \xff byte\nunfinished"
    store_log(portent, log)
    lines = portent.run("logs", "show").stdout.split("\n")
    assert lines[:3] == ["red\tstd::vector", "", "99%"] and lines[4:] == ["bad \ufffd byte", "unfinished", ""]
    assert "set-output" in lines[3] and not lines[3].lstrip().startswith("::")
    assert portent.run("logs", "show", "--raw", text=False).stdout == log


def test_show_states_a_gap_and_keeps_the_numbers(portent):
    store_log(portent, b"".join(b"%07d\n" % number for number in range(1, 10001)), "--max-log-size", "4k")
    lines = portent.run("logs", "show", "-n").stdout.splitlines()
    gap, = (line for line in lines if line.startswith("[portent:"))
    assert "from line 257 to line 9729" in gap
    numbered = [tuple(map(int, line.split())) for line in lines if line != gap]
    assert numbered == [(number, number) for number in [*range(1, 257), *range(9729, 10001)]]


def test_a_run_is_picked_by_job_name_or_id(portent):
    for job, run in (("a", "1"), ("b", "1"), ("a", "2")):
        portent.run("watch", "--job", job, "--run", run, "--", "echo", job + run)
    assert portent.run("logs", "show").stdout == "a2\n"
    assert portent.run("logs", "show", "--job", "b").stdout == "b1\n"
    assert portent.run("logs", "show", "--job", "a", "1").stdout == "a1\n"
    assert "give an id or --job" in portent.error("logs", "show", "1")
    assert "no matching run" in portent.error("logs", "show", "--project", "other")
    assert [row["run"] for row in portent.rows("logs", "list", "--job", "a")] == ["2", "1"]
    assert "older runs" in portent.run("logs", "list", "--limit", 2).stdout


def test_mark_gives_a_stream_its_outcome(portent):
    store_log(portent, b"text\n")
    assert "must be pass, fail" in portent.error("logs", "mark", "maybe")
    marked = portent.json("logs", "mark", "failed")
    assert (marked["was"], marked["outcome"]) == ("unknown", "fail")
    assert portent.json("logs", "mark", marked["id"][:8], "pass")["was"] == "fail"


def test_mark_in_ci_takes_only_the_jobs_own_run(portent):
    def gitlab(run):
        return {"GITLAB_CI": "true", "CI_JOB_NAME": "j", "CI_JOB_ID": run}

    for run in ("1", "2"):
        store_log(portent, b"text\n", env=gitlab(run))
    portent.run("logs", "mark", "fail", env=gitlab("1"))
    assert "no matching run" in portent.error("logs", "mark", "fail", env=gitlab("3"))
    assert [row["outcome"] for row in portent.rows("logs", "list")] == ["unknown", "fail"]


def test_a_muted_line_is_no_cause_until_it_is_taken_back(portent):
    noise = "fatal error: cannot open cache 12"
    store_log(portent, f"start\n{noise}\n".encode(), "--outcome", "fail")

    def causes():
        return [cause["text"] for cause in portent.json("explain", "--job", "j")["causes"]]

    muted = portent.rows("logs", "mute", "cannot * cache 1")
    assert muted == [{"pattern": "cannot * cache 1", "regex": "0", "job": ""}]
    assert noise not in causes()
    assert portent.rows("logs", "mute", "--remove", "cannot * cache 1") == []
    assert noise in causes()
    assert "is not muted" in portent.error("logs", "mute", "--remove", "other")


def test_a_pattern_that_is_broken_or_mutes_everything_is_refused(portent):
    assert "every line" in portent.error("logs", "mute", "*")
    assert "every line" in portent.error("logs", "mute", "--regex", "a|.")
    assert "regular expression" in portent.error("logs", "mute", "--regex", "(")
    assert portent.rows("logs", "mute") == []
