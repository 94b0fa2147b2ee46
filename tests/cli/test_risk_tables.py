"""`risk replay` on tables of change metrics."""
import csv
import random

import pytest

DAY = 86400
START = 1_500_000_000
COLUMNS = ("timestamp", "la", "ld", "ndev", "contains_bug", "days_to_fix")


def changes(count=900, delay=5):
    """One change a day. Those to files with many developers go wrong, whatever their size."""
    dice = random.Random(1)
    rows = []
    for day in range(count):
        developers = dice.randint(1, 10)
        buggy = dice.random() < (0.8 if developers > 7 else 0.03)
        rows.append([START + day * DAY, dice.randint(1, 200), day, developers, int(buggy), delay * buggy])
    return rows


def write(portent, rows, columns=COLUMNS):
    with open(portent.folder / "changes.csv", "w", newline="") as file:
        csv.writer(file).writerows([columns, *rows])
    return "changes.csv"


def risks(portent, rows, *options, columns=COLUMNS):
    return [row["risk"] for row in portent.rows("risk", "replay", write(portent, rows, columns), *options)]


@pytest.mark.parametrize("options", ["", "--learner oob", "--learner uob", "--learner orb", "--resample smote",
                                     "--resample under"])
def test_learners_beat_lines_added(portent, options):
    result = portent.json("risk", "replay", write(portent, changes()), "--wait-days", 20, *options.split())
    ours, baseline = result["summary"]
    assert result["scored"] == 880
    assert ours["auc"] > baseline["auc"] + 0.12 and ours["g_mean"] > baseline["g_mean"] + 0.05


def test_sso_smote_sso_learns(portent):
    table = write(portent, changes(330))
    result = portent.json("risk", "replay", table, "--wait-days", 5, "--resample", "sso-smote-sso")
    assert result["risks"][-1]["own_share"] > 0


@pytest.mark.parametrize("learner", ["auto", "orb"])
def test_a_label_counts_only_once_it_is_known(portent, learner):
    rows = changes(500)
    blamed_late = [row[:4] + [1, 400 - day] if day < 100 and not row[4] else row for day, row in enumerate(rows)]
    before, after = (risks(portent, table, "--learner", learner) for table in (rows, blamed_late))
    assert before[:401] == after[:401]
    assert float(after[-1]) > float(before[-1])


def test_nothing_is_clean_before_the_waiting_time(portent):
    rows = [[START + day * DAY, 50, 0, 1, 0, 0] for day in range(200)]
    said = [float(risk) for risk in risks(portent, rows)]
    assert len(set(said[:90])) == 1 and said[-1] < said[0]


def test_the_rate_follows_a_drift(portent):
    rows = [[START + i * DAY // 4, 50, 0, 1, int(i % (2 if i < 1500 else 20) == 0), 1] for i in range(4500)]
    said = portent.rows("risk", "replay", write(portent, rows), "--wait-days", 10)
    assert float(said[-1]["defect_rate"]) < float(said[1500]["defect_rate"]) / 3


def test_rows_that_repeat_a_change_give_its_delay(portent):
    rows = changes(300)
    stream = [row[:5] + [2 * row[4]] for row in rows] + [[row[0] + 5 * DAY, *row[1:5], 3] for row in rows if row[4]]
    assert risks(portent, stream, "--learner", "oob", columns=COLUMNS[:5] + ("commit_type",)) == \
        risks(portent, rows, "--learner", "oob")


def test_order_threads_and_other_columns_change_nothing(portent):
    rows = changes(500)
    assert risks(portent, [row + [row[4]] for row in rows[::-1]], "--threads", 2, columns=COLUMNS + ("leak",)) == \
        risks(portent, rows, "--threads", 1)


def test_figures_of_a_known_ranking(portent):
    rows = [[START + day * DAY, added, 0, 1, buggy, 0] for day, (added, buggy) in
            enumerate([(10, 1), (70, 0), (5, 0), (115, 1)])]
    baseline = portent.json("risk", "replay", write(portent, rows), "--wait-days", 0)["summary"][1]
    assert (baseline["auc"], baseline["recall_at_20"]) == (0.75, 0.5)


def test_page(portent):
    portent.run("risk", "replay", write(portent, changes(300)), "--html", "replay.html")
    page = (portent.folder / "replay.html").read_text()
    assert page.count("<svg") >= 3 and "lines added" in page


def test_bad_tables(portent):
    assert "inducing" in portent.error("risk", "replay", write(portent, [[START, 1]], ("timestamp", "la")))
    table = write(portent, [[START, "many", 0, 1, 0, 0], [START + DAY, 3, 0, 1, 0, 0]])
    assert ":2:" in portent.error("risk", "replay", table)
    assert len(portent.rows("risk", "replay", table, "--skip-bad-rows")) == 1
    assert "auto" in portent.error("risk", "replay", table, "--learner", "orb", "--resample", "smote")
