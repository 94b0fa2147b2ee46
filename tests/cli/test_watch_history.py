"""What a run leaves in the store, and what later runs and replays make of it."""

import pytest

from watching import events, watch

STEPS = "for part in parser lexer linker; do echo compiling $part; done; "
NOISE = "echo 'src/old.c:3: error: expected by the test'; "
ERROR = "echo 'src/main.c:3: error: undefined reference to frobnicate'; "
SECRET = "s3cr3t-value-of-mine"


def pull_request(number, run):
    return {"GITLAB_CI": "true", "CI_JOB_ID": str(run), "CI_MERGE_REQUEST_IID": str(number)}


def alerts(rows):
    return [row["alert_line"] for row in rows]


def test_a_new_pull_request_learns_from_others_until_the_default_branch_passes(portent):
    assert "portent:" in watch(portent, STEPS + NOISE, env=pull_request(1, 1)).stderr
    assert watch(portent, STEPS + NOISE, env=pull_request(2, 2)).stderr == ""
    assert "portent:" in watch(portent, STEPS + NOISE, "--branch", "main").stderr
    assert alerts(portent.rows("logs", "replay")) == ["4", "", "4"]


def test_other_branches_are_not_read_once_the_default_branch_has_passed(portent):
    for _ in range(3):
        watch(portent, STEPS, "--branch", "main")
    for number in 1, 2:
        assert "portent:" in watch(portent, STEPS + ERROR, env=pull_request(number, number)).stderr


def test_replay_knows_when_watched_lines_came(portent):
    watch(portent, STEPS + "sleep 0.3", "--run", "1")
    watch(portent, ERROR + "sleep 1; echo a; sleep 0.5; exit 1", "--run", "1", "--events", "events", status=1)
    [alert], [end] = events(portent, "alert"), events(portent, "end")
    [run] = portent.json("logs", "replay")["runs"]
    assert run["alert_line"] == 4
    assert run["lead_seconds"] == pytest.approx(end["seconds"] - alert["seconds"], abs=0.11)


def test_an_imported_run_keeps_its_alert_and_curve(portent):
    (portent.folder / "1.log").write_text("compiling\nsrc/main.c:3: error: no such thing\nlinking\n")
    (portent.folder / "runs.csv").write_text("job,run,outcome,path\nj,1,fail,1.log\n")
    portent.run("logs", "import", "runs.csv")
    assert alerts(portent.rows("logs", "list")) == ["2"]
    assert portent.sql("SELECT length(curve) FROM run_steps") == [(32,)]


def test_names_hold_no_secret(portent):
    env = {"DEPLOY_TOKEN": SECRET}
    names = [f"--{name}={name}-{SECRET}" for name in ("job", "leg", "step", "run", "branch", "commit")]
    said = portent.run("watch", *names, "--events", "events", "--", "sh", "-c", f"echo error: {SECRET}; exit 1",
                       env=env, status=1).stderr
    (portent.folder / "1.log").write_text("done\n")
    (portent.folder / "runs.csv").write_text(f"job,run,branch,url,outcome,path\n{f'x-{SECRET},' * 4}pass,1.log\n")
    said += portent.run("logs", "import", "runs.csv", env=env).stdout
    said += portent.run("logs", "replay", "runs.csv", "--runs", "--html", "page.html", env=env).stdout
    said += portent.run("explain", *names[:2], env=env).stdout
    assert SECRET not in said
    for name in "events", "page.html", "store.db":
        assert SECRET.encode() not in (portent.folder / name).read_bytes(), name


def test_every_command_finds_a_matrix_leg_by_the_same_settings(portent):
    for leg in "arm", "x86":
        watch(portent, f"echo 'a.c:1: error: no {leg}'; exit 1", "--leg", leg, status=1)
    env = {"PORTENT_JOB": "j", "PORTENT_LEG": "arm"}
    assert "no arm" in portent.run("explain", env=env).stdout
    assert "no arm" in portent.run("logs", "show", env=env).stdout
    assert [row["job"] for row in portent.rows("logs", "list", env=env)] == ["j (arm)"]


def test_names_hold_no_value_that_an_earlier_step_masked(portent):
    env = {"GITHUB_ACTIONS": "true", "RUNNER_TEMP": str(portent.folder)}
    watch(portent, "cat", input=f"::add-mask::{SECRET}\n", env=env)
    portent.run("watch", "--job", f"deploy {SECRET}", "--step", SECRET, "--", "true", env=env)
    assert SECRET.encode() not in portent.store.read_bytes()
