import uuid

from django.db import models
from django.urls import reverse

from webapp.datasets.models import Blob, Dataset, NamedBlob
from webapp.projects.models import Project, User
from webapp.runs.models import Run
from webapp.tasks.models import Task


class Shape(models.Model):
    """What was worked out from one file's bytes, whatever they are called and wherever used."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="+")
    blob = models.OneToOneField(Blob, models.PROTECT, related_name="+")
    suffix = models.CharField(max_length=10)
    # Little-endian float32, as the default method lays them out.
    row = models.BinaryField()
    # Its box, in millimetres.
    length = models.FloatField()
    width = models.FloatField()
    height = models.FloatField()
    picture = models.BinaryField()  # WebP
    # The viewer's copy, made when somebody first looks.
    mesh = models.ForeignKey(Blob, models.PROTECT, null=True, related_name="+")

    def __str__(self) -> str:
        sides = (f"{side:,.0f}" if side > 100 else f"{side:.3g}" for side in self.size)
        return " \N{MULTIPLICATION SIGN} ".join(sides) + " mm"

    @property
    def size(self) -> list[float]:
        return [round(side, 4) for side in (self.length, self.width, self.height)]


class Shaped(NamedBlob):
    """A file in a library, or one that was looked for there."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="+")
    # Empty for none.
    class_name = models.TextField(blank=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.path.rpartition("/")[2]


class Part(Shaped):
    """A file of a library's current version. Its class starts as its folder, and can be changed."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="parts")
    # It has neither of these two while it waits to be indexed.
    shape = models.ForeignKey(Shape, models.PROTECT, null=True, related_name="+")
    problem = models.TextField(blank=True)
    duplicate_of = models.ForeignKey("self", models.SET_NULL, null=True, related_name="duplicates")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "path"], name="one_part_a_path")]
        indexes = [
            models.Index(fields=["dataset", "class_name", "path", "shape"]),
            models.Index(fields=["dataset", "shape"]),
        ]

    def get_absolute_url(self) -> str:
        return reverse("part", args=[self.pk])


class Query(Shaped):
    """Once confirmed, its class is truth. An empty one then says that it is of no known class."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="queries")
    shape = models.ForeignKey(Shape, models.PROTECT, related_name="+")
    is_confirmed = models.BooleanField(default=False)
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["dataset", "blob"], name="asked_once")]
        verbose_name_plural = "queries"

    def get_absolute_url(self) -> str:
        return reverse("query", args=[self.pk])


class RunQuery(models.Model):
    """A query, under the name that it has in a run's result."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="queries")
    query = models.ForeignKey(Query, models.CASCADE, related_name="+")
    path = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "path"], name="one_query_a_path")]
        verbose_name_plural = "run queries"

    def __str__(self) -> str:
        return self.path


class Index(models.Model):
    """How a library's indexing stands."""

    dataset = models.OneToOneField(Dataset, models.CASCADE, related_name="+")
    task = models.OneToOneField(Task, models.PROTECT, related_name="+")
    # Changes with its parts and their classes, which tells a worker that its copy is stale.
    stamp = models.UUIDField(default=uuid.uuid4)

    class Meta:
        verbose_name_plural = "indexes"

    def __str__(self) -> str:
        return f"The index of {self.dataset}"

    @classmethod
    def touch(cls, dataset_id: int) -> None:
        cls.objects.filter(dataset=dataset_id).update(stamp=uuid.uuid4())
