"""Reads the manual, and runs its examples.

A block marked `sh` is run, but for what CANNOT_RUN names. One marked `text` is only checked for its commands' names.
"""
import re
import subprocess

from paths import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)

# Another host, a data set, a build of the project, or a test runner that the tests do not install.
CANNOT_RUN = re.compile(r"(?<!--public-url https)://(?!127\.0\.0\.1:\d)|\bDATA\b|\./dev\b|sudo |createdb|"
                        r"\b(mvn|maven|gradle|dotnet|cargo)\b")

# `serve` gets a free port on loopback, and is ended once it listens.
WRAPPER = """#!/bin/bash
[[ $1 == serve ]] || exec "$TESTED_PROGRAM" "$@"
words=()
for word; do
    [[ ${words[*]: -1} == --listen ]] && word=127.0.0.1:0
    words+=("${word/#--listen=*/--listen=127.0.0.1:0}")
done
exec {output}< <(PORTENT_LISTEN=127.0.0.1:0 exec "$TESTED_PROGRAM" "${words[@]}")
server=$!
read -r -u "$output" line && [[ $line == Listening* ]] && kill "$server" && wait "$server"
"""


def blocks(page, language=None):
    return [text for marked, text in FENCE.findall(page.read_text()) if language in (None, marked)]


def prose(page):
    return FENCE.sub("", page.read_text())


def commands(block):
    return block.replace("\\\n", " ").splitlines()


def install_program(folder, name, text):
    (folder / "bin").mkdir(exist_ok=True)
    (folder / "bin" / name).write_text(text)
    (folder / "bin" / name).chmod(0o755)


def run_examples(page, portent, folder, stand_ins, **variables):
    """Runs the page's blocks in `folder`, in one shell. `stand_ins` maps patterns to what replaces them."""
    install_program(portent.folder, "portent", WRAPPER)
    env = {**portent.env, "TESTED_PROGRAM": portent.program, **variables}
    env["PATH"] = f"{portent.folder / 'bin'}:{env['PATH']}"
    del env["PORTENT_STORE"]
    script = []
    for block in blocks(page, "sh"):
        for pattern, replacement in stand_ins.items():
            block = re.sub(pattern, replacement, block)
        lines = [line for line in commands(block) if line and not CANNOT_RUN.search(line)]
        script += ["(", *lines, ")"] if block.startswith("#!") else lines
    whole = "\n".join(["trap 'echo \"FAILED: $BASH_COMMAND\" >&2; failed=1' ERR", *script, "exit ${failed:-0}"])
    done = subprocess.run(["bash", "-o", "pipefail", "-c", whole], cwd=folder, env=env, text=True, timeout=600,
                          stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    assert script and done.returncode == 0, done.stderr
