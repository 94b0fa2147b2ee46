"""The threaded code at work, for ./dev test --threads. A race ends the program with the sanitizer's status."""
import random
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from ci_services import Build, GitHub, GitLab, Jenkins, Storage
from editing import SOURCE, Editor, Project
from runners import BUG, NOISE, Runner, write_defects, write_report, write_runs

THREADS = "--threads", 4


def write_table(folder, count):
    choose = random.Random(1)
    places = ["".join(choose.choices("bdklmnaeiou", k=6)) for _ in range(count // 40)]
    rows = [(choose.random(), choose.choice("abcdef"), choose.choice(["crash", "typo", "slow"])) for _ in range(count)]
    (folder / "t.csv").write_text("size,kind,title,bug\n" + "".join(
        f"{size},{kind},a {word} in {choose.choice(places)},{int(size + choose.random() / 2 > 0.8)}\n"
        for size, kind, word in rows))
    return "t.csv"


@pytest.mark.parametrize("learner, params, rows", [
    ("boosting", "trees=4", 30000), ("forest", "trees=8", 3000), ("logistic", "", 3000),
    ("mlp", "epochs=1 batch=256", 3000), ("knn", "", 1000), ("rbf-svm", "", 600), ("blend", "", 3000)])
def test_learners(portent, learner, params, rows):
    table = write_table(portent.folder, rows)
    portent.run("model", "train", table, "--label", "bug", "--learner", learner, "-o", "m",
                *(("--param", params) if params else ()), *THREADS)
    assert len(portent.rows("model", "predict", "m", table, *THREADS)) == rows


@pytest.mark.parametrize("learner, columns", [("boosting", "size,kind"), ("boosting", "size,title"),
                                              ("logistic", "size,title"), ("knn", "size")])
def test_many_dense_and_sparse_rows(portent, learner, columns):
    table = write_table(portent.folder, 70000)
    portent.run("model", "train", table, "--label", "bug", "--learner", learner, "--features", columns, "-o", "m",
                *(("--text", "title") if "title" in columns else ()),
                *(("--param", "trees=3") if learner == "boosting" else ()), *THREADS)
    assert len(portent.rows("model", "predict", "m", table, "--reasons", 0, *THREADS)) == 70000


def test_comparison_and_swarm(portent):
    learning = write_table(portent.folder, 200), "--label", "bug", "--learner", "tree", *THREADS
    assert "tree" in {row["learner"] for row in portent.rows("model", "compare", *learning)}
    portent.run("model", "train", *learning, "--resample", "sso-smote-sso", "-o", "m")


@pytest.mark.parametrize("method", ["ser", "kmm"])
def test_transfer(portent, method):
    (portent.folder / write_table(portent.folder, 1500)).rename(portent.folder / "source.csv")
    portent.run("model", "train", write_table(portent.folder, 200), "--label", "bug", "--source", "source.csv",
                "--transfer", method, "-o", "m", *THREADS)
    assert len(portent.rows("model", "predict", "m", "t.csv", *THREADS)) == 200


def test_study_and_retraining(portent):
    folder = portent.folder / "logs/team"
    folder.mkdir(parents=True)
    runs = [(job, run, "fail" if run % 3 == 1 else "pass", BUG if run % 3 == 1 else NOISE, "main", f"c{run}")
            for job in "abc" for run in range(45)]
    manifest = folder / write_runs(folder, runs)
    (folder / "causes.csv").write_text("path,first_line,last_line\n" + "".join(
        f"{job}-{run}.log,6,6\n" for job, run, outcome, *_ in runs if outcome == "fail"))
    assert portent.rows("logs", "study", manifest, "--job", "a", "--classifiers", "logistic", "--trials", 1, *THREADS)
    for kind in "live", "cause":
        portent.run("retrain", kind, ".", "-o", f"{kind}.model", *THREADS)
        assert (portent.folder / f"{kind}.model").stat().st_size


def test_reports_are_stored_while_the_next_batch_is_parsed(portent):
    (portent.folder / "reports").mkdir()
    for number in range(1300):
        write_report(portent.folder / "reports", f"{number}.xml", ["pay"])
    (portent.folder / "history.csv").write_text("build,test,outcome\n1,old,pass\n")
    counts = portent.json("tests", "import", "history.csv", "reports", "--changed", "pay.c", *THREADS)
    assert (counts["tests"], counts["failed"]) == (5201, 1300)


@pytest.mark.parametrize("kind", [GitHub, GitLab, Jenkins])
def test_a_services_history(portent, kind):
    with Storage() as storage, kind(storage, [Build(number) for number in range(1, 13)]) as service:
        assert portent.json("logs", "import", service.address(None), *THREADS, env=service.access())["imported"] == 12


def test_risk_over_a_long_history(portent):
    stream = "".join(
        f"commit refs/heads/main\ncommitter A <a@example.test> {1600000000 + number * 86400} +0000\n"
        f"data <<END\n{'fix: a crash' if number % 4 == 3 else 'Add a step'}\nEND\n"
        f"M 644 inline {number % 7}.c\ndata <<END\nint step{number};\nEND\n" for number in range(1200))
    subprocess.run("git init -qb main repo && git -C repo fast-import --quiet", shell=True, input=stream, text=True,
                   cwd=portent.folder, check=True)
    assert len(portent.rows("risk", "replay", "--repo", "repo", *THREADS)) == 1200


def test_imports_and_the_recorder(portent):
    runs = [(job, run, "fail" if run % 4 == 3 else "pass", f"error {run}\n", "main", f"c{run}")
            for job in "abc" for run in range(8)]
    portent.run("logs", "import", write_runs(portent.folder, runs), *THREADS)
    assert len(portent.rows("logs", "replay", "runs.csv", *THREADS)) == len(runs)
    reports = [write_report(portent.folder, f"{number}.xml") for number in range(8)]
    assert portent.json("tests", "import", *reports, *THREADS)["tests"] == 32
    portent.run("defects", "import", write_defects(portent.folder), *THREADS)
    output = portent.run("watch", "--job", "a", "--", "seq", 200000).stdout
    assert portent.run("logs", "show", "--job", "a").stdout == output


def test_mining_and_the_language_server(portent):
    project = Project(portent)
    for number in range(40):
        project.file.write_text(SOURCE + f"int step{number};\n" * (number + 1))
        project.commit()
    assert len(portent.rows("commits", "list", "--repo", project.root, *THREADS)) > 40
    with Editor(portent, *map(str, THREADS)) as editor:
        editor.start(project.root)
        editor.open(project.file)
        project.run_job()
        for number in range(10):
            editor.save(project.file, SOURCE + "free(p);\n" * (number + 1))
            editor.lenses(project.file)
        assert editor.lenses_when(project.file, bool) and editor.diagnostics_when(project.file.as_uri())


@pytest.fixture(params=["sqlite", "postgresql"])
def server_store(request, portent):
    return request.getfixturevalue("database").url if request.param == "postgresql" else portent.folder / "team.db"


def test_a_server_streams_syncs_and_is_read_at_once(portent, server):
    runner, events = Runner(portent, server.url), server.events("default")
    report, defects = write_report(portent.folder, "r.xml", ["pay"]), write_defects(portent.folder)

    def stream(job):
        script = "for i in 1 2 3; do seq 2000; sleep 0.6; done; echo 'error: no total'; exit 1"
        runner.run("watch", "--job", job, "--", "sh", "-c", script, status=1)

    def read_pages():
        for page in "projects", "jobs", "failures", "tests", "defects":
            server.get(f"/api/v1/{page}", project="default")
        for run in server.get("/api/v1/runs", project="default").json["runs"]:
            server.get(f"/api/v1/runs/{run['id']}/log", project="default")
        server.metrics()
        server.events("default").close()

    with ThreadPoolExecutor(8) as pool:
        work = [*(pool.submit(stream, job) for job in "abc"), pool.submit(runner.run, "tests", "import", report),
                pool.submit(runner.run, "defects", "import", defects)]
        while not all(piece.done() for piece in work):
            list(pool.map(lambda _: read_pages(), range(3)))
        for piece in work:
            piece.result()
    assert len({events.until("ended")["run"] for _ in "abc"}) == 3
