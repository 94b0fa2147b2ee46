"""What `watch` reads, and what it stores of it."""
import signal
import subprocess

import pytest

from watching import PIPE, events, outcomes, stored_log, wait_for, watch


@pytest.mark.parametrize("options, outcome", [([], "unknown"), (["--outcome", "Success"], "pass"),
                                              (["--outcome", "timeout"], "fail")])
def test_pipe(portent, options, outcome):
    text = "step one\nerror: no luck\n" + "more\n" * 30000 + "no newline"
    done = portent.run("watch", "--job", "j", *options, input=text)
    assert done.stdout == text and outcomes(portent) == [outcome]
    assert stored_log(portent).rstrip("\n") == text


def test_follow_through_creation_growth_truncation_and_rotation(portent):
    log = portent.folder / "build.log"
    job = portent.popen("watch", "--job", "j", "--follow", log, "--outcome", "pass", "--events", "events",
                        stdout=PIPE, stderr=PIPE)

    def write(mode, text):
        """Returns once the text has been read."""
        with open(log, mode) as file:
            file.write(text)
        before = reads()
        wait_for(lambda: reads() > before + 8)

    def reads():
        with open(f"/proc/{job.pid}/io") as counts:
            return int(counts.read().split("syscr:")[1].split()[0])

    wait_for(lambda: events(portent, "start"))
    write("w", "first\nsec")
    write("a", "ond\n")
    write("w", "emptied, and at once longer than before\n")
    with open(log, "a") as old:
        old.write("last of the old file\n")
    log.rename(portent.folder / "build.log.1")
    log.write_text("rotated\n")
    job.send_signal(signal.SIGINT)
    assert job.communicate() == (b"", b"") and job.returncode == 0
    assert stored_log(portent).splitlines() == [
        "first", "second", "emptied, and at once longer than before", "last of the old file", "rotated"]
    assert outcomes(portent) == ["pass"]


def test_follow_ends_with_the_writer_or_when_idle(portent):
    with open(portent.folder / "log", "w") as log:
        writer = subprocess.Popen(["sh", "-c", "echo one; sleep 0.3; echo two"], stdout=log)
    portent.run("watch", "--job", "j", "--follow", "log", "--pid", writer.pid)
    assert writer.wait() == 0 and stored_log(portent) == "one\ntwo\n"
    portent.run("watch", "--job", "j", "--follow", "log", "--idle", "100ms")
    assert stored_log(portent) == "one\ntwo\n" and outcomes(portent) == ["unknown"] * 2


def test_follow_refuses_what_it_cannot_read(portent):
    assert "cannot follow absent: No such file" in portent.error("watch", "--follow", "absent", "--idle", "100ms")
    assert "Is a directory" in portent.error("watch", "--follow", ".")
    assert "not both" in portent.error("watch", "--follow", "log", "--", "true")


def test_each_stream_keeps_its_own_unfinished_line(portent):
    watch(portent, "printf 'half '; sleep 0.1; echo between >&2; sleep 0.1; echo whole; printf out; printf err >&2")
    assert stored_log(portent).splitlines() == ["between", "half whole", "out", "err"]


def test_steps_form_one_run(portent):
    watch(portent, "echo compiled", "--run", "7", "--step", "build")
    watch(portent, "echo 'error: no luck'; exit 1", "--run", "7", "--step", "test", status=1)
    watch(portent, "echo tidied", "--run", "7", "--step", "clean")
    assert outcomes(portent) == ["fail"] and stored_log(portent) == "compiled\nerror: no luck\ntidied\n"


def test_job_is_named_after_its_command(portent):
    portent.run("watch", "echo", "hunter2-is-my-secret", env={"API_TOKEN": "hunter2-is-my-secret"})
    assert [row["job"] for row in portent.rows("logs", "list")] == ["echo ***"]


def test_past_the_size_limit_head_and_tail_are_stored(portent):
    done = watch(portent, "seq 600000", "--max-log-size", "1MB")
    stored = stored_log(portent)
    assert done.stdout.count("\n") == 600000
    assert stored.startswith("1\n2\n") and stored.endswith("599999\n600000\n") and "\n300000\n" not in stored


def test_secrets_are_neither_stored_nor_repeated(portent):
    script = """printf 'error: login with %.9s' $DEPLOY_TOKEN; sleep 0.3; echo "${DEPLOY_TOKEN#?????????} failed"
                echo "::add-mask::$LATER"; echo "fatal: $LATER was refused" >&2; exit 1"""
    done = watch(portent, script, "--events", "events", status=1,
                 env={"DEPLOY_TOKEN": "correct-horse-battery-staple", "LATER": "purple-monkey-dishwasher"})
    stored = stored_log(portent)
    assert "login with *** failed" in stored and "fatal: *** was refused" in stored
    ours = done.stderr.replace("fatal: purple-monkey-dishwasher was refused\n", "", 1)
    kept = stored + ours + str(events(portent)) + portent.store.read_text("latin-1")
    assert "correct-h" not in kept and "purple-monkey" not in kept


def test_mask_holds_for_later_steps(portent):
    env = {"RUNNER_TEMP": str(portent.folder), "LATER": "purple-monkey-dishwasher"}
    watch(portent, 'echo "::add-mask::$LATER" >&2', "--run", "7", env=env)
    watch(portent, 'echo "using $LATER"', "--run", "7", env=env)
    assert stored_log(portent).endswith("add-mask::***\nusing ***\n")
    assert (portent.folder / "portent-masks").stat().st_mode & 0o777 == 0o600
