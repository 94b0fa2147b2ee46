"""The inputs of bench/everything at one size. A property is made once; a plain one anew for each use."""
import csv
import itertools
import random
import shutil
import sqlite3
import subprocess
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import Any, Iterable, Sequence

from everything_cases import SIZES
from generated import write_junit, write_repository
from program import PORTENT, portent_json
from served import fill_shop

NUMBERS = itertools.count(1000)
csv.field_size_limit(1 << 30)


def read_rows(path: Path, count: int | None = None) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(itertools.islice(csv.DictReader(file), count))


def write_rows(path: Path, rows: Sequence[dict[str, Any]]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


class Inputs:
    def __init__(self, data: Path, folder: Path, level: int) -> None:
        self.data, self.folder = data, folder
        self.size = {name: (small, usual, 10 * usual)[level] for name, (small, usual) in SIZES.items()}

    @property
    def number(self) -> int:
        return next(NUMBERS)

    @property
    def fresh(self) -> Path:
        return self.folder / f"{self.number}.new"

    def runs_of(self, name: str) -> list[dict[str, str]]:
        folder = self.data / "logs" / name
        return [{**run, "path": str(folder / run["path"])} for run in read_rows(folder / "runs.csv")]

    def join_logs(self, count: int) -> Path:
        runs = self.runs_of("sandmark")
        random.Random(1).shuffle(runs)
        lines: Iterable[bytes] = (line for run in runs for line in Path(run["path"]).read_bytes().splitlines(True))
        (path := self.fresh).write_bytes(b"".join(itertools.islice(lines, count)))
        return path

    @cached_property
    def fail(self) -> list[str]:
        return ["sh", "-c", 'cat "$0"; exit 3']

    @cached_property
    def log(self) -> Path:
        return self.join_logs(self.size["lines"])

    @cached_property
    def short_log(self) -> Path:
        return self.join_logs(1000)

    @cached_property
    def history(self) -> Path:
        """Ten times the runs are ten times the text, since they are drawn from all through the job's life."""
        runs = [{**run, "job": "j"} for run in self.runs_of("sandmark") if run["job"] == "sequential-turing"]
        picked = sorted(random.Random(1).sample(range(len(runs)), self.size["logs"]))
        return write_rows(self.folder / "history/logs/set/runs.csv", [runs[index] for index in picked])

    @cached_property
    def history_data(self) -> Path:
        return self.history.parents[2]

    @cached_property
    def labelled_logs(self) -> Path:
        """A quarter as many as `logs`, since they are long."""
        source, folder = self.data / "logs/logchunks", self.folder / "labelled/logs/set"
        runs = random.Random(1).sample(read_rows(source / "runs.csv"), self.size["logs"] // 4)
        paths = {run["path"] for run in runs}
        write_rows(folder / "runs.csv", runs)
        write_rows(folder / "causes.csv", [row for row in read_rows(source / "causes.csv") if row["path"] in paths])
        (folder / "logs").symlink_to(source / "logs")
        return folder.parents[1]

    @cached_property
    def jobs(self) -> Path:
        runs = random.Random(1).sample(self.runs_of("sandmark"), 2 * self.size["jobs"])
        return write_rows(self.folder / "jobs.csv", [{**run, "job": f"job-{index // 2}", "run": index}
                                                     for index, run in enumerate(runs)])

    @property
    def one_run(self) -> Path:
        return write_rows(self.fresh, [{"job": "job-0", "run": f"r{self.number}", "outcome": "pass",
                                        "path": self.short_log}])

    @property
    def one_run_store(self) -> Path:
        portent_json("logs", "import", self.one_run, "--store", store := self.fresh)
        return store

    @cached_property
    def shop(self) -> Path:
        """The driver leaves the runs unlearned, so the first `watch` of the busiest job is not timed."""
        fill_shop(str(store := self.folder / "shop.db"), self.size["runs"])
        subprocess.run([PORTENT, "watch", "--job", "job-0", "--branch", "main", "--store", store, "--", "true"],
                       check=True, capture_output=True)
        return store

    @property
    def shop_copy(self) -> Path:
        with closing(sqlite3.connect(self.shop)) as source, closing(sqlite3.connect(copy := self.fresh)) as target:
            source.backup(target)
        return copy

    @property
    def runs_to_keep(self) -> int:
        """The busiest job has 30% of the runs, so a tenth of all go."""
        return self.size["runs"] // 5

    def find_run(self, *options: str) -> Any:
        return portent_json("logs", "list", "--store", self.shop, *options)["runs"][0]

    @cached_property
    def failed(self) -> str:
        return str(self.find_run("--job", "job-0", "--branch", "main", "--outcome", "fail", "--limit", "9")["id"])

    @cached_property
    def big_run(self) -> str:
        return str(self.find_run("--branch", "big")["id"])

    @cached_property
    def commit(self) -> str:
        return str(self.find_run("--job", "job-0", "--outcome", "unknown")["commit"][:10])

    @property
    def token_name(self) -> str:
        portent_json("token", "create", name := f"name{self.number}", "--store", self.shop)
        return name

    def make_repository(self, commits: int) -> Path:
        messages = [row["message"] for row in read_rows(self.data / "commits/weak_conventional.csv", commits)]
        return write_repository(self.fresh, messages)

    @cached_property
    def repository(self) -> Path:
        return self.make_repository(self.size["commits"])

    @cached_property
    def edited(self) -> Path:
        root = self.make_repository(1500)
        portent_json("risk", "--repo", root, "--store", root / ".git/store.db")
        for path in sorted(root.glob("src/*/*.c"))[:self.size["files"]]:
            path.write_text(path.read_text().replace("1", "2"))
        return root

    @cached_property
    def messages(self) -> Path:
        rows = random.Random(1).sample(read_rows(self.data / "commits/weak_conventional.csv"), self.size["texts"])
        return write_rows(self.folder / "texts.csv", [{key: row[key] for key in ("message", "bugfix")} for row in rows])

    @cached_property
    def changes(self) -> list[dict[str, str]]:
        names = "fix ns nd nf entropy la ld lt ndev age nuc exp rexp sexp contains_bug timestamp".split()
        rows = [line.split(",") for path in sorted(self.data.glob("changes/cabral/*.arff"))
                for line in path.read_text().splitlines() if line.count(",") == len(names) and not line.endswith("3")]
        picked = sorted(random.Random(1).sample(rows, self.size["rows"]), key=lambda row: int(row[-2]))
        return [dict(zip(names, row)) for row in picked]

    @cached_property
    def table(self) -> Path:
        return write_rows(self.folder / "table.csv", self.changes)

    @cached_property
    def wide(self) -> Path:
        dice = random.Random(1)
        rows = [{f"c{index}": round(dice.gauss(0, 1), 3) for index in range(self.size["columns"])} for _ in range(2000)]
        return write_rows(self.folder / "wide.csv",
                          [{**row, "label": int(row["c0"] * row["c1"] + row["c2"] > dice.gauss(0, 1))} for row in rows])

    @cached_property
    def suite(self) -> Path:
        return write_junit(self.folder / "suite.xml", ["com.example.shop.CartTest"], 0, self.size["tests"])

    @property
    def short_suite(self) -> Path:
        return write_junit(self.fresh, ["com.example.shop.CartTest"], self.number, 500)

    @cached_property
    def junit(self) -> Path:
        (folder := self.folder / "junit").mkdir()
        for index in range(self.size["junit"]):
            write_junit(folder / f"{index}.xml", ["com.example.shop.CartTest"], index * 40, 40)
        return folder

    @cached_property
    def builds(self) -> Path:
        """From the middle of a history, where its suite has stopped growing fast."""
        header, *lines = (self.data / "tests/history/large/luigi.csv").read_text().splitlines(True)
        builds = itertools.groupby(lines[len(lines) // 3:], lambda line: line.partition(",")[0])
        (path := self.folder / "builds/tests/history/luigi.csv").parent.mkdir(parents=True)
        path.write_text(header + "".join("".join(rows) for _, rows in itertools.islice(builds, self.size["builds"])))
        return path

    @cached_property
    def builds_data(self) -> Path:
        shutil.copy(self.builds, self.builds.with_name("twin.csv"))
        return self.builds.parents[2]

    @cached_property
    def export(self) -> Path:
        return write_rows(self.folder / "bugs.csv", read_rows(self.data / "defects/xamarin.csv", self.size["reports"]))

    @property
    def one_report(self) -> Path:
        return write_rows(self.fresh, [{**read_rows(self.export, 1)[0], "id": f"new{self.number}"}])
