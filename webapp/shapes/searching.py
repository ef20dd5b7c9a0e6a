"""Looking for one part, while somebody waits."""

from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from pipelines.core.errors import InputError
from pipelines.shapes.layout import is_part
from pipelines.shapes.spec import SearchSettings
from webapp.datasets.blobs import by_path
from webapp.datasets.models import Blob, Dataset
from webapp.names import safe_name
from webapp.projects.models import User
from webapp.runs.models import Run
from webapp.shapes import describing
from webapp.shapes.models import Part, Query, Shape
from webapp.tasks.asking import ask


@dataclass(frozen=True)
class Match:
    part: Part
    score: float


@dataclass(frozen=True)
class Found:
    class_name: str | None
    unknown: bool
    matches: list[Match]


def with_shapes(records: Any) -> QuerySet:
    """Parts or queries with their sizes, and without the bulk of their shapes."""
    return records.select_related("shape").defer("shape__row", "shape__picture")


def add_query(library: Dataset, author: User, path: str, blob: Blob) -> Query:
    """The same bytes are the same query, whatever they are called."""
    shape_id = Shape.objects.filter(blob=blob).values_list("pk", flat=True).first()
    shape_id = shape_id or ask(describing.describe, path=path, blob_id=blob.pk)
    new = {"project_id": library.project_id, "path": path, "shape_id": shape_id, "author": author}
    return library.queries.get_or_create(blob=blob, defaults=new)[0]


def isolated_object(run: Run) -> tuple[str, Blob]:
    """What a run cut out, under its capture's name."""
    for path, blob in by_path(run.files.filter(path__startswith="object.")).items():
        if is_part(path):
            return safe_name(run.dataset.name) + path.removeprefix("object"), blob
    raise InputError("This run has not isolated a model.")


def search(subject: Part | Query, settings: SearchSettings) -> Found:
    """A part of the library is not listed among its own matches."""
    if subject.shape_id is None:
        raise InputError(getattr(subject, "problem", "") or "This part has not been indexed yet.")
    answer = ask(
        _search,
        library_id=subject.dataset_id,
        shape_id=subject.shape_id,
        but_part=subject.pk if isinstance(subject, Part) else None,
        **settings.model_dump(),
    )
    parts = with_shapes(Part.objects.exclude(shape=None)).in_bulk(answer["parts"])
    scored = zip(answer["parts"], answer["scores"], strict=True)
    matches = [Match(parts[pk], score) for pk, score in scored if pk in parts]
    return Found(answer["class_name"], answer["unknown"], matches)


def mesh_of(shape: Shape) -> Blob:
    if shape.mesh is None:
        ask(describing.make_mesh, shape_id=shape.pk)
        shape.refresh_from_db(fields=["mesh"])
    assert shape.mesh is not None
    return shape.mesh


def _search(**question: Any) -> dict[str, Any]:
    """On the worker, so that the web process loads no SciPy."""
    from webapp.shapes import loaded

    return loaded.search(**question)
