"""Searching for many parts in one run, whose result can be downloaded and scored."""

import json
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import QuerySet

from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.shapes.layout import folder_class, is_part, parse_classes
from pipelines.shapes.spec import SHAPES
from webapp.datasets import blobs
from webapp.datasets.blobs import Files, by_path
from webapp.datasets.cache import cache_folder
from webapp.datasets.models import Blob, Dataset
from webapp.projects.models import RIGHTS, Right, User
from webapp.runs import running
from webapp.runs.models import Run, RunInput
from webapp.shapes import editing, searching
from webapp.shapes.describing import ROW_TYPE, shapes_of
from webapp.shapes.models import Query, RunQuery, Shape

TRUTH_FILE = "truth.json"
# Where the app's own inputs lie, apart from any that the run was started with.
_OWN = f"{running.GIVEN}/library"


def start(library: Dataset, author: User, queries: Files, method: str = "auto") -> Run:
    return running.start(library, author, SHAPES, {"method": method}, inputs={"queries": queries})


def scorable(library: Dataset) -> QuerySet[Query]:
    """A query that has been added to the library would only find itself."""
    return library.queries.filter(is_confirmed=True).exclude(blob__in=library.parts.values("blob"))


def score(library: Dataset, author: User, method: str) -> Run:
    queries: Files = {}
    for query in scorable(library).select_related("blob").order_by("pk"):
        queries[f"{query.pk}/{query}" if str(query) in queries else str(query)] = query.blob
    if not queries:
        raise InputError(
            "There is nothing to score.",
            mend="Confirm the class of some queries that are not in the library.",
        )
    return start(library, author, queries, method)


def prepare(run: Run, progress: Progress, **_: Any) -> None:
    """On the worker, before any search's run: give it the library's index and edited classes."""
    if run.job != SHAPES.name:
        return
    parts = by_path(run.version.files.all())
    queries = _below(run.settings["queries"], parts | by_path(run.inputs.all()))
    with progress.stage("Encoding what is new"):
        _record_queries(run, queries, progress)
        known = Shape.objects.filter(blob__in=run.version.files.values("blob"))
        indexed = set(known.values_list("blob", flat=True))
        new = {
            path: blob for path, blob in parts.items() if is_part(path) and blob.pk not in indexed
        }
        list(shapes_of(new, progress))
    own: dict[str, Blob | None] = {"index": None}
    if run.settings["method"] == "auto":
        own["index"] = _index(
            run, known | Shape.objects.filter(pk__in=run.queries.values("query__shape"))
        )
    own["classes"] = _edited_classes(run, parts)
    if run.settings["classes"] and not run.settings["classes"].startswith(_OWN):
        del own["classes"]
    _give(run, own)


def _below(folder: str, files: Files) -> Files:
    """By their paths below `folder`, or by its name where it is a file."""
    if folder in files:
        return {PurePosixPath(folder).name: files[folder]}
    paths = (PurePosixPath(path) for path in files)
    return {str(p.relative_to(folder)): files[str(p)] for p in paths if p.is_relative_to(folder)}


def _record_queries(run: Run, files: Files, progress: Progress) -> None:
    truth = _truth(run, files)
    for path, shape in shapes_of({p: blob for p, blob in files.items() if is_part(p)}, progress):
        if isinstance(shape, InputError):
            continue  # The run reports it.
        query = searching.add_query(run.dataset, run.author, path, files[path])
        RunQuery.objects.get_or_create(run=run, path=path, query=query)
        name = truth.get(path, truth.get(path.partition("/")[2]))
        if name is not None and not query.is_confirmed:
            editing.confirm(query, name)


def _truth(run: Run, files: Files) -> dict[str, str]:
    """What a truth.json among the queries confirms, if the run's author may confirm classes."""
    roles = run.project.memberships.filter(user=run.author_id).values_list("role", flat=True)
    if TRUTH_FILE not in files or not any(Right.ANNOTATE in RIGHTS[role] for role in roles):
        return {}
    with blobs.read(files[TRUTH_FILE]) as file:
        return parse_classes(file.read(), TRUTH_FILE)


def _index(run: Run, shapes: QuerySet[Shape]) -> Blob:
    from pipelines.shapes.describing import Describer
    from pipelines.shapes.index import write_index

    stored = shapes.order_by("pk").values_list("blob__sha256", "row")
    rows = {sha256: np.frombuffer(row, ROW_TYPE) for sha256, row in stored}
    with TemporaryDirectory(dir=cache_folder("incoming")) as folder:
        write_index(file := Path(folder, "index"), Describer.name, rows)
        return blobs.store(run.project_id, file)


def _edited_classes(run: Run, files: Files) -> Blob | None:
    classes = run.dataset.parts.order_by("path").values_list("path", "class_name")
    edited = {path: name for path, name in classes if path in files and name != folder_class(path)}
    return blobs.store_bytes(run.project_id, json.dumps(edited).encode()) if edited else None


@transaction.atomic
def _give(run: Run, own: dict[str, Blob | None]) -> None:
    run.inputs.filter(path__startswith=f"{_OWN}/").delete()
    for name, blob in own.items():
        run.settings[name] = f"{_OWN}/{name}" if blob else None
        if blob:
            RunInput.objects.create(run=run, path=run.settings[name], blob=blob)
    run.save(update_fields=["settings"])
