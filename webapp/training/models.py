from pathlib import Path

from django.conf import settings as site
from django.db import models
from django.urls import reverse

from pipelines.core.job import Trainer
from pipelines.registry import JOBS
from webapp.datasets.models import DatasetVersion, NamedBlob
from webapp.projects.models import Project, User
from webapp.runs.models import TrainedModel
from webapp.tasks.models import Task


class Training(models.Model):
    """The making of one model. To resume it gives it a new task."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="trainings")
    name = models.CharField(max_length=200)
    job = models.CharField(max_length=50)
    method = models.CharField(max_length=50)
    settings = models.JSONField()
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    # The model whose weights it starts from.
    earlier = models.ForeignKey(TrainedModel, models.PROTECT, null=True, related_name="+")
    task = models.OneToOneField(Task, models.PROTECT, related_name="+")

    curves = models.JSONField(default=dict)
    # The latest JPEG of sample predictions, and the step that it shows.
    samples = models.BinaryField(default=b"")
    samples_step = models.PositiveIntegerField(default=0)
    model = models.OneToOneField(TrainedModel, models.PROTECT, null=True, related_name="training")

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("training", args=[self.pk])

    @property
    def trainer(self) -> Trainer:
        return JOBS[self.job].trainer(self.method)

    @property
    def folder(self) -> Path:
        """Where its checkpoint outlasts a worker."""
        return site.DATA / "checkpoints" / str(self.pk)


class TruthFile(NamedBlob):
    """A dataset's ground truth as it was when the training was asked for."""

    training = models.ForeignKey(Training, models.CASCADE, related_name="truth")
    version = models.ForeignKey(DatasetVersion, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return self.path
