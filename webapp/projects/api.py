from datetime import datetime, timedelta
from typing import Annotated, Any

from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate
from ninja.security import HttpBearer, SessionAuth
from pydantic import BaseModel, ConfigDict, StringConstraints, WithJsonSchema

from webapp.projects import activity, people
from webapp.projects.access import get_project, my_projects, signed_in
from webapp.projects.models import Membership, Project, Right, Role, Token, User

router = Router(tags=["Projects"])

Name = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True, min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]*$"
    ),
    # The pattern holds only once the ends are stripped.
    WithJsonSchema({"type": "string", "minLength": 1, "maxLength": 200}),
]


class TokenAuth(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        tokens = Token.objects.filter(digest=Token.digest_of(token), user__is_active=True)
        if not (found := tokens.select_related("user").first()):
            return None
        # Not every time, since each write takes SQLite's one turn.
        if not found.used or timezone.now() - found.used > timedelta(hours=1):
            Token.objects.filter(pk=found.pk).update(used=timezone.now())
        request.user = found.user
        return found.user


class PageAuth(SessionAuth):
    """A program that has forgotten its token is told that, and not that a CSRF check failed."""

    def __call__(self, request: HttpRequest) -> Any:
        return super().__call__(request) if self.param_name in request.COOKIES else None


class Body(BaseModel):
    """A request's body, where a mistyped field is refused rather than passed over."""

    model_config = ConfigDict(extra="forbid")


class ProjectIn(Body):
    name: Name


class ProjectOut(Schema):
    id: int
    name: str
    created: datetime


class MemberIn(Body):
    username: Name
    role: Role | None


class MembershipOut(Schema):
    username: str = Field(alias="user.username")
    role: Role


@router.get("/projects", response=list[ProjectOut])
@paginate
def list_projects(request: HttpRequest, name: str = "") -> QuerySet[Project]:
    """The projects that you are a member of."""
    return my_projects(request).filter(name=name.strip()) if name else my_projects(request)


@router.post("/projects", response={201: ProjectOut})
def create_project(request: HttpRequest, project: ProjectIn) -> Status:
    """Make a project, with you as its owner."""
    return Status(201, people.create_project(signed_in(request), project.name))


@router.get("/projects/{int:project_id}", response=ProjectOut)
def read_project(request: HttpRequest, project_id: int) -> Project:
    return get_project(request, project_id)


@router.get("/projects/{int:project_id}/members", response=list[MembershipOut])
@paginate
def list_members(request: HttpRequest, project_id: int) -> QuerySet[Membership]:
    members = get_project(request, project_id, Right.ADMINISTER).memberships
    return members.select_related("user").order_by("user__username")


@router.post("/projects/{int:project_id}/members", response={204: None})
def set_member(request: HttpRequest, project_id: int, member: MemberIn) -> Status:
    """Add a member or change their role. A null role removes them."""
    project = get_project(request, project_id, Right.ADMINISTER)
    activity.record(request, people.set_role(project, member.username, member.role))
    return Status(204, None)
