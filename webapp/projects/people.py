"""Making accounts and projects, and changing who is in them."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.urls import reverse

from pipelines.core.errors import InputError
from webapp.projects import classes
from webapp.projects.models import Membership, Project, Role, User, WelcomeLink


def owner_welcome_path() -> str | None:
    """A new link that makes the site's owner, or None where there is one already."""
    WelcomeLink.objects.filter(user=None).delete()
    if User.objects.filter(is_superuser=True).exists():
        return None
    return welcome_path(None)


def welcome_path(user: User | None) -> str:
    return reverse("welcome", args=[WelcomeLink(user=user).issue()])


def find_user(name: str) -> User:
    if user := User.objects.filter(username=name).first():
        return user
    raise InputError(f"Nobody is called “{name}”.", mend="`facetry adduser` makes new accounts.")


def add_user(name: str) -> User:
    user = User(username=name)
    user.set_unusable_password()
    try:
        user.full_clean()
    except ValidationError as error:
        raise InputError(" ".join(error.messages), file=name) from error
    user.save()
    return user


@transaction.atomic
def create_project(owner: User, name: str) -> Project:
    project = Project.objects.create(name=name)
    Membership.objects.create(project=project, user=owner, role=Role.OWNER)
    classes.add(project, "object")
    return project


@transaction.atomic
def set_role(project: Project, username: str, role: Role | None) -> None:
    """Add a member or change their role; None removes them."""
    Project.objects.select_for_update().get(pk=project.pk)
    user = find_user(username)
    if role is None:
        project.memberships.filter(user=user).delete()
    else:
        project.memberships.update_or_create(user=user, defaults={"role": role})
    if not project.memberships.filter(role=Role.OWNER).exists():
        raise InputError("A project needs an owner.", mend="Make someone else its owner first.")
