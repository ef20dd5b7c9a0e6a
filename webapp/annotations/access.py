"""Who sees which labels. On top of a project's roles, this keeps blind assignments blind."""

from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from webapp.annotations.models import Assignment, LabelRevision, Sheet
from webapp.datasets.models import Dataset, Item
from webapp.projects.access import get_record, signed_in
from webapp.projects.models import Project, Right, User

BLIND = "You have a blind assignment here, so other people's labels are hidden from you."


def blind_assignments(user: User) -> QuerySet[Assignment]:
    return Assignment.objects.filter(assignee=user, blind=True)


def check_sighted(request: HttpRequest, where: Dataset | Project) -> None:
    """Call this before showing ground truth, or anything that it can be read from."""
    within = Q(dataset=where) if isinstance(where, Dataset) else Q(dataset__project=where)
    if blind_assignments(signed_in(request)).filter(within).exists():
        raise PermissionDenied(BLIND)


def is_blind_on(user: User, item: str = "") -> Exists:
    """For a query of items, or of a model from which `item` leads to one, as in "item__"."""
    covers = Q(item=None) | Q(item=OuterRef(f"{item}pk"))
    return Exists(blind_assignments(user).filter(covers, dataset=OuterRef(f"{item}dataset")))


def working_owner(user: User, item: Item) -> User | None:
    """The owner of the sheet that `user` works on: themselves, or nobody where it is shared."""
    return user if Item.objects.filter(is_blind_on(user), pk=item.pk).exists() else None


def get_sheet(
    request: HttpRequest, item_id: int, of: str | None, right: Right = Right.VIEW
) -> Sheet:
    """The user's working sheet, or the blind annotator's who is called `of`. It may be unsaved."""
    item = get_record(request, Item.objects.select_related("dataset__current"), item_id, right)
    if of:
        sheet = get_object_or_404(item.sheets, owner__username=of)
        _check_visible(request, item, sheet.owner)
    else:
        owner = working_owner(signed_in(request), item)
        sheet = item.sheets.filter(owner=owner).first() or Sheet(owner=owner)
    sheet.item = item
    return sheet


def get_revision(
    request: HttpRequest, revision_id: int, right: Right = Right.VIEW
) -> LabelRevision:
    revisions = LabelRevision.objects.select_related("sheet", "item__dataset", "blob")
    revision = get_record(request, revisions, revision_id, right)
    revision.item.project = revision.project
    _check_visible(request, revision.item, revision.sheet.owner)
    return revision


def check_editable(request: HttpRequest, sheet: Sheet) -> None:
    if sheet.owner not in (None, request.user):
        raise PermissionDenied(f"Only {sheet.owner} can change these labels.")


def _check_visible(request: HttpRequest, item: Item, owner: User | None) -> None:
    if owner == request.user:
        return
    is_hidden = owner and Right.REVIEW not in item.project.rights
    if is_hidden or working_owner(signed_in(request), item):
        raise Http404
