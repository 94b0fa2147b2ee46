import sqlite3
from contextlib import closing

import pytest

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
    false_alarms = [watch(trained, True, "pass") for _ in range(4)]
    assert [OWN in said for said in false_alarms] == [True, True, True, False]
    assert ["stopped winning" in said for said in false_alarms] == [False, False, True, False]


def test_steps_muted_lines_and_forgetting_keep_it_out(trained):
    assert OWN not in watch(trained, True, "fail", "--step", "one")
    trained.run("logs", "mute", "--job", "build", "worker pool")
    assert "worker pool" not in watch(trained, True, "fail")
    trained.run("logs", "train", "--job", "build", "--forget")
    with closing(sqlite3.connect(trained.store)) as store:
        assert store.execute("SELECT count(*) FROM job_models").fetchone() == (0,)


def test_a_damaged_model_gives_way(trained):
    with closing(sqlite3.connect(trained.store)) as store, store:
        store.execute("UPDATE job_models SET data = substr(data, 1, 40)")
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
    assert "keeps its present model: too few runs" in portent.error("logs", "train", "--job", "build")


def test_a_replay_trains_on_the_past_alone_and_steps_down(portent, tmp_path):
    runs = write_runs(tmp_path, 89, fails=lambda run: run % 3 == 1 and run < 70, doomed=lambda run: run % 3 == 1)
    alerts = {int(row["run"]): row["alert_line"] for row in portent.rows("logs", "replay", runs, "--train")}
    assert {run: line for run, line in alerts.items() if line} == dict.fromkeys([61, 64, 67, 70, 73, 76], "6")
