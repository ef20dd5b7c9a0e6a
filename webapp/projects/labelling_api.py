"""What a project sets up for its annotators: classes, guidelines and invitations."""

from datetime import datetime
from typing import Annotated

from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from webapp.projects import activity, classes, invitations
from webapp.projects.access import get_project, signed_in
from webapp.projects.api import Body, Name
from webapp.projects.models import Invitation, LabelClass, Right, Role

router = Router(tags=["Projects"])

Colour = Annotated[str, Field(description="Such as #e69f00.")]


class ClassIn(Body):
    name: Name
    colour: Colour = ""


class ClassChange(Body):
    name: Name | None = None
    colour: Colour | None = None
    retired: bool | None = Field(None, description="No longer offered. Its labels stay.")


class ClassOut(Schema):
    value: int
    name: str
    colour: str
    retired: bool


class Guidelines(Body):
    text: str = Field(max_length=20_000, pattern=r"^[^\x00]*$")


class InvitationIn(Body):
    role: Role
    places: int = Field(1, ge=1, le=Invitation.MOST_PLACES, description="How many may join.")


class InvitationOut(Schema):
    id: int
    role: Role
    places: int
    expires: datetime
    makes_accounts: bool = Field(description="Whether people without an account can use it.")
    link: str | None = Field(None, description="Given only when the invitation is made.")


@router.get("/projects/{int:project_id}/classes", response=list[ClassOut])
@paginate
def list_classes(request: HttpRequest, project_id: int) -> QuerySet[LabelClass]:
    return get_project(request, project_id).label_classes.all()


@router.post("/projects/{int:project_id}/classes", response={201: ClassOut})
def add_class(request: HttpRequest, project_id: int, new: ClassIn) -> Status:
    project = get_project(request, project_id, Right.REVIEW)
    return Status(201, classes.add(project, new.name, new.colour))


@router.patch("/projects/{int:project_id}/classes/{int:value}", response=ClassOut)
def change_class(
    request: HttpRequest, project_id: int, value: int, change: ClassChange
) -> LabelClass:
    project = get_project(request, project_id, Right.REVIEW)
    return classes.change(get_object_or_404(project.label_classes, value=value), **dict(change))


@router.get("/projects/{int:project_id}/guidelines", response=Guidelines)
def read_guidelines(request: HttpRequest, project_id: int) -> Guidelines:
    return Guidelines(text=get_project(request, project_id).guidelines)


@router.put("/projects/{int:project_id}/guidelines", response=Guidelines)
def set_guidelines(request: HttpRequest, project_id: int, guidelines: Guidelines) -> Guidelines:
    project = get_project(request, project_id, Right.REVIEW)
    project.guidelines = guidelines.text
    project.save(update_fields=["guidelines"])
    return guidelines


@router.get("/projects/{int:project_id}/invitations", response=list[InvitationOut])
@paginate
def list_invitations(request: HttpRequest, project_id: int) -> QuerySet[Invitation]:
    """Those that still work."""
    return invitations.usable().filter(project=get_project(request, project_id, Right.ADMINISTER))


@router.post("/projects/{int:project_id}/invitations", response={201: InvitationOut})
def invite(request: HttpRequest, project_id: int, asked: InvitationIn) -> Status:
    """A link that works for a week. Whoever opens it can join."""
    project = get_project(request, project_id, Right.ADMINISTER)
    invitation, path = invitations.invite(project, signed_in(request), asked.role, asked.places)
    activity.record(request, invitations.in_words(invitation))
    link = invitations.address(request, path)
    return Status(201, InvitationOut.from_orm(invitation).model_copy(update={"link": link}))


@router.delete("/projects/{int:project_id}/invitations/{int:invitation_id}", response={204: None})
def revoke_invitation(request: HttpRequest, project_id: int, invitation_id: int) -> Status:
    get_project(request, project_id, Right.ADMINISTER).invitations.filter(pk=invitation_id).delete()
    return Status(204, None)
