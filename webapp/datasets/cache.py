"""This host's copies of what can be fetched or drawn again."""

import hashlib
import shutil
import uuid
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db.models import Min
from django.utils import timezone

from webapp.tasks.models import State, Task

LIFETIME = timedelta(days=30)
# With less room than this, only what the last day has used is kept.
TIGHT_BELOW_BYTES = 20 * 2**30
TIGHT_LIFETIME = timedelta(days=1)


def cache_folder(kind: str) -> Path:
    folder = settings.CACHE_FOLDER / kind
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def cache_path(kind: str, key: str) -> Path:
    return cache_folder(kind) / hashlib.sha256(key.encode()).hexdigest()[:32]


def tidy_cache() -> None:
    is_tight = shutil.disk_usage(settings.DATA).free < TIGHT_BELOW_BYTES
    _remove_unused("*", TIGHT_LIFETIME if is_tight else LIFETIME)


def drop_copies() -> None:
    """Those of stored files, which would keep the bytes of one that was erased or mended."""
    for kind in ("layouts", "blobs"):
        _remove_unused(kind, timedelta(minutes=1))


def _remove_unused(kind: str, lifetime: timedelta) -> None:
    now = timezone.now()
    # A training reads its layouts for days after it last touched them.
    busy_since = Task.objects.filter(state=State.RUNNING).aggregate(at=Min("started"))["at"]
    oldest = min(now - lifetime, busy_since or now)
    for path in settings.CACHE_FOLDER.glob(f"{kind}/*"):
        with suppress(FileNotFoundError):  # Other processes tidy too.
            if path.stat().st_mtime > oldest.timestamp():
                continue
            if path.is_dir():
                # Renamed first, so that a half-removed layout is never taken for a whole one.
                shutil.rmtree(path.rename(path.with_name(uuid.uuid4().hex)))
            else:
                path.unlink()
