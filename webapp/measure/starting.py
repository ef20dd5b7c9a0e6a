"""Between a photo's marks and runs, which keep their lengths as results."""

import hashlib
from typing import Any

from django.db import transaction
from django.http import HttpRequest

from pipelines.core.errors import InputError
from pipelines.measure.markup import Markup, Reference, read_markup
from pipelines.measure.spec import MEASURE
from webapp.datasets import blobs
from webapp.datasets.api import file_at
from webapp.datasets.models import Blob, Item
from webapp.measure import drawings
from webapp.measure.drafting import draft_of, drawing_of
from webapp.projects.access import get_record
from webapp.projects.models import Right, User
from webapp.runs import running
from webapp.runs.models import Run


def get_run(request: HttpRequest, run_id: int, right: Right = Right.VIEW) -> Run:
    runs = Run.objects.filter(job=MEASURE.name).select_related("task", "dataset", "version")
    return get_record(request, runs, run_id, right)


def spec_file(markup: Markup) -> bytes:
    return markup.model_dump_json(exclude_none=True, indent=2).encode()


@transaction.atomic
def start(item: Item, author: User, values: dict[str, Any], depth: Blob | None = None) -> Run:
    """On the photo's saved marks."""
    draft = draft_of(drawings.saved(item))
    for key, fault in draft.faults.items():
        raise InputError(f"{draft.names[key]}: {fault}")
    if not draft.markup.wanted:
        raise InputError("Nothing is measured yet.", mend="Draw a length or an area.")
    inputs = {"spec": blobs.store_bytes(item.project_id, spec_file(draft.markup))}
    inputs |= {"depth": depth} if depth else {}
    return running.start(
        item.dataset, author, MEASURE, values | {"photo": item.path}, inputs=inputs
    )


def item_of(run: Run) -> Item | None:
    """The photo that a finished run measured, where it is one of the set's."""
    paths = [
        path for path, photo in run.version.photos.items() if photo["name"] == run.result["photo"]
    ]
    return run.dataset.items.filter(path__in=paths).first()


def adopt(run: Run, author: User) -> Item:
    """Add to the photo's marks those of the run's spec that it does not have."""
    if not (run.task.has_succeeded and (item := item_of(run))):
        raise InputError(f"{run} has measured no photo of this set.")
    references = list(map(Reference.model_validate, run.result["references"]))
    path = run.settings["spec"]
    spec = file_at(run.inputs.filter(path=path) or run.version.files.all(), path)
    markup = read_markup(blobs.lay_out({"spec": spec}) / "spec")
    offered, present = (
        drawing_of(markup.model_copy(update={"references": references})),
        drawings.saved(item),
    )
    known = {_likeness(mark.kind, mark.points): mark.key for mark in present.marks}
    likenesses = {mark.key: _likeness(mark.kind, mark.points) for mark in offered.marks}
    keys = {key: known.get(likeness, likeness) for key, likeness in likenesses.items()} | {"": ""}
    # Version 0 keeps a mark that was adopted before, and has been moved since, from being reset.
    marks = [
        mark.model_copy(update={"key": keys[mark.key], "plane": keys[mark.plane], "version": 0})
        for mark in offered.marks
        if likenesses[mark.key] not in known
    ]
    changes = {"marks": marks} if present.marks else {"marks": marks, "setup": offered.setup}
    drawings.save(item, author, present.model_copy(update=changes))
    return item


def _likeness(kind: str, points: list) -> str:
    return hashlib.sha256(f"{kind} {points}".encode()).hexdigest()[:16]
