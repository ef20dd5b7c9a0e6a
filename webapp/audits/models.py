from django.db import models
from django.urls import reverse

from pipelines.registry import JOBS
from webapp.projects.models import Project, User
from webapp.reports.models import Report
from webapp.runs.models import Run, Verdict


class Audit(models.Model):
    """A random sample of a batch of results. It is never removed, and never changes once closed."""

    class State(models.TextChoices):
        OPEN = "open"
        SIGNED = "signed"
        ABANDONED = "abandoned"

    project = models.ForeignKey(Project, models.PROTECT, related_name="audits")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
    title = models.CharField(max_length=200)
    job = models.CharField(max_length=50)
    scope = models.TextField()  # How the batch was chosen, in words.
    # The captures within that scope that had no result, and so could not be drawn.
    without_result = models.PositiveIntegerField()
    required_rate = models.FloatField()
    seed = models.CharField(max_length=32)

    state = models.CharField(max_length=20, choices=State, default=State.OPEN)
    closer = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    closed = models.DateTimeField(null=True)
    # What the signer says, or why it was abandoned.
    statement = models.TextField(blank=True)
    report = models.OneToOneField(Report, models.PROTECT, null=True, related_name="+")

    # `tallies.with_counts` fills these in.
    batch_size: int
    sample_size: int
    accepted: int
    rejected: int

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("audit", args=[self.pk])

    @property
    def job_title(self) -> str:
        return JOBS[self.job].title

    @property
    def judged(self) -> int:
        return self.accepted + self.rejected

    @property
    def sample(self) -> "models.QuerySet[Member]":
        return self.members.exclude(place=None).select_related("judge").order_by("place")


class Member(models.Model):
    """One result of an audit's batch."""

    audit = models.ForeignKey(Audit, models.PROTECT, related_name="members")
    run = models.ForeignKey(Run, models.PROTECT, related_name="+")
    name = models.CharField(max_length=255)  # Its capture's, when the sample was drawn.
    # From 1, in the order of the draw. Those that were not drawn have none.
    place = models.PositiveIntegerField(null=True)

    verdict = models.CharField(max_length=20, choices=Verdict, blank=True)
    note = models.CharField(max_length=500, blank=True)
    judge = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    judged = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["audit", "run"], name="in_a_batch_once"),
            models.UniqueConstraint(fields=["audit", "place"], name="one_result_a_place"),
        ]

    def __str__(self) -> str:
        return self.name
