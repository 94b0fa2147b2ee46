"""The manual's examples for PostgreSQL run against a real one."""
from manual import run_examples
from paths import ROOT


def test_the_examples_run(release, database):
    release.run("watch", "--store", "team.db", "--job", "unit", "--", "true")
    run_examples(ROOT / "docs/postgresql.md", release, release.folder, {r"postgresql://\S+": '"$DATABASE"'},
                 DATABASE=database.url)
    assert database.rows("SELECT job FROM runs") == [("unit",)]
