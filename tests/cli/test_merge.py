"""`portent merge`: each record once, and nothing from a pull request in the default branch's memory."""
import shutil

import pytest

import stores

REQUEST = {"GITLAB_CI": "true", "CI_MERGE_REQUEST_IID": "7"}
TRUTH = ("run_steps", "log_chunks", "run_summaries", "run_causes", "mutes")


def record(portent, store, run, script="echo built", job="j", env=None):
    portent.run("watch", "--store", store, "--job", job, "--run", run, "--", "sh", "-c", script, status=None, env=env)


def sql(portent, store, query):
    return stores.sql(portent.store if store == "store.db" else portent.folder / store, query)


def runs(portent, store="store.db"):
    return sql(portent, store, "SELECT name, lineage, outcome FROM runs ORDER BY name")


def copy(portent, source, target):
    shutil.copy(portent.folder / source, portent.folder / target)


def test_runners_that_share_a_past_count_it_once_and_learn_as_one(portent):
    record(portent, "a.db", 1)
    copy(portent, "a.db", "b.db")
    record(portent, "a.db", 2, "echo 'error: no such thing'; false")
    record(portent, "b.db", 3)
    portent.run("logs", "mute", "--store", "b.db", "noise")
    before = (portent.folder / "a.db").read_bytes()

    merged = portent.json("merge", "a.db", "b.db")
    assert (merged["runs_added"], merged["already_stored"]) == (3, 1)
    assert runs(portent) == [("1", "", "pass"), ("2", "", "fail"), ("3", "", "pass")]
    for table in TRUTH:
        rows = [sql(portent, store, f"SELECT * FROM {table}") for store in ("store.db", "a.db", "b.db")]
        assert rows[0] and set(rows[0]) == set(rows[1] + rows[2])
    assert (portent.folder / "a.db").read_bytes() == before

    again = portent.json("merge", "b.db", "a.db", portent.store)
    assert (again["runs_added"], again["runs_updated"]) == (0, 0)
    portent.run("merge", "--store", "other.db", "b.db", "a.db")
    memory = sql(portent, "store.db", "SELECT * FROM job_memories")
    assert memory and memory == sql(portent, "other.db", "SELECT * FROM job_memories")


@pytest.mark.parametrize("order", [("early.db", "late.db"), ("late.db", "early.db")])
def test_later_steps_and_marks_win_in_either_order(portent, order):
    record(portent, "early.db", 1, "echo first")
    record(portent, "early.db", 2)
    copy(portent, "early.db", "late.db")
    record(portent, "late.db", 1, "echo second; false")
    portent.run("logs", "mark", "--store", "early.db", "cancelled", "2")
    assert portent.run("merge", *order).stderr == ""
    assert runs(portent) == [("1", "", "fail"), ("2", "", "cancelled")]
    assert portent.run("logs", "show", "1").stdout == "first\nsecond\n"


def test_runners_under_one_name_keep_the_failure_and_are_told(portent):
    record(portent, "a.db", 1, "false")
    record(portent, "b.db", 1)
    assert "--leg" in portent.run("merge", "a.db", "b.db").stderr
    assert runs(portent) == [("1", "", "fail")]


@pytest.mark.parametrize("options", [(), ("--pull-request", "7")])
def test_a_pull_request_store_cannot_touch_the_default_branch(portent, options):
    for run in (1, 2):
        record(portent, "store.db", run)
    copy(portent, "store.db", "request.db")
    record(portent, "request.db", 3, "echo posing as main")
    record(portent, "request.db", 4, env=REQUEST)
    portent.run("logs", "mute", "--store", "request.db", "error")
    portent.run("logs", "mark", "--store", "request.db", "fail", "1")
    sql(portent, "request.db", "UPDATE runs SET lineage = 'pull/7', steps = 9 WHERE name = '2'")
    sql(portent, "request.db", "UPDATE job_memories SET data = x'00'")
    memory = sql(portent, "store.db", "SELECT * FROM job_memories")

    assert "pull request 7, so 3 other records were left out" in portent.run("merge", *options, "request.db").stderr
    assert runs(portent) == [("1", "", "pass"), ("2", "", "pass"), ("4", "pull/7", "pass")]
    assert sql(portent, "store.db", "SELECT * FROM job_memories") == memory
    assert sql(portent, "store.db", "SELECT * FROM mutes") == []


