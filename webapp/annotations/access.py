"""Who sees which labels. On top of a project's roles, this keeps blind assignments blind."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from webapp.annotations.models import Assignment, LabelRevision, Sheet
from webapp.datasets.models import Dataset, Item
from webapp.projects.access import get_record, signed_in
from webapp.projects.models import Project, Right, User
from webapp.runs.models import Run

BLIND = "You have a blind assignment here, so other people's labels are hidden from you."


def blind_assignments(user: User) -> QuerySet[Assignment]:
    return Assignment.objects.filter(assignee=user, blind=True)


def check_sighted(request: HttpRequest, where: Dataset | Project) -> None:
    """Call this before showing ground truth, or anything that it can be read from."""
    within = Q(dataset=where) if isinstance(where, Dataset) else Q(dataset__project=where)
    if blind_assignments(signed_in(request)).filter(within).exists():
        raise PermissionDenied(BLIND)


def check_run(request: HttpRequest, record: Run, **_: Any) -> None:
    if runs_hidden_from(signed_in(request)).filter(pk=record.pk).exists():
        raise PermissionDenied(BLIND)


def runs_hidden_from(user: User) -> QuerySet[Run]:
    """A run that was given people's labels shows them."""
    blind = blind_assignments(user).values("dataset")
    return Run.objects.filter(inputs__path__endswith=".npz", private_to=None, dataset__in=blind)


def is_blind_on(user: User, item: str = "") -> Exists:
    return covering(blind_assignments(user), item)


def covering(assignments: QuerySet[Assignment], item: str = "") -> Exists:
    """For a query of items, or of a model from which `item` leads to one, as in "item__"."""
    covers = Q(item=None) | Q(item=OuterRef(f"{item}pk"))
    return Exists(assignments.filter(covers, dataset=OuterRef(f"{item}dataset")))


def working_owner(user: User, item: Item) -> User | None:
    """The owner of the sheet that `user` works on: themselves, or nobody where it is shared."""
    blind = blind_assignments(user).filter(Q(item=None) | Q(item=item), dataset=item.dataset_id)
    return user if blind.exists() else None


def whose(request: HttpRequest, dataset: Dataset, of: str | None) -> User:
    """The person whose sheets are to be listed. Only reviewers may name another."""
    if of in (None, "", signed_in(request).username):
        return signed_in(request)
    if Right.REVIEW not in dataset.project.rights:
        raise Http404
    check_sighted(request, dataset)
    has_sheet = Exists(Sheet.objects.filter(owner=OuterRef("pk"), item__dataset=dataset))
    is_member = Exists(dataset.project.memberships.filter(user=OuterRef("pk")))
    return get_object_or_404(User.objects.filter(has_sheet | is_member), username=of)


def get_sheet(
    request: HttpRequest, item_id: int, of: str | None, right: Right = Right.VIEW
) -> Sheet:
    """The user's working sheet, or the blind annotator's who is called `of`. It may be unsaved."""
    item = get_record(request, Item.objects.select_related("dataset__current"), item_id, right)
    item.dataset.project = item.project
    working = working_owner(signed_in(request), item)
    owner = whose(request, item.dataset, of) if of else working
    sheet = item.sheets.filter(owner=owner).first()
    if sheet is None and owner and not working_owner(owner, item):
        raise Http404
    sheet = sheet or Sheet(owner=owner)
    sheet.item = item
    return sheet


def get_revision(
    request: HttpRequest, revision_id: int, right: Right = Right.VIEW
) -> LabelRevision:
    revisions = LabelRevision.objects.select_related("sheet", "item__dataset", "blob")
    revision = get_record(request, revisions, revision_id, right)
    user, owner = signed_in(request), revision.sheet.owner
    is_others = owner and Right.REVIEW not in revision.project.rights
    if owner != user and (is_others or working_owner(user, revision.item)):
        raise Http404
    return revision


def check_editable(request: HttpRequest, sheet: Sheet) -> None:
    if sheet.owner not in (None, request.user):
        raise PermissionDenied(f"Only {sheet.owner} can change these labels.")
