"""A real PostgreSQL for tests, behind the fixtures `cluster` and `database`."""
import itertools
import json
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path
from urllib.parse import quote

from paths import SERVICES

PASSWORD = "pass/word@of:the%test"


class Cluster:
    """It listens only on a socket in its own folder, and sorts text by a locale in which "a" comes before "B"."""

    def __init__(self, *settings):
        self.folder = Path(tempfile.mkdtemp(prefix="portent-pg-"))
        self.settings = settings or ("fsync=off", "shared_buffers=32MB")
        self.numbers = itertools.count()
        self.programs = SERVICES
        self.account = {}
        (self.folder / "password").write_text(PASSWORD)
        if os.geteuid() == 0:
            self.leave_root()
        self.process = None
        subprocess.run([self.programs / "initdb", "-D", "data", "-U", "portent", "--pwfile", "password", "-A", "md5",
                        "-E", "UTF8", "--locale", "C", "--locale-provider", "icu", "--icu-locale", "en", "--no-sync"],
                       cwd=self.folder, check=True, stdout=subprocess.DEVNULL, **self.account)
        self.start()

    def leave_root(self):
        """PostgreSQL refuses to run as root, and another user may be unable to reach a checkout in root's home."""
        nobody = pwd.getpwnam("nobody")
        self.account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
        self.programs = SERVICES.resolve()
        if subprocess.run(["test", "-x", self.programs / "initdb"], **self.account).returncode:
            for part in ("bin", "lib", "share"):
                shutil.copytree(self.programs.parent / part, self.folder / part, symlinks=True)
            self.programs = self.folder / "bin"

    def start(self):
        settings = ("listen_addresses=", f"unix_socket_directories={self.folder}", "timezone=UTC0",
                    "log_timezone=UTC0", *self.settings)
        with open(self.folder / "log", "ab") as log:
            self.process = subprocess.Popen([self.programs / "postgres", "-D", "data", *(f"--{s}" for s in settings)],
                                            cwd=self.folder, stdout=log, stderr=log, **self.account)
        while subprocess.run([SERVICES / "pg_isready", "-q", "-h", self.folder, "-p", "5432"]).returncode:
            assert self.process.poll() is None, (self.folder / "log").read_text()
            time.sleep(0.05)

    def stop(self, crash=False):
        self.process.send_signal(signal.SIGQUIT if crash else signal.SIGINT)
        self.process.wait(120)

    def remove(self):
        self.stop(crash=True)
        shutil.rmtree(self.folder)

    def new_database(self, options=""):
        name = f"test{next(self.numbers)}"
        Database(self, "postgres").sql(f"CREATE DATABASE {name} {options}")
        return Database(self, name)


class Database:
    """Its text is its URL."""

    def __init__(self, cluster, name):
        self.cluster = cluster
        self.name = name
        self.url = f"postgresql://portent:{quote(PASSWORD, safe='')}@{quote(str(cluster.folder), safe='')}:5432/{name}"

    def __str__(self):
        return self.url

    def sql(self, statement):
        """Returns the rows, each a tuple of text."""
        done = subprocess.run([SERVICES / "psql", "-XqAt", "-F", "\x1f", "-0", "-c", statement, self.url],
                              capture_output=True, text=True, env={"PGCLIENTENCODING": "UTF8"})
        assert done.returncode == 0, done.stderr
        return [tuple(row.split("\x1f")) for row in done.stdout.split("\0")[:-1]]

    def rows(self, statement):
        """The rows with their values typed as sqlite3 types them."""
        if not statement.startswith("SELECT"):
            return self.sql(statement)
        return [tuple(bytes.fromhex(value[2:]) if str(value).startswith("\\x") else value for _, value in row)
                for (text,) in self.sql(f"SELECT row_to_json(t) FROM ({statement}) t")
                for row in [json.loads(text, object_pairs_hook=list)]]

    def read_bytes(self):
        """All that it stores, as a file's would be searched."""
        return subprocess.check_output([SERVICES / "pg_dump", "--data-only", self.url],
                                       env={"PGOPTIONS": "-c bytea_output=escape"})

    def drop(self):
        Database(self.cluster, "postgres").sql(f"DROP DATABASE {self.name} WITH (FORCE)")
