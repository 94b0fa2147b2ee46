"""A slip in any command, option or choice of the table gets the right suggestion.

The sweeps make hundreds of calls, so they use the release program.
"""
import re
import socket

import pytest

from command_table import commands, offers, options


def slips(word):
    """Two neighbours swapped, and the last letter doubled."""
    at = len(word) - 3 if len(word) > 3 else 0
    return {word[:at] + word[at + 1:at + 2] + word[at] + word[at + 2:], word + word[-1]} - {word}


def test_every_command_and_subcommand(release):
    for command in commands(release):
        words = command.split()
        for at, word in enumerate(words):
            for slip in slips(word):
                assert f'did you mean "{command}"' in release.error(*words[:at], slip, *words[at + 1:]), slip


def test_every_option(release):
    for command in commands(release):
        names = options(release, command)
        for name in names:
            slip = name[:3] + name[2:]
            assert f'did you mean "{name}"' in release.error(*command.split(), slip), (command, slip)


def test_every_choice(release):
    (release.folder / "t.csv").write_text("x,y\n" + "".join(f"{n % 7},{n % 2}\n" for n in range(40)))
    needs = {"model train": ["--label", "y", "-o", "m"], "model compare": ["--label", "y", "--source", "t.csv"]}
    seen, tried = set(), set()
    for command in commands(release):
        usage = re.search(r"Usage: .*\[OPTION\]\.\.\.(.*)", release.run(*command.split(), "--help").stdout)[1]
        arguments = ["t.csv"] * len(re.sub(r"\[.*\]", "", usage).split()) + needs.get(command, [])
        for name, text in options(release, command).items():
            if (name, text) in seen or not re.match(r" [A-Z]", text):
                continue
            seen.add((name, text))
            choices = offers(release, *command.split(), name, "")
            for choice in [] if isinstance(choices, str) else choices:
                tried.add(name)
                more = ["--source", "t.csv"] if (command, name) == ("model train", "--transfer") else []
                message = release.error(*command.split(), name, choice + choice[-1], *arguments, *more)
                assert f'did you mean "{choice}"' in message, (command, name, choice)
    assert {"--format", "--learner", "--notify", "--tokenizer", "--date-order"} <= tried


@pytest.mark.parametrize("words, hint", [
    (["order"], 'did you mean "tests order"'),
    (["logs", "flaky"], 'did you mean "tests flaky"'),
    (["--hepl"], 'did you mean "--help"'),
    (["--store", "x", "logs", "list"], "options come after the command"),
    (["logs", "frobnicate"], "see portent logs --help"),
    (["logs", "list", "-format", "csv"], 'did you mean "--format"'),
    (["logs", "list", "format"], 'did you mean "--format"'),
    (["dashboard"], 'did you mean "serve"'),
    (["serve", "--port", "8080"], 'did you mean "--listen"'),
    (["logs", "mark", "fial"], 'did you mean "fail"'),
    (["tests", "adapter", "pytset"], 'did you mean "pytest"'),
    (["completion", "bsah"], 'did you mean "bash"'),
])
def test_other_slips(portent, words, hint):
    assert hint in portent.error(*words)


@pytest.mark.parametrize("words, hint", [
    (["verdict", "--job", "unit-tets"], 'did you mean "unit-tests"'),
    (["logs", "show", "--job", "deploy"], "see `portent logs jobs`"),
    (["verdict", "3f9a"], "at least 6 characters"),
    (["explain"], "holds no failed run; see `portent logs list`"),
])
def test_a_run_that_is_not_stored(portent, words, hint):
    portent.run("watch", "--job", "unit-tests", "--", "true")
    assert hint in portent.error(*words)


def test_a_server_that_cannot_be_reached(portent, server):
    assert "speaks HTTPS" in portent.error("logs", "list", "--server", server.url.replace("http:", "https:"))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{closed.getsockname()[1]}"
        assert "that the server is up" in portent.error("logs", "list", "--server", address)
