"""The sample: a generated capture, delivered and run like any other."""

from django.db import transaction

from pipelines.isolate.spec import ISOLATE
from webapp.datasets import blobs, versions
from webapp.datasets.models import Delivery
from webapp.projects import people
from webapp.projects.models import User
from webapp.runs import running
from webapp.tasks.attempt import Attempt
from webapp.tasks.models import Lane
from webapp.tasks.queue import enqueue


@transaction.atomic
def order_sample(user: User) -> Delivery:
    task = enqueue(f"{__name__}:make_sample", Lane.SHORT, urgent=True)
    return people.create_project(user, "Sample").deliveries.create(author=user, task=task)


def make_sample(attempt: Attempt) -> None:
    from pipelines.samples.demo import write_demo

    delivery = Delivery.objects.get(task=attempt.task_id)
    with attempt.scratch() as scratch:
        write_demo(scratch, attempt.progress)
        files = blobs.store_folder(delivery.project_id, scratch / "capture")
    with attempt.publishing():
        dataset = versions.receive_folder(delivery.project_id, "Amphora", files, attempt.progress)
        delivery.datasets.add(dataset)
        running.start(dataset, delivery.author, ISOLATE, {})
