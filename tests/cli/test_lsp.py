"""`portent lsp`, over the protocol."""
import os
import shutil
import socket
import subprocess
from pathlib import Path
from urllib.parse import unquote, urlparse

import pytest

from editing import FAULT, SOURCE, Editor, Project
from runners import Runner


@pytest.fixture
def project(portent):
    return Project(portent)


@pytest.fixture
def editor(portent):
    with Editor(portent, "--stdio") as started:
        yield started


def span(diagnostic):
    start, end = diagnostic["range"]["start"], diagnostic["range"]["end"]
    return start["line"], start["character"], end["character"]


def is_empty(items):
    return items == []


def test_the_lens_gives_the_risk_of_the_saved_change_and_opens_its_reasons(portent, project, editor):
    assert editor.start(project.root)["capabilities"]["positionEncoding"] == "utf-16"
    editor.open(project.file)
    editor.save(project.file, SOURCE + "if (a) { free(p); }\n" * 40)
    editor.told("workspace/codeLens/refresh")
    report = portent.run("risk", "--working", cwd=project.root).stdout
    lens, = editor.lenses(project.file)
    assert lens["title"].split(": ")[1] == report.splitlines()[0].split(": ")[1]

    assert editor.ask("workspace/executeCommand", {"command": lens["command"]})["result"] is None
    shown = Path(unquote(urlparse(editor.told("window/showDocument")["uri"]).path))
    assert shown.read_text() == report
    assert editor.lenses(portent.folder / "elsewhere.c") == []

    project.commit()
    editor.lenses_when(project.file, is_empty)
    editor.end()
    assert not shown.parent.exists()


def test_a_plain_editor_gets_the_reasons_as_a_message(project, editor):
    project.file.write_text("changed\n")
    editor.start(project.root, able=False)
    editor.open(project.file)
    lens, = editor.lenses_when(project.file, bool)
    editor.ask("workspace/executeCommand", {"command": lens["command"]})
    assert "Risk of a defect" in editor.told("window/showMessage")["message"]
    assert not [message for message in editor.seen if "id" in message and "method" in message]


def test_scoring_leaves_the_index_alone(project, editor):
    (project.root / "touched.c").write_text("int a;\n")
    project.commit()
    project.git("update-index", "--split-index")
    os.utime(project.root / "touched.c", (1e9, 1e9))  # git would note the new time in the index

    def state():
        return {path.name: path.read_bytes() for path in (project.root / ".git").iterdir() if path.is_file()}
    before = state()
    editor.start(project.root)
    editor.save(project.file, "changed\n")
    editor.lenses_when(project.file, bool)
    assert state() == before


def test_a_cause_stands_at_its_line_through_edits_until_a_run_passes(project, editor):
    project.run_job()
    project.file.write_text("/* one */\n" + SOURCE)
    project.commit()
    uri = project.file.as_uri()
    editor.start(project.root)
    found, = editor.diagnostics_when(uri)
    assert span(found) == (7, 2, 22)  # the face is two UTF-16 units
    assert (found["severity"], found["message"]) == (1, f"build failed: {FAULT}")
    assert editor.lenses(project.file)[0]["title"].startswith("CI: build failed")

    editor.open(project.file)
    text = ("/* one */\n/* two */\n/* three */\n" + SOURCE).replace("\n", "\r\n")
    editor.notify("textDocument/didChange", {"textDocument": {"uri": uri}, "contentChanges": [{"text": text}]})
    assert span(editor.diagnostics_when(uri, lambda items: span(items[0])[0] == 9)[0]) == (9, 2, 22)
    editor.notify("textDocument/didChange",
                  {"textDocument": {"uri": uri}, "contentChanges": [{"text": text.replace("totl", "total")}]})
    assert span(editor.diagnostics_when(uri, lambda items: "has changed" in items[0]["message"])[0]) == (9, 2, 23)

    project.run_job("done", status=0, job="lint")
    project.run_job("done", status=0, CI_COMMIT_REF_NAME="main")
    project.run_job(FAULT.replace(":7:", ":2:"), job="docs")
    assert len(editor.diagnostics_when(uri, lambda items: "docs" in str(items))) == 2
    project.run_job("done", status=0)
    project.run_job("done", status=0, job="docs")
    editor.diagnostics_when(uri, is_empty)


def test_diagnostics_go_with_the_branch_and_with_a_wrong_mark(portent, project, editor):
    project.run_job()
    uri = project.file.as_uri()
    editor.start(project.root)
    found, = editor.diagnostics_when(uri)
    project.git("checkout", "-q", "main")
    editor.diagnostics_when(uri, is_empty)
    project.git("checkout", "-q", "--detach")
    editor.diagnostics_when(uri)
    portent.run("logs", "cause", *found["code"].split(":"), "wrong")
    editor.diagnostics_when(uri, is_empty)


