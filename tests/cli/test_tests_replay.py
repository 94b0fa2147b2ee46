"""Replaying a history, choosing a method and sources, and training the built-in model."""
import random

import pytest

NAMES = ["ant", "bee", "cat", "dog", "eel", "fox", "gnu", "hen"]


def write(path, failures, names=NAMES):
    """One build for each set of failing tests."""
    path.parent.mkdir(parents=True, exist_ok=True)
    rows = [f"{build},{name},1,{'fail' if name in failing else 'pass'}" for build, failing in enumerate(failures)
            for name in names]
    path.write_text("\n".join(["build,test,duration_s,outcome", *rows]))
    return path


def streaks(builds, seed):
    chance = random.Random(seed)
    return [{name} for name in (chance.choice(NAMES) for _ in range(builds // 5)) for _ in range(5)]


def turns(builds):
    """The test that failed longest ago fails next."""
    return [{NAMES[build % len(NAMES)]} for build in range(builds)]


def apfdc(result, table="orders"):
    return {row["order"]: row["apfdc"] for row in result[table]}


def test_figures_match_a_count_by_hand(portent, tmp_path):
    (tmp_path / "h.csv").write_text("build,test,duration_s,outcome\n1,a,1,pass\n1,b,3,pass\n2,a,1,pass\n2,b,3,fail\n")
    result = portent.json("tests", "replay", "h.csv", "--html", "page.html")
    ours, optimal = result["orders"][0], result["orders"][-1]
    assert (ours["apfd"], ours["apfdc"], ours["time_to_first_failure"]) == (0.25, 0.375, 4)
    assert (optimal["apfd"], optimal["apfdc"], optimal["time_to_first_failure"]) == (0.75, 0.625, 3)
    assert apfdc(result, "first_failures") == apfdc(result)
    assert "<svg" in (tmp_path / "page.html").read_text()
    assert not portent.store.exists()


def test_an_order_ignores_its_own_results_and_the_rows_order(portent, tmp_path):
    def last_order(last, names):
        history = write(tmp_path / "h.csv", [*streaks(20, 1), last], names)
        return [row["test"] for row in portent.rows("tests", "replay", history)][-len(NAMES):]

    assert last_order({"ant"}, NAMES) == last_order({"hen", "dog"}, NAMES) == last_order(set(), NAMES[::-1])


def test_the_replay_orders_as_the_store_does(portent, tmp_path):
    failures = streaks(80, 2)
    replayed = portent.rows("tests", "replay", write(tmp_path / "all.csv", failures))
    portent.run("tests", "import", write(tmp_path / "past.csv", failures[:-1]))
    assert [row["test"] for row in portent.rows("tests", "order")] == [row["test"] for row in replayed[-len(NAMES):]]


def test_changed_files_point_to_the_tests_that_failed_with_them(portent, tmp_path):
    chance = random.Random(3)
    culprits = [chance.randrange(len(NAMES)) for _ in range(80)]
    history = write(tmp_path / "h.csv", [{NAMES[culprit]} for culprit in culprits])
    (tmp_path / "files.csv").write_text("build,file\n" + "".join(f"{b},src/m{c}.c\n" for b, c in enumerate(culprits)))
    assert apfdc(portent.json("tests", "replay", history))["portent"] < 0.6
    assert apfdc(portent.json("tests", "replay", history, "--changes", "files.csv"))["portent"] > 0.85


def test_a_project_unlike_the_heuristic_is_learned(portent, tmp_path):
    result = portent.json("tests", "replay", write(tmp_path / "h.csv", turns(120)))
    assert apfdc(result)["heuristic"] < 0.2 < 0.6 < apfdc(result)["portent"]


def test_sources_are_ranked_by_their_help(portent, tmp_path):
    portent.run("tests", "import", write(tmp_path / "own.csv", turns(26)))
    portent.run("tests", "import", write(tmp_path / "like.csv", turns(90)), "--project", "like")
    write(tmp_path / "unlike.csv", streaks(90, 4))
    result = portent.json("tests", "order", "--source", "unlike.csv", "--source", "project:like")
    best = result["sources"][0]
    assert best["source"] == "project:like" and best["kept"] and best["apfdc_gain"] > 0.3
    assert (result["method"], result["tests"][0]["test"]) == ("transferred", NAMES[26 % len(NAMES)])


def test_retraining_leaves_a_project_out(portent, tmp_path):
    write(tmp_path / "data/tests/history/steady.csv", streaks(40, 5))
    write(tmp_path / "data/tests/history/small/turns.csv", turns(40))
    trained = portent.rows("retrain", "tests", "data", "--without", "turns", "-o", "steady.model")
    assert [row["history"] for row in trained] == ["data/tests/history/steady.csv"]
    assert "nobody.csv" in portent.error("retrain", "tests", "data", "--without", "nobody", "-o", "x.model")
    result = portent.json("tests", "replay", trained[0]["history"], "--model", "steady.model", "--method", "built-in")
    assert apfdc(result)["portent"] == pytest.approx(apfdc(result)["heuristic"], abs=0.05)
