from django.db import models
from django.urls import reverse

from pipelines.core.job import Job, Trainer
from pipelines.registry import JOBS
from webapp.datasets import blobs
from webapp.datasets.models import Blob, Dataset, DatasetVersion, NamedBlob, Preview
from webapp.projects.models import Project, User
from webapp.tasks.models import Task

CLASS_LIST = "classes.txt"


def read_class_names(listing: Blob) -> list[str]:
    with blobs.read(listing) as file:
        return file.read().decode().splitlines()


class Verdict(models.TextChoices):
    ACCEPTED = "accepted"
    REJECTED = "rejected"


class TrainedModel(models.Model):
    """Weights with their card, trained here or uploaded. They never change."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="models")
    name = models.CharField(max_length=200)
    # Counts the project's models of this name.
    version = models.PositiveIntegerField()
    job = models.CharField(max_length=50)
    method = models.CharField(max_length=50)
    blob = models.ForeignKey(Blob, models.PROTECT, related_name="+")
    card = models.JSONField()
    # The project's class names by value, as they were when it was trained or uploaded.
    known_classes = models.JSONField()
    scores = models.JSONField()  # The card's as (name, value), so that lists need not load it.
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
    # No longer offered for new runs.
    retired = models.BooleanField(default=False)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(fields=["project", "name", "version"], name="one_a_version")
        ]

    def __str__(self) -> str:
        return f"{self.name} v{self.version}"

    def get_absolute_url(self) -> str:
        return reverse("model", args=[self.pk])

    @classmethod
    def newest(cls, project_id: int, job: str) -> "TrainedModel | None":
        return cls.objects.filter(project=project_id, job=job, retired=False).first()

    @property
    def trainer(self) -> Trainer:
        return JOBS[self.job].trainer(self.method)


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
    model = models.ForeignKey(TrainedModel, models.PROTECT, null=True, related_name="runs")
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

    def known_classes(self) -> list[str]:
        """The project's class names by value, as the run knew them. They may since be renamed."""
        if given := self.inputs.filter(path__endswith=f"/{CLASS_LIST}").first():
            return read_class_names(given.blob)
        return self.model.known_classes if self.model else []

    @property
    def is_mendable(self) -> bool:
        return self.result.get("mendable", True)

    @property
    def is_outdated(self) -> bool:
        return self.version_id != self.dataset.current_id


def open_to(user: User) -> models.Q:
    """For a query of runs: those that are not another person's blind work."""
    return models.Q(private_to=None) | models.Q(private_to=user)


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
