"""portent doctor."""
import os
import subprocess

import pytest

from optional_libraries import without_optional_libraries


def findings(report, check):
    return [(row["status"], row["finding"], row["advice"]) for row in report["checks"] if row["check"] == check]


def finding(report, check):
    (only,) = findings(report, check)
    return only


def test_a_bare_machine_has_no_fault_and_stays_bare(portent, tmp_path_factory):
    env = {**without_optional_libraries(portent, tmp_path_factory.mktemp("libraries")), "PATH": "/nowhere"}
    report = portent.json("doctor", env=env)
    assert (report["faults"], report["warnings"]) == (0, 1)
    assert finding(report, "git")[::2] == ("warning", "install the package git")
    assert finding(report, "libpq5") == (
        "absent", "libpq.so.5, for a PostgreSQL store", "if you need that, install the package libpq5")
    assert "none yet" in finding(report, "store")[1]
    assert "-> install the package git" in portent.run("doctor", env=env).stdout
    assert not list(portent.folder.iterdir())


def test_a_store_is_examined_and_left_as_it_is(portent):
    portent.run("watch", "--", "echo", "hello")
    assert "intact, writable" in finding(portent.json("doctor"), "store")[1]
    portent.sql("PRAGMA user_version = 1")
    before = portent.store.read_bytes()
    assert "format 1 (the next command upgrades it)" in finding(portent.json("doctor"), "store")[1]
    assert portent.store.read_bytes() == before and list(portent.folder.iterdir()) == [portent.store]
    portent.sql("PRAGMA user_version = 9999")
    assert "upgrade Portent" in finding(portent.json("doctor", status=1), "store")[1]


def test_damage_that_opening_does_not_show(portent):
    portent.run("watch", "--", "echo", "hello")
    ((page,),), ((size,),) = (portent.sql("SELECT rootpage FROM sqlite_master WHERE name = 'log_chunks'"),
                              portent.sql("PRAGMA page_size"))
    with portent.store.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    status, text, _ = finding(portent.json("doctor", status=1), "store")
    assert status == "fault" and "damaged" in text


def test_a_store_that_cannot_be_made(portent):
    (portent.folder / "locked").mkdir(mode=0o555)
    if os.geteuid() == 0:
        arguments = ["--bounding-set=-dac_override", portent.program, "doctor"]
        portent.program = "setpriv"
    else:
        arguments = ["doctor"]
    report = portent.json(*arguments, "--store", "locked/new/store.db", status=1)
    assert "cannot be written" in finding(report, "store")[1]


def test_a_shallow_clone_is_a_warning(portent):
    subprocess.run("git init -q whole && cd whole && for n in 1 2; do "
                   "git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m $n; done && "
                   "git clone -q --depth 1 file://$PWD ../shallow", shell=True, check=True, cwd=portent.folder)
    assert finding(portent.json("doctor", cwd=portent.folder / "whole"), "repository")[0] == "ok"
    status, _, advice = finding(portent.json("doctor", cwd=portent.folder / "shallow"), "repository")
    assert status == "warning" and "--unshallow" in advice


@pytest.mark.parametrize("text, env, words", [
    ("[watch]\nfalse-alarm = 1%\n", {}, 'did you mean "false-alarms"'),
    ("[watch]\nfalse-alarms = few\n", {}, "false-alarms: "),
    ("[model train]\nseed = x\n", {}, "portent.ini: seed: expected a whole number"),
    ("server = https://portent.example.com\n", {}, "set PORTENT_SERVER"),
    ("", {"PORTENT_THREADS": "many"}, "PORTENT_THREADS: expected"),
])
def test_a_bad_setting_of_any_command_is_told_once(portent, text, env, words):
    (portent.folder / "portent.ini").write_text(text)
    report = portent.json("doctor", status=1, env=env)
    assert report["faults"] == 1 and words in finding(report, "settings")[1]


def test_a_mistyped_variable_is_a_warning(portent):
    report = portent.json("doctor", env={"PORTENT_SREVER": "x", "PORTENT_SLACK_WEBHOOK": "y"})
    assert report["warnings"] == 1
    assert findings(report, "settings")[0] == ("warning", "PORTENT_SREVER sets nothing", "did you mean PORTENT_SERVER?")


def test_what_follows_from_the_ci_variables(portent):
    env = {"GITLAB_CI": "true", "CI_JOB_NAME": "unit", "CI_COMMIT_SHA": "abc123", "CI_MERGE_REQUEST_IID": "7",
           "CI_JOB_ID": "99"}
    report = portent.json("doctor", env={**env, "CI_JOB_TOKEN": "swordfish-42"})
    assert [report[name] for name in ("ci_system", "job", "branch", "commit")] == ["gitlab", "unit", "pull/7", "abc123"]
    assert sorted(report["ci_variables"]) == sorted(env)
    report = portent.json("doctor", env={"GITLAB_CI": "true"})
    assert finding(report, "ci")[:2] == ("warning", "gitlab names no job here")


@pytest.mark.parametrize("env", [
    {"PORTENT_THREADS": "swordfish-42", "API_TOKEN": "swordfish-42"},
    {"PORTENT_JOB": "job-swordfish-42", "API_TOKEN": "swordfish-42"},
    {"PORTENT_STORE": "postgres:/me:swordfish-42@db/portent"},
    {"PORTENT_SERVER": "ftp://me:swordfish-42@portent.example.com"},
])
def test_no_secret_is_printed(portent, env):
    done = portent.run("doctor", env=env, status=None)
    assert "store" in done.stdout and "swordfish" not in done.stdout + done.stderr


def test_the_server_and_what_the_token_may_do(portent, server):
    def access(token, status):
        env = {"PORTENT_SERVER": server.url, "PORTENT_PROJECT": "shop", "PORTENT_TOKEN": token}
        report = portent.json("doctor", env=env, status=status)
        assert not token or token not in str(report)
        return " ".join((findings(report, "access") or findings(report, "server"))[0][:2])

    assert access("", 0).startswith("ok may read and write")
    writer, reader, other = (server.create_token(name, "--project", *rest) for name, *rest in
                             (("w", "shop", "--write"), ("r", "shop"), ("o", "blog", "--write")))
    server.stop()
    assert access(writer, 1).startswith("fault")
    server.start()
    assert access(writer, 0).startswith("ok may read and write")
    assert access(reader, 0).startswith("warning may only read")
    assert "does not cover the project shop" in access(other, 1)
    assert "unknown or revoked" in access("wrong-token", 1)
    assert "not set" in access("", 1)
