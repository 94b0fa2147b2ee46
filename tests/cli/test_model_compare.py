"""portent model compare."""
import random
import shlex

import pytest

COMPARE = ("model", "compare", "rows.csv", "--label", "failed")


def write_rows(portent, label, count=300):
    """`label` decides a row's class from its day, team and size."""
    chance = random.Random(1)
    lines = ["day,team,size,noise,failed"]
    for day in chance.sample(range(count), count):
        team, size = day % 30, round(chance.gauss(0, 1), 2)
        lines.append(f"{day},t{team},{size},{chance.random():.2f},{int(label(day, team, size + chance.gauss(0, 0.4)))}")
    (portent.folder / "rows.csv").write_text("\n".join(lines) + "\n")


@pytest.fixture
def sized(portent):
    write_rows(portent, lambda day, team, size: size > 0.8)
    return portent


def test_ranks_beside_the_baseline_at_any_thread_count(sized):
    options = ("--learner", "logistic,tree", "--resample", "none,smote", "--trials", 9, "--folds", 3)
    result = sized.json(*COMPARE, *options, "--threads", 1)
    assert result == sized.json(*COMPARE, *options, "--threads", 7)
    board = result["leaderboard"]
    assert len(board) == 10 and result["beats_baseline"]
    assert [row["auc"] for row in board] == sorted((row["auc"] for row in board), reverse=True)
    assert board[0]["auc"] > 0.9
    baseline = next(row for row in board if row["learner"] == "baseline")
    assert (baseline["auc"], baseline["mcc"], baseline["verdict"]) == (0.5, 0, "worse")


def test_resampling_cannot_find_signal_in_noise(portent):
    chance = random.Random(2)
    write_rows(portent, lambda *_: chance.random() < 0.2)
    result = portent.json(*COMPARE, "--learner", "knn", "--resample", "all", "--trials", 7, "--folds", 3,
                          "--param", "neighbours=3")
    assert result["leaderboard"][0]["auc"] < 0.62 and not result["beats_baseline"]


def test_a_group_is_not_a_feature(portent):
    write_rows(portent, lambda day, team, size: team % 3 == 0)
    options = ("--learner", "logistic", "--resample", "none", "--trials", 1, "--ignore", "day", "--param", "l1=0")
    assert portent.json(*COMPARE, *options, "--keep", "team")["leaderboard"][0]["auc"] > 0.95
    assert portent.json(*COMPARE, *options, "--group", "team")["leaderboard"][0]["auc"] < 0.62


def test_few_groups_get_a_fold_each(portent):
    write_rows(portent, lambda day, team, size: size > 0)
    options = (*COMPARE, "--learner", "logistic", "--resample", "none", "--trials", 1, "--where", "team=t0|t1|t2")
    assert portent.json(*options, "--group", "team")["folds"] == 3


def test_time_order_shows_a_rule_that_has_turned(portent):
    write_rows(portent, lambda day, team, size: (size > 0) == (day < 150))
    result = portent.json(*COMPARE, "--learner", "logistic", "--resample", "none", "--trials", 1, "--time", "day")
    assert result["split"] == "time"
    assert result["leaderboard"][0]["learner"] == "baseline" and result["leaderboard"][1]["auc"] < 0.3


def test_the_winner_is_what_train_would_save(sized):
    result = sized.json(*COMPARE, "--learner", "tree", "--resample", "under", "--search", "grid",
                        "--param", "tree.depth=1|3 min_leaf=9", "-o", "best.model", "--html", "page.html")
    assert {row["params"] for row in result["leaderboard"]} == {"depth=1 min_leaf=9", "depth=3 min_leaf=9", None}
    sized.run("model", "train", "rows.csv", "--label", "failed", "-o", "same.model", *shlex.split(result["train_with"]))
    assert (sized.folder / "best.model").read_bytes() == (sized.folder / "same.model").read_bytes()
    assert (sized.folder / "page.html").read_text().count("<svg") == 4


@pytest.mark.parametrize("resampler", ["weights", "under", "smote"])
def test_probabilities_stay_calibrated(sized, resampler):
    sized.run(*COMPARE, "--learner", "logistic", "--resample", resampler, "--trials", 1, "-o", "m")
    probabilities = [float(row["probability"]) for row in sized.rows("model", "predict", "m", "rows.csv")]
    share = (sized.folder / "rows.csv").read_text().count(",1\n") / len(probabilities)
    assert sum(probabilities) / len(probabilities) == pytest.approx(share, abs=0.04)


@pytest.mark.parametrize("options, message", [
    (("--learner", "forrest"), "there is no learner 'forrest'"),
    (("--learner", "knn", "--param", "trees=3"), "none of the learners being compared takes 'trees=3'"),
    (("--param", "trees=5|x"), "trees cannot be 'x'"),
    (("--trials", 2), "needs at least"),
    (("--html", "rows.csv"), "rows.csv"),
    (("-o", "rows.csv"), "rows.csv"),
    (("--folds", 1), "from 2 to 100"),
    (("--group", "team", "--folds", 31), "only 30"),
    (("--group", "team", "--time", "day"), "not both"),
])
def test_bad_options_are_named(sized, options, message):
    assert message in sized.error(*COMPARE, *options)
