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
    """A superuser is the site's owner. That gives no access to other people's projects."""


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

    def __str__(self) -> str:
        return self.name


class Link(Secret):
    """A secret that is sent in an address, and so does not last."""

    LIFETIME = timedelta(days=7)

    class Meta:
        abstract = True

    @classmethod
    def fresh(cls) -> models.QuerySet[Self]:
        return cls._default_manager.filter(created__gt=timezone.now() - cls.LIFETIME)

    @classmethod
    def matching(cls, secret: str) -> models.QuerySet[Self]:
        return cls.fresh().filter(digest=cls.digest_of(secret))

    @property
    def expires(self) -> datetime:
        return self.created + self.LIFETIME


class WelcomeLink(Link):
    """A one-time link that sets a user's password, or without a user makes the site's owner."""

    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return f"Welcome link for {self.user or 'the owner'}"


class Invitation(Link):
    """Lets a number of people join a project, and make an account where they have none."""

    MOST_PLACES = 100

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    author = models.ForeignKey(User, models.CASCADE, related_name="+")
    role = models.CharField(max_length=20, choices=Role)
    places = models.PositiveSmallIntegerField(default=1)  # Those that are left.

    def __str__(self) -> str:
        return f"Invitation to {self.project}"
