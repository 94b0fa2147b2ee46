"""A small repository that holds every file, job and run that the manual's examples name."""
import datetime
import random
import subprocess

from repositories import Repo, code
from runners import write_report
from study_runs import write_runs

BUG = "src/ledger.c:41:12: error: 'totl' undeclared\n"
GREEN = "".join(f"cc -c src/part{number}.c\n" for number in range(811))
WORDS = "cart total refund till voucher search price stock tax label order receipt".split()

SOURCES = {
    ".gitignore": ["/build", "/cache", "__pycache__"],
    "Makefile": ["all test check:", "\t@echo 4 tests passed"],
    "pytest.ini": ["[pytest]", "testpaths = t"],
    "t/test_cart.py": [f"def test_{word}(): pass" for word in WORDS],
    "package.json": ['{"jest": {"transform": {}, "cacheDirectory": "cache"}}'],
    "cart.test.js": ["test('adds', () => {});"],
    "spec/cart_spec.rb": ["describe('cart') { it('adds') { } }"],
    "CMakeLists.txt": ["cmake_minimum_required(VERSION 3.20)", "project(shop NONE)", "enable_testing()",
                       "add_test(NAME cart COMMAND true)"],
    "go.mod": ["module shop", "go 1.19"],
    "cart/cart_test.go": ["package cart", 'import "testing"', "func TestAdds(t *testing.T) {}"],
}


def write(folder, name, text):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text)


def write_table(folder, name, header, rows):
    write(folder, name, "".join(",".join(map(str, row)) + "\n" for row in [header.split(), *rows]))


def day(number):
    return datetime.date(2023, 1, 1) + datetime.timedelta(number)


def add_commits(folder):
    repo = Repo(folder)
    repo.commit("Start", SOURCES)
    for word in WORDS:
        added = repo.commit(f"feat: add the {word}", {f"src/{word}.c": code(word)})
        repo.commit(f"fix: a crash in the {word}\n\nFixes: {added}", {f"src/{word}.c": code(word, 9) + ["check();"]})


def add_tables(folder):
    choose = random.Random(1)

    def changes(first_day):
        sizes = [choose.randrange(1, 400) for _ in range(90)]
        return [(day(first_day + row), lines, choose.choice(["payments", "search"]), int(choose.gauss(lines, 90) > 250))
                for row, lines in enumerate(sizes)]

    for name, first_day in ("fixes", 0), ("newer", 100), ("open", 200):
        write_table(folder, f"{name}.csv", "date lines team went_bad", changes(first_day))
    for name, first_day in ("builds", 100), ("other", 0), ("third", 0):
        write_table(folder, f"{name}.csv", "date lines team failed", changes(first_day))
    write_table(folder, "commits.csv", "sha message", [("a1", "Fix a crash in the till")])
    write_table(folder, "jira.csv", "key summary created resolution duplicate_of",
                [(f"APP-{number}", " ".join(choose.sample(WORDS, 4)), day(number), "Fixed", "APP-101" * (number == 110))
                 for number in range(100, 121)])
    write_table(folder, "history.csv", "build test outcome",
                [(build, word, "fail" if word == "tax" else "pass") for build in range(3) for word in WORDS])
    write_table(folder, "changes.csv", "build file", [(1, "src/tax.c")])


def add_logs(folder):
    for name in "last-green.log", "green/1.log":
        write(folder, name, GREEN)
    for name in "build.log", "red/1.log":
        write(folder, name, GREEN + BUG)
    (folder / "history").mkdir()
    for place, count in (folder, 60), (folder / "history", 3):
        write_runs(place, count)
    for place in ".", "archive/build-1", "target/surefire-reports", "build/test-results", "TestResults":
        (folder / place).mkdir(parents=True, exist_ok=True)
        for name in "junit.xml", "report.xml":
            write_report(folder / place, name)


def lay_out(portent):
    folder = portent.folder / "shop"
    add_commits(folder)
    add_tables(folder)
    add_logs(folder)
    store = ("--store", folder / ".portent/store.db")
    portent.run("logs", "import", "runs.csv", *store, cwd=folder)
    for job, run in ("nightly", "1"), ("CI/Unit tests", "2"), ("test", "1042"), ("unit-tests", "3f9a1c"):
        portent.run("watch", "--job", job, "--run", run, "--outcome", "fail", *store, input=GREEN + BUG, cwd=folder)
    for name in "runner-1/store.db", "artifact/store.db":
        portent.run("watch", "--store", name, "--", "true", cwd=folder)
    portent.run("model", "train", "fixes.csv", "--label", "went_bad", "--ignore", "date", "-o", "bugs.model",
                cwd=folder)
    for command in ("cmake -B build", "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes "
                    "-keyout key.pem -out chain.pem -subj /CN=localhost"):
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder
