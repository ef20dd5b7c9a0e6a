"""Labels in and out."""

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status

from webapp.datasets.tus import Sha256
from webapp.exchange import exports, imports
from webapp.exchange.models import LabelExport, LabelImport, Stage
from webapp.exchange.schemas import ExportOptions, ImportOptions, ImportSummary
from webapp.projects.access import get_project, signed_in
from webapp.projects.models import Right
from webapp.tasks.schemas import TaskOut

router = Router(tags=["Labels in and out"])


class LabelImportIn(ImportOptions):
    capture: int
    files: dict[str, Sha256] | None = Field(
        None,
        description="Path -> SHA-256 of an uploaded file. ZIP archives are unpacked. Without "
        "files, the truth folder or the masks that came with the capture are imported.",
    )


class LabelImportOut(Schema):
    id: int
    capture: int = Field(alias="dataset_id")
    task: TaskOut
    summary: ImportSummary | None
    page: str = Field(alias="get_absolute_url")


class LabelExportOut(Schema):
    id: int
    capture: int | None = Field(alias="dataset_id")
    format: str
    labels: Stage
    task: TaskOut
    photos: int
    surfaces: int
    page: str = Field(alias="get_absolute_url")


@router.post("/projects/{int:project_id}/label-imports", response={202: LabelImportOut})
def import_labels(request: HttpRequest, project_id: int, order: LabelImportIn) -> Status:
    """Make labels in any supported format a capture's ground truth."""
    project = get_project(request, project_id, Right.REVIEW)
    capture = get_object_or_404(project.datasets, pk=order.capture)
    files = imports.own_labels(capture) if order.files is None else order.files
    options = ImportOptions(**order.model_dump(exclude={"capture", "files"}))
    return Status(202, imports.start(capture, signed_in(request), files, options))


@router.get("/label-imports/{int:import_id}", response=LabelImportOut)
def read_label_import(request: HttpRequest, import_id: int) -> LabelImport:
    return imports.get_import(request, import_id)


@router.post("/projects/{int:project_id}/label-exports", response={202: LabelExportOut})
def export_labels(request: HttpRequest, project_id: int, options: ExportOptions) -> Status:
    return Status(202, exports.start(request, project_id, options))


@router.get("/label-exports/{int:export_id}", response=LabelExportOut)
def read_label_export(request: HttpRequest, export_id: int) -> LabelExport:
    return exports.get_export(request, export_id)


@router.get("/label-exports/{int:export_id}/download")
def download_label_export(request: HttpRequest, export_id: int) -> HttpResponseBase:
    """A ZIP archive."""
    return exports.download(exports.get_export(request, export_id))
