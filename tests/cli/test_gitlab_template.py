"""The GitLab template's scripts, run as its runner would: one shell for the job, and another for after_script."""
import json
import subprocess
from pathlib import Path

import yaml

from paths import ROOT


class Loader(yaml.SafeLoader):
    pass


Loader.add_constructor("!reference", lambda loader, node: loader.construct_sequence(node))
TEMPLATE = yaml.load((ROOT / "packaging/ci/gitlab/portent.yml").read_text(), Loader)


def run_job(portent, number, command, installed=True, **variables):
    job = TEMPLATE[".portent"]
    path = portent.env["PATH"] + (f":{Path(portent.program).parent}" if installed else "")
    env = {**portent.env, "PATH": path, "GITLAB_CI": "true", "CI_JOB_NAME": "test", "CI_JOB_ID": str(number),
           "CI_PROJECT_DIR": str(portent.folder), "PORTENT_STORE": f"{portent.folder}/{number}.db", **variables}

    def shell(entries, **more):
        lines = [line for each in entries for line in ([each] if isinstance(each, str) else TEMPLATE[each[0]][each[1]])]
        return subprocess.run(["sh", "-ec", "\n".join(lines)], cwd=portent.folder, env={**env, **more},
                              capture_output=True).returncode

    status = shell([*job["before_script"], f"portent-shell sh -c '{command}'"])
    assert shell(job["after_script"], CI_JOB_STATUS="failed" if status else "success") == 0
    return status, json.loads((portent.folder / job["artifacts"]["reports"]["codequality"]).read_text())


def test_runs_are_kept_from_job_to_job_and_a_failure_is_reported(portent):
    assert run_job(portent, 1, "echo built") == (0, [])
    status, findings = run_job(portent, 2, "echo a.c:3: error: no luck; exit 4")
    assert status == 4 and "no luck" in findings[0]["description"]
    cache = TEMPLATE[".portent"]["cache"][-1]
    assert cache["when"] == "always"
    assert [run["outcome"] for run in portent.rows("logs", "list", "--store", *cache["paths"])] == ["fail", "pass"]


def test_a_job_runs_without_the_program(portent):
    assert run_job(portent, 1, "exit 4", installed=False) == (4, [])


def test_a_server_takes_the_place_of_the_cache(portent, server):
    status, findings = run_job(portent, 1, "echo a.c:3: error: no luck; exit 4", PORTENT_SERVER=server.url)
    assert status == 4 and "no luck" in findings[0]["description"]
    assert [run["outcome"] for run in server.get("/api/v1/runs", project="default").json["runs"]] == ["fail"]
    assert not (portent.folder / ".portent/job.db").exists()
