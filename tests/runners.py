"""Runners with empty disks, and a team's story told both to them and to one local store."""
import itertools
import os
import random
import re
import subprocess

BUG = "src/main.c:3:9: error: 'total' undeclared\n"
NOISE = "ERROR: cache entry not found, retry 1\n"
USUAL = "".join(f"compiling module {word}\n" for word in ("parser", "lexer", "printer", "checker", "linker"))


class Runner:
    """The program with --server. Without `disk`, each command starts in an empty store folder."""
    numbers = itertools.count()

    def __init__(self, portent, url, disk=None, **env):
        self.portent, self.disk, self.env = portent, disk, {"PORTENT_SERVER": url, **env}

    def __getattr__(self, name):
        def call(*words, env=None, **options):
            store = self.portent.folder / "disks" / (self.disk or str(next(self.numbers))) / "store.db"
            return getattr(self.portent, name)(*words, env={"PORTENT_STORE": str(store), **self.env, **(env or {})},
                                               **options)
        return call


def write_runs(folder, runs, name="runs.csv"):
    """Each run is (job, name, outcome, text, branch, commit)."""
    rows = ["job,run,outcome,branch,commit,started_at,path"]
    for job, run, outcome, text, branch, commit in runs:
        (folder / f"{job}-{run}.log").write_text(USUAL + text)
        rows.append(f"{job},{run},{outcome},{branch},{commit},2024-03-01T00:{run:02}:00Z,{job}-{run}.log")
    (folder / name).write_text("\n".join(rows) + "\n")
    return name


def write_report(folder, name, failing=()):
    cases = "".join(f'<testcase classname="shop" name="{test}" time="{len(test)}">'
                    + ('<failure message="boom"/>' if test in failing else "") + "</testcase>"
                    for test in ("cart", "pay", "search", "voucher"))
    (folder / name).write_text(f'<testsuite name="{name}">{cases}</testsuite>')
    return name


def write_defects(folder, title="error: 'total' undeclared in src/main.c", resolution=""):
    choose = random.Random(1)
    words = [first + rest for first in "bdfghklm" for rest in ("andor", "ampal", "arvix", "altok")]
    rows = [f"{day},2020-01-{day:02},{' '.join(choose.sample(words, 4))},,Fixed" for day in range(1, 28)]
    rows.append(f"A,2020-02-01,{title},{title},{resolution}")
    (folder / "defects.csv").write_text("\n".join(["id,created,title,description,resolution", *rows]) + "\n")
    return "defects.csv"


class Twins:
    """Gives each command to one local store and to a fresh runner, and requires the same of both."""
    # What the clock decides, and the link to a run's page, which only a server has.
    APART = re.compile(r'20(?!2[04])\d\d-\d\d-\d\d[T ][\d:.]+Z?|"(duration|seconds)": [\d.e-]+|\b[\d.]+ m?s\b'
                       r'|"page": (null|"[^"]*")')

    def __init__(self, portent, url):
        self.local, self.team, self.folder = portent, Runner(portent, url), portent.folder

    def __call__(self, line, *more, **options):
        said = [side.run(*line.split(), *more, status=None, **options) for side in (self.local, self.team)]
        local, team = ((done.returncode, self.APART.sub("", done.stdout), self.APART.sub("", done.stderr))
                       for done in said)
        assert team == local and local[0] == 0, line
        return local[1] + local[2]


