"""The activity log.

A request that changes something in a project is recorded here with no help from its view, in the
words that wording.py has for its route. A view that can say more calls `record`.
"""

from dataclasses import dataclass
from typing import Any

from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponseBase

from webapp.projects.models import Activity, Project, Right, User
from webapp.projects.wording import describe


@dataclass
class _Trail:
    """What the access check has opened for one request."""

    project: Project | None = None
    subject: Model | None = None
    may_change: bool = False
    is_done: bool = False


def record(request: HttpRequest, text: str, subject: Model | None = None) -> None:
    """Log what the user did, such as "set the scale of belt 4", in the project that is open."""
    trail, user = _trail(request), request.user
    assert isinstance(user, User)
    write(user, text, trail.project, subject or trail.subject)
    trail.is_done = True


def write(
    user: User | None, text: str, project: Project | None = None, subject: Any = None
) -> None:
    """For what happens outside any project, or outside any request."""
    # A record that has just been deleted has no id, and no page.
    link = subject.get_absolute_url() if hasattr(subject, "get_absolute_url") and subject.pk else ""
    Activity.objects.create(project=project, user=user, text=text, link=link)


def entries(project: Project | None, username: str = "") -> QuerySet[Activity]:
    """The latest first. Without a project, those that belong to none."""
    found = (
        Activity.objects.filter(project=project).select_related("user").order_by("-created", "-pk")
    )
    return found.filter(user__username=username) if username else found


def skip(request: HttpRequest) -> None:
    """This request has changed nothing, though it ends as if it had."""
    _trail(request).is_done = True


def opened(request: HttpRequest, project: Project, subject: Model, right: Right) -> None:
    """The subject of a change is the first record that is opened with a right to change it."""
    trail = _trail(request)
    if not trail.may_change or trail.subject is project:
        trail.project, trail.subject, trail.may_change = project, subject, right != Right.VIEW


def record_change(request: HttpRequest, response: HttpResponseBase) -> None:
    trail, route = _trail(request), request.resolver_match
    is_safe = request.method in ("GET", "HEAD", "OPTIONS")
    if is_safe or trail.is_done or not (route and trail.may_change):
        return
    # A form that is refused comes back as a page. One that is taken leads elsewhere.
    is_form = route.namespace != "api" and "HX-Request" not in request.headers
    succeeded = response.status_code == 302 if is_form else response.status_code < 400
    if succeeded and (text := describe(request, trail.subject)):
        record(request, text)


def _trail(request: HttpRequest) -> _Trail:
    return vars(request).setdefault("_trail", _Trail())
