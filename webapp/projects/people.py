"""Making accounts and projects, and changing who is in them.

Where `by` is None, the server's command line is acting.
"""

from datetime import timedelta

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from pipelines.core.errors import InputError
from webapp.projects import activity, classes
from webapp.projects.models import Membership, Project, Role, Token, User, WelcomeLink

# What an operator can switch on and off in an account, as the activity log words it.
SWITCHES = {
    "is_active": ("reactivated {}", "deactivated {}"),
    "is_operator": ("made {} an operator", "made {} no longer an operator"),
    "admits_newcomers": ("let {} invite newcomers", "stopped {} inviting newcomers"),
}


def owner_welcome_path() -> str | None:
    """A new link that makes the first operator, or None where there is one already."""
    WelcomeLink.objects.filter(user=None).delete()
    if User.objects.filter(is_operator=True).exists():
        return None
    return welcome_path(None)


def welcome_path(user: User | None, lifetime: timedelta | None = None) -> str:
    link = WelcomeLink(user=user)
    link.expires = timezone.now() + lifetime if lifetime else link.expires
    return reverse("welcome", args=[link.issue()])


def reset_path(by: User | None, user: User) -> str:
    if not user.is_active:
        raise InputError(f"{user} is deactivated.", mend="Reactivate the account first.")
    activity.write(by, f"made a link that sets the password of {user}")
    return welcome_path(user)


def note_new_credentials(user: User, change: str) -> None:
    """Links that were sent before must not undo the change."""
    WelcomeLink.objects.filter(user=user).delete()
    activity.write(user, change)


def accounts() -> QuerySet[User]:
    return User.objects.filter(is_stand_in=False).order_by("username")


def find_user(name: str) -> User:
    if user := accounts().filter(username=name).first():
        return user
    raise InputError(f"Nobody is called “{name}”.", mend="The operator makes new accounts.")


def add_user(name: str, by: User | None = None) -> User:
    user = User(username=name.strip())
    user.set_unusable_password()
    try:
        user.full_clean()
    except ValidationError as error:
        raise InputError(" ".join(error.messages), file=name) from error
    user.save()
    activity.write(by, f"made the account of {user}")
    return user


@transaction.atomic
def change_account(by: User | None, user: User, **switches: bool) -> None:
    """Set any of SWITCHES. Nobody can take their own away, so an operator always remains."""
    operators = User.objects.select_for_update(no_key=True).filter(is_operator=True, is_active=True)
    if by and by not in operators.order_by("pk"):
        raise PermissionDenied
    for name, is_on in switches.items():
        if getattr(user, name) == is_on:
            continue
        if by == user:
            raise InputError("You cannot change your own account.", mend="Ask another operator.")
        setattr(user, name, is_on)
        user.save(update_fields=[name])
        activity.write(by, SWITCHES[name][not is_on].format(user))
    if not user.is_active:
        _end_access(user)
    if user.is_operator:  # The link that would make the first one has had its day.
        WelcomeLink.objects.filter(user=None).delete()


def _end_access(user: User) -> None:
    """For good, so that nothing stolen works again when the account is reactivated."""
    WelcomeLink.objects.filter(user=user).delete()
    user.tokens.all().delete()
    for session in Session.objects.filter(expire_date__gt=timezone.now()):
        if session.get_decoded().get(SESSION_KEY) == str(user.pk):
            session.delete()


def issue_token(by: User | None, user: User, name: str) -> str:
    activity.write(by, f"made the token “{name}”" + f" for {user}" * (by != user))
    return Token(user=user, name=name).issue()


def revoke_token(token: Token) -> None:
    token.delete()
    activity.write(token.user, f"revoked the token “{token}”")


@transaction.atomic
def create_project(owner: User, name: str) -> Project:
    project = Project.objects.create(name=name)
    Membership.objects.create(project=project, user=owner, role=Role.OWNER)
    classes.add(project, "object")
    activity.write(owner, "made the project", project)
    return project


@transaction.atomic
def set_role(project: Project, username: str, role: Role | None) -> str:
    """Add a member or change their role; None removes them. Returns the change, in words."""
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    user = find_user(username)
    if role is None:
        project.memberships.filter(user=user).delete()
    else:
        project.memberships.update_or_create(user=user, defaults={"role": role})
    if not project.memberships.filter(role=Role.OWNER, user__is_active=True).exists():
        raise InputError("A project needs an owner.", mend="Make someone else its owner first.")
    return f"gave {user} the role of {role}" if role else f"removed {user}"