def story_of_logs(both):
    history = [("test", run, "fail" if run % 5 == 3 else "pass", BUG if run % 5 == 3 else "", "main", f"c{run:03}")
               for run in range(20)]
    history += [("test", 20, "fail", BUG, "topic", "d001"), ("test", 21, "pass", "", "topic", "d001"),
                ("lint", 22, "fail", NOISE, "main", "c019"), ("check", 23, "pass", "", "main", "c019")]
    both("logs import", write_runs(both.folder, history))
    assert '"already_stored": 24' in both("logs import runs.csv --format json")
    both("logs list --format json")
    both("logs list --job test --outcome fail --limit 2")
    assert BUG in both("logs show 8 --job test")
    assert '"earlier_count": 4' in both("explain --job test --format json")
    both("explain --run 8")
    both("explain test-3.log --job test --format json")
    assert "flake" in both("verdict 20 --format json")
    both("logs replay --job test --format csv")

    both("logs mute", "ERROR: cache entry not found, retry 1")
    muted = both("explain --job lint --format json")
    both("logs mute --remove", "ERROR: cache entry not found, retry 1")
    assert both("explain --job lint --format json") != muted
    both("logs mark pass 18")
    both("logs mark fail 18")
    both("logs mark cancelled 13")
    both("logs cause 18 2 right")
    both("explain --run 18 --format json")
    both("logs alias check lint")
    both("logs list --job check --format csv")
    both("logs alias --remove check")
    both("logs alias")


def story_of_watching(both):
    def watch(run, outcome, text, *more):
        return both(f"watch --job test --branch main --run {run} --commit e{run} --outcome {outcome}", *more,
                    input=text)
    for run in range(5):
        watch(run, "pass", USUAL)
    watch(5, "fail", USUAL + BUG)
    assert "failed the same way" in watch(6, "fail", USUAL + BUG, "--branch", "topic")
    watch(7, "pass", USUAL, "--step", "build")
    watch(7, "fail", BUG, "--step", "check")
    assert both("logs show 7") == USUAL + BUG
    both("logs list --format json")
    both("verdict 6 --format json")


def story_of_tests(both):
    for build, failing in enumerate([(), ("pay",), (), ("cart",), (), ()]):
        both(f"tests import --job test --branch main --run {build} --commit c{min(build, 3)} --changed a{build}.c",
             write_report(both.folder, f"{build}.xml", failing))
    again = both("tests import 5.xml --job test --branch main --run 5 --commit c3 --format json")
    assert '"already_stored": 1' in again
    both("tests import --job test --branch topic --run 9 --commit d", write_report(both.folder, "9.xml", ("cart",)))
    both("tests order --branch main --changed a1.c --format json")
    both("tests order --branch topic --format json")
    both("tests order --source project:default --format csv")
    both("tests forecast --changed a1.c --format json")
    assert "cart" in both("tests flaky --format json")
    both("logs import", write_runs(both.folder, [("test", 9, "fail", BUG, "topic", "d")]))
    assert "Every test that failed is known to be flaky" in both("verdict 9 --format json")


def story_of_defects(both):
    both("defects import", write_defects(both.folder))
    assert '"unchanged": 28' in both("defects import defects.csv --format json")
    both("defects similar A --format json")
    both("logs import", write_runs(both.folder, [("test", 1, "fail", BUG, "main", "c")]))
    assert "undeclared in" in both("defects similar --job test")
    assert "undeclared in" in both("verdict --format json")
    both("defects import", write_defects(both.folder, resolution="Fixed"))
    assert '"updated": 1' in both("defects import --format json", write_defects(both.folder, "Voucher spinner", "Open"))
    assert "open" in both("defects similar --title", "voucher spinner")
    both("defects triage A --format csv")


def story_of_commits(both):
    env = {"PATH": os.environ["PATH"], "HOME": str(both.folder)}
    git = ["git", "-C", both.folder, "-c", "user.name=Dev", "-c", "user.email=dev@team.example"]
    subprocess.run([*git, "init", "-qb", "main"], env=env, check=True)
    ci = {"GITLAB_CI": "true", "CI_COMMIT_REF_NAME": "main", "CI_DEFAULT_BRANCH": "main"}
    for number in range(5):
        (both.folder / "main.c").write_text(f"int total = {number};\n")
        for words in ["add", "main.c"], ["commit", "-qm", "Fix a crash" if number % 2 else "Add a total"]:
            subprocess.run(git + words, env=env, check=True)
        if number > 2:
            both("risk HEAD --format json", env=ci)
    both("commits list --format csv")
    both("commits hotspots --format csv")
    both("risk replay --format csv")


STORIES = [story_of_logs, story_of_watching, story_of_tests, story_of_defects, story_of_commits]
