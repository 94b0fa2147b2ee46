"""model audit, train, predict, evaluate and inspect."""
import csv
import datetime
import random

import pytest

COLUMNS = ["ticket", "opened", "lines", "team", "priority", "reviewed", "note", "site", "days_to_redo", "bad"]
QUICK = ["--learner", "logistic"]


def fixes(count=300, seed=1):
    """Fixes go bad when they are large, from the DB team, or mention a race."""
    draw = random.Random(seed)
    for number in range(count):
        lines, team, race = draw.randint(1, 400), draw.choice(["UI", "DB", "NET"]), draw.random() < 0.2
        bad = lines / 100 + 2 * (team == "DB") + 3 * race + draw.gauss(0, 0.6) > 4
        words = " ".join(draw.sample(["tidy", "the", "parser", "cache", "menu", "after", "upgrade", "report"], 4))
        yield {"ticket": f"A-{team}-{seed}{number:04}", "lines": lines, "team": team, "site": "Oslo", "bad": int(bad),
               "opened": datetime.date(2020 + seed, 1, 1) + datetime.timedelta(number),
               "priority": draw.choice(["low", "medium", "high"]), "reviewed": draw.choice(["yes", "no"]),
               "note": words + (" race" if race else " typo"), "days_to_redo": draw.randint(1, 90) * bad}


