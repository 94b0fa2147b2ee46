"""The server's core: addresses, replies, metrics and its end."""


def test_a_fresh_server_is_healthy_and_needs_no_token(server):
    assert server.get("/healthz").json == {"status": "ok"}
    assert server.get("/api/v1/session").json == {
        "required": False, "signed_in": False, "name": None, "grants": [{"project": "*", "write": True}]}
    events = server.events("shop")
    assert server.metrics()["portent_event_readers"] == 1
    token = server.create_token("a", "--all-projects")
    assert events.next() is None
    server.events("shop", token=token)
    server.post("/api/v1/session", {"token": token})
