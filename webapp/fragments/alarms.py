"""Telling a camera's webhook of an oversize lump, from a worker, until it has heard."""

import base64
import json
import secrets
from datetime import timedelta

from django.conf import settings
from django.utils import timezone
from django.utils.crypto import salted_hmac

from pipelines.core.errors import InputError
from pipelines.files.limits import check_limit
from webapp.fragments.models import LONGEST_WEBHOOK, Alarm, Camera, Frame
from webapp.tasks import queue
from webapp.tasks.attempt import Attempt
from webapp.tasks.models import Lane, Task

# The wait after each try that fails.
PAUSES = tuple(timedelta(seconds=seconds) for seconds in (5, 30, 120, 600, 3600))
# For one camera. More would let a receiver that is down keep a worker busy for hours.
MOST_WAITING = 20
MOST_LUMPS_TOLD = 20

_HANDLER = f"{__name__}:deliver"


def set_webhook(camera: Camera, address: str) -> None:
    """Another address gets another secret. An empty one ends the messages."""
    from webapp.fragments.webhooks import check_allowed

    check_limit(len(address), LONGEST_WEBHOOK, "characters", None, "Give a shorter address.")
    if address:
        check_allowed(address)
    if address != camera.webhook:
        camera.webhook, camera.webhook_salt = address, secrets.token_hex(16)
        camera.save(update_fields=["webhook", "webhook_salt"])


def secret_of(camera: Camera) -> str | None:
    return f"whsec_{base64.b64encode(_key(camera)).decode()}" if camera.webhook else None


def raise_alarm(frame: Frame) -> None:
    """Call this in the transaction that makes the frame."""
    waiting = Alarm.objects.filter(frame__camera=frame.camera_id, state=Alarm.State.WAITING)
    # It waits behind no upload or report, unless the receiver is down and would hold frames up.
    lane = Lane.SHORT if waiting.filter(tries__gt=0).exists() else Lane.INTERACTIVE
    Alarm.objects.create(frame=frame, task=queue.enqueue(_HANDLER, lane, urgent=True))
    oldest = list(waiting.order_by("-pk").values_list("pk", flat=True)[MOST_WAITING:])
    outcome = "Newer alarms took its place."
    waiting.filter(pk__in=oldest).update(state=Alarm.State.FAILED, outcome=outcome)


def deliver(attempt: Attempt) -> None:
    waiting = Alarm.objects.filter(task=attempt.task_id, state=Alarm.State.WAITING)
    if (alarm := waiting.select_related("frame__camera").first()) is None:
        with attempt.publishing():
            return
    state, outcome = _try(alarm.frame)
    with attempt.publishing():
        task = None
        if state == Alarm.State.WAITING and alarm.tries < len(PAUSES):
            task = queue.enqueue(_HANDLER, Lane.SHORT, delay=PAUSES[alarm.tries])
        elif state == Alarm.State.WAITING:
            state = Alarm.State.FAILED
        waiting.update(state=state, outcome=outcome, tries=alarm.tries + 1, task=task)


def forget_old_tries() -> None:
    """Not at once, since a supervisor takes a task that is gone for one that was cancelled."""
    ended = Task.objects.filter(handler=_HANDLER, finished__lt=timezone.now() - timedelta(hours=1))
    orphaned = Alarm.objects.filter(task__in=ended, state=Alarm.State.WAITING)
    orphaned.update(state=Alarm.State.FAILED, outcome="The worker could not send it.")
    ended.delete()


def _try(frame: Frame) -> tuple[Alarm.State, str]:
    import httpx

    from webapp.fragments.webhooks import send

    camera = frame.camera
    if not camera.webhook:
        return Alarm.State.FAILED, "The webhook was removed."
    try:
        status = send(camera.webhook, _key(camera), f"frame-{frame.pk}", _message(frame))
    except InputError as refusal:
        return Alarm.State.FAILED, refusal.cause
    except httpx.HTTPError as error:
        return Alarm.State.WAITING, f"The receiver did not answer ({type(error).__name__})."
    state = Alarm.State.SENT if httpx.codes.is_success(status) else Alarm.State.WAITING
    return state, f"The receiver answered {status}."


def _message(frame: Frame) -> bytes:
    data = {
        "camera": {"id": frame.camera_id, "name": frame.camera.name},
        "frame": frame.pk,
        "page": settings.PUBLIC_URL + frame.get_absolute_url(),
        **{key: frame.summary[key] for key in ("unit", "oversize_limit", "oversize")},
        "lumps": frame.lumps[: min(frame.oversize, MOST_LUMPS_TOLD)],
    }
    message = {"type": "frame.oversize", "timestamp": frame.taken.isoformat(), "data": data}
    return json.dumps(message).encode()


def _key(camera: Camera) -> bytes:
    return salted_hmac(__name__, f"{camera.pk} {camera.webhook_salt}", algorithm="sha256").digest()
