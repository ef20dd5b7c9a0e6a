from django.db import models

from webapp.datasets.models import Blob, Item
from webapp.projects.models import Project, User
from webapp.runs.models import Run


class LabelRevision(models.Model):
    """One saved state of an item's labels: 0 is background and 255 is not scored."""

    class Kind(models.TextChoices):
        MASK = "mask"
        INSTANCES = "instances"
        SURFACE = "surface"

    class State(models.TextChoices):
        DRAFT = "draft"
        SUBMITTED = "submitted"
        APPROVED = "approved"
        SENT_BACK = "sent_back"
        IMPORTED = "imported"

    project = models.ForeignKey(Project, models.PROTECT, related_name="+")
    item = models.ForeignKey(Item, models.PROTECT, related_name="revisions")
    # The item's file as it was when these labels were made.
    drawn_on = models.ForeignKey(Blob, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=20, choices=Kind)
    blob = models.ForeignKey(Blob, models.PROTECT, related_name="+")
    # Label value -> class name, as the project's classes then stood.
    classes = models.JSONField()
    parent = models.ForeignKey("self", models.PROTECT, null=True, related_name="children")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    source_run = models.ForeignKey(Run, models.PROTECT, null=True, related_name="+")
    state = models.CharField(max_length=20, choices=State, default=State.DRAFT)
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Labels of {self.item} ({self.state})"

    @property
    def is_stale(self) -> bool:
        """Whether the item's file has since been replaced or taken away."""
        files = self.item.dataset.version.files
        return not files.filter(path=self.item.path, blob=self.drawn_on_id).exists()
