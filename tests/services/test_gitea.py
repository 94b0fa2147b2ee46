"""Comments on a pull request of a real Gitea, on loopback."""
import base64
import json
import os
import shutil
import socket
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from paths import PACKAGE, SERVICES
from watching import wait_for

NOBODY = 65534
SETTINGS = """
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
DISABLE_GIT_HOOKS = true
[cron.update_checker]
ENABLED = false
"""


class Gitea:
    def __init__(self, port, tokens):
        self.api, self.tokens = f"http://127.0.0.1:{port}/api/v1", tokens

    def call(self, path, body=None, user="person"):
        headers = {"Authorization": f"token {self.tokens[user]}", "Content-Type": "application/json"}
        request = Request(self.api + path, body and json.dumps(body).encode(), headers)
        with build_opener(ProxyHandler({})).open(request, timeout=60) as reply:
            return json.load(reply)

    def answers(self):
        try:
            return self.call("/version")
        except OSError:
            return None


@pytest.fixture
def gitea():
    with tempfile.TemporaryDirectory() as name, socket.socket() as probe:
        folder = Path(name)
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        (folder / "app.ini").write_text(SETTINGS.format(folder=folder, port=port))
        command = [shutil.copy(SERVICES / "gitea", folder), "-c", folder / "app.ini"]
        how = {"cwd": folder, "env": {"PATH": "/usr/bin:/bin", "HOME": name}, "text": True}
        if os.geteuid() == 0:  # Gitea must not run as root
            how.update(user=NOBODY, group=NOBODY, extra_groups=[])
            for path in folder, folder / "app.ini":
                os.chown(path, NOBODY, NOBODY)

        subprocess.check_output([*command, "migrate"], **how)
        tokens = {}
        for user in "person", "robot":
            said = subprocess.check_output([*command, "admin", "user", "create", "--username", user, "--email",
                                            f"{user}@example.com", "--random-password", "--must-change-password=false",
                                            "--access-token"], **how)
            tokens[user] = next(line for line in said.splitlines() if "Access token" in line).split()[-1]
        with subprocess.Popen([*command, "web"], stdout=subprocess.DEVNULL, **how) as process:
            try:
                server = Gitea(port, tokens)
                wait_for(server.answers)
                yield server
            finally:
                process.kill()


def test_legs_share_one_comment_that_is_updated_in_place(portent, gitea):
    gitea.call("/user/repos", {"name": "shop", "auto_init": True, "default_branch": "main"})
    gitea.call("/repos/person/shop/contents/a.txt",
               {"content": base64.b64encode(b"a").decode(), "new_branch": "topic"})
    number = gitea.call("/repos/person/shop/pulls", {"head": "topic", "base": "main", "title": "Add a"})["number"]
    thread = f"/repos/person/shop/issues/{number}/comments"

    def run_leg(leg, run, script, token=gitea.tokens["robot"]):
        env = {"GITHUB_ACTIONS": "true", "GITHUB_WORKFLOW": "CI", "GITHUB_JOB": "test", "GITHUB_RUN_ID": str(run),
               "GITHUB_REF": f"refs/pull/{number}/merge", "GITHUB_API_URL": gitea.api, "GITHUB_TOKEN": token,
               "GITHUB_REPOSITORY": "person/shop", "PORTENT_LEG": leg, "PORTENT_STORE": f"{leg}.db"}
        portent.run("watch", "--", "sh", "-c", script, env=env, status=None)
        return portent.run("verdict", "--notify", "comment", env=env).stderr

    legs = ["amber", "birch", "cedar", "dune"]
    with ThreadPoolExecutor(len(legs)) as pool:
        troubles = pool.map(lambda leg: run_leg(leg, 1, f"echo 'error: {leg} is broken, @person'; false"), legs)
    assert not any(troubles)
    [first] = gitea.call(thread)
    assert all(f"{leg} is broken" in first["body"] for leg in legs)

    portent.program = str(PACKAGE / "portent")  # it must find libcurl too
    quote = gitea.call(thread, {"body": first["body"] + "\n\nIs this right?"})
    assert run_leg("amber", 2, "echo fine") == ""
    ours, theirs = gitea.call(thread)
    assert ours["id"] == first["id"] and "amber is broken" not in ours["body"]
    assert all(f"{leg} is broken" in ours["body"] for leg in legs[1:])
    assert (theirs["id"], theirs["body"]) == (quote["id"], quote["body"])

    assert "::error" in run_leg("birch", 2, "echo 'error: still broken'; false", token="0123456789abcdef")
    assert [comment["body"] for comment in gitea.call(thread)] == [ours["body"], theirs["body"]]
