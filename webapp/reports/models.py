from django.db import models
from django.urls import reverse

from webapp.datasets.models import NamedBlob
from webapp.projects.models import Project, User
from webapp.runs.models import Run
from webapp.tasks.models import Task


class Standard(models.Model):
    """A project's thresholds for one job. Until it has one, the job's defaults hold."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="standards")
    job = models.CharField(max_length=50)
    thresholds = models.JSONField()  # Measure -> the least score, or the most error.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "job"], name="one_standard")]

    def __str__(self) -> str:
        return f"Thresholds of {self.job}"


class Score(models.Model):
    """A run's scores against the truth that it was last scored on."""

    run = models.OneToOneField(Run, models.CASCADE, related_name="+")
    # Stands for the truth, the classes and the scorer; empty until the first scoring.
    key = models.CharField(max_length=200, blank=True)
    # A `Scores`. Its values lie apart, since lists need no more.
    values = models.JSONField(default=dict)
    rest = models.JSONField(default=dict)
    problem = models.TextField(blank=True)  # Why this truth gives no scores.
    task = models.OneToOneField(Task, models.PROTECT, null=True, related_name="+")

    def __str__(self) -> str:
        return f"Scores of run {self.run_id}"


class Report(models.Model):
    """A snapshot. Once its task has succeeded, nothing in it changes."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="reports")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    title = models.CharField(max_length=300)
    # "module:function"; see `snapshots.start`.
    builder = models.CharField(max_length=100)
    request = models.JSONField(default=dict)
    task = models.OneToOneField(Task, models.PROTECT, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    # Of the document, for lists.
    label = models.CharField(max_length=100, blank=True)
    answer = models.TextField(blank=True)
    tone = models.CharField(max_length=20, blank=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("report", args=[self.pk])


class ReportedRun(models.Model):
    """A run that an evaluation took in."""

    report = models.ForeignKey(Report, models.CASCADE, related_name="runs")
    run = models.ForeignKey(Run, models.CASCADE, related_name="+")
    # The stamp and the fingerprint of the truth that it then had, if any; see `truths`.
    stamp = models.CharField(max_length=64, blank=True)
    truth = models.CharField(max_length=64, blank=True)

    def __str__(self) -> str:
        return f"Run {self.run_id} in report {self.report_id}"


class ReportFile(NamedBlob):
    report = models.ForeignKey(Report, models.CASCADE, related_name="files")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["report", "path"], name="reported_once")]

    def __str__(self) -> str:
        return self.path
