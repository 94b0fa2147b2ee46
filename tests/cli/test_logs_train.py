
import pytest

from runners import Runner
from study_runs import log_of, write_runs

OWN = "by the job's own model"


def watch(portent, doomed, outcome, *options):
    return portent.run("watch", "--job", "build", "--outcome", outcome, *options, input=log_of(doomed),
                       status=None).stderr


def train(portent, runs, *options):
    portent.run("logs", "import", runs)
    return portent.json("logs", "train", "--job", "build", *options)


@pytest.fixture
def trained(portent, tmp_path):
    result = train(portent, write_runs(tmp_path, 60), "--trials", 3)
    assert result["won"] and (result["early_mcc"], result["built_in_early_mcc"]) == (1, 0)
    return portent


def test_a_winner_serves_until_it_stops_winning(trained):
    assert OWN not in watch(trained, False, "pass")
    said = watch(trained, True, "fail")
    assert OWN in said and "worker pool 7" in said
    false_alarms = [watch(trained, True, "pass") for _ in range(5)]
    assert [OWN in said for said in false_alarms] == [True, True, True, False, False]
    assert ["stopped winning" in said for said in false_alarms] == [False, False, False, True, False]


def watch_steps(portent, run, cuts, last_outcome, doomed=True):
    lines = log_of(doomed).splitlines(keepends=True)
    return "".join(portent.run("watch", "--job", "build", "--run", run, "--step", f"from {start}", "--outcome",
                               "pass" if end else last_outcome, input="".join(lines[start:end]), status=None).stderr
                   for start, end in zip([0, *cuts], [*cuts, None]))


def readings(portent):
    return portent.sql("SELECT lines, alert_line, state FROM run_readings ORDER BY rowid")


@pytest.mark.parametrize("search", ["--classifiers logistic --every 2", "--classifiers forest",
                                    "--classifiers cnn --params cnn.learning_rate=0.02",
                                    "--classifiers lstm --framing each-row --params lstm.learning_rate=0.03"])
def test_steps_are_read_as_the_same_text_in_one_piece(portent, tmp_path, search):
    assert train(portent, write_runs(tmp_path, 60), "--trials", 1, *search.split())["won"]
    for doomed, outcome in [(False, "pass"), (True, "fail")]:
        watch(portent, doomed, outcome)
        assert watch_steps(portent, outcome, [3, 10], outcome, doomed).count(OWN) == doomed
        whole, in_steps = readings(portent)[-2:]
        assert whole == in_steps


def test_a_run_in_steps_counts_once_and_by_its_final_outcome(trained):
    assert all(OWN in watch_steps(trained, f"won{run}", [8, 16, 24], "fail") for run in range(2))
    assert [OWN in watch_steps(trained, f"lost{run}", [8], "pass") for run in range(4)] == [True, True, True, False]


def test_the_model_follows_merges_and_aliases(trained, tmp_path):
    other = tmp_path / "other.db"
    trained.run("merge", trained.store, "--store", other)
    assert OWN in watch(trained, True, "fail", "--store", other)
    trained.run("logs", "alias", "build", "compile", "--store", other)
    assert OWN in watch(trained, True, "fail", "--store", other)
    trained.run("logs", "train", "--job", "compile", "--forget", "--store", other)
    trained.run("merge", trained.store, "--store", other)
    assert OWN not in watch(trained, True, "fail", "--store", other)


def test_forgetting_follows_an_alias_and_refuses_a_misspelt_job(trained):
    assert "'biuld' has no model" in trained.error("logs", "train", "--job", "biuld", "--forget")
    trained.run("logs", "alias", "build", "compile")
    for _ in range(2):
        trained.run("logs", "train", "--job", "build", "--forget")
    assert trained.sql("SELECT job, data FROM job_models") == [("compile", None)]


def test_muted_lines_and_forgetting_keep_it_out(trained):
    trained.run("logs", "mute", "--job", "build", "worker pool")
    assert "worker pool" not in watch(trained, True, "fail")
    trained.run("logs", "train", "--job", "build", "--forget")
    assert trained.sql("SELECT count(data) FROM job_models") == [(0,)]


def test_a_damaged_model_gives_way(trained):
    trained.sql("UPDATE job_models SET data = substr(data, 1, 40)")
    assert "the built-in model judges this run" in watch(trained, True, "fail")


def test_a_network_on_byte_pairs_serves_from_the_store(portent, tmp_path):
    result = train(portent, write_runs(tmp_path, 60), "--classifiers", "cnn", "--tokenizer", "bpe", "--trials", 1,
                   "--params", "cnn.learning_rate=0.02 cnn.epochs=8")
    assert result["won"] and OWN in watch(portent, True, "fail")


