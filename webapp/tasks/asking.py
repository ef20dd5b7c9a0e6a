"""Request and reply on the interactive lane, for what needs a network that is already loaded."""

import pkgutil
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from pipelines.core.errors import InputError
from webapp.tasks import queue
from webapp.tasks.attempt import Attempt
from webapp.tasks.models import ACTIVE, Lane, Question, Task

PATIENCE = timedelta(minutes=2)
# Most answers take a tenth of a second. Looking gets rarer the longer one takes.
_LEAST_PAUSE_SECONDS = 0.008
_PAUSE_SHARE = 0.05


def ask(function: Callable[..., Any], /, *, urgent: bool = True, **arguments: Any) -> Any:
    """Have a worker call a module's function, and wait. Arguments and answer are JSON."""
    with transaction.atomic():
        task = queue.enqueue(f"{__name__}:answer", Lane.INTERACTIVE, urgent=urgent, gpu=True)
        name = f"{function.__module__}:{function.__name__}"
        question = Question.objects.create(task=task, function=name, arguments=arguments)
    while Task.objects.filter(pk=task.pk, state__in=ACTIVE).exists():
        waited = timezone.now() - task.created
        if waited > PATIENCE:
            queue.cancel(task)
        time.sleep(max(_LEAST_PAUSE_SECONDS, _PAUSE_SHARE * waited.total_seconds()))
    question = Question.objects.select_related("task").get(pk=question.pk)
    question.delete()
    if not question.task.has_succeeded:
        raise InputError(question.task.error or "No worker answered in time. Try again.")
    return question.answer


def answer(attempt: Attempt) -> None:
    question = Question.objects.get(task=attempt.task_id)
    question.answer = pkgutil.resolve_name(question.function)(**question.arguments)
    with attempt.publishing():
        question.save(update_fields=["answer"])


def forget_old() -> None:
    """Not at once, since a supervisor takes a task that is gone for one that was cancelled."""
    asked = Task.objects.filter(handler=f"{__name__}:answer")
    asked.filter(finished__lt=timezone.now() - PATIENCE).delete()
