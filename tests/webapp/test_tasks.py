from datetime import timedelta

import pytest
from django.utils import timezone

from pipelines.core.errors import InputError
from tests.webapp.cast import work
from webapp.projects.models import Project
from webapp.tasks import queue
from webapp.tasks.attempt import Attempt
from webapp.tasks.models import Lane, Task, Worker
from webapp.tasks.troubles import StorageOutageError
from webapp.tasks.worker import hand_back


def publish(attempt):
    with attempt.progress.stage("Counting"):
        attempt.progress.log("One.")
    with attempt.publishing():
        Project.objects.create(name=f"Attempt {attempt.number}")


def refuse(attempt):
    raise InputError("It is empty.", file="mesh.ply")


def stumble(attempt):
    with attempt.publishing():
        Project.objects.create(name="Half done")
        raise KeyError("/a/private/path")


def quote_rubbish(attempt):
    raise InputError("It begins with \0\udcff.")


def fill_the_gpu(attempt):
    raise RuntimeError("CUDA out of memory. Tried to allocate 2.00 GiB")


def lose_storage(attempt):
    raise StorageOutageError


def enqueue(handler, **options):
    return queue.enqueue(f"{__name__}:{handler.__name__}", Lane.SHORT, **options)


def lose_worker():
    attempt = Attempt.claim(Lane.SHORT)
    Task.objects.update(lease_ends=timezone.now() - timedelta(seconds=1))
    queue.sweep()
    return attempt


def test_a_task_is_claimed_once_and_urgent_ones_first():
    batch, urgent = enqueue(publish), enqueue(publish, urgent=True)
    claims = [Attempt.claim(Lane.SHORT) for _ in range(3)]
    assert claims == [Attempt(urgent.pk, 1), Attempt(batch.pk, 1), None]


def test_progress_and_the_log_are_recorded():
    enqueue(publish)
    work()
    assert Task.objects.values_list("state", "log").get() == ("succeeded", "Counting\n  One.\n")


def test_a_lapsed_attempt_cannot_publish_beside_its_successor():
    enqueue(publish)
    stale = lose_worker()
    fresh = Attempt.claim(Lane.SHORT)
    stale.perform()
    fresh.perform()
    assert Project.objects.get().name == "Attempt 2"


def test_a_renewed_lease_is_left_alone():
    enqueue(publish)
    attempt = Attempt.claim(Lane.SHORT)
    Task.objects.update(lease_ends=timezone.now())
    attempt.renew()
    queue.sweep()
    assert not attempt.is_superseded()


def test_a_task_that_keeps_losing_its_worker_stops_after_three_tries():
    enqueue(publish)
    for _ in range(3):
        lose_worker()
    task = Task.objects.get()
    assert (task.state, task.attempt) == ("failed", 3)
    assert "3 times" in task.error


def test_a_cancelled_task_publishes_nothing():
    task = enqueue(publish)
    attempt = Attempt.claim(Lane.SHORT)
    queue.cancel(task)
    attempt.perform()
    assert (Task.objects.get().state, Project.objects.count()) == ("cancelled", 0)


@pytest.mark.parametrize(
    ("handler", "error"),
    [
        (refuse, "mesh.ply: It is empty."),
        (stumble, "Facetry met a fault"),
        (quote_rubbish, "It begins with ??."),
        (fill_the_gpu, "The worker ran out of memory."),
    ],
)
def test_a_failure_is_told_in_the_users_words_and_leaves_nothing(handler, error):
    enqueue(handler)
    work()
    task = Task.objects.get()
    assert (task.state, Project.objects.count()) == ("failed", 0)
    assert task.error.startswith(error)


def test_a_worker_takes_only_its_own_queues():
    on_gpu, on_cpu = enqueue(publish, gpu=True), enqueue(publish)
    assert [Attempt.claim(Lane.SHORT, ["cpu"]) for _ in range(2)] == [Attempt(on_cpu.pk, 1), None]
    assert Attempt.claim(Lane.SHORT, ["gpu"]) == Attempt(on_gpu.pk, 1)


def test_a_delayed_task_waits_for_its_time():
    enqueue(publish, delay=timedelta(minutes=1))
    assert Attempt.claim(Lane.SHORT) is None
    Task.objects.update(not_before=timezone.now() - timedelta(seconds=1))
    assert Attempt.claim(Lane.SHORT)


def test_a_worker_that_is_shut_down_costs_its_task_no_try():
    enqueue(publish)
    for _ in range(5):
        Attempt.claim(Lane.SHORT, worker="leaving")
        hand_back("leaving")
    work()
    assert Project.objects.get().name == "Attempt 6"


def test_an_outage_is_tried_again_and_named_if_it_lasts():
    enqueue(lose_storage)
    work()
    task = Task.objects.get()
    assert (task.state, task.attempt) == ("failed", 3)
    assert task.error.startswith("The file storage did not answer.")


def test_health_needs_a_worker_that_messages_reach(client):
    Worker.objects.create(name="deaf", lanes=[], queues=[])
    assert client.get("/healthz").status_code == 503
    Worker.objects.update(seen=timezone.now())
    assert client.get("/healthz").status_code == 200
