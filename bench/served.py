"""The project "shop" of dashboard_driver.c, and a server to ask about it."""
import http.client
import json
import subprocess
import time
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from program import PORTENT

ROOT = Path(__file__).resolve().parent.parent
REPORT = {"title": "Build fails after upgrading the Android SDK", "description": "The linker throws an exception. " * 9}


def fill_shop(store: str, runs: int) -> None:
    subprocess.run(["ninja", "-C", ROOT / "build", "bench/dashboard_driver"], check=True, stdout=subprocess.DEVNULL)
    subprocess.run([ROOT / "build/bench/dashboard_driver", store, str(runs)], check=True)


class Served:
    def __init__(self, store: str, *options: str, token: str = "") -> None:
        self.process = subprocess.Popen([PORTENT, "serve", "--store", store, "--listen", "127.0.0.1:0",
                                         "--keep-runs", "0", *options], stdout=subprocess.PIPE, text=True)
        assert self.process.stdout
        self.url = self.process.stdout.readline().split()[-1]
        self.connection = http.client.HTTPConnection(urlsplit(self.url).netloc)
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.milliseconds = 0.0

    def __enter__(self) -> "Served":
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()
        self.process.terminate()
        self.process.wait()

    def await_digests(self) -> None:
        while b'{kind="digests"}' not in self.ask("/metrics"):
            time.sleep(0.1)

    def ask(self, path: str, body: Any = None, method: str = "") -> Any:
        """A body goes as JSON unless it is bytes. An event stream is left at its first line."""
        target = path if path.startswith("/") else f"/api/v1/{path}{'&' if '?' in path else '?'}project=shop"
        kind = "application/octet-stream" if isinstance(body, bytes) else "application/json"
        payload = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        start = time.perf_counter()
        self.connection.request(method or ("POST" if body else "GET"), target, payload,
                                {**self.headers, **({"Content-Type": kind} if body else {})})
        reply = self.connection.getresponse()
        endless = reply.getheader("Content-Type", "").startswith("text/event-stream")
        text = reply.readline() if endless else reply.read()
        self.milliseconds = 1000 * (time.perf_counter() - start)
        if endless:
            self.connection.close()
        assert reply.status < 300, (target, text)
        return json.loads(text) if reply.headers["Content-Type"] == "application/json" else text
