import math
import uuid
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from webapp.projects.models import Project, User
from webapp.tasks.models import Task

if TYPE_CHECKING:
    from pipelines.files.photos import Photo


class Blob(models.Model):
    """Bytes in storage. They are written once, and named by their hash within a project."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="blobs")
    sha256 = models.CharField(max_length=64)
    size = models.BigIntegerField()
    # It is not freed before then, nor while a task that began before then is running.
    held_until = models.DateTimeField(default=timezone.now)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "sha256"], name="stored_once")]
        indexes = [models.Index(fields=["project", "size"])]

    def __str__(self) -> str:
        return self.sha256

    @property
    def storage_name(self) -> str:
        return f"{self.project_id}/{self.sha256[:2]}/{self.sha256}"


class NamedBlob(models.Model):
    """One entry in a map of paths to blobs."""

    path = models.TextField()
    blob = models.ForeignKey(Blob, models.PROTECT, related_name="+")

    class Meta:
        abstract = True


class Upload(models.Model):
    """One file on its way in by tus. What has arrived lies in `part` until it is whole."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    project = models.ForeignKey(Project, models.CASCADE, related_name="uploads")
    author = models.ForeignKey(User, models.CASCADE, related_name="+")
    # The hash of the sender's own name for this content, by which they find the upload again.
    key = models.CharField(max_length=64)
    size = models.BigIntegerField()
    blob = models.ForeignKey(Blob, models.CASCADE, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "author", "key", "size"], name="one_upload")
        ]

    def __str__(self) -> str:
        return str(self.pk)

    def get_absolute_url(self) -> str:
        return reverse("api:upload", args=[self.pk])

    @property
    def part(self) -> Path:
        return settings.UPLOADS_FOLDER / self.pk.hex


class Dataset(models.Model):
    """The API calls every kind a capture."""

    class Kind(models.TextChoices):
        CAPTURE = "capture", "capture"
        PHOTOS = "photos", "photo set"
        LIBRARY = "library", "library"

    project = models.ForeignKey(Project, models.PROTECT, related_name="datasets")
    kind = models.CharField(max_length=20, choices=Kind, default=Kind.CAPTURE)
    name = models.CharField(max_length=255)
    # The name of the folder that it came from, by which a later delivery finds it again.
    source = models.CharField(max_length=255)
    # Null only inside the transaction that makes the dataset.
    current = models.ForeignKey("DatasetVersion", models.PROTECT, null=True, related_name="+")
    in_bin = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_of_a_name")]
        indexes = [models.Index(fields=["project", "source"])]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("capture", args=[self.pk])

    @property
    def version(self) -> "DatasetVersion":
        assert self.current is not None
        return self.current


class Tag(models.Model):
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="tags")
    name = models.CharField(max_length=50)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["dataset", "name"], name="tagged_once")]

    def __str__(self) -> str:
        return self.name


class Item(models.Model):
    """A photo or a geometry. It stays the same item when its file is replaced."""

    class Kind(models.TextChoices):
        PHOTO = "photo"
        GEOMETRY = "geometry"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="items")
    kind = models.CharField(max_length=20, choices=Kind)
    path = models.TextField()

    project: Project  # The access check fills it in.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "path"], name="one_item_a_path")]

    def __str__(self) -> str:
        return self.path

    @property
    def project_id(self) -> int:
        return self.dataset.project_id


