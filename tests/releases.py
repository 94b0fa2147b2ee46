"""What earlier releases stored, and the questions that they answered from it. keep_release.py adds a release."""
import gzip
import hashlib
import json
import shutil

from paths import DATA, ROOT

RELEASES = DATA / "releases"
VERSIONS = sorted(path.name for path in RELEASES.glob("*"))


def migration_digests():
    return {path.name: hashlib.sha256(path.read_bytes()).hexdigest()
            for path in sorted(ROOT.glob("src/store/migrations/*.sql"))}


def cell(column, text):
    return f"{float(text):.4f}" if column.endswith("probability") else text


def answer(portent, command, columns):
    """The text, or the named columns in any order of rows: later releases may add columns and rank otherwise."""
    if not columns:
        return portent.run(*command.split()).stdout
    return sorted(",".join(cell(column, row[column]) for column in columns.split())
                  for row in portent.rows(*command.split()))


def unpack(version, folder):
    """Puts a release's files in `folder`, and returns its answers."""
    for path in (RELEASES / version).iterdir():
        if path.suffix == ".gz":
            (folder / path.stem).write_bytes(gzip.decompress(path.read_bytes()))
        else:
            shutil.copy(path, folder)
    return json.loads((folder / "answers.json").read_text())


def check_answers(portent, questions):
    for question in questions:
        assert question["answer"], question["command"]
        assert answer(portent, question["command"], question["columns"]) == question["answer"], question["command"]
