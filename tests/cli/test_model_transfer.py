"""`model train` and `model compare` with --source."""

import csv
import io
import json
import random

import pytest

METHODS = ["transboost", "tradaboost", "subspace", "coral", "nn-weighting", "kmm", "ser", "strut", "pool"]
COLUMNS = ["day", "size", "tests", "age", "os", "failed"]


def write(portent, name, count, columns=COLUMNS, first_day=0, words=("no", "yes"), separator=","):
    draw = random.Random(name)
    lines = [separator.join(columns)]
    for day in range(first_day, first_day + count):
        row = {"day": day, "os": draw.choice(["linux", "mac"]), "team": "core"}
        row.update({column: round(draw.gauss(10, 2), 2) for column in ("size", "tests", "age")})
        row["failed"] = words[row["size"] - row["tests"] + row["age"] + 2 * (row["os"] == "mac") > 11]
        lines.append(separator.join(str(row[column.lower()]) for column in columns))
    (portent.folder / name).write_text("\n".join(lines) + "\n")
    return name


def train(portent, *options, status=0):
    return portent.run("model", "train", "own.csv", "--label", "failed", "--time", "day", "--format", "json", *options,
                       status=status)


def compare(portent, *options):
    return portent.run("model", "compare", "own.csv", "--label", "failed", "--time", "day", "--format", "json",
                       "--folds", "3", *options)


@pytest.fixture(autouse=True)
def tables(portent):
    write(portent, "own.csv", 48, first_day=1000)
    write(portent, "other.csv", 300)


def accuracy(portent, model):
    later = write(portent, "later.csv", 300, first_day=2000)
    truth = csv.DictReader(io.StringIO((portent.folder / later).read_text()))
    said = csv.DictReader(io.StringIO(portent.run("model", "predict", model, later, "--format", "csv").stdout))
    return sum((float(row["probability"]) > 0.5) == (own["failed"] == "yes") for row, own in zip(said, truth)) / 300


@pytest.mark.parametrize("method", METHODS)
def test_each_method_gives_a_model_that_predicts(portent, method):
    summary = json.loads(train(portent, "--source", "other.csv", "--transfer", method, "--param", "trees=20",
                               "-o", "m.model").stdout)
    assert (summary["transfer"], summary["source_rows"], summary["rows"]) == (method, 300, 48)
    assert summary["held_out_rows"] <= 48
    assert accuracy(portent, "m.model") > 0.65


def test_sources_add_up_and_may_be_saved_another_way(portent):
    train(portent, "--source", write(portent, "b.csv", 200), "--source", "other.csv", "-o", "clean.model")
    write(portent, "b.csv", 200, ["Failed", "OS", "team", "Age", "tests", "size", "day"], words=("FALSE", "TRUE"),
          separator=";")
    summary = json.loads(train(portent, "--source", "b.csv", "--source", "other.csv", "-o", "other.model").stdout)
    assert summary["source_rows"] == 500
    assert (portent.folder / "clean.model").read_bytes() == (portent.folder / "other.model").read_bytes()


def test_compare_ranks_methods_beside_the_table_alone(portent):
    result = json.loads(compare(portent, "--source", "other.csv", "--param", "trees=15", "--search", "random",
                                "--trials", "12", "-o", "best.model").stdout)
    tried = {(row["transfer"], row["learner"]) for row in result["leaderboard"]}
    assert {method for method, _ in tried} == {"none", *METHODS}
    assert {("none", "tree"), ("none", "forest"), ("none", "boosting")} <= tried
    assert result["train_with"].startswith("--transfer ")
    assert accuracy(portent, "best.model") > 0.8


def test_no_fold_learns_from_later_source_rows(portent):
    late = write(portent, "late.csv", 300, first_day=5000)
    run = compare(portent, "--source", late, "--transfer", "pool", "--learner", "tree", "--search", "random",
                  "--trials", "2")
    scores = {row["transfer"]: row["auc"] for row in json.loads(run.stdout)["leaderboard"] if row["learner"] == "tree"}
    assert scores["pool"] == scores["none"]
    assert "no fold learns from late.csv" in run.stderr


@pytest.mark.parametrize(("options", "status", "message"), [
    (["--transfer", "coral"], 2, "name one with --source"),
    (["--source", "other.csv", "--transfer", "magic"], 2, "choose from transboost"),
    (["--source", "other.csv", "--transfer", "ser", "--learner", "knn"], 2, "ser cannot train knn"),
    (["--source", "other.csv", "--transfer", "kmm", "--param", "width=2"], 2, "kernel_width"),
    (["--source", "./own.csv"], 2, "is the table itself"),
    (["--source", "narrow.csv"], 1, "age"),
    (["--source", "bare.csv"], 1, 'bare.csv has no "failed"'),
    (["--source", "odd.csv"], 1, "maybe"),
])
def test_wrong_requests_name_their_cause(portent, options, status, message):
    write(portent, "narrow.csv", 30, ["day", "size", "tests", "os", "failed"])
    write(portent, "bare.csv", 30, COLUMNS[:-1])
    write(portent, "odd.csv", 30, words=("no", "maybe"))
    assert message in train(portent, *options, "-o", "m.model", status=status).stderr
    assert not (portent.folder / "m.model").exists()


def test_a_source_is_never_overwritten(portent):
    before = (portent.folder / "other.csv").read_bytes()
    assert "would be lost" in train(portent, "--source", "other.csv", "-o", "other.csv", status=2).stderr
    assert (portent.folder / "other.csv").read_bytes() == before
