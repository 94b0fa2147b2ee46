"""A loopback HTTP server for standing in for a service."""
import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

CUT = object()  # as an answer: close the connection without a reply


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: object
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Reply:
    status: int = 200
    body: object = b""  # bytes, text, or a value to send as JSON
    headers: dict = field(default_factory=dict)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        address = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        query = dict(parse_qsl(address.query))
        reply = self.server.take(Request(self.command, address.path, query, self.headers, body))
        if reply is CUT:
            self.close_connection = True
            return
        body = reply.body if isinstance(reply.body, (bytes, str)) else json.dumps(reply.body)
        body = body.encode() if isinstance(body, str) else body
        self.send_response(reply.status)
        for name, value in {"Content-Length": len(body), **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)
        # A Content-Length that is too large cuts the reply short.
        self.close_connection = int(reply.headers.get("Content-Length", 0)) > len(body)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve

    def log_message(self, *_):
        pass


class StandIn(ThreadingHTTPServer):
    """Use it in a `with`. Override `answer`; what is in `faults` is answered first, one a request."""
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.faults = [], []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        pass  # a client that gives up is part of some tests

    def take(self, request):
        self.requests.append(request)
        return self.faults.pop(0) if self.faults else self.answer(request)

    def answer(self, request):
        return Reply(body="ok")
