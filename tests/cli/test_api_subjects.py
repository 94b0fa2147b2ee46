"""The API's tests, changes, defect reports and predictions."""
import csv
import io
import json

import pytest

from api_client import Api
from repositories import Repo, code
from serving import eventually
from test_defects import TRACE, filler, write_reports
from test_tests_import import case, junit, write

FLAKY = '<flakyFailure message="timed out"/>'


def test_an_empty_project_has_empty_lists(api):
    for path, member in [("runs", "runs"), ("jobs", "jobs"), ("failures", "failures"), ("tests", "slow"),
                         ("changes", "changes"), ("hotspots", "hotspots"), ("defects", "reports"),
                         ("defects/search", "matches"), ("models", "models"), ("projects", "projects")]:
        assert api.get(path, q="crash")[member] == []
    assert api.post("defects/predict", {"title": "Crash"})["invalid"]["probability"] is None


@pytest.mark.parametrize("more", [0, 10_000], ids=["small", "large"])
def test_flaky_and_slow_tests(api, serve, more):
    api.import_runs({"run": "7", "outcome": "fail"})
    others = [case(f"other{n}", time=0) for n in range(more)]
    write(api.portent, "6.xml", junit(case("pays", FLAKY, 2), case("loads", time=30), *others))
    write(api.portent, "7.xml", junit(case("pays", "<failure/>", 2), case("adds", "<failure/>")))
    for run in "67":
        api.portent.run("tests", "import", f"{run}.xml", "--job", "test", "--run", run)
    api.publish()
    if more:
        server = serve()
        eventually(lambda: any(each.metrics().get('portent_work_done_total{kind="digests"}')
                               for each in (server, api.server)))
    tests = api.get("tests", limit=2)
    assert tests["flaky"] == api.portent.json("tests", "flaky")["tests"] and tests["flaky_count"] == 1
    assert [(test["test"].split("::")[-1], test["seconds"]) for test in tests["slow"]] == [("loads", 30), ("pays", 2)]
    assert tests["tests"] == 3 + more and api.get("tests", "other")["tests"] == 0
    failed = api.get(f"runs/{api.run_id('7')}")["failed_tests"]
    assert {test["name"].split("::")[-1]: test["known_flaky"] for test in failed} == {"pays": True, "adds": False}


def test_risky_changes_and_hotspots(api):
    repo = Repo(api.portent.folder / "repo")
    repo.commit("Start", {"src/cart.c": code("a"), "src/tax.c": code("b")})
    small = repo.commit("Fix crash in the cart", {"src/cart.c": code("a", 11)})
    large = repo.commit("Rework tax for hunter2-secret-value", {"src/tax.c": code("c", 400)})
    told = [api.portent.json("risk", commit, cwd=repo.folder, env={"API_TOKEN": "hunter2-secret-value"})
            for commit in (small, small, large)]
    (repo.folder / "src/cart.c").write_text("not committed\n")
    api.portent.run("risk", cwd=repo.folder)
    hotspots = api.portent.json("commits", "hotspots", cwd=repo.folder)["hotspots"]
    api.portent.run("commits", "hotspots", "--path", "src/tax.c", cwd=repo.folder)
    api.publish()
    first, second = api.get("changes")["changes"]
    assert (first["commit"], first["base"], second["commit"]) == (large, small, small)
    assert first["probability"] == pytest.approx(told[2]["risk"]) and first["reasons"] == told[2]["reasons"]
    assert first["subject"].startswith("Rework tax") and "hunter2" not in first["subject"]
    assert api.get("hotspots")["hotspots"] == hotspots and hotspots[0]["path"] == "src/cart.c"
    assert api.get("changes", "other")["changes"] == api.get("hotspots", "other")["hotspots"] == []


