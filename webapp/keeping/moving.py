"""Queueing the export or the import of a whole project, and handing an export out."""

from collections.abc import Mapping
from datetime import timedelta

from django.db import transaction
from django.http import HttpRequest, StreamingHttpResponse
from django.utils import timezone

from pipelines.core.errors import InputError
from webapp.annotations.access import check_sighted
from webapp.datasets import blobs, deliveries, downloads
from webapp.keeping import archive, graph
from webapp.keeping.models import ProjectExport, ProjectImport
from webapp.names import safe_name
from webapp.projects import activity
from webapp.projects.access import get_operator, get_project, get_record, signed_in
from webapp.projects.models import Activity, LabelClass, Project, Right
from webapp.tasks.models import ACTIVE, Lane
from webapp.tasks.queue import enqueue

EXPORT_LIFETIME = timedelta(days=7)


def start_export(request: HttpRequest, project_id: int) -> ProjectExport:
    """It holds everyone's labels, so it is not for someone who has to work blind."""
    project = get_project(request, project_id, Right.ADMINISTER)
    check_sighted(request, project)
    with transaction.atomic():
        task = enqueue("webapp.keeping.exporting:perform", Lane.SHORT)
        export = project.exports.create(author=signed_in(request), task=task)
    activity.record(request, "exported the project")
    return export


def get_export(request: HttpRequest, export_id: int, *, with_files: bool = False) -> ProjectExport:
    exports = ProjectExport.objects.select_related("task")
    exports = exports if with_files else exports.defer("files")
    export = get_record(request, exports, export_id, Right.ADMINISTER)
    check_sighted(request, export.project)
    return export


def download(request: HttpRequest, export_id: int) -> StreamingHttpResponse:
    export = get_export(request, export_id, with_files=True)
    if not export.task.has_succeeded:
        raise InputError("This export is not finished.")
    stored = blobs.find(export.project_id, set(export.files.values()))
    files = {path: stored[sha256] for path, sha256 in sorted(export.files.items())}
    return downloads.download_zip(files, safe_name(export.project.name))


def forget_old_exports() -> None:
    ProjectExport.objects.filter(task__finished__lt=timezone.now() - EXPORT_LIFETIME).delete()


def start_import(
    request: HttpRequest, project_id: int, hashes: Mapping[str, str], same_people: bool
) -> ProjectImport:
    project = get_project(request, project_id, Right.ADMINISTER)
    author = get_operator(request) if same_people else signed_in(request)
    check_empty(project)
    if project.imports.filter(task__state__in=ACTIVE).exists():
        raise InputError("An import into this project is under way.")
    files = deliveries.uploaded(project.pk, hashes)
    with transaction.atomic():
        task = enqueue("webapp.keeping.importing:perform", Lane.SHORT)
        order = project.imports.create(
            author=author, task=task, files=files, same_people=same_people
        )
    activity.record(request, "began an import", order)
    return order


def get_import(request: HttpRequest, import_id: int) -> ProjectImport:
    imports = ProjectImport.objects.select_related("task").defer("files")
    return get_record(request, imports, import_id, Right.ADMINISTER)


def is_empty(project: Project) -> bool:
    tables = set(archive.travelling()) - {LabelClass, Activity}
    return not any(graph.rows(table, project.pk).exists() for table in tables)


def check_empty(project: Project) -> None:
    if not is_empty(project):
        raise InputError(f"{project} is not empty.", mend="Import into a new project.")
