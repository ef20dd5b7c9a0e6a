from django.db import models
from django.urls import reverse

from pipelines.core.job import Job
from pipelines.registry import JOBS
from webapp.datasets.models import Dataset, DatasetVersion, NamedBlob, Preview
from webapp.projects.models import Project, User
from webapp.tasks.models import Task


class Verdict(models.TextChoices):
    ACCEPTED = "accepted"
    REJECTED = "rejected"


class Run(models.Model):
    """One job on one version of a dataset."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="runs")
    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="runs")
    version = models.ForeignKey(DatasetVersion, models.PROTECT, related_name="runs")
    job = models.CharField(max_length=50)
    settings = models.JSONField(default=dict)
    parent = models.ForeignKey("self", models.PROTECT, null=True, related_name="children")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    task = models.OneToOneField(Task, models.PROTECT, related_name="+")
    # Set where the run would show labels that were made for a blind assignment.
    private_to = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    # result.json, less its lists of inputs and outputs. It has the weights and the timings.
    result = models.JSONField(default=dict)
    confidence = models.FloatField(null=True)
    needs_look = models.BooleanField(default=False)
    # Set where the run made its own geometry, from photos alone.
    own_preview = models.ForeignKey(Preview, models.PROTECT, null=True, related_name="+")

    # A mend that its maker took back. It stays, but no longer stands for its capture.
    undone = models.BooleanField(default=False)
    verdict = models.CharField(max_length=20, choices=Verdict, blank=True)
    reviewer = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    reviewed = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["dataset", "job"],
                condition=models.Q(verdict=Verdict.ACCEPTED),
                name="one_accepted_result",
            )
        ]

    def __str__(self) -> str:
        return f"Run {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.pk])

    @property
    def spec(self) -> Job:
        return JOBS[self.job]

    @property
    def preview(self) -> Preview | None:
        return self.own_preview or self.version.preview

    @property
    def is_outdated(self) -> bool:
        return self.version_id != self.dataset.current_id


class RunInput(NamedBlob):
    """A file that a run is given beside its dataset's own, such as labels or a model."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="inputs")

    def __str__(self) -> str:
        return self.path


class RunFile(NamedBlob):
    run = models.ForeignKey(Run, models.CASCADE, related_name="files")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "path"], name="one_output_a_path")]

    def __str__(self) -> str:
        return self.path
