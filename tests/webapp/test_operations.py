import errno
import os
import time

import psycopg
import pytest
from django.db import OperationalError, connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from webapp.datasets import cache, uploads
from webapp.datasets.models import Upload
from webapp.tasks import queue
from webapp.tasks.attempt import Attempt
from webapp.tasks.models import Lane, Worker
from webapp.tasks.troubles import StorageOutageError


def add_worker(name, *queues):
    return Worker.objects.create(
        name=name, lanes=Lane.values, queues=queues, device="CPU", seen=timezone.now()
    )


def from_postgres(cause):
    error = OperationalError()
    error.__cause__ = cause
    return error


def test_the_operator_sees_who_does_what_and_what_nobody_takes(operator):
    assert "No worker answers" in operator.browser.get("/operations").text
    add_worker("bench", "cpu")
    for gpu in (False, False, True, True):
        queue.enqueue("webapp.runs.running:perform", Lane.LONG, gpu=gpu)
    Attempt.claim(Lane.LONG, ["cpu"], "bench").fail("It is <empty>.")
    Attempt.claim(Lane.LONG, ["cpu"], "bench").progress.show("Voting", None)

    status = operator.api("get", "/operations").json()
    [task] = status["workers"][0]["tasks"]
    assert (task["kind"], task["stage"]) == ("runs", "Voting")
    long = [each for each in status["queues"] if each["lane"] == "long"]
    assert [(q["waiting"], q["running"], q["workers"]) for q in long] == [(0, 1, 1), (2, 0, 0)]
    page = operator.browser.get("/operations").text
    assert all(text in page for text in ("Voting", "worker --queues gpu", "It is &lt;empty&gt;."))
    metrics = operator.api("get", "/metrics").text
    assert 'facetry_queue_waiting{lane="long",queue="gpu"} 2.0' in metrics
    assert 'facetry_request_seconds_count{route="/operations"}' in metrics


def test_the_pages_queries_do_not_grow_with_its_workers(operator):
    counts = []
    for name in "abc":
        add_worker(name, "cpu")
        queue.enqueue("webapp.runs.running:perform", Lane.LONG)
        Attempt.claim(Lane.LONG, worker=name)
        with CaptureQueriesContext(connection) as queries:
            operator.browser.get("/operations")
        counts.append(len(queries))
    assert counts[1] == counts[2]


@pytest.mark.parametrize(
    ("error", "status", "words"),
    [
        (from_postgres(psycopg.errors.AdminShutdown()), 503, "The database did not answer"),
        (from_postgres(psycopg.errors.DiskFull()), 507, "disk is full"),
        (from_postgres(psycopg.errors.ProgramLimitExceeded()), 500, "a fault of its own"),
        (StorageOutageError(), 503, "The file storage did not answer"),
        (OSError(errno.ENOSPC, "No space"), 507, "disk is full"),
        (KeyError("/a/private/path"), 500, "a fault of its own"),
    ],
)
def test_an_outage_is_told_apart_from_a_bug(operator, monkeypatch, error, status, words):
    def stumble():
        raise error

    monkeypatch.setattr("webapp.operations.status.current", stumble)
    operator.browser.raise_request_exception = False
    for path in ("/operations", "/api/operations"):
        response = operator.browser.get(path)
        assert (response.status_code, words in response.text) == (status, True)
        assert "private" not in response.text


def test_a_link_that_fails_leaves_its_secret_out_of_the_log(monkeypatch, caplog):
    def stumble(*_):
        raise StorageOutageError

    monkeypatch.setattr("webapp.middleware.PagesNeedLogin.process_view", stumble)
    client = Client(raise_request_exception=False)
    assert client.get("/welcome/abc123").status_code == 503
    [record] = caplog.records
    assert record.getMessage() == "Service Unavailable: /welcome/<secret>"
    assert not hasattr(record, "request")


def test_the_metrics_token_opens_the_metrics_and_nothing_else(client, settings):
    def status(path, token):
        return client.get(path, headers={"Authorization": f"Bearer {token}"}).status_code

    assert status("/api/metrics", "") == 401
    settings.METRICS_TOKEN = "scraper"
    assert (status("/api/metrics", "scraper"), status("/api/metrics", "other")) == (200, 401)
    assert status("/api/operations", "scraper") == 401


def age(path, days):
    os.utime(path, (time.time() - days * 86400,) * 2)


def test_the_cache_shrinks_when_room_is_short(monkeypatch):
    paths = {days: cache.cache_path("pictures", str(days)) for days in (0, 2, 40)}
    for days, path in paths.items():
        path.touch()
        age(path, days)
    for tight_below, kept in ((0, [0, 2]), (2**62, [0])):
        monkeypatch.setattr(cache, "TIGHT_BELOW_BYTES", tight_below)
        cache.tidy_cache()
        assert [days for days, path in paths.items() if path.exists()] == kept


def test_only_an_upload_that_has_long_been_idle_is_dropped(owner, project):
    for size in (5, 6):
        owner.begin_upload(project, size, b"abc")
    idle = Upload.objects.get(size=5)
    (stray := idle.part.with_name(".DS_Store")).touch()
    for path in (idle.part, stray):
        age(path, 15)
    uploads.remove_abandoned()
    assert (Upload.objects.get().size, idle.part.exists()) == (6, False)
