"""Keeping a photo's marks, so that no edit is lost to another."""

import hashlib
from contextlib import suppress
from typing import Any

from django.db import transaction
from django.http import HttpRequest

from pipelines.core.errors import InputError
from pipelines.core.units import parse_length
from pipelines.measure.markup import MOST_MARKS
from webapp.datasets.api import file_at
from webapp.datasets.models import Blob, Dataset, Item
from webapp.measure.models import LONGEST_NAME, LONGEST_SIZE, Drawing, Mark
from webapp.measure.schemas import CONTENT, SIZES, DrawingIn, MarkIn, SetupIn
from webapp.projects.access import get_record
from webapp.projects.models import Right, User


def get_photo(request: HttpRequest, item_id: int, right: Right = Right.VIEW) -> Item:
    items = Item.objects.filter(kind=Item.Kind.PHOTO, dataset__kind=Dataset.Kind.PHOTOS)
    items = items.select_related("dataset__current").defer("dataset__current__findings")
    return get_record(request, items, item_id, right)


def file_of(item: Item) -> Blob:
    return file_at(item.dataset.version.files.all(), item.path)


def saved(item: Item) -> DrawingIn:
    if (drawing := Drawing.objects.filter(item=item).first()) is None:
        return DrawingIn.model_validate({})
    marks = map(MarkIn.model_validate, drawing.marks.filter(removed=False))
    return DrawingIn(setup=SetupIn.model_validate(drawing), marks=list(marks))


def described(item: Item) -> dict[str, Any]:
    marks = Mark.objects.filter(drawing__item=item, removed=False)
    stale = marks.exclude(drawn_on=file_of(item)).values_list("key", flat=True)
    return saved(item).model_dump(mode="json") | {"stale": list(stale)}


@transaction.atomic
def save(item: Item, author: User, changes: DrawingIn) -> list[str]:
    """Marks and settings that are not named stay as they are. Returns notes on any conflicts."""
    Drawing.objects.get_or_create(item=item, project_id=item.project_id)
    drawing = Drawing.objects.select_for_update(no_key=True).get(item=item)
    vars(drawing).update(changes.setup.model_dump(exclude_unset=True))
    drawing.relief = _with_unit(drawing.relief, drawing.unit)
    drawing.save()
    photo = file_of(item)
    notes = [_save_mark(drawing, edit, author, photo) for edit in changes.marks]
    if drawing.marks.filter(removed=False).count() > MOST_MARKS:
        raise InputError(f"A photo takes up to {MOST_MARKS:,} marks.", mend="Remove some.")
    return list(filter(None, notes))


def _save_mark(drawing: Drawing, edit: MarkIn, author: User, photo: Blob) -> str:
    mark = drawing.marks.filter(key=edit.key).first() or Mark(drawing=drawing, key=edit.key)
    content = edit.content()
    content |= {name: _with_unit(content[name], drawing.unit) for name in SIZES}
    is_own = edit.editor and edit.editor == mark.editor
    if is_own and edit.step <= mark.step:
        return ""
    if mark.version and not (is_own or mark.removed or edit.version in (None, mark.version)):
        return _keep_both(mark, edit, author, photo) if _differs(mark, content) else ""
    if mark.points != content["points"]:
        mark.drawn_on = photo
    vars(mark).update(content, editor=edit.editor, step=edit.step, version=mark.version + 1)
    mark.author = author
    mark.save()
    return ""


def _keep_both(theirs: Mark, edit: MarkIn, author: User, photo: Blob) -> str:
    if edit.removed:
        return f"{theirs.author} has changed “{theirs}” meanwhile, so it was not removed."
    key = hashlib.sha256(f"{edit.key} {edit.editor} {edit.version}".encode()).hexdigest()[:16]
    name = f"{edit.name} ({author})"[:LONGEST_NAME]
    copy = edit.model_copy(update={"key": key, "name": name, "version": None})
    _save_mark(theirs.drawing, copy, author, photo)
    return f"{theirs.author} has changed “{theirs}” meanwhile, so yours is kept as “{name}”."


def _differs(mark: Mark, content: dict[str, Any]) -> bool:
    return any(getattr(mark, name) != content[name] for name in CONTENT)


def _with_unit(size: str, unit: str) -> str:
    """So that it means the same after the unit is changed."""
    size = size.strip()
    with suppress(InputError):
        if parse_length(size, "m") == parse_length(size, "in"):
            return f"{size} {unit}"[:LONGEST_SIZE]
    return size
