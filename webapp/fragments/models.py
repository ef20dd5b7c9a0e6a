from django.db import models
from django.urls import reverse

from pipelines.fragments.records import Sizes, scale_text
from pipelines.fragments.spec import FRAGMENTS, Sizing
from webapp.datasets.models import Blob, Dataset
from webapp.projects.models import Project
from webapp.runs.models import TrainedModel
from webapp.tasks.models import Task

MOST_KEEP_DAYS = 3650
LONGEST_WEBHOOK = 1000


class Camera(models.Model):
    """A fixed view of a belt or a pile: its scale, its region and its limits."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="cameras")
    name = models.CharField(max_length=200)
    settings = models.JSONField(default=dict)  # A Sizing, without its defaults.
    method = models.CharField(max_length=50, default="auto")
    # Set to keep a newer model from taking over.
    model = models.ForeignKey(TrainedModel, models.SET_NULL, null=True, related_name="+")
    # The one on which scale and region are drawn, and its upright size.
    photo = models.ForeignKey(Blob, models.PROTECT, null=True, related_name="+")
    photo_width = models.PositiveIntegerField(default=0)
    photo_height = models.PositiveIntegerField(default=0)
    # Where the frames go that someone wants to label.
    photo_set = models.ForeignKey(Dataset, models.SET_NULL, null=True, related_name="+")
    keep_days = models.PositiveSmallIntegerField(default=30)
    webhook = models.CharField(max_length=LONGEST_WEBHOOK, blank=True)
    # The signing secret derives from this and the server's key, so no copy of a row holds it.
    webhook_salt = models.CharField(max_length=32, blank=True)
    in_bin = models.BooleanField(default=False)

    class Meta:
        ordering = ["name", "id"]
        constraints = [
            models.UniqueConstraint(fields=["project", "name"], name="one_camera_a_name")
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("camera", args=[self.pk])

    @property
    def sizing(self) -> Sizing:
        return Sizing.parse(self.settings)

    @property
    def scale(self) -> str:
        return scale_text(self.sizing)

    def model_in_use(self) -> TrainedModel | None:
        if self.model or self.method != "auto":
            return self.model
        return TrainedModel.newest(self.project_id, FRAGMENTS.name)


class Frame(models.Model):
    """A picture that a camera posted. It is in no dataset, and `retention` removes it in time."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    camera = models.ForeignKey(Camera, models.CASCADE, related_name="frames")
    taken = models.DateTimeField()
    received = models.DateTimeField(auto_now_add=True)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    method = models.CharField(max_length=50)
    model = models.ForeignKey(TrainedModel, models.SET_NULL, null=True, related_name="+")
    summary = models.JSONField()  # Its Sizes.
    # Copied from those, for the database to draw the trend from.
    unit = models.CharField(max_length=2)
    d50 = models.FloatField(null=True)
    d80 = models.FloatField(null=True)
    top_size = models.FloatField(null=True)
    oversize = models.PositiveIntegerField()

    # These are most of its bytes, and may expire before the rest.
    photo = models.ForeignKey(Blob, models.PROTECT, null=True, related_name="+")
    overlay = models.ForeignKey(Blob, models.PROTECT, null=True, related_name="+")
    lumps = models.JSONField(default=list)  # The longest first.

    class Meta:
        ordering = ["-taken", "-id"]
        indexes = [
            models.Index(fields=["camera", "taken"]),
            models.Index(
                fields=["camera", "taken"],
                condition=models.Q(oversize__gt=0),
                name="oversize_frames",
            ),
        ]

    def __str__(self) -> str:
        return f"Frame {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("frame", args=[self.pk])

    @property
    def sizes(self) -> Sizes:
        return Sizes.model_validate(self.summary)


class Alarm(models.Model):
    """The webhook's message about a frame with an oversize lump."""

    class State(models.TextChoices):
        WAITING = "waiting"
        SENT = "sent"
        FAILED = "failed"

    frame = models.OneToOneField(Frame, models.CASCADE, related_name="alarm")
    state = models.CharField(max_length=20, choices=State, default=State.WAITING, db_index=True)
    tries = models.PositiveSmallIntegerField(default=0)
    outcome = models.CharField(max_length=200, blank=True)  # Of the latest try.
    task = models.OneToOneField(Task, models.SET_NULL, null=True, related_name="+")  # The next.

    def __str__(self) -> str:
        return f"Alarm for frame {self.frame_id}"


class Sampling(models.Model):
    """Turning a photo set's videos into photos."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="samplings")
    rate = models.FloatField()
    warnings = models.JSONField(default=list)
    task = models.OneToOneField(Task, models.PROTECT, related_name="+")

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Sampling {self.pk}"
