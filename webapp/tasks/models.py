from datetime import timedelta

from django.db import models
from django.db.models.functions import Now
from django.utils import timezone


class Lane(models.TextChoices):
    """A worker has a process for each lane, so that nobody waits behind slower work."""

    INTERACTIVE = "interactive"
    SHORT = "short"
    LONG = "long"
    TRAINING = "training"


class Queue(models.TextChoices):
    """Which workers take a task. One without a GPU may take both."""

    CPU = "cpu", "CPU"
    GPU = "gpu", "GPU"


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
    queue = models.CharField(max_length=3, choices=Queue, default=Queue.CPU)
    not_before = models.DateTimeField(null=True)
    # Somebody is waiting for this one, so it goes ahead of the batch work in its lane.
    urgent = models.BooleanField(default=False)
    state = models.CharField(max_length=20, choices=State, default=State.QUEUED)
    # Counts the claims. Only the holder of the latest may write to the task.
    attempt = models.PositiveSmallIntegerField(default=0)
    # Counts the attempts that died. One that its worker handed back is not among them.
    deaths = models.PositiveSmallIntegerField(default=0)
    worker = models.CharField(max_length=255, blank=True)  # The name of the latest attempt's.
    # By the database's clock, since those of hosts may differ.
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

    @classmethod
    def waiting(cls) -> "models.QuerySet[Task]":
        is_due = models.Q(not_before=None) | models.Q(not_before__lte=Now())
        return cls.objects.filter(is_due, state=State.QUEUED)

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
        running = Task.objects.filter(state=State.RUNNING)
        first = Task.waiting().filter(urgent__gte=self.urgent) | running
        return first.filter(lane=self.lane, pk__lt=self.pk).count()


class Question(models.Model):
    """A call that a request is waiting for. It is removed once it has been answered."""

    task = models.OneToOneField(Task, models.CASCADE, related_name="+")
    function = models.CharField(max_length=100)  # "module:function"
    arguments = models.JSONField()
    answer = models.JSONField(null=True)

    def __str__(self) -> str:
        return self.function


class Worker(models.Model):
    """A process that takes the tasks of some lanes and queues."""

    BEAT = timedelta(seconds=5)

    # Also names its mailbox in the broker.
    name = models.CharField(max_length=255, primary_key=True)
    lanes = models.JSONField()
    queues = models.JSONField()
    device = models.TextField(blank=True)  # In words, once it is known.
    started = models.DateTimeField(default=timezone.now)
    # When a message last reached it through the broker, by the database's clock.
    seen = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name

    @classmethod
    def answering(cls) -> "models.QuerySet[Worker]":
        return cls.objects.filter(seen__gt=Now() - 4 * cls.BEAT)

    def takes(self, lane: str, queue: str) -> bool:
        return lane in self.lanes and queue in self.queues
