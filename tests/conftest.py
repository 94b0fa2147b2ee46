"""Fixtures for running the built program, and the closing count."""
import contextlib
import csv
import io
import json
import os
import signal
import subprocess

import pytest

from api_client import PROJECT, Api
from paths import RELEASE, SANITIZED
from postgres import Cluster
from serving import Server
from stores import sql

SANITIZER_STATUS = 99


class Portent:
    """The program, run in an empty folder with its own store and none of the caller's CI variables."""

    def __init__(self, program, folder):
        self.program = str(program)
        self.folder = folder
        self.store = folder / "store.db"
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "LANG": "C.UTF-8",
            "PORTENT_STORE": str(self.store),
            "G_SLICE": "always-malloc",
            "G_DEBUG": "fatal-warnings",
            "ASAN_OPTIONS": f"exitcode={SANITIZER_STATUS}",
            "UBSAN_OPTIONS": f"exitcode={SANITIZER_STATUS}:print_stacktrace=1",
            "TSAN_OPTIONS": f"exitcode={SANITIZER_STATUS}",
        }

    def popen(self, *arguments, env=None, **options):
        options.setdefault("cwd", self.folder)
        return subprocess.Popen([self.program, *map(str, arguments)], env={**self.env, **(env or {})}, **options)

    def run(self, *arguments, status=0, env=None, **options):
        """Runs to the end and checks the exit status, unless `status` is None. Pass text=False for bytes."""
        options = {"cwd": self.folder, "timeout": 120, "text": True, **options}
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        done = subprocess.run([self.program, *map(str, arguments)], env={**self.env, **(env or {})},
                              capture_output=True, **options)
        said = str(done.stderr)
        assert "Sanitizer" not in said and "runtime error:" not in said, done.stderr
        assert status is None or done.returncode == status, done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--format", "json", **options).stdout)

    def rows(self, *arguments, **options):
        return list(csv.DictReader(io.StringIO(self.run(*arguments, "--format", "csv", **options).stdout)))

    def sql(self, statement, *values):
        return sql(self.store, statement, *values)

    def error(self, *arguments, **options):
        """Runs a command that must be refused, and returns its message."""
        done = self.run(*arguments, status=None, **options)
        assert done.returncode in (1, 2), done.stderr
        return done.stderr


@pytest.fixture
def portent(tmp_path):
    return Portent(SANITIZED, tmp_path)


@pytest.fixture
def release(tmp_path):
    """The program without sanitizers (./dev build), for tests of memory limits."""
    return Portent(RELEASE, tmp_path)


@pytest.fixture(scope="session")
def cluster():
    """PostgreSQL, for tests/services. A test that stops it must start it again."""
    started = Cluster()
    yield started
    started.remove()


@pytest.fixture
def database(cluster):
    fresh = cluster.new_database()
    yield fresh
    fresh.drop()


@pytest.fixture
def server_store(portent):
    """The store of `server`. A module overrides this to run on PostgreSQL."""
    return portent.folder / "team.db"


@pytest.fixture
def serve(portent, server_store):
    """Starts a server with the options given. All share `server_store`, and must end well."""
    with contextlib.ExitStack() as servers:
        def start(*options, **settings):
            server = Server(portent, server_store, *options, **settings)
            servers.callback(server.stop)
            return server
        yield start


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def api(portent, server):
    portent.env["PORTENT_PROJECT"] = PROJECT
    return Api(portent, server)


@pytest.fixture
def runners(portent):
    """Machines that run `watch --server`. No sender outlives the test."""
    from streaming import Runners
    fleet = Runners(portent)
    yield fleet
    fleet.kill_senders()


def pytest_configure():
    """A shell starts background jobs with these ignored, which the programs under test would inherit."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGQUIT, signal.SIG_DFL)


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not hasattr(config, "workerinput"):
        passed, failed, errors, skipped = (len(reporter.stats.get(kind, ()))
                                           for kind in ("passed", "failed", "error", "skipped"))
        print(f"{passed} passed, {failed + errors} failed" + (f", {skipped} skipped" if skipped else ""))
