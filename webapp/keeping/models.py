from django.db import models
from django.urls import reverse

from webapp.projects.models import Project, User
from webapp.tasks.models import Task


class Clearing(models.Model):
    """Freeing a project's files after an erasure. It is removed once that is done."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="+")
    # The project itself has been erased.
    whole = models.BooleanField(default=False)
    # A second pass takes what requests and tasks were still storing during the first.
    is_second_pass = models.BooleanField(default=False)
    task = models.OneToOneField(Task, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return f"Clearing of {self.project}"


class ProjectExport(models.Model):
    project = models.ForeignKey(Project, models.PROTECT, related_name="exports")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    task = models.OneToOneField(Task, models.PROTECT, related_name="+")
    files = models.JSONField(default=dict)  # Path -> SHA-256.
    size = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return f"Export {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("project-export", args=[self.pk])


class ProjectImport(models.Model):
    project = models.ForeignKey(Project, models.PROTECT, related_name="imports")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    task = models.OneToOneField(Task, models.PROTECT, related_name="+")
    files = models.JSONField()  # Path -> SHA-256.
    # Whether people in the export are the accounts here that have their names.
    same_people = models.BooleanField(default=False)
    members = models.JSONField(default=list)  # Those that it had, as "name (role)".

    def __str__(self) -> str:
        return f"Import {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("project-import", args=[self.pk])
