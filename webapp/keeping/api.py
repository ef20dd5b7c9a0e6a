"""The bin, and moving whole projects."""

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from webapp.datasets.models import Dataset
from webapp.datasets.tus import Sha256
from webapp.keeping import binning, moving
from webapp.keeping.models import ProjectExport, ProjectImport
from webapp.projects.access import get_record, signed_in
from webapp.projects.api import Body, ProjectOut
from webapp.projects.models import Project, Right
from webapp.tasks.schemas import TaskOut

router = Router(tags=["Keeping"])


class Confirmation(Body):
    name: str = Field(description="The name of what is to be erased.")


class ProjectExportOut(Schema):
    id: int
    task: TaskOut
    size: int = Field(description="Of its files, in bytes.")
    page: str = Field(alias="get_absolute_url")


class ProjectImportIn(Body):
    files: dict[str, Sha256] = Field(
        description="Path -> SHA-256 of uploaded files: the export's ZIP, or all that was in it."
    )
    same_people: bool = Field(
        False, description="For operators: credit the accounts here that have the same names."
    )


class ProjectImportOut(Schema):
    id: int
    task: TaskOut
    members: list[str] = Field(description="Those that it had. None is given a role here.")
    page: str = Field(alias="get_absolute_url")


@router.get("/bin", response=list[ProjectOut])
@paginate
def list_binned_projects(request: HttpRequest) -> QuerySet[Project]:
    """Your projects that are in the bin. A project's own bin is its captures' state `in_bin`."""
    return binning.binned_projects(signed_in(request))


@router.post("/projects/{int:project_id}/discard", response={204: None})
def discard_project(request: HttpRequest, project_id: int) -> Status:
    """Move it to the bin, where nobody can open it."""
    binning.set_in_bin(request, project_id, True)
    return Status(204, None)


@router.post("/projects/{int:project_id}/restore", response={204: None})
def restore_project(request: HttpRequest, project_id: int) -> Status:
    binning.set_in_bin(request, project_id, False)
    return Status(204, None)


@router.post("/projects/{int:project_id}/erase", response={204: None})
def erase_project(request: HttpRequest, project_id: int, confirmation: Confirmation) -> Status:
    """Erase a project that is in the bin, for good."""
    binning.erase_project(request, project_id, confirmation.name)
    return Status(204, None)


@router.post("/captures/{int:capture_id}/erase", response={204: None})
def erase_capture(request: HttpRequest, capture_id: int, confirmation: Confirmation) -> Status:
    """Erase a capture that is in the bin, with its labels and results, for good."""
    capture = get_record(request, Dataset, capture_id, Right.ADMINISTER)
    binning.confirm(confirmation.name, capture.name)
    binning.erase_datasets(request, capture.project, [capture])
    return Status(204, None)


@router.post("/projects/{int:project_id}/project-exports", response={202: ProjectExportOut})
def export_project(request: HttpRequest, project_id: int) -> Status:
    """Gather the whole project. It can then be downloaded for a week."""
    return Status(202, moving.start_export(request, project_id))


@router.get("/project-exports/{int:export_id}", response=ProjectExportOut)
def read_project_export(request: HttpRequest, export_id: int) -> ProjectExport:
    return moving.get_export(request, export_id)


@router.get("/project-exports/{int:export_id}/download")
def download_project_export(request: HttpRequest, export_id: int) -> HttpResponseBase:
    """A ZIP archive."""
    return moving.download(request, export_id)


@router.post("/projects/{int:project_id}/project-imports", response={202: ProjectImportOut})
def import_project(request: HttpRequest, project_id: int, order: ProjectImportIn) -> Status:
    """Fill an empty project from an export."""
    return Status(202, moving.start_import(request, project_id, order.files, order.same_people))


@router.get("/project-imports/{int:import_id}", response=ProjectImportOut)
def read_project_import(request: HttpRequest, import_id: int) -> ProjectImport:
    return moving.get_import(request, import_id)
