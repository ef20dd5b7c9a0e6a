from django.db import models
from django.urls import reverse
from django.utils.http import urlencode

from webapp.datasets.models import Blob, Dataset, DatasetVersion, Item
from webapp.projects.models import Project, User
from webapp.runs.models import Run
from webapp.tasks.models import Task


class LabelState(models.TextChoices):
    PROPOSED = "proposed"  # A model made it, and nobody has touched it.
    DRAFT = "draft"
    SUBMITTED = "submitted"
    SENT_BACK = "sent_back", "Sent back"
    APPROVED = "approved"
    IMPORTED = "imported"
    SET_ASIDE = "set_aside", "Set aside"  # It met a conflict, and is kept in the history.


class Sheet(models.Model):
    """One line of work on an item: the one that everybody shares, or a blind annotator's own."""

    item = models.ForeignKey(Item, models.PROTECT, related_name="sheets")
    owner = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    head = models.ForeignKey("LabelRevision", models.PROTECT, null=True, related_name="+")
    # How much the item needs a person, from 0 to 1, by the latest proposal.
    doubt = models.FloatField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["item", "owner"], name="one_own_sheet"),
            models.UniqueConstraint(
                fields=["item"], condition=models.Q(owner=None), name="one_shared_sheet"
            ),
        ]

    def __str__(self) -> str:
        return f"Labels of {self.item}"

    def get_absolute_url(self) -> str:
        whose = f"?{urlencode({'of': self.owner.username})}" if self.owner else ""
        return reverse("editor", args=[self.item_id]) + whose


class LabelRevision(models.Model):
    """One saved state of an item's labels. Only its standing in review ever changes."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="+")
    item = models.ForeignKey(Item, models.PROTECT, related_name="revisions")
    sheet = models.ForeignKey(Sheet, models.PROTECT, related_name="revisions")
    parent = models.ForeignKey("self", models.PROTECT, null=True, related_name="children")
    # The item's file as it was when these labels were made.
    drawn_on = models.ForeignKey(Blob, models.PROTECT, related_name="+")
    # `pipelines.files.labels.Runs`, in the project's class values.
    blob = models.ForeignKey(Blob, models.PROTECT, related_name="+")
    is_blank = models.BooleanField(default=False)
    # Value -> name of the classes in it, as they were then called.
    classes = models.JSONField()

    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    # The run whose proposal these labels began as, and whether SAM drew any of them since.
    source_run = models.ForeignKey(Run, models.PROTECT, null=True, related_name="+")
    assisted = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)

    state = models.CharField(max_length=20, choices=LabelState, default=LabelState.DRAFT)
    reviewer = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    reviewed = models.DateTimeField(null=True)
    # The item's latest approved or imported revision, unless that has been sent back.
    is_truth = models.BooleanField(default=False)

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index(fields=["state"], name="revisions_by_state")]
        constraints = [
            models.UniqueConstraint(
                fields=["item"], condition=models.Q(is_truth=True), name="one_truth_an_item"
            )
        ]

    def __str__(self) -> str:
        return f"Revision {self.pk}"

    @property
    def is_empty_draft(self) -> bool:
        """Often just a click that was undone. Only submitting it says that nothing is there."""
        return self.is_blank and self.state == LabelState.DRAFT


class Proposing(models.Model):
    """Offers a run's labels on the sheets that nobody has touched, once the run has succeeded."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="+")
    run = models.ForeignKey(Run, models.PROTECT, related_name="proposings")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    task = models.OneToOneField(Task, models.PROTECT, null=True, related_name="+")
    # The runs whose proposals the labels that this run spread began as.
    upstream = models.ManyToManyField(Run, related_name="+")

    def __str__(self) -> str:
        return f"Proposals of {self.run}"

    @property
    def current_task(self) -> Task:
        return self.task or self.run.task


class SurfaceCopy(models.Model):
    """What the 3D editor works on; see surface_copies.py."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="+")
    version = models.OneToOneField(DatasetVersion, models.CASCADE, related_name="+")
    task = models.OneToOneField(Task, models.PROTECT, related_name="+")
    arrays = models.ForeignKey(Blob, models.PROTECT, null=True, related_name="+")
    links = models.ForeignKey(Blob, models.PROTECT, null=True, related_name="+")

    def __str__(self) -> str:
        return f"Editor's copy of {self.version}"


class Assignment(models.Model):
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="assignments")
    # Without an item, the whole dataset, with whatever is added to it later.
    item = models.ForeignKey(Item, models.CASCADE, null=True, related_name="+")
    assignee = models.ForeignKey(User, models.CASCADE, related_name="assignments")
    # The assignee works on a sheet of their own, and sees nobody else's labels.
    blind = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["item", "assignee"], name="item_assigned_once"),
            models.UniqueConstraint(
                fields=["dataset", "assignee"],
                condition=models.Q(item=None),
                name="dataset_assigned_once",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.item or self.dataset} for {self.assignee}"


class Comment(models.Model):
    sheet = models.ForeignKey(Sheet, models.CASCADE, related_name="comments")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    text = models.TextField()
    # x and y in the photo's stored pixels, or x, y and z in the model's coordinates.
    spot = models.JSONField(null=True)
    resolved = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.text
