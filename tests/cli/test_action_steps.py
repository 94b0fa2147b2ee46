"""The script behind the GitHub actions, run as their steps would run it."""
import subprocess
from pathlib import Path

from paths import ROOT
from stand_in import Reply, StandIn
from verdicts import BUG, record


class Job:
    """Each has a runner of its own."""

    def __init__(self, portent, number, **more):
        self.portent = portent
        temp = portent.folder / f"runner{number}"
        (temp / "portent").mkdir(parents=True)
        self.env = {"PATH": f"{Path(portent.program).parent}:{portent.env['PATH']}", "RUNNER_TEMP": str(temp),
                    "PORTENT_STORE": f"{temp}/portent/store.db", "GITHUB_ACTIONS": "true", "GITHUB_WORKFLOW": "CI",
                    "GITHUB_JOB": "test", "GITHUB_RUN_ID": str(number), "GITHUB_ACTION": "__run",
                    "GITHUB_EVENT_NAME": "push", "INPUT_REPORTS": "", "INPUT_NOTIFY": "annotations", **more}

    def run(self, *words, **more):
        return subprocess.run(words, cwd=self.portent.folder, env={**self.portent.env, **self.env, **more}, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    def task(self, name, **more):
        return self.run(ROOT / "packaging/ci/github/steps", name, **more).stdout


def play(portent, number, *scripts):
    job = Job(portent, number, PORTENT_CANCEL="true")
    job.task("unpack")
    passed = all(job.run("portent", "watch", "--", "sh", "-c", script).returncode == 0 for script in scripts)
    return job.task("finish", INPUT_STATUS="success" if passed else "failure")


def test_a_stopped_run_is_saved_and_the_next_one_goes_to_its_end(portent):
    assert "CI/test passed." in play(portent, 1, "echo fetched", "echo built")
    assert "was stopped as likely to fail" in play(portent, 2, "echo fetched", f'printf "{BUG}"; exec sleep 30')
    assert "CI/test passed" in play(portent, 3, "echo fetched", f'printf "{BUG}"; sleep 1')


def test_a_job_with_a_name_of_its_own_finds_its_history(portent):
    (portent.folder / ".portent-cache").mkdir()
    record(portent, "", "--job", "CI/Tests on linux", "--run", "1", "--store=.portent-cache/history.db", failed=False)
    with StandIn() as api:
        api.faults = [Reply(body={"jobs": [
            {"name": "Lint", "status": "completed", "runner_name": "one"},
            {"name": "Tests on mac", "status": "in_progress", "runner_name": "two"},
            {"name": "Tests on linux", "status": "in_progress", "runner_name": "one"}]})]
        job = Job(portent, 2, PORTENT_LEG="linux", RUNNER_NAME="one", GITHUB_API_URL=api.url, GITHUB_REPOSITORY="a/b")
        job.task("unpack", GITHUB_TOKEN="forge-token-123")
    assert api.requests[0].headers["Authorization"] == "Bearer forge-token-123"
    assert [run["job"] for run in portent.rows("logs", "list", "--store", job.env["PORTENT_STORE"])] == [
        "CI/test (linux)"]


def test_a_server_takes_the_place_of_the_caches(portent, server):
    job = Job(portent, 1, RUNNER_OS="Linux", GITHUB_ENV="env", GITHUB_PATH="path")
    job.task("install", INPUT_BINARY="", INPUT_SHA256="", INPUT_MATRIX="null", INPUT_SERVER=server.url,
             INPUT_PROJECT="team/app")
    job.env |= dict(line.split("=", 1) for line in (portent.folder / "env").read_text().splitlines())
    assert job.task("unpack") == ""
    job.run("portent", "watch", "--", "echo", "built")
    assert "CI/test passed." in job.task("finish", INPUT_STATUS="success")
    assert [run["job"] for run in server.get("/api/v1/runs", project="team/app").json["runs"]] == ["CI/test"]
    assert not (portent.folder / ".portent-cache").exists()
