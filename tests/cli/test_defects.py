"""Defect reports: exports, duplicates, triage and the replay."""
import csv
import datetime
import json
import random
import subprocess

import pytest

TEMPLATE = "Steps to reproduce\nExpected behaviour\nActual behaviour\nPlease attach your logs and version\n"
TRACE = "java.lang.NullPointerException: cart is null\n  at shop.CartStore.saveBasket(CartStore.java:41)\n"
WORDS = [first + "a" + rest for first in "bdfghklmnprstvw" for rest in ("ndor", "mpal", "rvix", "ltok", "zbun")]


def write_reports(portent, rows, name="reports.csv"):
    columns = ["id", "created", "title", "description", "resolution", "duplicate_of", "bad_fix", "component", "os"]
    with open(portent.folder / name, "w", newline="") as file:
        writer = csv.DictWriter(file, columns)
        writer.writeheader()
        for day, row in enumerate(rows):
            writer.writerow({"id": day + 1, "created": datetime.date(2020, 1, 1) + datetime.timedelta(day), **row})
    return name


def filler(count, seed=1):
    rng = random.Random(seed)
    return [{"title": " ".join(rng.sample(WORDS, 3)), "description": TEMPLATE + " ".join(rng.sample(WORDS, 8))}
            for _ in range(count)]


def similar(portent, *words):
    return portent.json("defects", "similar", *words)["matches"]


@pytest.fixture
def shop(portent):
    rows = filler(40) + [
        {"id": "A", "title": "Checkout crashes", "description": TEMPLATE + TRACE, "resolution": "Fixed"},
        {"id": "B", "title": "Payment page hangs", "description": TEMPLATE, "duplicate_of": "A"},
        {"id": "C", "title": "Spinner never stops after voucher", "description": TEMPLATE, "duplicate_of": "B"}]
    assert portent.json("defects", "import", write_reports(portent, rows))["added"] == 43
    return portent


def test_a_chain_leads_to_its_fixed_original(shop):
    match = similar(shop, "--title", "voucher spinner never stopping")[0]
    assert (match["id"], match["via"], match["possible_regression"]) == ("A", "C", True)
    assert {"voucher", "spinner"} <= set(match["words"])


def test_identifiers_are_split(shop):
    assert similar(shop, "--title", "checkout: null pointer in cart_store save basket")[0]["id"] == "A"


def test_template_text_alone_matches_nothing(shop):
    assert similar(shop, "--title", "Wrong colour", "--text", TEMPLATE) == []


def test_a_report_is_not_its_own_duplicate(shop):
    assert not {"A", "B", "C"} & {match["id"] for match in similar(shop, "A")}
    assert "no report Z" in shop.error("defects", "similar", "Z")


def test_a_failed_run_finds_its_defect(shop):
    shop.run("watch", "--job", "test", "--outcome", "fail", input="running\n" + TRACE)
    assert similar(shop, "--job", "test")[0]["id"] == "A"
    assert "A (fixed; a possible regression) Checkout crashes" in shop.run("verdict").stdout


def test_importing_again_updates(shop):
    assert shop.json("defects", "import", "reports.csv") == {"added": 0, "updated": 0, "unchanged": 43}
    rows = [{"id": "1", "title": "Printer eats invoices"}, {"id": "D", "title": "Search ignores umlauts"}]
    assert shop.json("defects", "import", write_reports(shop, rows)) == {"added": 1, "updated": 1, "unchanged": 0}
    assert similar(shop, "--title", "invoices eaten by printer")[0]["id"] == "1"
    assert similar(shop, "--title", "umlauts ignored in search")[0]["id"] == "D"


def test_merged_reports_can_be_found(shop):
    shop.run("merge", shop.store, "--store", "joined.db")
    assert similar(shop, "--store", "joined.db", "--text", TRACE)[0]["id"] == "A"


def test_a_secret_is_not_stored(portent):
    row = {"title": "Login with hunter2-hunter2", "description": "https://u:pw-12345@x.example"}
    name = write_reports(portent, [row])
    portent.run("defects", "import", name, env={"API_TOKEN": "hunter2-hunter2"})
    assert b"hunter2" not in portent.store.read_bytes() and b"pw-12345" not in portent.store.read_bytes()


def jira(key, title, **fields):
    fields.update(summary=title, created="2024-03-01T10:00:00.000+0100")
    return {"id": "9" + key[-1], "key": key, "fields": fields}


def forge_issue(number_key, number, title, **more):
    return {"id": 900 + number, number_key: number, "title": title, "created_at": "2024-03-01T10:00:00Z", **more}


