"""Adding revisions to a sheet. None is ever changed or removed, so nothing is ever lost."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from pipelines.core.errors import InputError
from webapp.annotations.models import LabelRevision, LabelState, Sheet
from webapp.annotations.truth import drawn_in
from webapp.datasets import blobs
from webapp.datasets.models import Blob, DatasetVersion, Item
from webapp.projects import classes
from webapp.projects.models import User

if TYPE_CHECKING:
    from pipelines.files.labels import Runs


@dataclass(frozen=True)
class Content:
    """Labels that are in storage, and the file that they fit."""

    drawn_on: Blob
    blob: Blob
    classes: dict[str, str]
    is_blank: bool

    @classmethod
    def of(cls, revision: LabelRevision) -> "Content":
        return cls(revision.drawn_on, revision.blob, revision.classes, revision.is_blank)


def store(version: DatasetVersion, item: Item, runs: "Runs") -> Content:
    """Check labels in the project's class values and store them. Call it outside a transaction."""
    shape = version.shape_of(item.path)
    if runs.shape != shape:
        raise InputError(
            f"These labels have the shape {runs.shape}, and it needs {shape}.", file=item.path
        )
    table, used = classes.table(version.project_id), set(runs.classes.tolist())
    if unknown := used - table.keys() - set(classes.RESERVED.values()):
        raise InputError(f"The project has no class with the value {min(unknown)}.")
    return Content(
        version.files.select_related("blob").get(path=item.path).blob,
        blobs.store_bytes(version.project_id, runs.to_bytes()),
        {str(value): name for value, name in table.items() if value in used},
        is_blank=used == {0},
    )


def read(revision: LabelRevision) -> "Runs":
    from pipelines.files.labels import Runs

    with blobs.read(revision.blob) as file:
        return Runs.load(file)


def history(sheet: Sheet) -> QuerySet[LabelRevision]:
    return LabelRevision.objects.filter(sheet=sheet.pk).select_related("author", "reviewer")


def is_stale(revision: LabelRevision) -> bool:
    fresh = LabelRevision.objects.filter(drawn_in(revision.item.dataset.version))
    return not fresh.filter(pk=revision.pk).exists()


@transaction.atomic
def save(
    sheet: Sheet, author: User, parent: LabelRevision | None, content: Content, **origin: Any
) -> LabelRevision:
    """A person's edit of `parent`. It is set aside where someone else's has come in between.

    Sending the same edit twice gives the same revision, so a lost answer does no harm.
    """
    sheet = lock(sheet.item, sheet.owner)
    same = sheet.revisions.filter(parent=parent, author=author, drawn_on=content.drawn_on)
    if earlier := same.filter(blob=content.blob).exclude(state=LabelState.PROPOSED).first():
        return earlier
    is_next = sheet.head_id == (parent and parent.pk)
    blobs_now = content.blob.pk, content.drawn_on.pk
    if parent and is_next and (parent.blob_id, parent.drawn_on_id) == blobs_now:
        return parent
    state = LabelState.DRAFT if is_next or is_untouched(sheet) else LabelState.SET_ASIDE
    return append(sheet, author, content, parent=parent, state=state, **origin)


@transaction.atomic
def import_labels(item: Item, author: User, content: Content) -> LabelRevision:
    """Make labels the item's truth. What they follow stays in the history."""
    sheet = lock(item, None)
    revision = append(sheet, author, content, parent=sheet.head, state=LabelState.IMPORTED)
    make_truth(revision, author)
    return revision


def lock(item: Item, owner: User | None) -> Sheet:
    """The sheet as it is now. Until the transaction ends, nobody else changes the item's labels."""
    Item.objects.select_for_update(no_key=True).get(pk=item.pk)
    sheet, _ = Sheet.objects.get_or_create(item=item, owner=owner)
    sheet.item = item
    return sheet


def is_untouched(sheet: Sheet) -> bool:
    return sheet.head is None or sheet.head.state == LabelState.PROPOSED


def append(sheet: Sheet, author: User, content: Content, **fields: Any) -> LabelRevision:
    revision = sheet.revisions.create(
        project_id=content.blob.project_id,
        item=sheet.item,
        author=author,
        **vars(content),
        **fields,
    )
    if revision.state != LabelState.SET_ASIDE:
        sheet.head = revision
        sheet.save()
    return revision


def make_truth(revision: LabelRevision, reviewer: User) -> None:
    LabelRevision.objects.filter(item=revision.item_id, is_truth=True).update(is_truth=False)
    revision.is_truth, revision.reviewer, revision.reviewed = True, reviewer, timezone.now()
    revision.save()
