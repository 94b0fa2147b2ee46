"""Completion in the real shells: type, press Tab, and see which words the line then holds."""
import os
import pty
import select
import shutil
import subprocess

import pytest

from command_table import commands, offers, options
from paths import RELEASE, ROOT

# Each prints the line, when Ctrl-T is pressed, between marks that its own echo does not hold.
SHOW_IN_BASH = r"""bind -x '"\C-t": printf "\n<%s>%s<%s>\n" line "$READLINE_LINE" end; READLINE_LINE='"""
SHELLS = {
    "bash": (["bash", "--norc", "-i"], f"source <(portent completion bash); {SHOW_IN_BASH}"),
    "bash-completion": (["bash", "--norc", "-i"], f". /usr/share/bash-completion/bash_completion; {SHOW_IN_BASH}"),
    "zsh": (["zsh", "-fi"], "fpath=($HOME/.local/zsh $fpath); autoload compinit; compinit -uD; bindkey -e; "
            "show() { printf '\\n<%s>%s<%s>\\n' line $BUFFER end; BUFFER=; }; zle -N show; bindkey '^T' show"),
    "fish": (["fish", "-i"], "bind \\ct 'printf \"\\n<%s>%s<%s>\\n\" line (commandline) end; commandline \"\"'"),
}
CASES = {
    "portent wat": "portent watch",
    "portent help expl": "portent help explain",
    "portent logs sh": "portent logs show",
    "portent risk rep": "portent risk replay",
    "portent logs list --form": "portent logs list --format",
    "portent logs list --format js": "portent logs list --format json",
    "portent logs list --format=cs": "portent logs list --format=csv",
    "portent verdict --notify comment,matt": "portent verdict --notify comment,mattermost",
    "portent model train --learner boos": "portent model train --learner boosting",
    "portent tests adapter py": "portent tests adapter pytest",
    "portent explain --top 3 bu": "portent explain --top 3 build\\ one.log",
    "portent logs list --store=st": "portent logs list --store=stored.db",
    "portent model train -o st": "portent model train -o stored.db",
    "portent risk --repo re": "portent risk --repo repository/",
    "portent logs list --job st": "portent logs list --job st",
    "portent watch --job=a -- own-pro": "portent watch --job=a -- own-program",
    "portent watch own-program st": "portent watch own-program stored.db",
}


def read_until(terminal, mark):
    seen = b""
    while mark not in seen:
        assert select.select([terminal], [], [], 60)[0], seen
        seen += os.read(terminal, 65536)
    return seen.decode(errors="replace")


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes(tmp_path, shell):
    for script, place in [("portent.bash", "share/bash-completion/completions/portent"), ("_portent", "zsh/_portent"),
                          ("portent.fish", "share/fish/vendor_completions.d/portent.fish")]:
        (tmp_path / ".local" / place).parent.mkdir(parents=True)
        shutil.copy(ROOT / "packaging/completion" / script, tmp_path / ".local" / place)
    (tmp_path / ".local/share/fish/generated_completions").mkdir()  # or fish starts reading every man page
    programs = tmp_path / ".local/bin"
    programs.mkdir()
    (programs / "portent").symlink_to(RELEASE)
    (programs / "own-program").symlink_to(shutil.which("true"))
    (tmp_path / "repository").mkdir()
    for name in ("build one.log", "stored.db", "readme"):
        (tmp_path / name).touch()
    (tmp_path / "portent.ini").write_text("a broken file must not get in the way")

    command, setup = SHELLS[shell]
    terminal, inner = pty.openpty()
    env = {"HOME": tmp_path, "PATH": f"{programs}:/usr/bin:/bin", "TERM": "vt100", "LANG": "C.UTF-8",
           "XDG_DATA_DIRS": tmp_path / ".local/share", "PS1": "> "}
    process = subprocess.Popen(["setsid", "--ctty", *command], stdin=inner, stdout=inner, stderr=inner, cwd=tmp_path,
                               env=env)
    try:
        os.write(terminal, f"{setup}; printf '<%s>\\n' ready\n".encode())
        read_until(terminal, b"<ready>")
        completed = {}
        for typed in CASES:
            os.write(terminal, typed.encode() + b"\t\x14")
            completed[typed] = read_until(terminal, b"<end>").split("<line>")[1].split("<end>")[0].strip()
        assert completed == CASES
    finally:
        process.kill()
        process.wait()
        os.close(terminal)
        os.close(inner)


def test_every_command_and_option_is_offered(release):
    for command in commands(release):
        *family, last = command.split()
        assert last in offers(release, *family, "")
        assert set(offers(release, *command.split(), "--")) == {*options(release, command), "--help"}
