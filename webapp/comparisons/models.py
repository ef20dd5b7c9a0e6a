from django.db import models
from django.urls import reverse

from webapp.annotations.models import LabelRevision
from webapp.datasets.models import Blob
from webapp.projects.models import Project
from webapp.runs.models import Run
from webapp.tasks.models import Task


class Comparison(models.Model):
    """A run held against another, or against the ground truth as it once stood."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="+")
    run = models.ForeignKey(Run, models.CASCADE, related_name="+")
    against = models.ForeignKey(Run, models.CASCADE, null=True, related_name="+")
    truth = models.ManyToManyField(LabelRevision, related_name="+")
    # A hash of all that it depends on beside the run, by which it is found again.
    key = models.CharField(max_length=64)
    task = models.OneToOneField(Task, models.PROTECT, related_name="+")

    # `pipelines.preview.findings.Findings`, and `pipelines.preview.maps`.
    findings = models.JSONField(null=True)
    maps = models.ForeignKey(Blob, models.PROTECT, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "key"], name="compared_once")]

    def __str__(self) -> str:
        return f"{self.run} against {self.against or 'the ground truth'}"

    def get_absolute_url(self) -> str:
        query = {"against": self.against_id} if self.against_id else None
        return reverse("compare", args=[self.run_id], query=query)
