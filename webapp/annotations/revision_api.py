"""Reading and saving labels."""

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from ninja.errors import HttpError
from ninja.pagination import paginate

from pipelines.core.errors import InputError
from pipelines.isolate.spec import ISOLATE
from webapp.annotations import access, folders, listing, pictures, revisions
from webapp.annotations.models import LabelRevision, LabelState, Sheet
from webapp.annotations.schemas import Id, LabelRuns, RevisionOut
from webapp.datasets.models import Dataset, Item
from webapp.projects.access import get_record, signed_in
from webapp.projects.api import Body, Name
from webapp.projects.models import Right
from webapp.runs import running
from webapp.runs.api import RunOut

router = Router()


class EntryOut(Schema):
    item_id: int = Field(alias="item.pk")
    kind: Item.Kind = Field(alias="item.kind")
    path: str = Field(alias="item.path")
    name: str
    shape: list[int]
    latest: RevisionOut | None = Field(alias="head")
    is_stale: bool = Field(description="Its file has been replaced since the latest revision.")
    doubt: float = Field(alias="sheet.doubt", description="How much it needs a person, 0 to 1.")
    page: str = Field(alias="sheet.get_absolute_url")


class RevisionIn(Body):
    parent: Id | None = Field(description="The revision that was edited: the latest you have seen.")
    labels: LabelRuns | None = Field(None, description="Leave it out to restore a revision as is.")
    restores: Id | None = Field(None, description="An earlier revision that this goes back to.")
    source_run: Id | None = Field(None, description="The run that these labels start from.")
    assisted: bool = Field(False, description="Whether SAM drew part of this edit.")
    version: Id | None = Field(
        None, description="The capture's, when drawn. By default its latest."
    )
    author: Name | None = Field(None, description="Refuse this unless it is you.")


class ConflictOut(Schema):
    detail: str
    latest: RevisionOut
    yours: RevisionOut = Field(description="Set aside, in the history.")


@router.get("/captures/{int:capture_id}/labels", response=list[EntryOut])
@paginate
def list_labels(request: HttpRequest, capture_id: int, of: Name | None = None) -> list:
    """The model and each photo with its latest revision, those that most need a person first.

    With `of`, the work of that blind annotator.
    """
    capture = get_record(request, Dataset, capture_id)
    return listing.entries(capture, access.whose(request, capture, of), only_own=bool(of))


@router.get("/items/{int:item_id}/revisions", response=list[RevisionOut])
@paginate
def list_revisions(request: HttpRequest, item_id: int, of: Name | None = None) -> QuerySet:
    """The latest first."""
    return revisions.history(access.get_sheet(request, item_id, of))


@router.post("/items/{int:item_id}/revisions", response={201: RevisionOut, 409: ConflictOut})
def save_labels(
    request: HttpRequest, item_id: int, edit: RevisionIn, of: Name | None = None
) -> Status:
    """Save an edit. It is a conflict where someone has saved after `parent`: then send it again
    with `latest` as its parent, to put yours on top. Sending the same request twice is safe."""
    user = signed_in(request)
    if edit.author not in (None, user.username):
        raise HttpError(401, f"These are the edits of {edit.author}, and {user} is signed in.")
    sheet = access.get_sheet(request, item_id, of, Right.ANNOTATE)
    access.check_editable(request, sheet)
    revision = _save(request, sheet, edit)
    if revision.state != LabelState.SET_ASIDE:
        return Status(201, revision)
    latest = Sheet.objects.get(pk=revision.sheet_id).head
    detail = f"{latest and latest.author} has saved these labels since you opened them."
    return Status(409, {"detail": detail, "latest": latest, "yours": revision})


@router.get("/revisions/{int:revision_id}", response=RevisionOut)
def read_revision(request: HttpRequest, revision_id: int) -> LabelRevision:
    return access.get_revision(request, revision_id)


@router.get("/revisions/{int:revision_id}/labels", response=LabelRuns)
def read_labels(request: HttpRequest, revision_id: int) -> JsonResponse:
    return JsonResponse(LabelRuns.plain(revisions.read(access.get_revision(request, revision_id))))


@router.get("/revisions/{int:revision_id}/picture")
def revision_picture(request: HttpRequest, revision_id: int) -> HttpResponseBase:
    """A small JPEG of the photo with these labels over it."""
    return pictures.labelled_thumbnail(access.get_revision(request, revision_id))


@router.post("/revisions/{int:revision_id}/result", response={202: RunOut})
def make_result(request: HttpRequest, revision_id: int) -> Status:
    """Make an isolation result, with its masks and exports, of a revision of the model."""
    revision = access.get_revision(request, revision_id, Right.RUN)
    capture = revision.item.dataset
    if revision.sheet.owner:
        raise InputError("Everybody sees a result.", mend="Have this blind work approved first.")
    if revision.item.path != capture.version.geometry_path or revisions.is_stale(revision):
        raise InputError("Only labels of the capture's present model can become its result.")
    inputs = {"labels": folders.as_folder(capture.version, [revision])}
    return Status(202, running.start(capture, signed_in(request), ISOLATE, {}, inputs=inputs))


def _save(request: HttpRequest, sheet: Sheet, edit: RevisionIn) -> LabelRevision:
    dataset, history = sheet.item.dataset, revisions.history(sheet)
    parent = history.filter(pk=edit.parent).first() if edit.parent else None
    if edit.parent and not parent:
        raise InputError(
            "This edits labels other than those that you now work on.",
            mend="If your assignment has changed, reload the page.",
        )
    restored = get_object_or_404(history, pk=edit.restores) if edit.restores else None
    if edit.labels:
        runs = edit.labels.to_runs()
    elif restored:
        runs = revisions.read(restored)
    else:
        raise InputError("Give the labels, or a revision that this restores.")
    is_current = edit.version in (None, dataset.current_id)
    version = (
        dataset.version if is_current else get_object_or_404(dataset.versions, pk=edit.version)
    )
    basis = restored or parent
    source_run, assisted = (basis.source_run_id, basis.assisted) if basis else (None, False)
    if edit.source_run:
        source_run = get_object_or_404(dataset.runs, pk=edit.source_run).pk
    content = revisions.store(version, sheet.item, runs)
    origin = {"source_run_id": source_run, "assisted": assisted or edit.assisted}
    return revisions.save(sheet, signed_in(request), parent, content, **origin)
