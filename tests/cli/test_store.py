"""The store's file: where it is, what it refuses, what it survives and how it is bounded."""
import random
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

from stores import locked


def write_history(folder, jobs, size=100):
    """One passing run for each of `jobs`, with a log that compresses to about `size` bytes."""
    (folder / "a.log").write_text(random.Random(1).randbytes(size).hex("\n", 16) + "\n")
    rows = "".join(f"{job},{number},pass,a.log\n" for number, job in enumerate(jobs))
    (folder / "runs.csv").write_text("job,run,outcome,path\n" + rows)
    return folder / "runs.csv"


def runs(portent):
    return sorted((row["job"], int(row["run"])) for row in portent.rows("logs", "list"))


def test_the_default_store_is_one_ignored_file_at_the_top_of_the_repository(portent):
    del portent.env["PORTENT_STORE"]
    subprocess.run(["git", "init", "-q"], cwd=portent.folder, check=True)
    (below := portent.folder / "below").mkdir()
    portent.run("logs", "list", cwd=below)
    portent.run("prune", cwd=below)
    assert not (portent.folder / ".portent").exists()

    portent.run("logs", "mute", "noise", cwd=below)
    assert len(portent.rows("logs", "mute")) == 1
    assert sorted(path.name for path in (portent.folder / ".portent").iterdir()) == [".gitignore", "store.db"]
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=portent.folder) == b""


@pytest.mark.parametrize("kind, message", [("byte", "not a Portent store"), ("text", "not a Portent store"),
                                           ("foreign", "another program's"), ("newer", "upgrade Portent"),
                                           ("cut", "damaged")])
def test_a_file_that_cannot_be_read_is_left_alone(portent, kind, message):
    if kind in ("byte", "text"):
        portent.store.write_text("x" if kind == "byte" else "my notes\n" * 999)
    elif kind == "foreign":
        portent.sql("CREATE TABLE runs (miles)")
    else:
        portent.run("logs", "mute", "first")
        if kind == "newer":
            portent.sql("PRAGMA user_version = 999")
        else:
            portent.store.write_bytes(portent.store.read_bytes()[:10000])
    before = portent.store.read_bytes()
    assert message in portent.error("logs", "mute", "noise")
    assert portent.store.read_bytes() == before
    assert {path.name for path in portent.folder.iterdir()} <= {"store.db"}


def test_a_damaged_log_is_an_error(portent):
    portent.run("logs", "import", write_history(portent.folder, "j"))
    (chunk,), = portent.sql("SELECT data FROM log_chunks")
    portent.store.write_bytes(portent.store.read_bytes().replace(chunk, chunk[:-20] + bytes(4) + chunk[-16:]))
    assert "is damaged" in portent.error("logs", "show")


def test_a_locked_store_is_one_error_and_can_still_be_read(portent):
    portent.run("logs", "mute", "first")
    with locked(portent.store):
        said = portent.error("logs", "import", write_history(portent.folder, "jj"), "--threads", 1)
        assert "locked" in said and said.count("portent:") == 1
        assert len(portent.rows("logs", "mute")) == 1


def test_a_full_disk_is_one_error_and_the_import_can_be_repeated(portent):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, 600_000))

    manifest = write_history(portent.folder, "j" * 8, size=100_000)
    said = portent.error("logs", "import", manifest, preexec_fn=limit_files)
    assert said.count("portent:") == 1 and "store.db" in said
    portent.run("logs", "import", manifest)
    assert [row["outcome"] for row in portent.rows("logs", "list")] == ["pass"] * 8


def test_twenty_watchers_lose_no_run_and_no_learning(portent):
    watchers = [portent.popen("watch", "--job", "j", "--run", number, "--", "echo", "line", number,
                              stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
                for number in range(20)]
    assert [watcher.communicate()[1] for watcher in watchers] == [b""] * 20
    assert {path.name for path in portent.folder.iterdir()} <= {"store.db"}
    assert runs(portent) == [("j", number) for number in range(20)]
    assert portent.sql("SELECT count(*) FROM runs WHERE lesson IN ('learned', 'waiting')") == [(20,)]


def test_kill_9_at_any_moment_leaves_the_store_sound(portent):
    manifest = write_history(portent.folder, "ab" * 30, size=5000)
    for delay in (0, 0.002, 0.01, 0.03, 0.08):
        importer = portent.popen("logs", "import", manifest, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while not portent.store.with_suffix(".db-wal").exists() and importer.poll() is None:
            time.sleep(0.001)
        time.sleep(delay)
        importer.kill()
        importer.wait()
        assert portent.sql("PRAGMA integrity_check") == [("ok",)]
    portent.run("logs", "import", manifest)
    assert portent.sql("SELECT count(*) FROM runs WHERE outcome = 'pass' AND complete AND steps = 1") == [(60,)]
    assert portent.sql("SELECT count(*) FROM log_chunks") == [(60,)]


def test_prune_gives_space_back_and_takes_from_the_heaviest_job(portent):
    portent.run("logs", "import", write_history(portent.folder, "aa" + "b" * 10, size=50_000))
    before = portent.store.stat().st_size
    assert portent.json("prune", "--keep-runs", 6, "--dry-run")["runs_to_remove"] == 4
    assert portent.json("prune", "--keep-runs", 6)["runs_removed"] == 4

    (one_run,), = portent.sql("SELECT max(stored_bytes) FROM runs")
    portent.run("prune", "--keep-size", one_run * 5)
    assert runs(portent) == [("a", 0), ("a", 1), ("b", 9), ("b", 10), ("b", 11)]
    assert portent.store.stat().st_size < before - 6 * one_run


def test_watching_keeps_the_bounds(portent):
    portent.run("logs", "import", write_history(portent.folder, "aaajjj"))
    portent.sql("UPDATE runs SET stored_at = 1 WHERE job = 'a'")
    days = () if isinstance(portent.store, Path) else ("--keep-days", 365)  # PostgreSQL has no default bounds
    portent.run("watch", "--job", "j", "--run", 6, *days, "--", "true", env={"PORTENT_KEEP_RUNS": "2"})
    assert runs(portent) == [("j", 5), ("j", 6)]
    assert portent.sql("SELECT job FROM job_memories") == [("j",)]
