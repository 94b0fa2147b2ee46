"""Ordering, subsets, plans, forecasts and flaky tests, from imported results."""
import subprocess

import pytest

NAMES = [f"tests/test_{area}.py::test_{verb}" for area in ("cart", "tax", "mail") for verb in ("add", "drop", "list")]
BROKEN = "tests/test_tax.py::test_drop"
TOKEN = "ghp_" + "a1B2" * 9


def store(portent, builds, *options, first=0):
    """Each build maps a test to its outcome, or to its outcome and duration."""
    rows = ["build,test,outcome,duration_s"]
    for number, build in enumerate(builds, first):
        for test, result in build.items():
            outcome, seconds = result if isinstance(result, tuple) else (result, 1)
            rows.append(f"b{number},{test},{outcome},{seconds}")
    (portent.folder / "history.csv").write_text("\n".join(rows))
    portent.run("tests", "import", "history.csv", *options)


def build(*failing):
    return {name: "fail" if name in failing else "pass" for name in NAMES}


def report(portent, outcomes, *options):
    bodies = {"pass": "", "fail": "<failure message='boom'/>", "flaky": "<flakyFailure message='slow'/>"}
    cases = "".join(f"<testcase classname='shop.Cart' name='{name}' time='1'>{bodies[outcome]}</testcase>"
                    for name, outcome in outcomes.items())
    (portent.folder / "report.xml").write_text(f"<testsuite name='{' '.join(options)}'>{cases}</testsuite>")
    portent.run("tests", "import", "report.xml", *options)


def order(portent, *options, names=NAMES):
    return portent.rows("tests", "order", "--tests", "-", *options, input="\n".join(names))


def chosen(portent, *options, **listing):
    return [row["test"] for row in order(portent, *options, **listing)]


