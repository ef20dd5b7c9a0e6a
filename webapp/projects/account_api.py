"""The API for accounts, tokens and the activity log."""

from datetime import datetime

from django.db.models import QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from webapp.projects import activity, invitations, people
from webapp.projects.access import get_operator, get_project, signed_in
from webapp.projects.api import Body, Name
from webapp.projects.models import Activity, Right, Token, User

router = Router(tags=["People"])


class AccountOut(Schema):
    id: int
    username: str
    is_active: bool
    is_operator: bool
    admits_newcomers: bool = Field(description="Whether their invitations can make accounts.")
    last_login: datetime | None


class AccountIn(Body):
    username: Name


class AccountChange(Body):
    is_active: bool | None = None
    is_operator: bool | None = None
    admits_newcomers: bool | None = None


class PasswordLinkOut(Schema):
    account: AccountOut
    link: str = Field(description="Sets their password. It works once, within a week.")


class TokenOut(Schema):
    id: int
    name: str
    created: datetime
    used: datetime | None = Field(description="When last, to within an hour.")


class ActivityOut(Schema):
    id: int
    created: datetime
    user: str | None = Field(description="Null for the server's command line.")
    text: str
    link: str = Field(description="The path of the page that it is about, or empty.")

    @staticmethod
    def resolve_user(entry: Activity) -> str | None:
        return entry.user.username if entry.user else None


@router.get("/account", response=AccountOut)
def read_account(request: HttpRequest) -> User:
    """Who you are."""
    return signed_in(request)


@router.get("/account/tokens", response=list[TokenOut])
@paginate
def list_tokens(request: HttpRequest) -> QuerySet[Token]:
    """New ones are made on your account page."""
    return signed_in(request).tokens.all()


@router.delete("/account/tokens/{int:token_id}", response={204: None})
def revoke_token(request: HttpRequest, token_id: int) -> Status:
    people.revoke_token(get_object_or_404(signed_in(request).tokens, pk=token_id))
    return Status(204, None)


@router.get("/accounts", response=list[AccountOut])
@paginate
def list_accounts(request: HttpRequest) -> QuerySet[User]:
    """For operators."""
    get_operator(request)
    return people.accounts()


@router.post("/accounts", response={201: PasswordLinkOut})
def add_account(request: HttpRequest, new: AccountIn) -> Status:
    """For operators."""
    return Status(201, _link(request, people.add_user(new.username, get_operator(request))))


@router.patch("/accounts/{int:user_id}", response=AccountOut)
def change_account(request: HttpRequest, user_id: int, change: AccountChange) -> User:
    """For operators. Deactivating ends a person's sessions, tokens and links."""
    operator, user = get_operator(request), get_object_or_404(people.accounts(), pk=user_id)
    people.change_account(operator, user, **change.model_dump(exclude_none=True))
    return user


@router.post("/accounts/{int:user_id}/reset", response={201: PasswordLinkOut})
def reset_password(request: HttpRequest, user_id: int) -> Status:
    """For operators. The old password works until the link is used."""
    get_operator(request)
    return Status(201, _link(request, get_object_or_404(people.accounts(), pk=user_id)))


@router.get("/activity", response=list[ActivityOut])
@paginate
def list_site_activity(request: HttpRequest, user: str = "") -> QuerySet[Activity]:
    """For operators: what has happened outside projects, the latest first."""
    get_operator(request)
    return activity.entries(None, user)


@router.get("/projects/{int:project_id}/activity", response=list[ActivityOut])
@paginate
def list_activity(request: HttpRequest, project_id: int, user: str = "") -> QuerySet[Activity]:
    """For owners and managers: who has changed what, the latest first."""
    return activity.entries(get_project(request, project_id, Right.REVIEW), user)


def _link(request: HttpRequest, user: User) -> dict[str, object]:
    path = people.reset_path(signed_in(request), user)
    return {"account": user, "link": invitations.address(request, path)}
