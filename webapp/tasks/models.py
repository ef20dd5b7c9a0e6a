from datetime import timedelta

from django.db import models
from django.utils import timezone


class Lane(models.TextChoices):
    """Each lane has workers of its own, so that nobody waits behind a long run."""

    LONG = "long"
    SHORT = "short"
    INTERACTIVE = "interactive"


class State(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE = (State.QUEUED, State.RUNNING)


class Task(models.Model):
    # "module:function", called with the Attempt in a worker's child process.
    handler = models.CharField(max_length=100)
    lane = models.CharField(max_length=20, choices=Lane)
    # Somebody is waiting for this one, so it goes ahead of the batch work in its lane.
    urgent = models.BooleanField(default=False)
    state = models.CharField(max_length=20, choices=State, default=State.QUEUED)
    # Counts the claims. Only the holder of the latest may write to the task.
    attempt = models.PositiveSmallIntegerField(default=0)
    lease_ends = models.DateTimeField(null=True)
    stage = models.CharField(max_length=200, blank=True)
    fraction = models.FloatField(null=True)
    log = models.TextField(blank=True)
    error = models.TextField(blank=True)
    created = models.DateTimeField(auto_now_add=True)
    started = models.DateTimeField(null=True)
    finished = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["state", "lane"])]

    def __str__(self) -> str:
        return f"Task {self.pk} ({self.state})"

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE

    @property
    def has_succeeded(self) -> bool:
        return self.state == State.SUCCEEDED

    @property
    def seconds(self) -> float:
        """How long the latest attempt took, or has taken so far."""
        now = timezone.now()
        return ((self.finished or now) - (self.started or now)).total_seconds()

    @property
    def tasks_ahead(self) -> int:
        earlier = Task.objects.filter(lane=self.lane, state__in=ACTIVE, pk__lt=self.pk)
        return earlier.filter(
            models.Q(urgent__gte=self.urgent) | models.Q(state=State.RUNNING)
        ).count()


class Question(models.Model):
    """A call that a request is waiting for. It is removed once it has been answered."""

    task = models.OneToOneField(Task, models.CASCADE, related_name="+")
    function = models.CharField(max_length=100)  # "module:function"
    arguments = models.JSONField()
    answer = models.JSONField(null=True)

    def __str__(self) -> str:
        return self.function


class Heartbeat(models.Model):
    """When a worker last got a message through the queue."""

    INTERVAL = timedelta(seconds=5)

    worker = models.CharField(max_length=255, unique=True)
    seen = models.DateTimeField()

    def __str__(self) -> str:
        return self.worker

    @classmethod
    def is_any_recent(cls) -> bool:
        return cls.objects.filter(seen__gt=timezone.now() - 4 * cls.INTERVAL).exists()
