"""`commits classify` and `retrain fixes`."""
import csv

import pytest

FIXES = ["Fix crash when the list is empty", "parser: fix memory leak on the error path",
         "Prevent deadlock during shutdown\n\nThe worker could hang if the queue was closed first.",
         "Fixed NullPointerException in the exporter"]
OTHERS = ["Add support for YAML settings", "Update the README", "Refactor the scheduler", "Fix typo in a comment",
          "Bump version to 2.1"]


def write(portent, rows, columns=("message",), name="commits.csv"):
    with open(portent.folder / name, "w", newline="") as file:
        csv.writer(file).writerows([columns, *([row] if isinstance(row, str) else row for row in rows)])
    return name


def classify(portent, rows, *options, columns=("message",)):
    return portent.rows("commits", "classify", write(portent, rows, columns), *options)


def probabilities(rows):
    return [float(row["fix_probability"]) for row in rows]


def test_tells_fixes_from_other_commits(portent):
    assert [row["bugfix"] for row in classify(portent, FIXES + OTHERS)] == ["1"] * len(FIXES) + ["0"] * len(OTHERS)


def test_the_authors_word_counts(portent):
    said = {
        "fix(ui)!: add a tooltip": ("1", "prefix"),
        "docs: fix the crash example": ("0", "prefix"),
        'Add a tooltip\n\nFixes: 1a2b3c4d5e6f ("Add a button")': ("1", "trailer"),
        "Add a tooltip\n\n" + "More words.\n" * 900 + "Fixes: #12": ("1", "trailer"),
        'Revert "Add a tooltip"': ("1", "revert"),
        "Add a tooltip\n\nThis reverts commit 1a2b3c4d.": ("1", "revert"),
        "perf: Fix crash on an empty buffer": ("1", "model"),
    }
    assert [(row["bugfix"], row["judged_by"]) for row in classify(portent, said)] == list(said.values())


@pytest.mark.parametrize("first, second", [
    ("Handle 12 retries, see https://a.example/1", "Handle 9000 retries, see https://b.example/crash"),
    ("Tune the cache", "Tune the cache\n\nSigned-off-by: Bug Fixer <crash@example.org>"),
    ("Tune the cache\n\nIt was slow.", "Tune the cache\r\n\r\nIt was slow.\r\n"),
    ("Handle empty input", "\x1b[33mHandle\xa0empty\xa0input\x1b[0m"),
])
def test_numbers_addresses_and_people_do_not_count(portent, first, second):
    one, other = probabilities(classify(portent, [first, second]))
    assert one == pytest.approx(other, abs=0.01)


def test_shape_counts(portent):
    rows = [("Handle empty input", 1, 2, 1), ("Handle empty input", 40, 3000, 9)]
    small, large = probabilities(classify(portent, rows, columns=("Message", "Files", "Added", "Deleted")))
    assert small > large


def test_threshold_moves_the_decision(portent):
    assert {row["bugfix"] for row in classify(portent, FIXES + OTHERS, "--threshold", "0")} == {"1"}
    assert {row["bugfix"] for row in classify(portent, FIXES + OTHERS, "--threshold", "100%")} == {"0"}
    assert "1.5" in portent.error("commits", "classify", "commits.csv", "--threshold", "1.5")


def test_every_row_gets_an_answer(portent):
    rows = classify(portent, [("a1", ""), ("b2", "é" * 100_000), ("c3", "[")], columns=("sha", "message"))
    assert [row["sha"] for row in rows] == ["a1", "b2", "c3"]


def test_bad_tables_are_refused(portent):
    assert "message" in portent.error("commits", "classify", write(portent, [("x", "y")], ("text", "note")))
    assert ":2:" in portent.error("commits", "classify", write(portent, [("x", "-4")], ("message", "added")))


def test_learns_a_teams_own_words(portent):
    areas = [f"{part} {kind}" for part in ("login", "cart", "search", "mail", "export") for kind in "abcdefgh"]
    sample = [(f"Kaputt {area}", "yes") for area in areas] + [(f"Neu {area}", "no") for area in areas]
    sample.append(("Unsure", ""))
    trained = portent.json("retrain", "fixes", write(portent, sample, ("message", "bugfix")), "-o", "own.model")
    assert trained["training_commits"] == 80
    unseen = ["Kaputt billing", "Neu billing", FIXES[0], OTHERS[0]]
    assert classify(portent, unseen)[0]["bugfix"] == "0"
    assert [row["bugfix"] for row in classify(portent, unseen, "--model", "own.model")] == ["1", "0", "1", "0"]


def test_training_replaces_an_earlier_model_but_never_its_sample(portent):
    rows = [(f"{word} {n}", word == "Kaputt") for word in ("Kaputt", "Neu") for n in range(20)]
    sample = write(portent, rows, ("message", "bugfix"))
    before = (portent.folder / sample).read_bytes()
    assert "is an input" in portent.error("retrain", "fixes", sample, "-o", sample)
    assert (portent.folder / sample).read_bytes() == before
    portent.run("retrain", "fixes", sample, "-o", "own.model")
    portent.run("retrain", "fixes", sample, "--model", "own.model", "-o", "own.model")


def test_a_sample_of_one_class_is_refused(portent):
    sample = write(portent, [(message, 1) for message in FIXES * 3], ("message", "bugfix"))
    assert "at least 5 of each" in portent.error("retrain", "fixes", sample, "-o", "own.model")


def test_a_set_left_out_is_kept_out_of_the_others(portent):
    (portent.folder / "commits").mkdir()
    for name, numbers in {"first": range(60), "second": range(40, 100), "weak_third": range(100, 130)}.items():
        rows = [(f"sha{n}", f"Fix crash {n}" if n % 2 else f"Add option {n}", n % 2) for n in numbers]
        write(portent, rows, ("sha", "message", "bugfix"), f"commits/{name}.csv")
    assert portent.json("retrain", "fixes", ".", "--without", "first", "-o", "m")["training_commits"] == 70
    assert [row["bugfix"] for row in classify(portent, ["Fix crash", "Add option"], "--model", "m")] == ["1", "0"]


def test_a_secret_in_a_subject_is_hidden(portent):
    assert classify(portent, ["Log in with ghp_" + "a1B2" * 9])[0]["subject"] == "Log in with ***"
