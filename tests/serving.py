"""A running `portent serve`, and a client that checks each reply against the server's own OpenAPI document."""
import http.client
import json
import queue
import re
import signal
import socket
import subprocess
import threading
import time
from urllib.parse import urlencode, urlsplit

import jsonschema

from stores import sql

PATIENCE = 60


def eventually(condition, seconds=PATIENCE):
    """Waits until `condition()` gives something true, and returns that."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.05)
    return value


class Reply:
    def __init__(self, response):
        self.status, self.headers, self.body = response.status, response.headers, response.read()
        self.text = self.body.decode(errors="replace")
        self.json = json.loads(self.body) if self.body and self.headers["Content-Type"] == "application/json" else None


class Events:
    """An open stream of server-sent events."""

    def __init__(self, connection, target, headers):
        connection.request("GET", target, headers=headers)
        self.socket = connection.sock
        response = connection.getresponse()
        assert response.status == 200, response.read()
        self.queue = queue.Queue()
        threading.Thread(target=self._read, args=(response,), daemon=True).start()

    def _read(self, response):
        try:
            for line in response:
                if line.startswith(b"event: "):
                    self.queue.put((line[7:].decode().strip(), json.loads(next(response)[6:])))
        except (OSError, http.client.HTTPException):
            pass
        self.queue.put(None)

    def next(self):
        """The next (name, data), or None at the stream's end."""
        return self.queue.get(timeout=PATIENCE)

    def until(self, name):
        """The data of the next event of this name."""
        return next(data for found, data in iter(self.next, None) if found == name)

    def close(self):
        self.socket.shutdown(socket.SHUT_RDWR)


class Server:
    """Starts at once, on a free port. Requests carry `token`, if it is set."""

    def __init__(self, portent, store, *options, env=None, tls=None):
        self.portent, self.store, self.options, self.env, self.tls = portent, store, options, env, tls
        self.token = self.document = None
        self.port = 0
        self.start()

    def start(self):
        """After `stop` or `kill`, starts again on the same port."""
        self.log_path = self.portent.folder / f"server-{time.monotonic_ns()}.log"
        with self.log_path.open("w") as log:
            self.process = self.portent.popen("serve", "--store", self.store, "--listen", f"127.0.0.1:{self.port}",
                                              *self.options, env=self.env, stdin=subprocess.DEVNULL,
                                              stdout=subprocess.PIPE, stderr=log, text=True)
        with self.process.stdout as output:
            line = output.readline()
        assert line.startswith("Listening on "), self.log
        self.url = line.split()[-1]
        self.port = urlsplit(self.url).port

    @property
    def log(self):
        return self.log_path.read_text()

    def stop(self):
        """Drains it, and checks that it ended well."""
        if self.process.returncode is None:
            self.process.send_signal(signal.SIGTERM)
            try:
                assert self.process.wait(PATIENCE) == 0, self.log
            finally:
                self.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def sql(self, statement, *values):
        return sql(self.store, statement, *values)

    def create_token(self, name, *options):
        """Returns once the server knows it."""
        token = self.portent.run("token", "create", name, "--store", self.store, *options).stdout.strip()
        self.get("/metrics", token=token)
        return token

    def connect(self):
        if self.tls:
            return http.client.HTTPSConnection("localhost", self.port, timeout=PATIENCE, context=self.tls)
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)

    def dial(self, text=""):
        """A bare connection, over which `text` has been sent."""
        connection = socket.create_connection(("127.0.0.1", self.port), PATIENCE)
        connection.sendall(text.encode())
        return connection

    def _prepare(self, path, query, headers, token):
        token = token or self.token
        return (path + ("?" + urlencode(query) if query else ""),
                {**({"Authorization": f"Bearer {token}"} if token else {}), **(headers or {})})

    def request(self, method, path, body=None, *, status=200, headers=None, token=None, **query):
        """Checks the status, unless that is None. A dict is sent as JSON. Other keywords make the query."""
        target, headers = self._prepare(path, query, headers, token)
        if isinstance(body, dict):
            body, headers = json.dumps(body), {"Content-Type": "application/json", **headers}
        connection = self.connect()
        connection.request(method, target, body, headers)
        reply = Reply(connection.getresponse())
        connection.close()
        assert status is None or reply.status == status, (reply.status, reply.text[:2000], self.log)
        if reply.json is not None and path != "/api/v1/openapi.json":
            self._check_schema(method, urlsplit(path).path, reply)
        return reply

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def post(self, path, body=None, **options):
        return self.request("POST", path, body, **options)

    def events(self, project, headers=None, token=None):
        return Events(self.connect(), *self._prepare("/api/v1/events", {"project": project}, headers, token))

    def metrics(self):
        lines = self.get("/metrics").text.splitlines()
        return {name: float(value) for name, value in (line.rsplit(" ", 1) for line in lines if line[0] != "#")}

    def _check_schema(self, method, path, reply):
        if reply.status >= 400:
            assert list(reply.json) == ["error"] and reply.json["error"]
            return
        self.document = self.document or self.get("/api/v1/openapi.json").json
        paths = self.document["paths"]
        name = path if path in paths else next(
            name for name in paths if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", name), path))
        schema = paths[name][method.lower()]["responses"][str(reply.status)]["content"]["application/json"]["schema"]
        jsonschema.Draft202012Validator({**schema, "components": self.document["components"]}).validate(reply.json)
