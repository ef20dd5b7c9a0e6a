"""Submitting labels, and approving them or sending them back."""

from collections.abc import Iterable
from itertools import product

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from pipelines.core.errors import InputError
from webapp.annotations import revisions
from webapp.annotations.listing import Entry
from webapp.annotations.models import Comment, LabelRevision, LabelState, Sheet
from webapp.projects.models import Right, User

RIGHT_TO_SET = {
    LabelState.SUBMITTED: Right.ANNOTATE,
    LabelState.APPROVED: Right.REVIEW,
    LabelState.SENT_BACK: Right.REVIEW,
}
_UNFINISHED = (LabelState.PROPOSED, LabelState.DRAFT)


@transaction.atomic
def set_state(revision: LabelRevision, user: User, state: LabelState) -> LabelRevision:
    """A decision is on the revision that its maker saw, so it fails once there is a newer one."""
    sheet = revisions.lock(revision.item, revision.sheet.owner)
    if sheet.head != revision:
        raise InputError("These labels have been changed since.", mend="Look at the latest.")
    revision.refresh_from_db()
    if state == LabelState.SENT_BACK:
        _send_back(revision, user)
        return revision
    if revisions.is_stale(revision):
        raise InputError(
            "Its file has been replaced since.", mend="Check the labels in the editor."
        )
    if state == LabelState.APPROVED:
        _approve(revision, user)
    elif revision.state in (*_UNFINISHED, LabelState.SENT_BACK):
        revision.state = LabelState.SUBMITTED
        revision.save()
    return revision


@transaction.atomic
def set_all(listed: Iterable[Entry], user: User, state: LabelState, up_to: int | None) -> int:
    """Submit one's own unfinished labels, or approve all that are neither stale nor sent back.

    Revisions after `up_to` are left, since whoever decides has not seen them.
    """
    heads = [head for head in pending(listed, user, state) if head.pk <= (up_to or head.pk)]
    for head in heads:
        set_state(head, user, state)
    return len(heads)


def pending(listed: Iterable[Entry], user: User, state: LabelState) -> list[LabelRevision]:
    heads = [entry.head for entry in listed if entry.head and not entry.is_stale]
    heads = [head for head in heads if not head.is_empty_draft]
    if state == LabelState.SUBMITTED:
        return [head for head in heads if head.state in _UNFINISHED and head.author == user]
    return [head for head in heads if head.state in (*_UNFINISHED, LabelState.SUBMITTED)]


def comments(sheet: Sheet) -> QuerySet[Comment]:
    return Comment.objects.filter(sheet=sheet.pk).select_related("author")


@transaction.atomic
def comment(sheet: Sheet, author: User, text: str, spot: list[float] | None) -> Comment:
    if spot and len(spot) != (2 if sheet.item.kind == "photo" else 3):
        raise InputError("A spot has two numbers on a photo, and three on a model.")
    return revisions.lock(sheet.item, sheet.owner).comments.create(
        author=author, text=text, spot=spot
    )


def _approve(revision: LabelRevision, reviewer: User) -> None:
    if revision.is_truth:
        return
    revision.state = LabelState.APPROVED
    revisions.make_truth(revision, reviewer)
    revision.sheet.comments.update(resolved=True)
    if revision.sheet.owner:
        # Truth lies on the shared sheet, where everybody can see it and carry on from it.
        shared = revisions.lock(revision.item, None)
        copy = revisions.append(
            shared,
            revision.author,
            revisions.Content.of(revision),
            parent=shared.head,
            state=LabelState.APPROVED,
            source_run=revision.source_run,
            assisted=revision.assisted,
        )
        revisions.make_truth(copy, reviewer)
        revision.is_truth = False


def _send_back(revision: LabelRevision, reviewer: User) -> None:
    if not (notes := revision.sheet.comments.filter(resolved=False)):
        raise InputError("Say in a comment what needs mending, before you send it back.")
    # Approved blind work and its copy on the shared sheet stand and fall together.
    alike = Q(blob=revision.blob, author=revision.author)
    alike &= Q(is_truth=True) | Q(state=LabelState.APPROVED, sheet__owner__isnull=False)
    if revision.sheet.owner is None:
        originals = revision.item.revisions.filter(alike, sheet__owner__isnull=False)
        for original, note in product(originals, notes):
            comment(original.sheet, note.author, note.text, note.spot)
    revision.item.revisions.filter(alike | Q(pk=revision.pk)).update(
        state=LabelState.SENT_BACK, is_truth=False, reviewer=reviewer, reviewed=timezone.now()
    )
    revision.refresh_from_db()