def test_the_runs_of_the_branchs_pull_request_count(project, editor):
    github = {"GITHUB_ACTIONS": "true", "GITHUB_JOB": "test", "GITHUB_RUN_ID": "1", "GITHUB_SHA": "1f" * 20}
    project.run_job(**github, GITHUB_REF="refs/pull/5/merge", GITHUB_HEAD_REF="topic")
    project.run_job("done", status=0, **{**github, "GITHUB_RUN_ID": "2"}, GITHUB_REF="refs/pull/6/merge",
                    GITHUB_HEAD_REF="other")
    editor.start(project.root)
    found, = editor.diagnostics_when(project.file.as_uri())
    assert span(found)[0] == 6 and "the line may be off" in found["message"]


def test_a_running_jobs_alert_appears_without_a_save(portent, project, editor):
    for _ in range(3):
        project.run_job("done", status=0, CI_COMMIT_REF_NAME="main")
    editor.start(project.root)
    arguments, env = project.job('echo compiling; echo "$SAID"; echo "make: *** [all] Error 1"; read go; exit 1')
    with portent.popen(*arguments, env={**env, "SAID": FAULT}, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL,
                       stderr=subprocess.DEVNULL):
        found = editor.diagnostics_when(project.file.as_uri())[0]
        assert (found["severity"], span(found)[0]) == (2, 6) and "is likely to fail" in found["message"]
    editor.diagnostics_when(project.file.as_uri(), lambda items: items and items[0]["severity"] == 1)


def test_a_run_at_the_desk_names_lines_of_the_files_on_disk(portent, project, editor):
    project.file.write_text("/* not committed */\n" + SOURCE)
    portent.run("watch", "--", "sh", "-c", "echo 'src/ledger.c:8:1: error: no'; exit 1", cwd=project.root, status=1)
    editor.start(project.root)
    assert span(editor.diagnostics_when(project.file.as_uri())[0])[0] == 7


def test_paths_map_into_the_workspace_and_never_out_of_it(portent, project, editor):
    outside = portent.folder / "outside.c"
    outside.write_text(SOURCE)
    (project.root / "link.c").symlink_to(outside)
    for path in ("app/deep/Main.java", "a/twin.c", "b/twin.c", "src/caffè latte.py"):
        (project.root / path).parent.mkdir(parents=True, exist_ok=True)
        (project.root / path).write_text(SOURCE)
    project.commit()
    for number, path in enumerate((outside, "../outside.c", "link.c", "twin.c", "/usr/include/src/ledger.c",
                                   "Main.java", "C:\\agent\\src\\ledger.c")):
        project.run_job(f"{path}:2:1: error: no such thing", job=f"job {number}")
    project.run_job('Traceback (most recent call last):\n  File "/ci/src/caffè latte.py", line 3, in <module>\n'
                    "KeyError: 'a'", job="python")
    alias = portent.folder / "alias"
    alias.symlink_to(project.root)
    editor.start(alias)
    expected = {(alias / path).as_uri() for path in ("app/deep/Main.java", "src/ledger.c", "src/caffè latte.py")}
    for uri in expected:
        assert len(editor.diagnostics_when(uri)) == 1
    assert "and 7 more jobs" in editor.lenses(project.file)[0]["title"]
    assert set(editor.diagnostics) == expected

    respelled = (alias / "src/ledger.c").as_uri().replace("ledger", "%6cedger")
    editor.open(project.file, respelled)
    editor.diagnostics_when(respelled)
    assert editor.diagnostics[(alias / "src/ledger.c").as_uri()] == []


def test_the_store_and_settings_are_the_workspaces(portent, project):
    del portent.env["PORTENT_STORE"]
    (project.root / "portent.ini").write_text("[portent]\nproject = shop\n")
    project.run_job(PORTENT_STORE=str(project.root / ".portent/store.db"), PORTENT_PROJECT="shop")
    with Editor(portent) as editor:
        editor.start(project.root)
        assert editor.diagnostics_when(project.file.as_uri())


def test_slow_git_and_a_silent_server_hold_up_no_reply(portent, project):
    started, tools = portent.folder / "started", portent.folder / "bin"
    os.mkfifo(started)
    tools.mkdir()
    (tools / "git").write_text(f'#!/bin/sh\ncat "{started}" >/dev/null\nexit 1\n')
    (tools / "git").chmod(0o755)
    with socket.create_server(("127.0.0.1", 0)) as silent, Editor(
            portent, "--server", f"http://127.0.0.1:{silent.getsockname()[1]}",
            env={"PATH": f"{tools}:{portent.env['PATH']}"}) as editor:
        editor.start(project.root, able=False)
        editor.open(project.file)
        silent.settimeout(60)
        with silent.accept()[0], started.open("w"):
            assert editor.lenses(project.file) == []
            editor.end()