DOCUMENT = {"type": "doc", "content": [{"type": "paragraph", "content": [{"type": "text", "text": "toner leaks"}]}]}
EXPORTS = {
    "jira.csv": ("P-1", "Summary,Issue key,Issue id,Resolution,Created,Labels,Labels,Description,"
                 "Outward issue link (Duplicate)\nPrinter,P-1,91,Done,01/Mar/24 9:05 AM,a,b,ink,\n"
                 "Mess,P-2,92,Duplicate,02/Mar/24 1:05 PM,,,toner leaks,P-1\nGenerated at noon using Jira,,,,,,,,\n"),
    "jira.json": ("P-1", {"issues": [
        jira("P-1", "Printer", resolution={"name": "Done"}, resolutiondate="2024-03-02T10:00:00.000+0100"),
        jira("P-2", "Mess", description=DOCUMENT,
             issuelinks=[{"type": {"name": "Duplicate"}, "outwardIssue": {"key": "P-1"}}])]}),
    "bugzilla.csv": ("1", "Bug ID;Summary;Status;Resolution;Changed;Duplicate of\n"
                     "1;Printer;RESOLVED;FIXED;2024-03-01 10:00;\n"
                     "2;toner leaks;RESOLVED;DUPLICATE;2024-03-02 10:00;1\n"),
    "bugzilla.json": ("1", {"bugs": [
        {"id": 1, "summary": "Printer", "creation_time": "2024-03-01T10:00:00Z", "resolution": "FIXED"},
        {"id": 2, "summary": "Mess", "creation_time": "2024-03-02T10:00:00Z", "resolution": "DUPLICATE", "dupe_of": 1,
         "comments": [{"text": "toner leaks"}]}]}),
    "github.json": ("1", [forge_issue("number", 1, "Mess", body="toner leaks", state="closed"),
                          forge_issue("number", 2, "toner leaks", pull_request={"url": "x"})]),
    "gitlab.json": ("1", [forge_issue("iid", 1, "Printer", description="ink", state="closed"),
                          forge_issue("iid", 2, "Mess", description="toner leaks", state="closed",
                                      _links={"closed_as_duplicate_of": "https://git.example/projects/5/issues/1"})]),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_exports_need_no_map(portent, name):
    original, content = EXPORTS[name]
    (portent.folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
    portent.run("defects", "import", name)
    [match] = similar(portent, "--text", "toner leaks")
    assert (match["id"], match["resolution"]) == (original, "fixed")


def test_any_table_by_a_map(portent):
    (portent.folder / "t.csv").write_text("Ref,Headline,Raised\n7,=toner leaks,2024-03-01\n8,ink,2024-03-02\n")
    assert "--map id=COLUMN" in portent.error("defects", "import", "t.csv")
    portent.run("defects", "import", "t.csv", "--map", "id=Ref", "--map", "title=headline", "--map", "created=Raised")
    assert portent.rows("defects", "similar", "--title", "toner leaks")[0]["title"] == "'=toner leaks"


def test_triage_learns_what_it_can_and_admits_the_rest(portent):
    rows, rng = filler(600), random.Random(2)
    for row in rows:
        row["resolution"] = rng.choice(["Not A Bug", "Fixed", "Fixed"])
        row["description"] += " howto" * (row["resolution"] == "Not A Bug")
        if row["resolution"] == "Fixed":
            row["bad_fix"] = int(rng.random() < 0.4)
            row["description"] += " deadlock" * row["bad_fix"]
        if rng.random() < 0.12:  # nothing in the text foretells this
            row.update(resolution="Duplicate", bad_fix=None)
    portent.run("defects", "import", write_reports(portent, rows))

    result = portent.json("defects", "triage", "--title", "howto " + WORDS[0], "--text", TEMPLATE)
    duplicate, invalid = result["reports"]
    assert duplicate["probability"] is None and "cannot tell" in duplicate["reasons"][0]
    assert invalid["probability"] > 0.7 and invalid["reasons"][0] == 'the word "howto"'
    assert [test["can_tell"] for test in result["backtests"]] == [False, True, True]
    for bad in 0, 1:
        number = max(n for n, row in enumerate(rows, 1) if row.get("bad_fix") == bad)
        [fix] = portent.json("defects", "triage", number)["reports"]
        assert fix["question"] == "bad_fix" and round(fix["probability"]) == bad

    before = portent.json("defects", "triage", 300)["reports"]
    copies = [{**rows[299], "id": f"copy{n}", "created": "2024-01-01"} for n in range(15)]  # too few to train again
    portent.run("defects", "import", write_reports(portent, copies))
    after = portent.json("defects", "triage", 300)["reports"]
    assert after[-1]["probability"] == pytest.approx(before[-1]["probability"], abs=0.02)


def test_bad_fixes_are_learned_from_fields_that_matter_only_together(portent):
    rows, rng = filler(1500), random.Random(3)
    for row in rows:
        row.update(resolution="Fixed", component=rng.choice(["ui", "net"]), os=rng.choice(["mac", "linux"]))
        row["bad_fix"] = int((row["component"] == "ui") == (row["os"] == "mac"))
    portent.run("defects", "import", write_reports(portent, rows))
    for number in range(1490, 1500):
        [fix] = portent.json("defects", "triage", number)["reports"]
        assert round(fix["probability"]) == rows[number - 1]["bad_fix"]


def test_replay_sees_only_the_past(portent):
    rows = filler(200)
    for number in range(101, 201, 2):
        rows[number - 1] = {"title": rows[number - 60]["title"], "description": rows[number - 60]["description"],
                            "duplicate_of": number - 59}
    rows[9]["duplicate_of"], rows[149] = 150, {**rows[9], "duplicate_of": 10}  # a later original, and a circle
    result = portent.json("defects", "replay", write_reports(portent, rows))
    assert result["duplicates"] == 51 and result["recall"][0]["at_1"] > 0.9
    assert all(int(pair["candidate"]) < int(pair["id"]) for pair in result["candidates"])
    assert not portent.store.exists()


def went_bad(portent):
    return [row[0] for row in portent.sql("SELECT id FROM defects WHERE went_bad IS NOT NULL")]


def test_a_report_that_comes_back_open_had_a_bad_fix(portent):
    for second in "Fixed", "", "Fixed":
        rows = [{"title": "one", "resolution": "Fixed"}, {"title": "two", "resolution": second}]
        portent.run("defects", "import", write_reports(portent, rows))
    assert went_bad(portent) == ["2"]


def test_a_fix_that_a_later_fix_blames_was_bad(portent):
    def git(*words):
        command = ["git", "-C", portent.folder, "-c", "user.name=Dev", "-c", "user.email=dev@team.example", *words]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    def commit(message):
        (portent.folder / "a.c").write_text(f"int limit = {len(message)};\n")
        git("add", "a.c")
        git("commit", "-m", message)

    git("init")
    commit("Start")
    commit("fix: the limit (#1)")
    commit(f"fix: the limit again (#2)\n\nFixes: {git('rev-parse', 'HEAD')}")
    name = write_reports(portent, [{"title": "limit", "resolution": "Fixed"}] * 2)
    assert portent.json("defects", "import", name, "--repo", ".")["fixes_blamed"] == 1
    portent.run("defects", "import", name)
    assert went_bad(portent) == ["1"]


def test_a_narrower_export_erases_nothing(shop):
    (shop.folder / "list.csv").write_text("id,title,changed\nA,Checkout crashes,2024-01-01\n"
                                          "B,Payment page hangs,2024-01-01\n")
    assert shop.json("defects", "import", "list.csv") == {"added": 0, "updated": 0, "unchanged": 2}
    assert went_bad(shop) == []


def test_a_status_alone_can_say_fixed(portent):
    (portent.folder / "t.csv").write_text("id,title,created,status\n1,toner leaks,2024-03-01,Done\n")
    portent.run("defects", "import", "t.csv")
    assert similar(portent, "--title", "toner leaks")[0]["resolution"] == "fixed"


@pytest.mark.parametrize("originals, expected", [([3, 3, 4, 2], "2"), ([*range(2, 51), None], "50")])
def test_a_circle_or_a_long_chain_has_one_original(portent, originals, expected):
    rows = [{"title": "toner leaks", "created": "2024-03-01", "duplicate_of": original} for original in originals]
    portent.run("defects", "import", write_reports(portent, rows))
    assert [match["id"] for match in similar(portent, "--title", "toner leaks")] == [expected]


def test_letter_case_is_folded_in_any_script(portent):
    portent.run("defects", "import", write_reports(portent, [{"title": "ошибка сохранения"}, {"title": "ink"}]))
    assert similar(portent, "--title", "ОШИБКА СОХРАНЕНИЯ")[0]["id"] == "1"


def test_a_limit_of_0_lists_all(shop):
    assert len(similar(shop, "1", "--limit", "0")) > 5
    assert len({row["id"] for row in shop.json("defects", "triage", "--limit", "0")["reports"]}) == 41


def test_two_kinds_of_report_at_once_are_refused(shop):
    assert "give one of" in shop.error("defects", "similar", "A", "--run", "3")
    assert "give either" in shop.error("defects", "triage", "A", "--title", "ink")


@pytest.mark.parametrize("content", ["[]", "[{}, {}]"])
def test_an_empty_list_of_issues_adds_nothing(portent, content):
    (portent.folder / "none.json").write_text(content)
    assert portent.json("defects", "import", "none.json")["added"] == 0


def test_a_column_named_url_is_read_but_yields_to_the_page_for_people(portent):
    (portent.folder / "a.csv").write_text("id,title,created,URL\n1,Cart is empty,2020-01-01,https://t.example/1\n")
    issue = {"number": 2, "title": "Till hangs", "created_at": "2020-01-02", "url": "https://api.t.example/2",
             "html_url": "https://t.example/2"}
    (portent.folder / "b.json").write_text(json.dumps([issue]))
    for name in ("a.csv", "b.json"):
        portent.run("defects", "import", name)
    assert portent.sql("SELECT url FROM defects ORDER BY id") == [("https://t.example/1",), ("https://t.example/2",)]
