"""portent doctor on a PostgreSQL store."""


def test_a_database_is_examined_and_stays_empty(portent, database):
    def store():
        (row,) = (row for row in portent.json("doctor")["checks"] if row["check"] == "store")
        return row["finding"]

    portent.env["PORTENT_STORE"] = database.url
    assert "none yet" in store()
    assert not database.rows("SELECT 1 FROM pg_tables WHERE tablename = 'runs'")
    portent.run("watch", "--", "echo", "hello")
    assert ": format " in store() and store().endswith("writable")
