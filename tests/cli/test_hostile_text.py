"""Users' text stays text in every command's output: no spreadsheet formula, and no terminal escape."""
import csv
import io
import json
import os
import pty
import re
import subprocess
import unicodedata
from xml.sax.saxutils import quoteattr

import pytest

from conftest import Portent
from paths import SANITIZED

FORMULAS = ["=f(1)", "+f(2)", "-f(3)", "@f(4)", "＝f(5)", "＋f(6)", "－f(7)", "＠f(8)", "\u3000=f(9)", "\u200b=f(10)",
            "'=f(11)", "a;=f(12);b"]
ESCAPES = ["a\x1b[2Jb", "c\x1b]0;title\x07d", "e\x9b2Jf", "g\u202eh"]
TEXTS = FORMULAS + ESCAPES


def write(folder, name, header, rows):
    with (folder / name).open("w", newline="") as file:
        csv.writer(file).writerows([header, *rows])


@pytest.fixture(scope="module")
def seeded(tmp_path_factory):
    """A store, tables and a repository in which every name and text is hostile."""
    portent = Portent(SANITIZED, tmp_path_factory.mktemp("hostile"))
    folder, numbered = portent.folder, list(enumerate(TEXTS))
    write(folder, "table.csv", ["=id()", "＝size()", "@kind\x1b[2J()", "+label()"],
          [[f"{TEXTS[i % 16]}{i}", i % 2 - i % 7, TEXTS[i % 16], ["=no()", "-yes\x1b[2J()"][i % 2]] for i in range(96)])
    write(folder, "commits.csv", ["sha", "message"], [[text, text] for text in TEXTS])
    write(folder, "history.csv", ["build", "test", "outcome"],
          [[build, test, "fail" if (i + j) % 2 else "pass"] for i, build in numbered[:4] for j, test in numbered])
    write(folder, "defects.csv", ["id", "created", "title", "duplicate_of"],
          [[text, 1700000000 + i, f"{text} crash on save", TEXTS[0] if i else ""] for i, text in numbered])
    (folder / "failed.log").write_text("".join(f"{text} error: it broke\n" for text in TEXTS))
    write(folder, "runs.csv", ["job", "run", "branch", "commit", "outcome", "path"],
          [[text, text, text, text, "fail", "failed.log"] for text in TEXTS])
    (folder / "report.xml").write_text("<testsuite>" + "".join(
        f"<testcase name={quoteattr(text)}><flakyFailure message={quoteattr(text)}/></testcase>" for text in TEXTS) +
        "</testsuite>")
    (folder / "tests.txt").write_text("\n".join(TEXTS))
    git = ["git", "-c", "user.name==f()", "-c", "user.email=t@example.com"]
    subprocess.run([*git, "init", "-qb", "main"], cwd=folder, check=True)
    for i, text in enumerate(["=f(1)", "＝f(5)", *ESCAPES[:2]] * 2):
        (folder / text).write_text(f"{i}\n")
        subprocess.run([*git, "add", "--", f":(literal){text}"], cwd=folder, check=True)
        subprocess.run([*git, "commit", "-qm", f"{text} fix the crash"], cwd=folder, check=True)
    for command in ("logs import runs.csv", "tests import history.csv report.xml", "defects import defects.csv",
                    "model train table.csv --label +label() --learner logistic -o table.model", "logs mute =f(\x1b[2J)",
                    "logs alias =old(\x1b[2J) @new()", "token create =f()"):
        portent.run(*command.split())
    return portent


COMMANDS = [
    "model audit table.csv", "model predict table.model table.csv --show =id()", "model inspect table.model",
    "model evaluate table.model table.csv", "commits classify commits.csv", "commits list", "commits hotspots",
    "commits sample", "risk HEAD", "tests order --tests tests.txt", "tests flaky", "tests replay history.csv",
    "defects replay defects.csv", "defects similar =f(1)", "defects triage", "logs list", "logs replay runs.csv",
    "logs mute", "logs alias", "explain failed.log --failed", "verdict --job =f(1)", "token list",
]


def could_run(cell):
    start = "".join(letter for letter in unicodedata.normalize("NFKC", cell) if unicodedata.category(letter) != "Cf")
    is_number = re.fullmatch(r"[-+]?[\d.]+(e[-+]?\d+)?", cell)
    return not is_number and (cell.startswith(("\t", "\r")) or start.lstrip().startswith(tuple("=+-@")))


def assert_printable(text):
    assert not [letter for letter in text if unicodedata.category(letter) in ("Cc", "Cf") and letter not in "\n\t"]


@pytest.mark.parametrize("command", COMMANDS)
def test_no_formula_and_no_escape(seeded, command):
    done = seeded.run(*command.split(), "--format=csv")
    assert [cell for row in csv.reader(io.StringIO(done.stdout)) for cell in row if could_run(cell)] == []
    assert [part for part in re.split("[;\n]", done.stdout) if could_run(part) and "f(" in part.split(",")[0]] == []
    shown = seeded.run(*command.split(), "--format=text")
    assert shown.stdout
    assert_printable(shown.stdout + shown.stderr + done.stderr)


@pytest.mark.parametrize("command", [
    "tests order --tests tests.txt --names", "logs show --job =f(1)",
    "commits classify commits.csv --format csv", "commits classify commits.csv --format json",
])
def test_no_format_sends_an_escape_to_a_terminal(seeded, command):
    ours, theirs = pty.openpty()
    assert seeded.popen(*command.split(), stdout=theirs, stderr=subprocess.DEVNULL).wait() == 0
    shown = os.read(ours, 1 << 16).decode(errors="ignore")
    os.close(ours)
    os.close(theirs)
    assert "f(1)" in shown and not re.search("[\x1b\x9b\x07]", shown)


def test_errors_quote_no_escape(seeded):
    assert_printable(seeded.error("model", "train", "table.csv", "--label", ESCAPES[0], "-o", "none"))
    assert_printable(seeded.error("explain", ESCAPES[2]))


def test_its_own_csv_reads_back_to_the_same_values(seeded):
    written = seeded.run("commits", "classify", "commits.csv", "--format=csv").stdout
    (seeded.folder / "again.csv").write_text(re.sub(r"subject\b", "message", written, count=1))
    rows = next(iter(value for value in json.loads(
        seeded.run("commits", "classify", "again.csv", "--format=json").stdout).values() if isinstance(value, list)))
    assert [row["sha"] for row in rows] == [text.removeprefix("'") for text in TEXTS]


def test_numbers_stay_numbers(seeded):
    rows = seeded.rows("model", "predict", "table.model", "table.csv", "--show", "＝size()")
    assert [row["'＝size()"] for row in rows[:3]] == ["0", "0", "-2"]