def write(portent, name, rows, **dialect):
    rows = list(rows)
    with (portent.folder / name).open("w", newline="") as file:
        writer = csv.DictWriter(file, [c for c in COLUMNS if c in rows[0]], **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return name


def train(portent, *options, rows=None, label="bad"):
    write(portent, "old.csv", rows or fixes())
    write(portent, "new.csv", fixes(200, seed=2))
    return portent.json("model", "train", "old.csv", "--label", label, "-o", "m", *options)


def keyed(rows, key):
    return {row[key]: row for row in rows}


def probabilities(portent, table="new.csv"):
    return [float(row["probability"]) for row in portent.rows("model", "predict", "m", table, "--reasons", 0)]


def test_defaults_find_the_signal_and_leave_out_what_would_spoil_it(portent):
    write(portent, "old.csv", fixes())
    said = portent.run("model", "train", "old.csv", "--label", "BAD", "-o", "m").stderr
    assert '"ticket", which is an identifier' in said and '"site", which is constant' in said
    assert '"days_to_redo", which leaks the label' in said
    newer = list(fixes(200, seed=2))
    write(portent, "new.csv", newer)
    result = portent.json("model", "evaluate", "m", "new.csv", "--recall", "90%", "--html", "page.html")
    metrics = keyed(result["metrics"], "metric")
    assert metrics["roc_auc"]["model"] > 0.93 and metrics["roc_auc"]["baseline"] == 0.5
    assert metrics["calibration_error"]["model"] < 0.1
    assert result["thresholds"][-1]["recall"] >= 0.9
    assert "ROC curve" in (portent.folder / "page.html").read_text()

    predicted = portent.rows("model", "predict", "m", "new.csv")
    assert [row["ticket"] for row in predicted] == [row["ticket"] for row in newer]
    hits = sum(said["prediction"] == "1" and row["bad"] for said, row in zip(predicted, newer))
    assert result["confusion"][1]["predicted_1"] == hits
    assert keyed(result["classes"], "class")["1"]["recall"] == pytest.approx(hits / sum(row["bad"] for row in newer))
    races = [said for said, row in zip(predicted, newer) if "race" in row["note"] and said["prediction"] == "1"]
    assert races and all('note has "race"' in said["reasons"] for said in races)

    importances = portent.json("model", "inspect", "m", "new.csv", "--html", "page.html")["importances"]
    assert {row["column"] for row in importances[:3]} == {"lines", "team", "note"}
    assert sum(row["gain"] for row in importances) == pytest.approx(1, abs=1e-4)


def test_threads_do_not_change_the_model(portent):
    models = []
    for threads in 1, 3:
        train(portent, "--threads", threads, "--features", "lines,team,priority")
        models.append((portent.folder / "m").read_bytes())
    assert models[0] == models[1]


@pytest.mark.parametrize("no, yes", [("False", "TRUE"), ("no", "Yes"), ("0.0", "1.0"), ("passed", "failed")])
def test_labels_as_people_type_them(portent, no, yes):
    options = [*QUICK, "--features", "lines,team"]
    train(portent, *options)
    plain = probabilities(portent)
    rows = [{**row, "bad": [no, yes][row["bad"]]} for row in fixes()]
    rows[-1]["bad"] = rows[-1]["bad"].swapcase()
    assert train(portent, *options, rows=rows)["positive"] == yes
    assert probabilities(portent) == plain


def test_a_spreadsheets_spelling_gives_the_same_predictions(portent):
    train(portent, *QUICK, "--ignore", "note")
    typed = [{**row, "opened": f"{row['opened']:%d.%m.%Y}", "lines": f"{row['lines']},0", "team": row["team"].lower(),
              "reviewed": int(row["reviewed"] == "yes")} for row in fixes(200, seed=2)]
    assert probabilities(portent, write(portent, "typed.csv", typed, delimiter=";")) == probabilities(portent)


def test_many_classes_and_one_against_the_rest(portent):
    rows = [{"lines": row["lines"], "priority": ["low", "medium", "high"][row["lines"] // 134]} for row in fixes()]
    assert train(portent, rows=rows, label="priority")["classes"] == 3
    said = portent.rows("model", "predict", "m", write(portent, "few.csv", [{"lines": n} for n in (20, 200, 380)]))
    assert [row["prediction"] for row in said] == ["low", "medium", "high"]
    assert sum(float(said[0][f"probability_{name}"]) for name in ("low", "medium", "high")) == pytest.approx(1)
    assert "priority = low" in portent.run("model", "inspect", "m", "--class", "Low").stdout
    assert train(portent, *QUICK, "--positive", "HIGH", rows=rows, label="priority")["positive"] == "high"
    assert [row["prediction"] for row in portent.rows("model", "predict", "m", "few.csv")][1:] == ["not high", "high"]


def test_where_derive_and_ordinal(portent):
    rows = list(fixes())
    result = train(portent, "--learner", "tree", "--where", "lines >= 100", "--where", "priority=LOW|high", "--where",
                   "opened<=2021-09-01", "--derive", "unit=ticket:-([A-Z]+)-", "--features", "unit,priority",
                   "--ordinal", "priority=low,medium,high")
    assert result["rows"] == sum(row["lines"] >= 100 and row["priority"] != "medium"
                                 and row["opened"] <= datetime.date(2021, 9, 1) for row in rows)
    assert result["features"] == 4
    assert portent.json("model", "inspect", "m")["tree"][0]["text"] == "unit is not DB"
    write(portent, "two.csv", [{"ticket": f"B-{unit}-1", "priority": "low"} for unit in ("DB", "UI")])
    risky, safe = probabilities(portent, "two.csv")
    assert risky > safe + 0.2


@pytest.mark.parametrize("way, rows, features, informed", [
    ("native", 300, 1, True), ("mark", 300, 2, True), ("impute", 300, 1, False), ("drop", 240, 1, False)])
def test_missing_values(portent, way, rows, features, informed):
    table = [{"lines": "NA" if n % 5 == 0 else n % 3, "bad": int(n % 5 == 0 or n % 7 == 0)} for n in range(300)]
    result = train(portent, "--learner", "boosting", "--missing", way, rows=table)
    assert (result["rows"], result["features"]) == (rows, features)
    gap, median = probabilities(portent, write(portent, "gap.csv", [{"lines": "NA"}, {"lines": 1}]))
    assert gap > median + 0.5 if informed else gap == median


def test_thresholds_travel_with_the_model(portent):
    options = [*QUICK, "--features", "lines,team"]
    moved = train(portent, *options, "--resample", "smote")
    assert moved["threshold"] == pytest.approx(moved["positive_share"])
    threshold = train(portent, *options, "--threshold", "recall=95%")["threshold"]
    assert threshold < 0.3
    for row in portent.rows("model", "predict", "m", "new.csv"):
        assert (row["prediction"] == "1") == (float(row["probability"]) >= threshold)


def test_a_learner_that_cannot_explain_itself_still_gives_reasons(portent):
    train(portent, "--learner", "knn", "--features", "lines,reviewed")
    table = write(portent, "one.csv", [{"lines": 2, "reviewed": "no"}])
    assert portent.rows("model", "predict", "m", table)[0]["reasons"].startswith("lines = 2")


def test_drift_needs_no_label(portent):
    train(portent, *QUICK, "--features", "lines,team")
    write(portent, "grown.csv", [{"lines": 3 * row["lines"], "team": row["team"]} for row in fixes(200, seed=2)])
    drift = portent.rows("model", "evaluate", "m", "grown.csv")
    assert [(row["column"], row["drift"]) for row in drift] == [("lines", "large"), ("team", "none")]


def test_audit(portent):
    rows = [{**row, "priority": "<b>" + row["team"]} for row in fixes(60)]
    rows[0]["lines"], rows[1]["lines"], rows[2]["site"] = 99999, "", "OSLO"
    result = portent.json("model", "audit", write(portent, "t.csv", rows), "--label", "bad", "--html", "page.html")
    assert {(row["finding"], row["column"]) for row in result["findings"]} == {
        ("identifier", "ticket"), ("constant", "site"), ("leak", "days_to_redo"), ("redundant", "priority"),
        ("too few rows", None)}
    columns = keyed(result["columns"], "column")
    assert [columns[name]["type"] for name in ("opened", "team", "reviewed", "note")] == [
        "date", "category", "boolean", "text"]
    assert (columns["lines"]["missing"], columns["lines"]["outliers"], columns["lines"]["max"]) == (1, 1, 99999)
    page = (portent.folder / "page.html").read_text()
    assert "Rank correlation" in page and "<b>DB" not in page


@pytest.mark.parametrize("column, value", [("team", "DB"), ("bad", 1)])
def test_no_secret_is_stored(portent, column, value):
    token = "ghp_" + "a1b2" * 9
    train(portent, *QUICK, rows=[{**row, column: token if row[column] == value else row[column]} for row in fixes()])
    assert portent.json("model", "evaluate", "m", "old.csv")["metrics"][0]["model"] > 0.9
    portent.run("model", "audit", "old.csv", "--html", "page.html")
    assert all(token[:12].encode() not in (portent.folder / name).read_bytes() for name in ["m", "page.html"])


def with_times(rows, spell):
    for row in rows:
        moment = datetime.datetime.combine(row["opened"], datetime.time(row["lines"] % 24), datetime.timezone.utc)
        yield {**row, "opened": spell(moment)}


@pytest.mark.parametrize("options", [[], ["--time", "opened", "--where", "opened>=2021-02-01"]])
@pytest.mark.parametrize("plain, number", [
    (lambda at: at.isoformat(), lambda at: f"{at.timestamp() / 86400 + 25569:.8f}"),
    (lambda at: at.isoformat(), lambda at: int(at.timestamp() * 1000)),
    (lambda at: at.date(), lambda at: int(at.timestamp() // 86400 + 25569)),
    (lambda at: at.date(), lambda at: at.strftime("%Y%m%d")),
], ids=["day count with time", "milliseconds", "day count", "digits"])
def test_dates_saved_as_numbers_are_dates(portent, plain, number, options):
    results = []
    for spell in plain, number:
        train(portent, *QUICK, "--ignore", "note", *options, rows=with_times(fixes(), spell))
        write(portent, "new.csv", with_times(fixes(50, seed=2), spell))
        results.append([(portent.folder / "m").read_bytes(), portent.rows("model", "predict", "m", "new.csv")])
    assert results[0] == results[1]


def test_a_name_alone_or_a_range_alone_makes_no_date(portent):
    (portent.folder / "t.csv").write_text("build_time,days_to_due,Created At\n45001,0.1,45001\n45900,45900,45900\n")
    assert [row["type"] for row in portent.json("model", "audit", "t.csv")["columns"]] == ["number", "number", "date"]
    assert portent.json("model", "audit", "t.csv", "--where", "days_to_due=0.1", "--where",
                        "created_at=45001")["rows"] == 1


def test_typography_does_not_change_what_is_learnt(portent):
    def typeset(row):
        note = row["note"].replace(" ", "\u00a0", 1).replace("menu", "“menu”").replace("tidy", "\x1b[1mtidy\x1b[0m")
        return {**row, "note": note.replace("parser", "E\u0301TE\u0301").replace(" race", "—race"),
                "lines": f"\u00a0{row['lines']}\u00a0", "team": row["team"] + "." * (row["lines"] % 2),
                "bad": ["fine", ["went\u00a0bad", "Went  bad"][row["lines"] % 2]][row["bad"]]}

    plain = [{**row, "note": row["note"].replace("parser", "été")} for row in fixes()]
    train(portent, *QUICK, rows=plain)
    expected = probabilities(portent, "old.csv")
    train(portent, *QUICK, "--positive", "went bad", rows=map(typeset, fixes()))
    assert probabilities(portent, "old.csv") == expected


def test_a_model_that_learnt_nothing_claims_nothing(portent):
    for seed in range(4):
        draw = random.Random(seed)
        rows = [{"lines": draw.random(), "bad": int(draw.random() < 0.3)} for _ in range(200)]
        train(portent, "--learner", "forest", "--param", "trees=5", rows=rows)
        assert all(0.1 < probability < 0.6 for probability in probabilities(portent, "old.csv"))


def test_bad_input_gets_a_clear_error(portent):
    train(portent, *QUICK, "--features", "lines,team")
    command = ["model", "train", "old.csv", "-o", "other"]
    assert "--label" in portent.error(*command)
    assert "is always Oslo" in portent.error(*command, "--label", "site")
    assert "no rows that pass --where" in portent.error(*command, "--label", "bad", "--where", "lines>9000")
    assert "is an input" in portent.error("model", "train", "old.csv", "--label", "bad", "-o", "./old.csv")
    assert "team" in portent.error("model", "predict", "m", write(portent, "t.csv", [{"lines": 1}]))
    write(portent, "t.csv", [{"lines": 1, "team": "UI"}, {"lines": "tbd", "team": "UI"}])
    assert 't.csv:3: "tbd" in column "lines" is not a number' in portent.error("model", "predict", "m", "t.csv")
    assert "is a folder" in portent.error("model", "predict", ".", "new.csv")
    model = portent.folder / "m"
    model.write_bytes(model.read_bytes()[:-20])
    assert "damaged" in portent.error("model", "predict", "m", "new.csv")


def test_of_a_wide_table_only_the_strongest_columns_are_shuffled(portent):
    dice = random.Random(1)
    rows = [[dice.randrange(100) for _ in range(60)] for _ in range(200)]
    lines = [[*(f"c{index}" for index in range(60)), "late"], *([*row, row[57] + row[3] / 2 > 80] for row in rows)]
    (portent.folder / "wide.csv").write_text("".join(",".join(map(str, line)) + "\n" for line in lines))
    portent.run("model", "train", "wide.csv", "--label", "late", "--learner", "logistic", "-o", "m")
    importances = portent.json("model", "inspect", "m", "wide.csv")["importances"]
    assert importances[0]["column"] == "c57"
    assert [row["permutation"] is None for row in importances] == [False] * 50 + [True] * 10
    assert max(row["gain"] for row in importances[50:]) <= min(row["gain"] for row in importances[:50])
