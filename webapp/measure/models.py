from django.db import models
from django.urls import reverse
from django.utils.http import urlencode

from pipelines.core.units import METRES
from webapp.datasets.models import Blob, Item
from webapp.projects.models import Project, User

LONGEST_KEY, LONGEST_NAME, LONGEST_SIZE = 64, 100, 40
# In pixels. More than a spec assumes, since people click on a reduced view.
USUAL_CLICK = 1.0


class Drawing(models.Model):
    """What people have marked on one photo, and what they know of its camera."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    item = models.OneToOneField(Item, models.CASCADE, related_name="drawing")
    unit = models.CharField(max_length=2, choices={unit: unit for unit in METRES}, default="m")
    focal_px = models.FloatField(null=True)
    focal_35mm = models.FloatField(null=True)
    principal_point = models.JSONField(null=True)
    cropped = models.BooleanField(null=True)
    right_angle = models.BooleanField(default=True)
    click_px = models.FloatField(default=USUAL_CLICK)
    relief = models.CharField(max_length=LONGEST_SIZE, blank=True)

    def __str__(self) -> str:
        return self.item.path

    def get_absolute_url(self) -> str:
        query = urlencode({"photo": self.item.path})
        return f"{reverse('measure', args=[self.item.dataset_id])}?{query}"


class Mark(models.Model):
    """One line or shape. Each is saved by itself, so that people can draw at the same time."""

    class Kind(models.TextChoices):
        SEGMENT = "segment"
        AREA = "area"
        LENGTH = "length"
        RECTANGLE = "rectangle"
        MARKER = "marker"
        # Lines of the wall's two sets of parallels.
        LEVEL = "level"
        UPRIGHT = "upright"
        # The edge where another plane begins.
        WALL = "wall"
        GROUND = "ground"

    drawing = models.ForeignKey(Drawing, models.CASCADE, related_name="marks")
    # Chosen by whoever draws it, so that it can be saved later, and more than once.
    key = models.CharField(max_length=LONGEST_KEY)
    kind = models.CharField(max_length=20, choices=Kind)
    name = models.CharField(max_length=LONGEST_NAME, blank=True)
    points = models.JSONField()  # Pixels of the upright photo.
    # The key of the plane that it lies on, or that it joins. Blank for the first wall.
    plane = models.CharField(max_length=LONGEST_KEY, blank=True)
    # As they were typed, with their unit.
    length = models.CharField(max_length=LONGEST_SIZE, blank=True)
    width = models.CharField(max_length=LONGEST_SIZE, blank=True)
    height = models.CharField(max_length=LONGEST_SIZE, blank=True)
    tolerance = models.CharField(max_length=LONGEST_SIZE, blank=True)
    taped = models.CharField(max_length=LONGEST_SIZE, blank=True)
    removed = models.BooleanField(default=False)

    drawn_on = models.ForeignKey(Blob, models.PROTECT, related_name="+")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    version = models.PositiveIntegerField(default=0)
    # The editor that saved it last, and that editor's count of its own edits.
    editor = models.CharField(max_length=LONGEST_KEY, blank=True)
    step = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["drawing", "key"], name="one_mark_a_key")]

    def __str__(self) -> str:
        return self.name or self.kind
