"""The limits that only gigabytes or millions of records reach. Too slow for CI: run ./dev test tests/large."""
import gzip

import pytest

from capping import MB, capped, padded


@pytest.mark.parametrize("command, line", [
    ("tests import input", "ok - t{}\n"), ("tests order --tests input", "t{}\n")])
def test_too_many_tests(release, command, line):
    done = capped(release, command, "".join(map(line.format, range(5_000_001))), megabytes=1536)
    assert done.returncode == 1 and "more than 5,000,000 tests" in done.stderr, done.stderr


def test_a_list_in_json(release):
    done = capped(release, "tests order --runner jest --tests input", padded('["a.js"', 257 * MB, "\n"))
    assert done.returncode == 1 and "at most 256 MB" in done.stderr, done.stderr


def test_the_logs_of_a_study(release):
    (release.folder / "log").write_bytes(gzip.compress((b"x" * 4095 + b"\n") * 256) * 200)
    runs = "job,run,outcome,path\n" + "".join(f"j,{run},pass,log\n" for run in range(11))
    done = capped(release, "logs study input", runs, megabytes=3072)
    assert done.returncode == 1 and "more than 2 GB" in done.stderr, done.stderr
