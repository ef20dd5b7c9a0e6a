"""Reading an exported project. Anyone may have written it, so nothing in it is taken on trust."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models

from pipelines.core.errors import InputError
from pipelines.files.limits import GIB, check_limit
from pipelines.registry import JOBS
from webapp.datasets import blobs
from webapp.datasets.blobs import Files
from webapp.datasets.models import Dataset, DatasetVersion
from webapp.datasets.paths import clean_path
from webapp.keeping import archive, graph, rows
from webapp.keeping.graph import Table
from webapp.keeping.rows import Row
from webapp.projects.models import User

# Table -> the archive's id -> row.
Records = dict[Table, dict[int, Row]]

# They are held in memory, where they take about ten times this.
MOST_RECORD_BYTES = GIB
MOST_PEOPLE = 10_000
_UPGRADE = "Upgrade Facetry on this server."
_FAULTS = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)
# The start of an absolute path, or a step up from a relative one.
_WAY_OUT = re.compile(r"^[/\\]+|(?<![^/\\])\.\.(?![^/\\])")


@contextmanager
def reading(name: str) -> Iterator[None]:
    try:
        yield
    except (*_FAULTS, ValidationError) as error:
        raise damaged(name, str(error)[:200]) from error


def damaged(name: str | None, detail: str) -> InputError:
    cause = f"This export is damaged, or was changed afterwards ({detail})."
    return InputError(cause, file=name, mend="Export the project again.")


def read(files: Files) -> tuple[archive.Manifest, Records]:
    manifests = [path for path in files if f"/{path}".endswith(f"/{archive.MANIFEST}")]
    if not manifests:
        raise InputError(
            f"This is not an exported project: it has no {archive.MANIFEST}.",
            mend="Captures and photos are uploaded on the project's own page.",
        )
    root = min(manifests, key=len).removesuffix(archive.MANIFEST)
    inside = root + archive.RECORDS
    listings = {p.removeprefix(inside): blob for p, blob in files.items() if p.startswith(inside)}
    size = sum(blob.size for blob in (files[root + archive.MANIFEST], *listings.values()))
    check_limit(size, MOST_RECORD_BYTES, "bytes of records", None, "Restore a backup instead.")
    with reading(archive.MANIFEST), blobs.read(files[root + archive.MANIFEST]) as file:
        stated = json.load(file)
        if stated["format"] == "facetry-project" and stated["version"] > archive.VERSION:
            raise InputError("A newer Facetry made this export.", mend=_UPGRADE)
        manifest = archive.Manifest.model_validate(stated)
    tables = {
        rows.file_name(table): table for table in (*archive.REFERENCED, *archive.travelling())
    }
    records: Records = {table: {} for table in tables.values()}
    for name, blob in listings.items():
        if name not in tables:
            raise InputError("This server does not take such records.", file=name, mend=_UPGRADE)
        with reading(name), blobs.read(blob) as file:
            records[tables[name]] = {row["id"]: row for row in _vetted(tables[name], file)}
    check_limit(len(records[User]), MOST_PEOPLE, "people", None, "Restore a backup instead.")
    _check_keys(records)
    return manifest, records


def _vetted(table: Table, lines: Any) -> Iterator[Row]:
    """A field that does not travel is never read, and takes its default."""
    fields = archive.fields(table)
    for line in lines:
        stated = json.loads(line, parse_constant=_refuse)
        given = {f.name: _vet(f, stated.get(f.name, f.get_default())) for f in fields}
        yield given | {"id": int(stated["id"])}


def _vet(field: models.Field, stated: Any) -> Any:
    if (value := field.to_python(stated)) is None:
        return None if field.null else _refuse(f"{field.name} is missing")
    if isinstance(field, models.JSONField):
        if field.has_default() and not isinstance(value, type(field.get_default())):
            _refuse(f"{field.name} is of the wrong kind")
        return _confined(value)
    if field.name == "path":
        return clean_path(value)
    if field.name == "job" and value not in JOBS:
        raise InputError(f"This server has no job called “{value}”.", mend=_UPGRADE)
    if field.choices and value != "":
        field.validate(value, None)
    if field.model is not User:  # The name of a stand-in is one that no account may have.
        field.run_validators(value)
    return value


def _confined(value: Any) -> Any:
    """Any text in JSON may be taken for a path, so none may lead out of its folder."""
    if isinstance(value, str):
        return _WAY_OUT.sub("_", value)
    if isinstance(value, dict):
        return {_confined(key): _confined(inner) for key, inner in value.items()}
    return [_confined(inner) for inner in value] if isinstance(value, list) else value


def _check_keys(records: Records) -> None:
    """Each names a record in the same archive. A parent is the older, so there are no loops."""
    for table, found in records.items():
        for key in set(graph.keys_of(table)) & set(archive.fields(table)):
            known = records[graph.target(key)]
            for number, row in found.items():
                if (other := row[key.name]) is None:
                    continue
                if other not in known or (key.name == "parent" and other >= number):
                    raise damaged(rows.file_name(table), f"{number} has no such {key.name}")
    for number, dataset in records[Dataset].items():
        if records[DatasetVersion].get(dataset["current"], {}).get("dataset") != number:
            raise damaged(rows.file_name(Dataset), f"{number} has no version of its own")


def _refuse(what: str) -> Any:
    raise ValueError(what)
