import hashlib
import secrets
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Self

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.urls import reverse
from django.utils import timezone


class User(AbstractUser):
    # Looks after the accounts and the server. That gives no role in other people's projects.
    is_operator = models.BooleanField(default=False)
    # Whether their invitations can make accounts. An operator's always can.
    admits_newcomers = models.BooleanField(default=False)
    # Stands for someone on the server that a project was imported from, and can never sign in.
    is_stand_in = models.BooleanField(default=False)


class Right(StrEnum):
    VIEW = "view"
    UPLOAD = "upload"
    RUN = "run"
    ANNOTATE = "annotate"
    REVIEW = "review"
    ADMINISTER = "administer"


class Role(models.TextChoices):
    OWNER = "owner"
    MANAGER = "manager"
    UPLOADER = "uploader"
    ANNOTATOR = "annotator"
    VIEWER = "viewer"


RIGHTS: dict[str, set[Right]] = {
    Role.OWNER: set(Right),
    Role.MANAGER: {Right.VIEW, Right.UPLOAD, Right.RUN, Right.ANNOTATE, Right.REVIEW},
    Role.UPLOADER: {Right.VIEW, Right.UPLOAD, Right.RUN},
    Role.ANNOTATOR: {Right.VIEW, Right.RUN, Right.ANNOTATE},
    Role.VIEWER: {Right.VIEW},
}


class Project(models.Model):
    name = models.CharField(max_length=200)
    guidelines = models.TextField(blank=True, max_length=20_000)  # How to label, as plain text.
    in_bin = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)

    # The signed-in user's rights here; the access check fills it in.
    rights: set[Right]

    class Meta:
        ordering = ["name", "id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("project", args=[self.pk])


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=20, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_each")]

    def __str__(self) -> str:
        return f"{self.user}, {self.role} of {self.project}"


class LabelClass(models.Model):
    """A retired class keeps its row, so that its value is never given to another."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="label_classes")
    # The value in label arrays, where 0 is background and 255 is not scored.
    value = models.PositiveSmallIntegerField()
    name = models.CharField(max_length=100)
    colour = models.CharField(max_length=7)
    retired = models.BooleanField(default=False)

    class Meta:
        ordering = ["value"]
        constraints = [
            models.UniqueConstraint(fields=["project", "value"], name="one_class_a_value"),
            models.CheckConstraint(condition=models.Q(value__range=(1, 254)), name="class_range"),
        ]

    def __str__(self) -> str:
        return self.name


class Secret(models.Model):
    """A random secret that is shown once. Only its hash is kept."""

    digest = models.CharField(max_length=64, unique=True)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    @staticmethod
    def digest_of(secret: str) -> str:
        return hashlib.sha256(secret.encode()).hexdigest()

    def issue(self) -> str:
        """Save this record with a new secret, and return the secret."""
        # Hexadecimal, so that it never starts with "-" and passes for an option.
        secret = secrets.token_hex(24)
        self.digest = self.digest_of(secret)
        self.save()
        return secret


class Token(Secret):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    used = models.DateTimeField(null=True)  # When last, to within an hour.

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name


def _in_a_week() -> datetime:
    return timezone.now() + timedelta(days=7)


class Link(Secret):
    """A secret that is sent in an address, and so does not last."""

    expires = models.DateTimeField(default=_in_a_week)

    class Meta:
        abstract = True

    @classmethod
    def fresh(cls) -> models.QuerySet[Self]:
        return cls._default_manager.filter(expires__gt=timezone.now())

    @classmethod
    def matching(cls, secret: str) -> models.QuerySet[Self]:
        return cls.fresh().filter(digest=cls.digest_of(secret))


class WelcomeLink(Link):
    """A one-time link that sets a user's password, or without a user makes the first operator."""

    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return f"Welcome link for {self.user or 'the operator'}"


class Invitation(Link):
    """Lets a number of people join a project."""

    MOST_PLACES = 100

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    author = models.ForeignKey(User, models.CASCADE, related_name="+")
    role = models.CharField(max_length=20, choices=Role)
    places = models.PositiveSmallIntegerField(default=1)  # Those that are left.

    def __str__(self) -> str:
        return f"Invitation to {self.project}"

    @property
    def makes_accounts(self) -> bool:
        return self.author.is_operator or self.author.admits_newcomers


class Guess(models.Model):
    """A try at something that strangers could repeat, such as a password. See throttle.py."""

    key = models.CharField(max_length=64, db_index=True)
    expires = models.DateTimeField(db_index=True)

    class Meta:
        verbose_name_plural = "guesses"

    def __str__(self) -> str:
        return self.key


class Activity(models.Model):
    """One entry in the activity log."""

    # Without one, the entry is about an account or the whole site.
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="activity")
    # Without one, it was done at the server's command line.
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    text = models.TextField()  # Follows the user's name: "cancelled run 12".
    link = models.CharField(max_length=200, blank=True)  # The path of the page that it is about.
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
        verbose_name_plural = "activity"

    def __str__(self) -> str:
        return f"{self.user or 'The command line'} {self.text}"