def test_triage_agrees_with_the_commands(api):
    rows = [{**row, "title": row["title"] + (" question" if n % 3 == 0 else ""),
             "resolution": "Invalid" if n % 3 == 0 else "Fixed"} for n, row in enumerate(filler(600))]
    rows += [{"id": "A", "title": "Checkout crashes", "description": TRACE, "resolution": "Fixed"},
             {"id": "B", "title": "Crash at checkout", "description": TRACE}, {"id": "C", "title": "A question"}]
    api.portent.run("defects", "import", write_reports(api.portent, rows))
    api.publish()
    page = api.get("defects", limit=1)
    [newest], [older] = page["reports"], api.get("defects", before=page["next"])["reports"]
    told = {row["question"]: row for row in api.portent.json("defects", "triage", "C")["reports"]}
    assert newest["invalid"]["probability"] == pytest.approx(told["invalid"]["probability"])
    assert newest["invalid"]["probability"] > 0.5 > older["invalid"]["probability"] and newest["bad_fix"] is None
    assert older["similar"] == [{**match, "likeness": pytest.approx(match["likeness"])}
                                for match in api.portent.json("defects", "similar", "B", "--limit", 3)["matches"]]
    assert older["similar"][0]["id"] == api.get("defects", state="fixed", limit=1)["reports"][0]["id"] == "A"
    assert {match["id"] for match in api.get("defects/search", q="checkout")["matches"]} == {"A", "B"}
    assert [match["id"] for match in api.get("defects/search", q="#B", limit=2)["matches"]] == ["B", "A"]
    assert api.get("defects/search", "other", q="checkout")["matches"] == []

    report = {"title": "Saving the basket crashes", "description": TRACE + "token ghp_" + "a1B2" * 9}
    predicted = api.post("defects/predict", report)
    assert predicted["id"] is None and predicted["similar"][0]["id"] in "AB"
    assert api.get("defects", limit=1)["reports"] == [newest]
    assert api.post("defects", {**report, "id": 900})["similar"][0]["id"] in "AB"
    assert api.post("defects", {"id": 900, "title": "Basket ghp_" + "a1B2" * 9})["id"] == "900"
    stored = api.get("defects")["reports"]
    assert [report["id"] for report in stored] == ["900", "C", "B"] and "a1B2" not in stored[0]["title"]
    assert api.post("defects", {"id": "A", "title": "Checkout fails"})["resolution"] == "fixed"


def test_a_bad_report_is_refused(api):
    for body, word in [({"id": "1"}, "title"), ({"title": "Crash"}, "id"), ({"id": "1", "title": ["x"]}, "string")]:
        assert word in api.post("defects", body, status=400)["error"]
    assert api.get("defects")["reports"] == []


def test_rows_are_predicted_as_by_the_command(portent, serve):
    rows = [{"file": f"f{n}.c", "lines": n * 7 % 100, "team": "ab"[n % 2], "bug": int(n * 7 % 100 > 60)}
            for n in range(100)]
    table = io.StringIO()
    writer = csv.DictWriter(table, rows[0])
    writer.writeheader()
    writer.writerows(rows)
    write(portent, "table.csv", table.getvalue())
    portent.run("model", "train", "table.csv", "--label", "bug", "--learner", "tree", "-o", "bugs.model")
    api = Api(portent, serve("--table-model", "bugs.model"))
    [model] = api.get("models")["models"]
    assert (model["name"], model["label"]) == ("bugs", "bug") and "lines" in model["columns"]

    def predict(body, kind="application/json", **options):
        return api.post("models/bugs/predict", body, headers={"Content-Type": kind}, **options)

    told = portent.json("model", "predict", "bugs.model", "table.csv")
    assert predict(table.getvalue(), "text/csv") == predict(json.dumps(rows)) == told
    assert predict(json.dumps(rows[9], indent=2))["predictions"] == [{**told["predictions"][9], "row": 1}]
    assert "lines" in predict('{"size": 3}', status=400)["error"]
    for body in ('{"lines": "many", "team": "a"}', "", "[{", b"\x1f\x8b\x08"):
        predict(body, status=400)
    assert "--table-model" in api.post("models/other/predict", rows[0], status=404)["error"]
    assert "table.csv" in portent.error("serve", "--listen", "127.0.0.1:0", "--table-model", "table.csv")
