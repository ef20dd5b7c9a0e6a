"""Links by which people join a project."""

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.http import Http404, HttpRequest
from django.urls import reverse

from pipelines.capture.wording import counted
from webapp.projects import activity
from webapp.projects.models import Invitation, Project, Role, User


def invite(project: Project, author: User, role: Role, places: int) -> tuple[Invitation, str]:
    """The invitation and its path, which is known only now."""
    invitation = Invitation(project=project, author=author, role=role, places=places)
    return invitation, reverse("join", args=[invitation.issue()])


def in_words(invitation: Invitation) -> str:
    return f"made a link that invites {counted(invitation.places, invitation.role)}"


def address(request: HttpRequest, path: str) -> str:
    """As other people reach the site, even where the owner came by its local address."""
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


def usable() -> QuerySet[Invitation]:
    """A link lapses with its author's ownership, so that nobody keeps a way back in."""
    return (
        Invitation.fresh()
        .filter(
            places__gt=0,
            author__is_active=True,
            project__in_bin=False,
            project__memberships__user=F("author"),
            project__memberships__role=Role.OWNER,
        )
        .select_related("author")
        .order_by("pk")
    )


@transaction.atomic
def accept(invitation: Invitation, user: User) -> None:
    """Someone who is a member already keeps their role, and takes no place."""
    members = invitation.project.memberships
    _, is_new = members.get_or_create(user=user, defaults={"role": invitation.role})
    places = Invitation.objects.filter(pk=invitation.pk, places__gt=0)
    if is_new and not places.update(places=F("places") - 1):
        raise Http404
    if is_new:
        text = f"joined as {invitation.role}, invited by {invitation.author}"
        activity.write(user, text, invitation.project)
