"""Looks into a store, and damages it, behind the program's back."""
import sqlite3
from contextlib import closing, contextmanager

from postgres import Database


def connect(path):
    return closing(sqlite3.connect(path, isolation_level=None, timeout=60))


def sql(store, statement, *values):
    """The rows of one statement on a file or, without `values`, on a postgres.Database."""
    if isinstance(store, Database):
        return store.rows(statement, *values)
    with connect(store) as connection:
        return connection.execute(statement, values).fetchall()


@contextmanager
def locked(path, kind="IMMEDIATE"):
    """Holds a file's lock, as another writer would."""
    with connect(path) as connection:
        connection.execute(f"BEGIN {kind}")
        yield
