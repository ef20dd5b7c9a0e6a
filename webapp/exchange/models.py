from django.db import models
from django.urls import reverse

from pipelines.capture.wording import counted
from pipelines.exchange.offered import FORMATS
from pipelines.files.kinds import GEOMETRY_SUFFIXES
from webapp.datasets.models import Dataset
from webapp.projects.models import Project, User
from webapp.tasks.models import Task


class LabelImport(models.Model):
    """Uploaded files, to be made the ground truth of one capture."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="+")
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="label_imports")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    files = models.JSONField()  # Path -> SHA-256.
    options = models.JSONField()  # `schemas.ImportOptions`
    task = models.OneToOneField(Task, models.PROTECT, related_name="+")
    summary = models.JSONField(null=True)  # `schemas.ImportSummary`
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Import {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("label-import", args=[self.pk])

    @property
    def brought(self) -> str:
        """What got new ground truth, in words."""
        names = self.summary["imported"] if self.summary else []
        photos = sum(not name.lower().endswith(GEOMETRY_SUFFIXES) for name in names)
        words = [counted(photos, "photo")] * bool(photos) + ["the model"] * (len(names) - photos)
        return " and ".join(words)


class Stage(models.TextChoices):
    APPROVED = "approved", "Ground truth: approved and imported labels"
    LATEST = "latest", "The latest labels, with drafts and proposals"


class LabelExport(models.Model):
    project = models.ForeignKey(Project, models.PROTECT, related_name="+")
    # Without one, every capture that has labels gets a folder.
    dataset = models.ForeignKey(Dataset, models.CASCADE, null=True, related_name="+")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    format = models.CharField(max_length=20)
    labels = models.CharField(max_length=20, choices=Stage)
    with_photos = models.BooleanField()
    task = models.OneToOneField(Task, models.PROTECT, related_name="+")

    files = models.JSONField(default=dict)  # Path -> SHA-256.
    photos = models.PositiveIntegerField(default=0)
    surfaces = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"Export {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("label-export", args=[self.pk])

    @property
    def format_title(self) -> str:
        return next(each.title for name, each in FORMATS.items() if name == self.format)
