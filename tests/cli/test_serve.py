"""The server's core: addresses, files, metrics, TLS and its end."""
import http.client
import re
import signal
import ssl
import subprocess

import pytest

from paths import ROOT
from serving import Reply, eventually


def test_a_fresh_server_is_healthy_and_needs_no_token(server):
    assert server.get("/healthz").json == {"status": "ok"}
    assert server.get("/api/v1/session").json == {
        "required": False, "signed_in": False, "name": None, "grants": [{"project": "*", "write": True}]}


def test_it_listens_on_loopback_unless_told_otherwise(portent, server):
    assert "127.0.0.1:7678" in portent.run("serve", "--help").stdout
    assert "--listen names another address" in portent.error("serve", "--listen", f"127.0.0.1:{server.port}")
    for wrong in ("7678", ":7678", "127.0.0.1", "127.0.0.1:70000", "http://127.0.0.1:0"):
        assert "HOST:PORT" in portent.error("serve", "--listen", wrong)


def test_wrong_addresses_and_methods_say_what_to_do(server):
    assert "openapi.json" in server.get("/api/v1/nothing", status=404).json["error"]
    assert server.post("/api/v1/events", status=405).headers["Allow"] == "GET"
    assert "?project=" in server.get("/api/v1/events", status=400).json["error"]
    for query in ("a%00b", "%ff", "%zz"):
        server.get(f"/api/v1/events?project={query}", status=400)
    server.get("/api/v1/events", project="p" * 501, status=400)
    for body in ("", "[]", "{", '{"token": 1}', "[" * 1000):
        server.post("/api/v1/session", body, status=400)


def test_the_dashboard_comes_from_the_program_under_a_strict_policy(server):
    page = server.get("/")
    assert page.body == (ROOT / "web/index.html").read_bytes()
    for reply in (page, server.get("/healthz"), server.get("/missing.js", status=404)):
        policy = reply.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
        assert reply.headers["X-Content-Type-Options"] == "nosniff"
    script = re.search(r'src="(?:\./)?([^"]+\.js)"', page.text)[1]
    sent = server.get(f"/{script}")
    assert sent.headers["Content-Type"].startswith("text/javascript")
    assert server.get(f"/{script}", headers={"If-None-Match": sent.headers["ETag"]}, status=304).body == b""
    assert server.get("/", headers={"If-None-Match": sent.headers["ETag"]}).body == page.body
    assert server.request("HEAD", "/").headers["Content-Length"] == str(len(page.body))
    for outside in ("/../src/base/page/page.css", "/%2e%2e/models/live.model"):
        server.get(outside, status=404)


def test_one_connection_serves_many_requests_and_refusals(server):
    connection = server.connect()
    connection.connect()
    first = connection.sock
    for method, path, body, status in [("GET", "/healthz", None, 200), ("POST", "/healthz", "x" * 5000, 405),
                                       ("POST", "/api/v1/session", '{"token": "x"}', 401), ("GET", "/", None, 200)]:
        connection.request(method, path, body)
        assert Reply(connection.getresponse()).status == status
    assert connection.sock is first


def test_metrics_count_requests_and_name_no_project(server):
    events = server.events("secret-project")
    server.get("/api/v1/nothing", project="secret-project", status=404)
    metrics = server.metrics()
    assert (metrics["portent_event_readers"], metrics['portent_http_requests_total{status="4xx"}']) == (1, 1)
    assert metrics["portent_http_request_duration_seconds_count"] == 2
    text = server.get("/metrics").text
    families = re.findall(r"^# TYPE (\S+)", text, re.M)
    assert "secret-project" not in text and len(families) == len(set(families))
    events.close()
    eventually(lambda: server.metrics()["portent_event_readers"] == 0)


def test_every_reference_in_the_openapi_document_leads_somewhere(server):
    reply = server.get("/api/v1/openapi.json")
    document = reply.json
    for kind, name in re.findall(r'"#/components/(\w+)/(\w+)', reply.text):
        assert name in document["components"][kind]
    operations = [operation for path in document["paths"].values() for operation in path.values()]
    assert len({operation["operationId"] for operation in operations}) == len(operations)
    assert document["paths"]["/api/v1/events"]["get"]["security"] == [{"token": ["read"]}, {"cookie": ["read"]}]


def test_sigterm_answers_the_request_in_hand_and_takes_no_other(server):
    events, idle = server.events("shop"), server.dial()
    body = b'{"token": "unknown"}'
    slow = server.dial(f"POST /api/v1/session HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n"
                       "Expect: 100-continue\r\n\r\n")
    assert b"100 Continue" in slow.recv(100)
    server.process.send_signal(signal.SIGTERM)
    assert events.next() is None
    idle.sendall(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
    assert b" 503 " in idle.recv(100)
    slow.sendall(body)
    answer = slow.makefile("rb").read()
    assert b" 401 " in answer and b"Connection: close" in answer
    assert server.process.wait(60) == 0, server.log


def test_tls_is_built_in(portent, serve):
    subprocess.run("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem "
                   "-subj /CN=localhost -addext subjectAltName=DNS:localhost".split(),
                   cwd=portent.folder, check=True, capture_output=True)
    server = serve("--tls-cert", "cert.pem", "--tls-key", "key.pem",
                   tls=ssl.create_default_context(cafile=portent.folder / "cert.pem"))
    assert server.url.startswith("https://")
    token = server.create_token("ada", "--all-projects")
    assert "; Secure" in server.post("/api/v1/session", {"token": token}).headers["Set-Cookie"]
    events = server.events("shop", token=token)
    with pytest.raises((http.client.HTTPException, ConnectionError)):
        plain = http.client.HTTPConnection("127.0.0.1", server.port)
        plain.request("GET", "/healthz")
        plain.getresponse()
    server.stop()
    assert events.next() is None
    anywhere = ("serve", "--listen", "127.0.0.1:0", "--tls-cert")
    assert "go together" in portent.error(*anywhere, "cert.pem")
    assert "not a certificate" in portent.error(*anywhere, "key.pem", "--tls-key", "cert.pem")
