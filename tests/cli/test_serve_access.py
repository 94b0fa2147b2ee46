"""Who may use the server: tokens, browsers' sessions, Host and Origin."""
import base64
import re

from serving import eventually


def test_every_route_refuses_who_lacks_its_right(server):
    reader = server.create_token("reader", "--project", "shop", "--project", "acme/blog")
    stranger = server.create_token("stranger", "--project", "other", "--write")
    public = set()
    for path, operations in server.get("/api/v1/openapi.json").json["paths"].items():
        for method, operation in operations.items():
            def ask(status, token=None):
                server.request(method.upper(), re.sub(r"\{\w+\}", "1", path), status=status, token=token,
                               project="shop")
            if not operation["security"]:
                public.add(path)
                continue
            ask(401)
            if path not in ("/metrics", "/api/v1/projects", "/api/v1/models"):
                ask(403, stranger)
            if operation["security"][0]["token"] == ["write"]:
                ask(403, reader)
    assert public == {"/healthz", "/api/v1/session", "/api/v1/openapi.json"}
    server.events("acme/blog", token=reader)
    server.get("/api/v1/events", project="Shop", token=reader, status=403)
    server.get("/metrics", token=reader[:-1], status=401)
    server.get("/metrics", access_token=reader, status=401)
    server.get("/metrics", headers={"Authorization": "Basic " + base64.b64encode(f"x:{reader}".encode()).decode()})
    for broken in ("Basic ", "Basic !", "Basic eA==", "Bearer \xff"):
        server.get("/metrics", headers={"Authorization": broken}, status=401)


def test_tokens_are_listed_but_never_stored_or_logged(portent, server):
    portent.env["PORTENT_STORE"] = str(server.store)
    token = server.create_token("runners", "--write")
    server.create_token("all", "--all-projects")
    assert sorted((row["name"], row["access"], row["projects"]) for row in portent.rows("token", "list")) == [
        ("all", "read", "*"), ("runners", "write", "default")]
    assert "revoke it" in portent.error("token", "create", "runners")
    assert "--all-projects" in portent.error("token", "create", "star", "--project", "*")
    assert "token list" in portent.error("token", "revoke", "nobody")
    server.stop()
    assert not any(token[8:].encode() in path.read_bytes() for path in portent.folder.iterdir() if path.is_file())


def test_the_first_token_closes_the_server_and_revoking_never_opens_it(portent, server):
    anonymous = server.events("shop")
    token = server.create_token("ada", "--project", "shop")
    assert anonymous.next() is None
    events = server.events("shop", token=token)
    portent.run("token", "revoke", "ada", "--store", server.store, env={"PORTENT_SERVER": server.url})
    assert events.next() is None
    server.get("/metrics", token=token, status=401)
    server.get("/metrics", status=401)
    server.post("/api/v1/session", {"token": token}, status=401)
    assert server.create_token("ada") != token


def test_a_secret_cannot_name_a_token(portent):
    token = portent.run("token", "create", "ada").stdout.strip()
    assert "holds a secret" in portent.error("token", "create", token)
    assert token.encode() not in portent.store.read_bytes()


def test_a_merged_store_brings_no_token(portent, server):
    planted = portent.run("token", "create", "planted", "--all-projects", "--write").stdout.strip()
    server.create_token("ada")
    portent.run("merge", "--store", server.store, portent.store)
    server.get("/metrics", token=planted, status=401)


def test_a_browser_signs_in_with_a_cookie_that_scripts_and_other_sites_cannot_use(server):
    token = server.create_token("ada", "--project", "shop")
    assert server.get("/api/v1/session").json == {"required": True, "signed_in": False, "name": None, "grants": []}
    server.get("/")
    reply = server.post("/api/v1/session", {"token": f" {token}\n"}, headers={"Origin": server.url})
    cookie, *attributes = reply.headers["Set-Cookie"].split("; ")
    assert {"HttpOnly", "SameSite=Strict"} <= set(attributes) and token not in reply.text
    jar = {"Cookie": f"theme=dark; {cookie}"}
    assert server.get("/api/v1/session", headers=jar).json["grants"] == [{"project": "shop", "write": False}]
    server.events("shop", headers=jar)
    server.get("/metrics", headers={**jar, "Origin": "http://127.0.0.1:1"}, status=403)
    assert "Max-Age=0" in server.request("DELETE", "/api/v1/session", headers=jar).headers["Set-Cookie"]


def test_only_its_own_names_and_pages_reach_it(server):
    for host in ("localhost:9000", "LOCALHOST", "[::1]:1", "127.0.0.2"):
        server.get("/healthz", headers={"Host": host, "Origin": f"http://{host}"})
    for host in ("rebound.example", "localhost.example", "127.0.0.1.example", "192.0.2.1", "x@localhost", ""):
        assert "--public-url" in server.get("/healthz", headers={"Host": host}, status=403).json["error"]
    for origin in ("https://other.example", "null", "http://127.0.0.1:1", server.url + ".example", "\xff"):
        server.get("/healthz", headers={"Origin": origin}, status=403)
    assert "needs tokens" in server.get("/", headers={"X-Forwarded-For": "192.0.2.1"}, status=403).json["error"]


def test_a_server_behind_a_proxy_needs_tokens(portent, serve, server_store):
    public = ("--public-url", "https://ci.example:443/portent/", "--allow-host", "portent")
    for options in (public[:2], public[2:]):
        assert "token create" in portent.error("serve", "--listen", "127.0.0.1:0", *options)
    token = portent.run("token", "create", "ada", "--store", server_store).stdout.strip()
    server = serve(*public)
    for host in ("ci.example", "portent:7678", "192.0.2.1"):
        server.get("/healthz", headers={"Host": host, "X-Forwarded-For": "192.0.2.7"})
    server.get("/healthz", headers={"Host": "other.example"}, status=403)
    server.get("/healthz", headers={"Origin": "http://ci.example"}, status=403)
    signed_in = server.post("/api/v1/session", {"token": token}, headers={"Origin": "https://ci.example"})
    assert "; Secure" in signed_in.headers["Set-Cookie"]


def test_a_flood_of_wrong_tokens_is_slowed_and_a_right_one_is_not(server):
    token = server.create_token("ada")

    def flood():
        request = "GET /metrics HTTP/1.0\r\nHost: localhost\r\nAuthorization: Bearer wrong\r\n\r\n"
        return any(b" 429 " in connection.recv(20) for connection in [server.dial(request) for _ in range(120)])
    eventually(flood)
    server.get("/metrics", token=token)


def test_an_address_beyond_loopback_is_refused_without_tokens(portent):
    done = portent.run("serve", "--listen", "0.0.0.0:0", status=1)
    assert "needs tokens" in done.stderr and not done.stdout


def test_the_settings_file_cannot_give_a_server_channels(portent, serve):
    (portent.folder / "portent.ini").write_text("channels = missing.ini\n")
    assert "PORTENT_CHANNELS" in serve().log
