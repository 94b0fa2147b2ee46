"""What the tests of `portent watch` share."""
import json
import subprocess
import time
from pathlib import Path

PIPE = subprocess.PIPE


def watch(portent, script, *options, **run_options):
    return portent.run("watch", "--job", "j", *options, "--", "sh", "-c", script, **run_options)


def start(portent, script, *options, **popen_options):
    """Starts a watched script with a pipe for each standard stream."""
    popen_options = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE, **popen_options}
    return portent.popen("watch", "--job", "j", *options, "--", "sh", "-c", script, **popen_options)


def stored_log(portent, **options):
    return portent.run("logs", "show", "--job", "j", **options).stdout


def outcomes(portent):
    """Newest first."""
    return [row["outcome"] for row in portent.rows("logs", "list")]


def events(portent, kind=None):
    """What `--events events` has written."""
    path = portent.folder / "events"
    found = [json.loads(line) for line in path.read_text().split("\n")[:-1]] if path.exists() else []
    return [event for event in found if kind in (None, event["event"])]


def wait_for(condition):
    deadline = time.monotonic() + 20
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


def state_of(pid):
    """The letter that ps shows; Z also for a process that is gone."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]
    except OSError:
        return "Z"


def analyser_of(job):
    """The one child that leads a process group of its own."""
    def find():
        for pid in Path(f"/proc/{job.pid}/task/{job.pid}/children").read_text().split():
            if Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()[2] == pid:
                return int(pid)
    return wait_for(find)