def test_a_model_that_fails_on_the_unseen_runs_does_not_serve(portent, tmp_path):
    runs = write_runs(tmp_path, 60, doomed=lambda run: run % 3 == (1 if run < 42 else 2))
    assert not train(portent, runs, "--trials", 3)["won"]
    assert OWN not in watch(portent, True, "fail")


def test_too_few_runs_keep_the_present_model(portent, tmp_path):
    portent.run("logs", "import", write_runs(tmp_path, 5))
    said = portent.error("logs", "train", "--job", "build")
    assert "keeps its present model: on the default branch, too few runs" in said


def test_a_replay_trains_on_the_past_alone_and_steps_down(portent, tmp_path):
    runs = write_runs(tmp_path, 89, fails=lambda run: run % 3 == 1 and run < 70, doomed=lambda run: run % 3 == 1)
    alerts = {int(row["run"]): row["alert_line"] for row in portent.rows("logs", "replay", runs, "--train")}
    assert {run: line for run, line in alerts.items() if line} == dict.fromkeys([61, 64, 67, 70, 73, 76], "6")


def on_branches(runs, branch_of):
    header, *rows = runs.read_text().splitlines()
    rows = [f"{row},{branch_of(run)}" for run, row in enumerate(rows)]
    runs.write_text("\n".join([header + ",branch,pull_request", *rows]))
    return runs


def test_pull_requests_do_not_train_the_model(portent, tmp_path):
    runs = on_branches(write_runs(tmp_path, 75), lambda run: "main," if run < 5 else f"topic,{run}")
    portent.run("logs", "import", runs)
    assert "too few runs: 5 " in portent.error("logs", "train", "--job", "build")
    assert not any(row["alert_line"] for row in portent.rows("logs", "replay", runs, "--train"))


def test_a_branch_is_judged_but_cannot_unseat_the_winner(trained):
    assert all(OWN in watch(trained, True, "pass", "--branch", "topic") for _ in range(4))


def test_the_default_branch_is_the_one_that_the_runs_were_stored_under(portent, tmp_path):
    runs = on_branches(write_runs(tmp_path, 60), lambda run: "develop,")
    portent.run("logs", "import", runs, "--default-branch", "develop")
    assert portent.json("logs", "train", "--job", "build", "--trials", 3)["won"]


def test_a_stored_model_holds_no_secret(portent, tmp_path):
    runs = write_runs(tmp_path, 60)
    for log in tmp_path.glob("*.log"):
        log.write_text(log.read_text() + "PASSWORD=xylophone\n" * 5)
    assert train(portent, runs, "--classifiers", "logistic", "--tokenizer", "bpe", "--timestamps", "kept",
                 "--trials", 1)["won"]
    [(model,)] = portent.sql("SELECT data FROM job_models")
    assert b"worker" in model and b"xylo" not in model


@pytest.fixture
def team(portent, server, tmp_path):
    runner = Runner(portent, server.url)
    assert train(runner, write_runs(tmp_path, 60), "--trials", 3)["won"]
    return runner


def test_steps_on_other_runners_go_on_and_the_server_steps_the_model_down(team):
    served = [watch_steps(team, f"lost{run}", [3], "pass").count(OWN) for run in range(3)]
    assert served == [1, 1, 0]


def test_a_runner_that_saw_only_the_losses_keeps_the_model(portent, server, team):
    unlucky = Runner(portent, server.url, "kept")
    for _ in range(3):
        assert OWN in watch(team, True, "fail")
        assert OWN in watch(unlucky, True, "pass")


def test_a_model_from_a_clock_that_is_ahead_can_be_forgotten(server, team):
    server.sql("UPDATE job_models SET trained_at = trained_at + 3600000000")
    team.run("logs", "train", "--job", "build", "--forget")
    assert OWN not in watch(team, True, "fail")


def test_the_list_of_jobs_shows_which_have_a_model(portent, team):
    def models():
        return [(row["job"], row["runs"], row["model"], bool(row["trained_at"])) for row in team.rows("logs", "jobs")]

    assert "No jobs" in portent.run("logs", "jobs").stdout
    team.run("watch", "--job", "lint", "--", "true")
    assert models() == [("lint", "1", "built-in", False), ("build", "60", "own", True)]
    team.run("logs", "train", "--job", "build", "--forget")
    assert models()[1] == ("build", "60", "built-in", False)
