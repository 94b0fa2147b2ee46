"""What earlier releases stored, and the questions that they answered from it. keep_release.py adds a release."""
import gzip
import hashlib
import json
import shlex
import shutil

from paths import DATA, ROOT

RELEASES = DATA / "releases"
VERSIONS = sorted(path.name for path in RELEASES.glob("*"))


def migration_digests():
    return {path.name: hashlib.sha256(path.read_bytes()).hexdigest()
            for path in sorted(ROOT.glob("src/store/migrations/*.sql"))}


def cell(column, text):
    return f"{float(text):.4f}" if text and column.endswith(("probability", "risk")) else text


def answer(portent, command, columns):
    """The text, or the named columns in any order of rows: later releases may add columns and rank otherwise."""
    if not columns:
        return portent.run(*shlex.split(command)).stdout
    return sorted(",".join(cell(column, row[column]) for column in columns.split())
                  for row in portent.rows(*shlex.split(command)))


def unpack(version, folder):
    """Puts a release's files in `folder`, and returns its answers."""
    for path in (RELEASES / version).iterdir():
        if path.suffix == ".gz":
            (folder / path.stem).write_bytes(gzip.decompress(path.read_bytes()))
        else:
            shutil.copy(path, folder)
    return json.loads((folder / "answers.json").read_text())


def holds(now, then):
    """Whether a reply still says what it did. Later releases may add members."""
    if isinstance(then, dict):
        return isinstance(now, dict) and all(name in now and holds(now[name], then[name]) for name in then)
    if isinstance(then, list):
        return isinstance(now, list) and len(now) == len(then) and all(map(holds, now, then))
    return now == then


def page(server, path, members):
    reply = server.get(f"/api/v1/{path}", project="default").json
    return {name: reply[name] for name in members}


def check_pages(server, pages):
    for path, then in pages.items():
        now = page(server, path, then)
        assert all(then.values()) and holds(now, then), (path, now)


def check_answers(portent, questions):
    for question in questions:
        assert question["answer"], question["command"]
        assert answer(portent, question["command"], question["columns"]) == question["answer"], question["command"]
