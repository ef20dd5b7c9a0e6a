import os
import socket
import sqlite3
import sys
from contextlib import closing

import pytest

from benchmarks.server import FACETRY, free_port
from benchmarks.services import DEPLOY
from tests.deployment.driving import command


@pytest.fixture
def environment(tmp_path):
    return os.environ | {"FACETRY_DATA": str(tmp_path), "DJANGO_SETTINGS_MODULE": "webapp.settings"}


def query(database, sql):
    with closing(sqlite3.connect(database)) as connection, connection:
        return {row[0] for row in connection.execute(sql)}


def test_an_older_database_is_copied_and_then_upgraded_and_a_newer_one_refused(
    tmp_path, environment
):
    database, copies = tmp_path / "facetry.sqlite3", tmp_path / "before-migration"
    command([*FACETRY, "adduser", "first"], env=environment)
    assert not copies.exists()
    back = [sys.executable, DEPLOY.parent / "manage.py", "migrate", "sessions", "zero"]
    command([*back, "--skip-checks"], env=environment, check=True)

    said = command([*FACETRY, "adduser", "second"], env=environment).stdout
    [copy] = copies.iterdir()
    assert str(copy) in said
    assert query(copy, "SELECT username FROM projects_user") == {"first"}
    tables = "SELECT name FROM sqlite_master WHERE type = 'table'"
    assert query(database, tables) - query(copy, tables) == {"django_session"}

    query(
        database, "INSERT INTO django_migrations VALUES (999, 'runs', '9999_later', '2030-01-01')"
    )
    refused = command([*FACETRY, "adduser", "third"], env=environment)
    assert (refused.returncode, "A newer Facetry" in refused.stderr) == (2, True)


@pytest.mark.parametrize(
    ("settings", "options", "cause"),
    [
        ({"DATABASE_URL": "postgres://u:secret@127.0.0.1:{port}/x"}, [], "does not answer"),
        ({"DATABASE_URL": "u:secret@nowhere"}, [], "names no PostgreSQL database"),
        ({"FACETRY_S3_BUCKET": "files"}, [], "but not its keys"),
        ({}, ["--processes", "2"], "REDIS_URL"),
        ({}, ["--host", "everywhere"], "is an IP address"),
    ],
    ids=["no database", "bad url", "no keys", "processes", "host"],
)
def test_a_server_that_cannot_start_says_why(environment, settings, options, cause):
    serve = [*FACETRY, "serve", "--port", str(free_port()), *options]
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        given = {name: value.format(port=deaf.getsockname()[1]) for name, value in settings.items()}
        done = command(serve, env=environment | given)
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
    assert "secret" not in done.stderr
