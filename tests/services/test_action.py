"""The workflows that `portent init` prints, under act in host mode. Only GitHub's cache is a stand-in."""
import json
import os
import shutil
import subprocess

import pytest
import yaml

from paths import DATA, PACKAGE, SERVICES

EXAMPLES = PACKAGE / "ci/examples"


class Repository:
    def __init__(self, portent):
        self.portent, self.top, self.caches = portent, portent.folder / "shop", portent.folder / "caches"
        self.count = 0
        shutil.copytree(PACKAGE / "ci", self.top / "ci/portent")
        (self.top / ".github/workflows").mkdir(parents=True)
        self.env = {"PATH": os.environ["PATH"], "HOME": str(portent.folder), "ACT_DISABLE_VERSION_CHECK": "1"}
        for words in "init -q -b main", "add .", "-c user.name=t -c user.email=t@example.com commit -qm Start":
            subprocess.run(["git", *words.split()], cwd=self.top, env=self.env, check=True)

    def act(self, workflow, event="push", request=None, binary=PACKAGE / "portent", sha256="", env=()):
        self.count += 1
        payload = {"repository": {"default_branch": "main"}, "ref": "refs/heads/main"}
        if request:
            payload.update(number=request, pull_request={"number": request, "head": {"ref": "main"},
                                                         "base": {"ref": "main"}})
        (self.portent.folder / "event.json").write_text(json.dumps(payload))
        (self.top / ".github/workflows/ci.yml").write_text(yaml.safe_dump(workflow, sort_keys=False))
        variables = (f"CACHES={self.caches}", f"GITHUB_RUN_ID={self.count}", *env)
        return subprocess.run(
            [SERVICES / "act", event, "-P", "ubuntu-latest=-self-hosted", "-e", self.portent.folder / "event.json",
             "--action-offline-mode", "--no-cache-server", "--container-daemon-socket", "-", "-s", "GITHUB_TOKEN=",
             "--local-repository", f"actions/cache@v4={DATA}/actions/cache", "--var", f"PORTENT_URL={binary}",
             "--var", f"PORTENT_SHA256={sha256}", *(f"--env={variable}" for variable in variables)],
            cwd=self.top, env=self.env, text=True, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT, timeout=120)

    def saved(self, pattern):
        return [run for path in sorted(self.caches.glob(pattern))
                for run in self.portent.rows("logs", "list", "--store", path)]


@pytest.fixture
def repository(portent):
    return Repository(portent)


def example(name):
    workflow = yaml.safe_load((EXAMPLES / name).read_text())
    workflow["on"] = workflow.pop(True)  # YAML 1.1 reads `on` as true
    return workflow


def with_steps(*scripts, **job):
    workflow = example("github.yml")
    workflow["jobs"]["test"].update(job)
    workflow["jobs"]["test"]["steps"][2:3] = [{"run": each} if isinstance(each, str) else each for each in scripts]
    return workflow


def test_each_leg_is_one_run_and_a_failed_one_is_reported_and_saved(repository):
    workflow = with_steps('echo "legs=$PORTENT_LEGS"; false | true',
                          'if [ ${{ matrix.size }} = 2 ]; then echo "error: too large"; false; fi; echo went-on',
                          strategy={"fail-fast": False, "matrix": {"colour": ['dark "red"'], "size": [1, 2]}})
    workflow["jobs"]["test"]["steps"][1]["with"]["legs"] = 2  # act has no strategy.job-total
    done = repository.act(workflow)
    assert done.returncode == 1, done.stdout
    assert done.stdout.count("| went-on") == 1 and "::error" in done.stdout, done.stdout
    assert sorted((run["job"], run["outcome"]) for run in repository.saved("refs/heads/main/*")) == [
        ('CI/test (dark "red", 1)', "pass"), ('CI/test (dark "red", 2)', "fail")], done.stdout
    logs = [repository.portent.run("logs", "show", "--store", path).stdout
            for path in repository.caches.glob("refs/heads/main/*")]
    assert sorted(logs) == ["legs=2\nerror: too large\n", "legs=2\nwent-on\n"]


def test_history_reaches_a_pull_request_and_nothing_comes_back(repository):
    (repository.top / "old.log").write_text("built\n")
    (repository.top / "runs.csv").write_text("job,run,outcome,path\nCI/test,old,pass,old.log\n")
    history = example("github-history.yml")
    history["jobs"]["publish"]["steps"][-1]["with"] = {"url": "runs.csv"}
    done = repository.act(history, "schedule")
    assert [run["run"] for run in repository.saved("refs/heads/main/portent-history-*")] == ["old"], done.stdout

    # The job's status counts, even where the step that failed was not watched.
    workflow = with_steps("""echo '<testsuite><testcase name="t"/></testsuite>' >junit.xml""",
                          {"run": "false", "shell": "bash"})
    workflow["on"].append("pull_request_target")
    for event in "pull_request", "pull_request", "pull_request_target":
        done = repository.act(workflow, event, request=7)
    assert [(run["run"], run["outcome"]) for run in repository.saved("refs/pull/7/merge/*-3-1")] == [
        ("3", "fail"), ("2", "fail"), ("old", "pass")], done.stdout
    assert [run["run"] for run in repository.saved("refs/heads/main/*")] == ["old"]
    latest = next(repository.caches.glob("refs/pull/7/merge/*-3-1"))
    assert repository.portent.json("merge", "--trust", latest)["test_reports_added"] == 2


@pytest.mark.parametrize("trouble", [{"binary": "/nonexistent"}, {"sha256": "0" * 64}])
def test_steps_run_unwatched_without_the_program(repository, trouble):
    done = repository.act(with_steps("echo went-on"), **trouble)
    assert done.returncode == 0 and "| went-on" in done.stdout and "not watched" in done.stdout, done.stdout
    assert not repository.caches.exists()


def test_other_systems_pass_steps_through(tmp_path):
    env = {"PATH": os.environ["PATH"], "RUNNER_OS": "macOS", "RUNNER_TEMP": str(tmp_path), "GITHUB_PATH": "path"}
    subprocess.run([PACKAGE / "ci/github/steps", "install"], cwd=tmp_path, env=env, check=True)
    shell = (tmp_path / "path").read_text().strip() + "/portent-shell"
    assert subprocess.run([shell, "sh", "-c", "exit 5"]).returncode == 5


def test_the_workflows_lint(repository):
    for name in "github.yml", "github-history.yml":
        shutil.copy(EXAMPLES / name, repository.top / ".github/workflows")
    done = subprocess.run([SERVICES / "actionlint"], cwd=repository.top, capture_output=True, text=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")


def test_a_server_gets_the_run_and_never_its_token(repository, server):
    token = server.create_token("ci", "--project", "shop", "--write")
    workflow = with_steps('echo "error: too large with $PORTENT_TOKEN"; false')
    setup = workflow["jobs"]["test"]["steps"][1]
    setup["with"].update({"server": server.url, "server-token": token, "project": "shop"})
    done = repository.act(workflow)
    run, = server.get("/api/v1/runs", project="shop", token=token).json["runs"]
    assert (done.returncode, run["job"], run["outcome"]) == (1, "CI/test", "fail"), done.stdout
    assert repository.portent.run("logs", "show", "--project", "shop", "--store", server.store).stdout == (
        "error: too large with ***\n")
    assert not repository.caches.exists()
