"""Moving projects into the bin and out of it, and asking for an erasure."""

from collections.abc import Sequence

from django.db.models import QuerySet
from django.http import HttpRequest

from pipelines.capture.wording import some
from pipelines.core.errors import InputError
from webapp.datasets.models import Dataset
from webapp.keeping import erasing
from webapp.projects import activity
from webapp.projects.access import get_project, signed_in
from webapp.projects.models import Project, Right, Role, User


def binned_projects(user: User) -> QuerySet[Project]:
    return Project.objects.filter(in_bin=True, memberships__user=user, memberships__role=Role.OWNER)


def set_in_bin(request: HttpRequest, project_id: int, in_bin: bool) -> Project:
    project = get_project(request, project_id, Right.ADMINISTER, or_in_bin=True)
    Project.objects.filter(pk=project.pk).update(in_bin=in_bin)
    activity.record(request, "moved the project to the bin" if in_bin else "restored the project")
    return project


def erase_project(request: HttpRequest, project_id: int, name: str) -> Project:
    project = get_project(request, project_id, Right.ADMINISTER, or_in_bin=True)
    confirm(name, project.name)
    erasing.erase_project(project, signed_in(request))
    activity.skip(request)
    return project


def erase_datasets(request: HttpRequest, project: Project, datasets: Sequence[Dataset]) -> None:
    erasing.erase_datasets(project, datasets)
    activity.record(request, f"erased {some([each.name for each in datasets])}", project)


def confirm(typed: str, due: str) -> None:
    if typed.split() != due.split():
        raise InputError("Nothing was erased.", mend=f"To confirm, give exactly “{due}”.")