class Preview(models.Model):
    """What the viewer shows: a reduced copy of the geometry, and the cameras around it."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="+")
    # Safetensors, laid out as `pipelines.preview.packing` describes.
    arrays = models.ForeignKey(Blob, models.PROTECT, related_name="+")
    # For each of the copy's elements, the one in the full geometry that it stands for.
    sources = models.ForeignKey(Blob, models.PROTECT, related_name="+")
    # The file whose coordinates it is in. A solve's own points have none, and stand for themselves.
    geometry = models.ForeignKey(Blob, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return f"Preview {self.pk}"

    @cached_property
    def scale(self) -> "Scale | None":
        return Scale.objects.filter(geometry=self.geometry_id).first()


class Scale(models.Model):
    """One known distance on a model. It holds in every version that has the same file."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="+")
    geometry = models.OneToOneField(Blob, models.CASCADE, related_name="+")
    start = models.JSONField()
    end = models.JSONField()
    length = models.FloatField()
    unit = models.CharField(max_length=2)
    author = models.ForeignKey(User, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return f"{self.length!r} {self.unit}"

    @property
    def factor(self) -> float:
        return self.length / math.dist(self.start, self.end)

    @property
    def facts(self) -> dict[str, Any]:
        """For static/viewer/ruler.ts."""
        return {name: getattr(self, name) for name in ("start", "end", "unit", "factor")}

    @property
    def for_export(self) -> dict[str, Any]:
        return {"between": [*self.start, *self.end], "length": str(self), "unit": self.unit}


class DatasetVersion(models.Model):
    """An unchanging map of paths to blobs, with the choice of how to read them."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="+")
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    choice = models.JSONField(default=dict)  # A CaptureChoice, without its unset fields.
    created = models.DateTimeField(auto_now_add=True)

    # Ingest fills in the rest.
    task = models.OneToOneField(Task, models.PROTECT, related_name="+")
    summary = models.JSONField(default=dict)  # Small enough for lists; see `ingest.py`.
    findings = models.JSONField(default=dict)
    problem = models.TextField(blank=True)  # Why no job can run on it.
    preview = models.ForeignKey(Preview, models.PROTECT, null=True, related_name="+")
    proof = models.ForeignKey(Blob, models.PROTECT, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "number"], name="numbered_once")]

    def __str__(self) -> str:
        return f"{self.dataset}, version {self.number}"

    @cached_property
    def photos(self) -> dict[str, dict[str, Any]]:
        """Path -> name, path, width, height, orientation and whether it is posed."""
        return {photo["path"]: photo for photo in self.findings.get("photos", [])}

    def photo_headers(self) -> list["Photo"]:
        """The photos as pipelines take them, without their files."""
        from pipelines.files.photos import Photo

        return [
            Photo(photo["name"], Path(path), photo["width"], photo["height"], photo["orientation"])
            for path, photo in self.photos.items()
        ]

    @property
    def geometry_path(self) -> str | None:
        """The chosen mesh or cloud. There is none where a solve's own sparse points serve."""
        return next(iter(self.findings.get("geometry_files", [])), None)

    def shape_of(self, path: str) -> tuple[int, ...] | None:
        """The shape of an item's labels, or None where this version does not use the item."""
        if photo := self.photos.get(path):
            return photo["height"], photo["width"]
        count = self.summary.get("faces") or self.summary.get("points")
        return (count,) if count and path == self.geometry_path else None


class VersionFile(NamedBlob):
    version = models.ForeignKey(DatasetVersion, models.CASCADE, related_name="files")
    # Added to the capture itself, so delivering its folder again does not take it away.
    added_later = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["version", "path"], name="one_file_a_path")]

    def __str__(self) -> str:
        return self.path


class Delivery(models.Model):
    """Uploaded files, to be unpacked and sorted into datasets."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="deliveries")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    files = models.JSONField(default=dict)  # Path -> SHA-256.
    kind = models.CharField(max_length=20, choices=Dataset.Kind, default=Dataset.Kind.CAPTURE)
    # The dataset that the files are added to. Without one, each folder finds or makes its own.
    target = models.ForeignKey(Dataset, models.CASCADE, null=True, related_name="+")
    task = models.OneToOneField(Task, models.PROTECT, related_name="+")
    datasets = models.ManyToManyField(Dataset, related_name="+")
    notes = models.JSONField(default=list)

    class Meta:
        verbose_name_plural = "deliveries"

    def __str__(self) -> str:
        return f"Delivery {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("delivery", args=[self.pk])
