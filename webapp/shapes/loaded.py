"""Libraries that the interactive worker keeps in memory, and searching them there."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

import numpy as np

from pipelines.core.errors import InputError
from pipelines.shapes.layout import SIZE
from pipelines.shapes.library import Library, places_in
from pipelines.shapes.method import Searcher
from pipelines.shapes.spec import SearchSettings
from webapp.datasets.blobs import QUERY_BATCH
from webapp.shapes.describing import ROW_TYPE
from webapp.shapes.models import Index, Part, Shape

# Over all libraries in memory. A part takes 5 kB.
_MOST_PARTS = 300_000


@dataclass(frozen=True, eq=False)
class _Loaded:
    stamp: UUID
    part_ids: np.ndarray
    shape_ids: np.ndarray
    searcher: Searcher


# By the library's id, the least recently used first.
_libraries: dict[int, _Loaded] = {}


def search(library_id: int, shape_id: int, but_part: int | None, **values: Any) -> dict[str, Any]:
    loaded, settings = _load(library_id), SearchSettings.parse(values)
    [row] = _rows([shape_id])
    answer = loaded.searcher.answer(row)
    is_allowed = loaded.searcher.library.fitting(row[SIZE], settings)
    best = answer.ranking(is_allowed & (loaded.part_ids != (but_part or 0)))[: settings.top]
    return {
        "class_name": answer.class_name,
        "unknown": answer.is_unknown,
        "parts": loaded.part_ids[best].tolist(),
        "scores": answer.scores[best].round(4).tolist(),
    }


def _load(library_id: int) -> _Loaded:
    stamp = Index.objects.filter(dataset=library_id).values_list("stamp", flat=True).first()
    loaded = _libraries.pop(library_id, None)
    if loaded is None or loaded.stamp != stamp:
        loaded = _refresh(library_id, stamp, loaded)
    while (
        _libraries
        and sum(len(one.part_ids) for one in (loaded, *_libraries.values())) > _MOST_PARTS
    ):
        del _libraries[next(iter(_libraries))]
    _libraries[library_id] = loaded
    return loaded


def _refresh(library_id: int, stamp: UUID | None, earlier: _Loaded | None) -> _Loaded:
    """Only the shapes that are new to this worker are read."""
    parts = (
        Part.objects.filter(dataset=library_id).exclude(shape=None).order_by("class_name", "path")
    )
    if not (stamp and (found := list(parts.values_list("pk", "shape", "class_name")))):
        raise InputError("No part of this library has been indexed yet.")
    part_ids, shapes, class_names = zip(*found, strict=True)
    shape_ids = np.array(shapes)
    if earlier is None:
        rows = _rows(shape_ids.tolist())
    else:
        before, is_loaded = places_in(earlier.shape_ids, shape_ids)
        rows = earlier.searcher.library.rows[before]
        if not is_loaded.all():
            rows[~is_loaded] = _rows(shape_ids[~is_loaded].tolist())
    searcher = Searcher(Library.of(rows, class_names), earlier.searcher if earlier else None)
    return _Loaded(stamp, np.array(part_ids), shape_ids, searcher)


def _rows(shape_ids: list[int]) -> np.ndarray:
    rows: dict[int, Any] = {}
    for start in range(0, len(shape_ids), QUERY_BATCH):
        batch = Shape.objects.filter(pk__in=shape_ids[start : start + QUERY_BATCH])
        rows.update(batch.values_list("pk", "row"))
    return np.array([np.frombuffer(rows[pk], ROW_TYPE) for pk in shape_ids])