def test_naming_the_request_holds_when_its_store_hides_it(portent):
    record(portent, "request.db", 1, env=REQUEST)
    sql(portent, "request.db", "UPDATE runs SET lineage = '', branch = 'main', pull_request = NULL")
    assert portent.json("merge", "--pull-request", 7, "request.db")["left_out"] == 1
    assert runs(portent) == []


@pytest.mark.parametrize("options, env", [(["--trust"], None), ([], REQUEST)])
def test_trust_and_the_request_own_job_take_everything(portent, options, env):
    record(portent, "a.db", 1)
    record(portent, "a.db", 2, env=REQUEST)
    portent.run("merge", *options, "a.db", env=env)
    assert runs(portent) == [("1", "", "pass"), ("2", "pull/7", "pass")]


def test_one_job_and_its_latest_runs(portent):
    for run, job in enumerate("jjjk"):
        record(portent, "a.db", run, job=job)
    portent.run("merge", "--this-job", "--keep-runs", 2, "a.db", env={"GITLAB_CI": "true", "CI_JOB_NAME": "j"})
    assert [name for name, _, _ in runs(portent)] == ["1", "2"]


def test_a_bad_store_is_named_and_the_others_are_merged(portent):
    record(portent, "good.db", 1)
    assert "gone.db: no such store" in portent.error("merge", "good.db", "gone.db")
    assert not portent.store.exists()
    (portent.folder / "bad.db").write_text("text\n" * 500)
    assert "bad.db: not a Portent store" in portent.error("merge", "bad.db", "good.db")
    assert runs(portent) == [("1", "", "pass")]


def report(portent, store, job, pipeline, env=None):
    path = portent.folder / f"{job}{pipeline}.xml"
    path.write_text(f'<testsuite><testcase classname="{job}" name="t" time="{pipeline}"/></testsuite>')
    portent.run("tests", "import", "--store", store, path,
                env={"GITLAB_CI": "true", "CI_JOB_NAME": job, "CI_JOB_ID": f"{job}{pipeline}",
                     "CI_PIPELINE_ID": str(pipeline), **(env or {})})


def test_shards_join_into_one_build_and_a_request_adds_only_its_own(portent):
    for pipeline in range(1, 5):
        report(portent, "a.db", "a", pipeline)
    copy(portent, "a.db", "b.db")
    report(portent, "b.db", "b", 1)
    portent.run("merge", "a.db")
    before = sql(portent, "store.db", "SELECT data FROM test_memories")
    merged = portent.json("merge", "b.db")
    assert (merged["test_reports_added"], merged["already_stored"]) == (1, 4)
    assert sql(portent, "store.db", "SELECT count(*) FROM test_builds") == [(4,)]
    memory = sql(portent, "store.db", "SELECT data FROM test_memories")
    assert before != memory == sql(portent, "b.db", "SELECT data FROM test_memories")

    report(portent, "b.db", "forged", 1)
    report(portent, "b.db", "a", 5, env=REQUEST)
    merged = portent.json("merge", "b.db")
    assert (merged["test_reports_added"], merged["left_out"]) == (1, 1)
    assert sql(portent, "store.db", "SELECT data FROM test_memories") == memory


@pytest.mark.parametrize("order", [("old.db", "renamed.db"), ("renamed.db", "old.db")])
def test_a_run_under_two_names_of_its_job_counts_once(portent, order):
    record(portent, "old.db", 1, job="before")
    copy(portent, "old.db", "renamed.db")
    portent.run("logs", "alias", "--store", "renamed.db", "before", "j")
    assert portent.json("merge", *order)["runs_added"] == 1
    assert sql(portent, "store.db", "SELECT job, name FROM runs") == [("j", "1")]

    record(portent, "request.db", 1, "false", job="before", env=REQUEST)
    portent.run("logs", "alias", "--store", "request.db", "j", "elsewhere")
    portent.run("merge", "request.db")
    assert sql(portent, "store.db", "SELECT job, lineage, outcome FROM runs") == [("j", "", "pass")]
