"""Assignments, comments, and the steps from draft to ground truth."""

from datetime import datetime
from typing import Annotated, Literal

from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate
from pydantic import StringConstraints

from webapp.annotations import access, assignments, listing, review
from webapp.annotations.models import Comment, LabelRevision, LabelState
from webapp.annotations.schemas import Id, RevisionOut, Spot
from webapp.datasets.models import Dataset
from webapp.projects.access import get_record, signed_in
from webapp.projects.api import Body, Name
from webapp.projects.models import Right

router = Router()

Text = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=2000, pattern=r"^[^\x00]*$"),
]


class CommentIn(Body):
    text: Text
    spot: Spot | None = Field(None, description="In stored pixels, or the model's coordinates.")


class CommentOut(Schema):
    id: int
    author: str = Field(alias="author.username")
    text: str
    spot: list[float] | None
    resolved: bool
    created: datetime


class StateIn(Body):
    state: Literal["submitted", "approved", "sent_back"]
    comment: CommentIn | None = Field(None, description="Sending back needs an open comment.")


class AllStatesIn(Body):
    state: Literal["submitted", "approved"]
    up_to: Id | None = Field(None, description="Leave the revisions that are newer than this.")


class CountOut(Schema):
    count: int


class AssignmentIn(Body):
    people: list[Name] = Field(max_length=100)
    items: list[Id] = Field([], max_length=10_000, description="By default the whole capture.")
    blind: bool = Field(False, description="Each works alone, and sees nobody else's labels.")


class AssignmentOut(Schema):
    item_id: int | None
    assignee: str = Field(alias="assignee.username")
    blind: bool


class WorkOut(Schema):
    capture_id: int = Field(alias="dataset.pk")
    name: str = Field(alias="dataset.name")
    blind: bool
    total: int
    to_do: int
    states: dict[str, int]


@router.put("/revisions/{int:revision_id}/state", response=RevisionOut)
@transaction.atomic
def set_state(request: HttpRequest, revision_id: int, change: StateIn) -> LabelRevision:
    """Submit, approve or send back an item's latest revision. Approving makes it ground truth."""
    state, user = LabelState(change.state), signed_in(request)
    revision = access.get_revision(request, revision_id, review.RIGHT_TO_SET[state])
    if state == LabelState.SUBMITTED:
        access.check_editable(request, revision.sheet)
    if change.comment:
        review.comment(revision.sheet, user, change.comment.text, change.comment.spot)
    return review.set_state(revision, user, state)


@router.put("/captures/{int:capture_id}/labels/state", response=CountOut)
def set_all_states(
    request: HttpRequest, capture_id: int, change: AllStatesIn, of: Name | None = None
) -> dict:
    """Submit all of your unfinished labels, or approve all that are not stale or sent back."""
    state = LabelState(change.state)
    capture = get_record(request, Dataset, capture_id, review.RIGHT_TO_SET[state])
    listed = listing.entries(capture, access.whose(request, capture, of), only_own=bool(of))
    return {"count": review.set_all(listed, signed_in(request), state, change.up_to)}


@router.get("/items/{int:item_id}/comments", response=list[CommentOut])
@paginate
def list_comments(request: HttpRequest, item_id: int, of: Name | None = None) -> QuerySet:
    return review.comments(access.get_sheet(request, item_id, of))


@router.post("/items/{int:item_id}/comments", response={201: CommentOut})
def add_comment(
    request: HttpRequest, item_id: int, comment: CommentIn, of: Name | None = None
) -> Status:
    sheet = access.get_sheet(request, item_id, of, Right.ANNOTATE)
    return Status(201, review.comment(sheet, signed_in(request), comment.text, comment.spot))


@router.post("/items/{int:item_id}/comments/{int:comment_id}/resolve", response=CommentOut)
def resolve_comment(
    request: HttpRequest, item_id: int, comment_id: int, of: Name | None = None
) -> Comment:
    sheet = access.get_sheet(request, item_id, of, Right.ANNOTATE)
    comment = get_object_or_404(review.comments(sheet), pk=comment_id)
    comment.resolved = True
    comment.save()
    return comment


@router.get("/captures/{int:capture_id}/assignments", response=list[AssignmentOut])
@paginate
def list_assignments(request: HttpRequest, capture_id: int) -> QuerySet:
    capture = get_record(request, Dataset, capture_id)
    return capture.assignments.select_related("assignee").order_by("pk")


@router.post("/captures/{int:capture_id}/assignments", response={204: None})
def assign(request: HttpRequest, capture_id: int, asked: AssignmentIn) -> Status:
    capture = get_record(request, Dataset, capture_id, Right.REVIEW)
    assignments.assign(capture, asked.people, asked.items, asked.blind)
    return Status(204, None)


@router.delete("/captures/{int:capture_id}/assignments/{username}", response={204: None})
def unassign(request: HttpRequest, capture_id: int, username: Name) -> Status:
    """End a person's assignments here. Their labels stay."""
    capture = get_record(request, Dataset, capture_id, Right.REVIEW)
    capture.assignments.filter(assignee__username=username).delete()
    return Status(204, None)


@router.get("/work", response=list[WorkOut])
@paginate
def list_work(request: HttpRequest) -> list:
    """The captures that are assigned to you, with the states of your photos in them."""
    return assignments.work_of(signed_in(request))