@pytest.mark.parametrize("repository", [False, True])
def test_with_nothing_to_show_it_is_quiet_and_creates_nothing(portent, project, editor, repository):
    if not repository:
        shutil.rmtree(project.root / ".git")
    editor.start(project.root, able=False)
    editor.open(project.file)
    assert editor.lenses(project.file) == []
    editor.end()
    assert not [message for message in editor.seen if "method" in message] and not portent.store.exists()


def test_a_damaged_store_is_reported(portent, project, editor):
    portent.store.write_text("not a store" * 100)
    editor.start(project.root)
    assert "store.db" in editor.told("window/showMessage")["message"]


def test_the_life_cycle(project, editor):
    assert editor.ask("textDocument/codeLens")["error"]["code"] == -32002
    assert "no folder" in editor.ask("initialize", {"rootUri": "file:///no/such/folder"})["error"]["message"]
    editor.start(project.root)
    assert editor.ask("initialize")["error"]["code"] == -32600
    assert editor.ask("textDocument/hover")["error"]["code"] == -32601
    assert editor.ask("textDocument/codeLens")["error"]["code"] == -32602
    assert editor.ask("workspace/executeCommand", {"command": "rm"})["error"]["code"] == -32602
    editor.ask("shutdown")
    assert editor.ask("shutdown")["error"]["code"] == -32600
    editor.notify("exit")
    assert editor.process.wait(60) == 0


def test_bad_messages_are_refused_and_the_next_is_served(project, editor):
    def refusal():
        return editor.next(lambda message: "error" in message)["error"]["code"]
    editor.start(project.root)
    for body, code in ((b"{", -32700), (b"", -32700), (b'"\xff"', -32700), (b"[" * 9999, -32700), (b"[]", -32600),
                       (b'{"id": 1}', -32600), (b'{"id": {}, "method": "shutdown"}', -32600),
                       (b" " * (33 << 20), -32600)):
        editor.send(body)
        assert refusal() == code
    for headers in (b"Content-Type: text\r\n\r\n", b"Content-Length: -4\r\n\r\n", b"content-length: 1\r\n\r\n{}"):
        editor.write(headers)
        assert refusal() == -32700
    for method in ("didOpen", "didChange", "didSave", "didClose"):
        for uri in (None, 7, "untitled:1", "file:///%00", project.file.as_uri()):
            editor.notify(f"textDocument/{method}", {"textDocument": {"uri": uri, "text": 1}, "contentChanges": [3]})
    assert editor.lenses(project.file) == []
    editor.write(b"Content-Length: 50\r\n\r\n{")
    editor.process.stdin.close()
    assert editor.process.wait(60) == 1


def test_the_teams_runs_come_with_links(portent, project, server):
    def run_job(outcome, text):
        project.runs += 1
        (portent.folder / "job.log").write_text(text + "\n")
        (portent.folder / "runs.csv").write_text(
            f"job,run,outcome,branch,commit,path\nbuild,{project.runs},{outcome},topic,{head},job.log\n")
        Runner(portent, server.url).run("logs", "import", "runs.csv")
    head = project.git("rev-parse", "HEAD")
    with Editor(portent, "--server", server.url) as editor:
        editor.start(project.root)
        run_job("fail", FAULT)
        found, = editor.diagnostics_when(project.file.as_uri())
        run = server.get("/api/v1/runs", project="default").json["runs"][0]["id"]
        assert found["codeDescription"]["href"] == f"{server.url}/#/run/default/{run}/L1"
        run_job("pass", "done")
        editor.diagnostics_when(project.file.as_uri(), is_empty)
        server.stop()
        assert "only the runs that it has" in editor.told("window/showMessage")["message"]


def test_an_alert_in_a_pull_requests_running_job_comes_through_the_server(portent, project, server):
    arguments, env = project.job('echo compiling; echo "$SAID"; echo "make: *** [all] Error 1"; read go; exit 1')
    env.update(SAID=FAULT, PORTENT_SERVER=server.url, PORTENT_STORE="runner.db", CI_MERGE_REQUEST_IID="4",
               CI_MERGE_REQUEST_SOURCE_BRANCH_NAME="topic")
    with Editor(portent, "--server", server.url) as editor, portent.popen(
            *arguments, env=env, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        editor.start(project.root)
        found = editor.diagnostics_when(project.file.as_uri())[0]
        assert (found["severity"], span(found)[0]) == (2, 6)
