"""Tables as JSON Lines, for backups and exports. Nothing in them depends on the database."""

import base64
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from django.db import connection, connections, transaction
from django.db.models import Field, QuerySet

from webapp.keeping.graph import Table, batches

# Field's name -> value, with another record's id for a foreign key.
Row = dict[str, Any]


@contextmanager
def snapshot() -> Iterator[None]:
    """Every read inside sees one moment, and keeps no writer waiting. Write nothing inside."""
    if connection.in_atomic_block:
        yield
        return
    is_sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        # Not `atomic`, which takes SQLite's one turn to write.
        cursor.execute("BEGIN" if is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def file_name(table: Table) -> str:
    return f"{table._meta.label_lower}.jsonl"


def fields_of(table: Table) -> list[Field]:
    return list(table._meta.concrete_fields)


def read(found: QuerySet, fields: Sequence[Field]) -> Iterator[Row]:
    names = [field.name for field in fields]
    for values in found.order_by("pk").values_list(*(f.attname for f in fields)).iterator():
        yield dict(zip(names, values, strict=True))


def as_line(row: Row) -> bytes:
    return json.dumps(row, default=_as_text).encode() + b"\n"


def parse(table: Table, lines: Iterable[bytes]) -> Iterator[Row]:
    """A field that has been added since takes its default. One that is unknown raises."""
    fields = {field.name: field for field in fields_of(table)}
    for line in lines:
        row = {name: fields[name].to_python(value) for name, value in json.loads(line).items()}
        yield row | {name: fields[name].get_default() for name in fields.keys() - row.keys()}


def insert(table: Table, rows: Iterable[Row]) -> None:
    """Exactly these values, where the ORM would set the times anew.

    Keys are checked when the transaction ends, so tables may come in any order.
    """
    database, fields = connections["default"], fields_of(table)
    quote = database.ops.quote_name
    columns = ", ".join(quote(str(field.column)) for field in fields)
    blanks = ", ".join(["%s"] * len(fields))
    statement = f"INSERT INTO {quote(table._meta.db_table)} ({columns}) VALUES ({blanks})"
    with database.cursor() as cursor:
        for batch in batches(rows):
            values = [[f.get_db_prep_save(row[f.name], database) for f in fields] for row in batch]
            cursor.executemany(statement, values)


def delete(found: QuerySet) -> None:
    """Without the ORM's cascades, which would load every row and stop at the first PROTECT."""
    found._raw_delete(found.db)


def new_ids(table: Table, count: int) -> Sequence[int]:
    """Rising ids that no row has had, for rows that this transaction will insert."""
    assert not transaction.get_autocommit()
    name = table._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute(
                "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = %s", [name]
            )
            [last] = cursor.fetchone()
            return range(last + 1, last + 1 + count)
        query = "SELECT nextval(pg_get_serial_sequence(%s, 'id')) FROM generate_series(1, %s)"
        cursor.execute(query, [name, count])
        return sorted(number for (number,) in cursor.fetchall())


def _as_text(value: object) -> str:
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return value.isoformat() if isinstance(value, datetime) else str(value)
