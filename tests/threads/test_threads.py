"""The threaded code at work, for ./dev test --threads. A race ends the program with the sanitizer's status."""
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from editing import SOURCE, Editor, Project
from runners import Runner, write_defects, write_report, write_runs

THREADS = "--threads", 4


def write_table(folder, count):
    choose = random.Random(1)
    rows = [(choose.random(), choose.choice("abcdef"), choose.choice(["crash", "typo", "slow"])) for _ in range(count)]
    (folder / "t.csv").write_text("size,kind,title,bug\n" + "".join(
        f"{size},{kind},a {word} in {kind}{choose.randrange(50)},{int(size + choose.random() / 2 > 0.8)}\n"
        for size, kind, word in rows))
    return "t.csv"


@pytest.mark.parametrize("learner, params, rows", [
    ("boosting", "trees=4", 30000), ("forest", "trees=8", 3000), ("logistic", "", 3000), ("mlp", "epochs=1", 3000),
    ("knn", "", 1000), ("blend", "", 300)])
def test_learners(portent, learner, params, rows):
    table = write_table(portent.folder, rows)
    portent.run("model", "train", table, "--label", "bug", "--learner", learner, "-o", "m",
                *(("--param", params) if params else ()), *THREADS)
    assert len(portent.rows("model", "predict", "m", table, *THREADS)) == rows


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
