"""Help, mistakes and settings, which every command shares."""
import re
import subprocess

import pytest

from paths import ROOT


def test_every_listed_command_has_help(portent):
    names = re.findall(r"^  ([a-z]+(?: [a-z-]+)?)  +\S", portent.run("--help").stdout, re.M)
    assert {"watch", "explain", "logs show"} <= set(names)
    for name in names:
        assert f"Usage: portent {name} " in portent.run(*name.split(), "--help").stdout


@pytest.mark.parametrize("words, hint", [
    (["wacth"], 'did you mean "watch"'),
    (["logs", "lsit"], 'did you mean "logs list"'),
    (["log", "list"], 'did you mean "logs list"'),
    (["logs", "list", "--fromat=csv"], 'did you mean "--format"'),
    (["logs", "list", "--format", "xml"], "expected text|json|csv"),
    (["version", "extra"], 'does not expect "extra"'),
])
def test_a_mistake_is_named(portent, words, hint):
    assert hint in portent.run(*words, status=2).stderr


def test_a_flag_beats_a_variable_which_beats_the_file(portent):
    (portent.folder / "portent.ini").write_text("[portent]\njob = everywhere\n[watch]\njob = file\n")
    portent.run("watch", "--", "true")
    portent.run("watch", "--", "true", env={"PORTENT_JOB": "variable"})
    portent.run("watch", "--job", "flag", "--", "true", env={"PORTENT_JOB": "variable"})
    (portent.folder / "portent.ini").unlink()
    assert sorted(row["job"] for row in portent.rows("logs", "list")) == ["file", "flag", "variable"]


@pytest.mark.parametrize("text", [
    b"[portent]\nformat=json\n",
    b"\xef\xbb\xbf[Portent]\r\n; a comment\r\nFormat = JSON \r\n",
    b'format = "json"',
    b"[logs]\nformat = json\n",
])
def test_settings_as_people_type_them(portent, text):
    portent.run("watch", "--job", "j", "--", "true")
    (portent.folder / "portent.ini").write_bytes(text)
    assert portent.run("logs", "list").stdout.startswith("{")


def test_a_bad_setting_stops_a_query_but_not_a_job(portent):
    (portent.folder / "portent.ini").write_text("[watch]\nfalse-alarm = 1%\n")
    assert 'did you mean "false-alarms"' in portent.error("logs", "list")
    done = portent.run("watch", "--", "sh", "-c", "echo ran; exit 3", status=3)
    assert done.stdout == "ran\n" and "false-alarms" in done.stderr


def test_dashes_after_the_command_belong_to_the_job(portent):
    assert portent.run("watch", "echo", "--job", "--", "-x").stdout == "--job -- -x\n"


def test_a_message_repeats_no_secret(portent):
    message = portent.error("explain", "missing-swordfish-42.log", env={"API_TOKEN": "swordfish-42"})
    assert "missing-" in message and "swordfish-42" not in message


@pytest.mark.parametrize("folder, include, allowed", [
    ("logs", "base/text.h", True), ("logs", "logs/line/line.h", True), ("base", "store/store.h", False),
    ("logs", "suites/plan.h", False), ("logs", "../app/verdict.h", False),
])
def test_includes_may_only_point_down(tmp_path, folder, include, allowed):
    (tmp_path / folder).mkdir()
    (tmp_path / folder / "file.c").write_text(f'#include "{include}"\n')
    done = subprocess.run([ROOT / "tools/check-layers", tmp_path], capture_output=True)
    assert (done.returncode == 0) == allowed
