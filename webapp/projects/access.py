"""The one access check. Every page, file and API route gets its records through here.

An outsider gets 404, so that nothing shows what exists; a member without the right gets 403.
"""

from typing import Any, TypeVar, cast

from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.dispatch import Signal
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from webapp.projects import activity
from webapp.projects.models import RIGHTS, Membership, Project, Right, User

Record = TypeVar("Record", bound=Model)

# Sent with `request` and `record`, so that an application above this one can refuse it.
record_opened = Signal()


def signed_in(request: HttpRequest) -> User:
    return cast(User, request.user)


def get_operator(request: HttpRequest) -> User:
    """For what concerns the whole installation."""
    if not signed_in(request).is_operator:
        raise PermissionDenied("Only this server's operator can do that.")
    return signed_in(request)


def my_projects(request: HttpRequest) -> QuerySet[Project]:
    return projects_of(signed_in(request))


def projects_of(user: User) -> QuerySet[Project]:
    return Project.objects.filter(memberships__user=user, in_bin=False)


def get_project(
    request: HttpRequest, project_id: int, right: Right = Right.VIEW, *, or_in_bin: bool = False
) -> Project:
    memberships = Membership.objects.select_related("project")
    membership = memberships.filter(
        project__in=Project.objects.filter(pk=project_id), user=signed_in(request)
    ).first()
    if membership is None or (membership.project.in_bin and not or_in_bin):
        raise Http404
    project = membership.project
    project.rights = RIGHTS[membership.role]
    if right not in project.rights:
        raise PermissionDenied(
            f"Your role in this project, {membership.role}, does not allow that."
        )
    activity.opened(request, project, project, right)
    return project


def get_record(
    request: HttpRequest,
    records: type[Record] | QuerySet[Record],
    pk: Any,
    right: Right = Right.VIEW,
) -> Record:
    """One record of a model that has a `project`, and perhaps a user that it is `private_to`."""
    record: Any = get_object_or_404(records, pk=pk)
    if getattr(record, "private_to_id", None) not in (None, request.user.pk):
        raise Http404
    record.project = get_project(request, record.project_id, right)
    activity.opened(request, record.project, record, right)
    record_opened.send(type(record), request=request, record=record)
    return record
