"""Queueing the export of labels, and handing it out."""

from django.db import transaction
from django.db.models import OuterRef, QuerySet
from django.http import HttpRequest, StreamingHttpResponse
from django.shortcuts import get_object_or_404

from pipelines.core.errors import InputError
from pipelines.exchange.offered import FORMATS
from webapp.annotations import truth
from webapp.annotations.access import check_sighted
from webapp.annotations.models import LabelRevision, Sheet
from webapp.datasets import blobs, downloads
from webapp.datasets.models import Item
from webapp.exchange.models import LabelExport, Stage
from webapp.exchange.schemas import ExportOptions
from webapp.names import safe_name
from webapp.projects.access import get_project, get_record, signed_in
from webapp.projects.models import Right
from webapp.tasks.models import Lane
from webapp.tasks.queue import enqueue


def start(request: HttpRequest, project_id: int, options: ExportOptions) -> LabelExport:
    project = get_project(request, project_id, Right.RUN)
    capture = get_object_or_404(project.datasets, pk=options.capture) if options.capture else None
    check_sighted(request, capture or project)
    export = LabelExport(
        project=project,
        dataset=capture,
        author=signed_in(request),
        **options.model_dump(exclude={"capture"}),
    )
    chosen = revisions_for(export)
    if FORMATS[options.format].needs_model and not chosen.filter(item__kind=Item.Kind.GEOMETRY):
        kind = "approved labels" if options.labels == Stage.APPROVED else "labels"
        raise InputError(f"No model here has {kind}.", mend="Choose a format for photos.")
    if not chosen.exists():
        if options.labels == Stage.LATEST:
            raise InputError("Nothing here has been labelled yet.")
        raise InputError("No labels here are approved yet.", mend="Export the latest instead.")
    with transaction.atomic():
        export.task = enqueue("webapp.exchange.exporting:perform", Lane.SHORT, urgent=True)
        export.save()
    return export


def revisions_for(export: LabelExport) -> QuerySet[LabelRevision]:
    """Blind annotators' own work is never among them."""
    chosen = truth.truth_in(export.project)
    if export.labels == Stage.LATEST:
        shared = Sheet.objects.filter(owner=None, item__dataset__project=export.project)
        chosen = LabelRevision.objects.select_related("item", "blob").filter(
            truth.drawn_in(OuterRef("item__dataset__current")),
            pk__in=shared.values("head"),
            item__dataset__in_bin=False,
        )
    return chosen.filter(item__dataset=export.dataset) if export.dataset else chosen


def get_export(request: HttpRequest, export_id: int) -> LabelExport:
    """In one query with its task, so that a finished task never comes without its files."""
    export = get_record(request, LabelExport.objects.select_related("task"), export_id)
    check_sighted(request, export.dataset or export.project)
    return export


def download(export: LabelExport) -> StreamingHttpResponse:
    if not export.task.has_succeeded:
        raise InputError("This export is not finished.")
    stored = blobs.find(export.project_id, set(export.files.values()))
    files = {path: stored[sha256] for path, sha256 in export.files.items()}
    name = safe_name(str(export.dataset or export.project))
    return downloads.download_zip(files, f"{name} labels ({export.format})")
