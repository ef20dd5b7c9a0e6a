"""Metrics in Prometheus's format. Those of the queue come from the database, so one scrape of any
server covers every worker."""

import os
from collections.abc import Iterator

from django.db.models import Count
from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from webapp.operations import status
from webapp.server import METRICS_FOLDER
from webapp.tasks.models import Task

_of_this_process = CollectorRegistry()
_requests = Counter(
    "facetry_requests", "Requests that were answered.", ["status"], registry=_of_this_process
)
_request_seconds = Histogram(
    "facetry_request_seconds",
    "Time until the answer began.",
    ["route"],
    buckets=(0.03, 0.1, 0.3, 1, 3, 10),
    registry=_of_this_process,
)
# Metric -> its meaning, and its field in a QueueStatus.
_BY_QUEUE = {
    "facetry_queue_waiting": ("Tasks that wait for a worker.", "waiting"),
    "facetry_queue_running": ("Tasks that are being worked on.", "running"),
    "facetry_queue_wait_seconds": ("How long the oldest task has waited.", "longest_wait_seconds"),
    "facetry_queue_workers": ("Workers that answer, and take these tasks.", "workers"),
}


def count_request(route: str, code: int, seconds: float) -> None:
    _requests.labels(code).inc()
    _request_seconds.labels(route).observe(seconds)


def exposition() -> bytes:
    registry = CollectorRegistry()
    registry.register(_Site())
    if METRICS_FOLDER in os.environ:
        MultiProcessCollector(registry)
    else:
        registry.register(_of_this_process)
    return generate_latest(registry)


class _Site(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        now = status.current()
        for name, (meaning, field) in _BY_QUEUE.items():
            gauge = GaugeMetricFamily(name, meaning, labels=["lane", "queue"])
            for each in now.queues:
                gauge.add_metric([each.lane.value, each.queue.value], getattr(each, field))
            yield gauge
        tasks = GaugeMetricFamily("facetry_tasks", "Tasks on record.", labels=["lane", "state"])
        for lane, state, count in Task.objects.values_list("lane", "state").annotate(n=Count("pk")):
            tasks.add_metric([lane, state], count)
        yield tasks
        answering = sum(worker.is_answering for worker in now.workers)
        yield GaugeMetricFamily("facetry_workers", "Workers that answer.", answering)
        yield GaugeMetricFamily("facetry_free_bytes", "Room in the data folder.", now.free_bytes)