def git(portent, *arguments):
    subprocess.run(["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *arguments], cwd=portent.folder,
                   check=True)


def start_repository(portent):
    (portent.folder / "tests").mkdir()
    for area in "cart", "tax", "mail":
        (portent.folder / f"tests/test_{area}.py").write_text("")
    git(portent, "init", "-qb", "main")
    git(portent, "add", "tests")
    git(portent, "commit", "-qm", "Start")


@pytest.fixture
def shop(portent):
    store(portent, [build()] * 6 + [build(BROKEN)] * 2)
    return portent


def test_the_failing_test_leads_with_its_reason(shop):
    rows = order(shop)
    assert (rows[0]["test"], rows[0]["reason"]) == (BROKEN, "failed in its last 2 runs")
    assert sorted(row["test"] for row in rows) == sorted(NAMES)
    assert chosen(shop, names=NAMES[::-1]) == [row["test"] for row in rows]


def test_a_quick_test_goes_before_a_slow_one(portent):
    store(portent, [{"slow": ("pass", 60), "quick": ("pass", 1)}] * 3)
    assert chosen(portent, names=["slow", "quick"]) == ["quick", "slow"]


@pytest.mark.parametrize("limit, count", [("--budget=3s", 3), ("--budget=50%", 4), ("--budget=1ms", 1),
                                          ("--budget=100%", 9), ("--confidence=10%", 1), ("--confidence=100%", 9)])
def test_a_subset_and_its_rest_are_the_whole(shop, limit, count):
    subset = chosen(shop, limit, "--save-plan=plan.json")
    assert (subset[0], len(subset)) == (BROKEN, count)
    assert sorted(subset + chosen(shop, "--plan=plan.json", "--rest")) == sorted(NAMES)


def test_new_changed_and_required_tests_are_always_in(shop):
    options = "--budget=1s", "--changed=tests/test_mail.py", "--must-run=cart*list"
    subset = chosen(shop, *options, names=[*NAMES, "fresh"])
    assert set(subset) == {"fresh", NAMES[2], *NAMES[6:]}


@pytest.mark.parametrize("branch, options", [("main", []), ("topic", []), ("topic", ["--base=main"])])
def test_committed_and_uncommitted_changes_both_count(shop, branch, options):
    start_repository(shop)
    git(shop, "checkout", "-qB", branch)
    (shop.folder / "tests/test_mail.py").write_text("committed")
    git(shop, "commit", "-qam", "Change")
    (shop.folder / "tests/test_cart.py").write_text("edited")
    assert set(chosen(shop, "--budget=1ms", *options)) == {*NAMES[:3], *NAMES[6:]}


def test_every_commit_since_the_last_build_counts(portent):
    start_repository(portent)
    store(portent, [build()] * 2)
    report(portent, {"a": "pass"}, "--run=1")
    for area in "cart", "mail":
        (portent.folder / f"tests/test_{area}.py").write_text("changed")
        git(portent, "commit", "-qam", area)
    for shard in range(2):  # a shard that has reported does not move the base for the others
        assert set(chosen(portent, "--budget=1ms")) == {*NAMES[:3], *NAMES[6:]}
        report(portent, {"a": "pass"}, "--run=2", f"--job={shard}")


def test_a_java_class_is_found_whatever_its_folders_are_named(portent):
    classes = {"sdks/java/io-kafka/src/test/java/a/OneTest.java": "a.OneTest",
               "src/test/kotlin/org/java/TwoTest.kt": "org.java.TwoTest",
               "target/test-classes/a/java/ThreeTest.class": "a.java.ThreeTest",
               "build/classes/java/integrationTest/a/FourTest.class": "a.FourTest",
               "test/java/a/FiveTest.java": "a.FiveTest", "test/a/SixTest.java": "a.SixTest"}
    done = portent.run("tests", "order", "--runner=gradle", "--tests=-", input="\n".join(classes))
    assert sorted(done.stdout.splitlines()) == sorted(f"--tests {name}" for name in classes.values())


def test_a_name_that_is_stored_redacted_or_cut_keeps_its_history(portent):
    names = [f"a.py::test_login[{TOKEN}]", f"a.py::test_long[{'x' * 2000}]", "a.py::test_plain"]
    store(portent, [dict.fromkeys(names, "fail")] * 2)
    assert {row["test"]: row["reason"] for row in order(portent, names=names)} == dict.fromkeys(
        names, "failed in its last 2 runs")


def test_a_plan_holds_no_secret_and_its_parts_still_fit(shop):
    names = [*NAMES, f"a.py::test_login[{TOKEN}]"]
    first = chosen(shop, "--save-plan=plan.json", "--shard=1/2", names=names)
    assert TOKEN not in (shop.folder / "plan.json").read_text()
    assert "add --tests" in shop.error("tests", "order", "--plan=plan.json")
    assert sorted(first + chosen(shop, "--plan=plan.json", "--shard=2/2", names=names)) == sorted(names)


def test_parts_of_a_saved_plan_fit_whatever_the_store_holds(shop):
    subset = chosen(shop, "--budget=5s", "--save-plan=plan.json")
    shop.store.write_text("not a store")
    parts = [shop.run("tests", "order", "--plan=plan.json", "--names", f"--shard={shard}/2", *rest).stdout.split()
             for rest in ([], ["--rest"]) for shard in (1, 2)]
    assert [len(part) for part in parts] == [3, 2, 2, 2]
    assert sorted(parts[0] + parts[1]) == sorted(subset)
    assert sorted(sum(parts, [])) == sorted(NAMES)


def test_shards_without_a_plan_fit_whatever_history_each_runner_has(portent):
    names = [f"test_{number}" for number in range(30)]
    store(portent, [{name: ("pass", 1 + place * place) for place, name in enumerate(names)}] * 2)
    (portent.folder / "broken.db").write_text("not a store")
    parts = [chosen(portent, f"--shard={shard}/3", f"--store={path}", names=names)
             for shard, path in enumerate([portent.store, "new.db", "broken.db"], 1)]
    assert all(parts) and sorted(sum(parts, [])) == sorted(names)


def test_the_rest_needs_a_plan(shop):
    assert "--save-plan" in shop.error("tests", "order", "--tests=-", "--budget=1%", "--rest", input="a\n")


def test_a_stale_plan_is_refused_or_follows_the_listing(shop):
    order(shop, "--budget=2s", "--save-plan=plan.json", "--commit=aaaa", "--changed=README")
    assert "make a new plan" in shop.error("tests", "order", "--plan=plan.json", "--commit=bbbb")
    assert chosen(shop, "--plan=plan.json", names=[BROKEN, NAMES[0], "fresh"]) == ["fresh", BROKEN]
    assert len(chosen(shop, "--plan=plan.json", "--commit=bbbb")) == len(NAMES)
    (shop.folder / "plan.json").write_text('{"portent_plan": 1, "method": "local", "tests": []}')
    assert "not a whole plan" in shop.error("tests", "order", "--plan=plan.json")


@pytest.mark.parametrize("content, why", [(None, "no history yet"), ("not a store", "store cannot be read")])
def test_everything_runs_without_a_usable_history(portent, content, why):
    if content:
        portent.store.write_text(content)
    done = portent.run("tests", "order", "--tests=-", "--names", "--budget=1%", input="\n".join(NAMES))
    assert sorted(done.stdout.split()) == sorted(NAMES)
    assert why in done.stderr and "0 of 9 tests matched" in done.stderr


def test_no_list_or_an_empty_one_is_never_a_subset(shop):
    assert shop.error("tests", "order", "--tests=-", input="\n")
    assert "--tests" in shop.error("tests", "order", "--budget=10%")
    assert "I/N" in shop.error("tests", "order", "--shard=3/2")


def test_new_cases_and_renamed_tests_inherit(portent):
    store(portent, [{**build(BROKEN), "tests/test_sum.py::test_sum[1]": ("fail", 7)}] * 3)
    names = [name.replace(BROKEN, BROKEN + "_item") for name in NAMES] + ["tests/test_sum.py::test_sum[2]"]
    rows = {row["test"]: row for row in order(portent, names=names)}
    assert rows[BROKEN + "_item"]["reason"] == "new, and like a test that failed in its last 3 runs"
    assert float(rows[names[-1]]["duration"]) == 7 and "failed" in rows[names[-1]]["reason"]


def test_random_names_are_grouped_and_forgotten(portent):
    def builds(numbers):
        return [{f"a.js::saves user {n * 7919 + i:08x}": "pass" for i in range(20)} for n in numbers]

    def memory_size():
        return portent.sql("SELECT length(data) FROM test_memories")[0][0]

    store(portent, builds(range(18)))
    size = memory_size()
    store(portent, builds(range(18, 98)), first=18)
    assert memory_size() < size * 1.3
    done = portent.run("tests", "order")
    assert "20 test names seem to hold random values" in done.stderr and "20 chosen" in done.stderr


def test_the_memory_is_only_a_cache(shop):
    store(shop, [build(NAMES[0]), build(), build(NAMES[3])], first=8)
    before = order(shop)
    for change in ("UPDATE test_memories SET data = x'00'", "DELETE FROM test_memories"):
        assert shop.sql(change + " RETURNING 1") == [(1,)]
        assert order(shop) == before


def test_a_branch_never_teaches_the_default_branch(portent):
    report(portent, {"a": "pass", "b": "pass"}, "--run=1", "--branch=main")
    report(portent, {"a": "pass", "b": "fail"}, "--run=2", "--branch=topic")
    assert portent.rows("tests", "order", "--branch=topic")[0]["reason"] == "failed in its last run"
    assert {row["reason"] for row in portent.rows("tests", "order", "--branch=main")} == {"never failed in 1 run"}


def test_a_late_shard_joins_its_build(portent):
    for run in range(4):
        report(portent, {"a": "pass"}, f"--run={run}", "--job=one")
    report(portent, {"a": "fail", "b": "pass"}, "--run=0", "--job=two")
    reasons = {row["test"]: row["reason"] for row in portent.rows("tests", "order")}
    assert reasons["shop.Cart::a"].startswith("failed 4 runs ago (1 of 4 in all)")
    assert portent.rows("tests", "flaky") == []


def test_flaky_tests_come_with_their_evidence(portent):
    store(portent, [{"blinks": outcome, "fixed": "pass"} for outcome in ["pass", "fail"] * 3 + ["pass"]])
    run = ("--run=7", "--job=unit", "--commit=abc", "--changed=README")
    report(portent, {"retried": "flaky", "rerun": "fail", "broken": "fail"}, *run)
    report(portent, {"rerun": "pass", "broken": "fail"}, *run, "--attempt=2")
    evidence = {row["test"]: (row["passed_on_retry"], row["passed_on_same_commit"], row["lone_failures"])
                for row in portent.rows("tests", "flaky")}
    assert evidence == {"shop.Cart::retried": ("1", "0", "0"), "shop.Cart::rerun": ("0", "1", "0"),
                        "blinks": ("0", "0", "3")}


def test_the_forecast_follows_the_recent_builds(portent):
    store(portent, [build()] * 12)
    assert portent.json("tests", "forecast")["probability"] < 0.15
    store(portent, [build(BROKEN)] * 4, first=12)
    forecast = portent.json("tests", "forecast")
    assert forecast["probability"] > 0.6 and forecast["tests"][0]["test"] == BROKEN


def test_prune_keeps_what_was_learned(shop):
    before = order(shop)
    assert shop.json("prune", "--keep-runs=3")["test_builds_removed"] == 5
    assert order(shop) == before


def test_a_plan_never_replaces_its_listing(portent):
    (portent.folder / "tests.txt").write_text("a\nb\n")
    assert "is an input" in portent.error("tests", "order", "--tests=tests.txt", "--save-plan=./tests.txt")
    portent.run("tests", "order", "--tests=tests.txt", "--save-plan=plan.json")
    portent.run("tests", "order", "--plan=plan.json", "--save-plan=plan.json")
