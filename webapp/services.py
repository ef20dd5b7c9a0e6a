"""The settings for the database, the file storage and the log."""

from collections.abc import Mapping
from logging import LogRecord
from pathlib import Path
from typing import Any

import dj_database_url

from pipelines.core.errors import InputError

_OPTIONS = {
    "django.db.backends.sqlite3": {
        "init_command": "PRAGMA journal_mode=WAL",
        # A deferred transaction that later writes fails at once instead of waiting its turn.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
    },
    # A server that has vanished is given up within half a minute, and not after TCP's two hours.
    "django.db.backends.postgresql": {
        "connect_timeout": 5,
        "keepalives_idle": 10,
        "keepalives_interval": 5,
        "keepalives_count": 3,
        "tcp_user_timeout": 25_000,
    },
}


def database(data: Path, url: str | None) -> dict[str, Any]:
    chosen: dict[str, Any] = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": data / "facetry.sqlite3",
    }
    try:
        chosen |= dj_database_url.parse(url) if url else {}
        options = _OPTIONS[chosen["ENGINE"]] | chosen.get("OPTIONS", {})
    except (KeyError, ValueError) as error:
        raise InputError(
            "DATABASE_URL names no PostgreSQL database.",
            mend="Write postgres://USER:PASSWORD@HOST/NAME, with any signs in the password "
            "percent-encoded.",
        ) from error
    return chosen | {"OPTIONS": options, "CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}


def storage(environment: Mapping[str, str]) -> dict[str, Any]:
    if not (bucket := environment.get("FACETRY_S3_BUCKET")):
        return {"BACKEND": "webapp.datasets.storage.DiskStorage"}
    options = {
        "bucket_name": bucket,
        "endpoint_url": environment.get("FACETRY_S3_ENDPOINT") or None,
        "region_name": environment.get("FACETRY_S3_REGION") or "us-east-1",
    }
    # Left without keys, boto3 looks for them everywhere, and last asks the host's metadata address.
    if environment.get("FACETRY_S3_HOST_ROLE") != "1":
        keys = {
            "access_key": environment.get("FACETRY_S3_ACCESS_KEY"),
            "secret_key": environment.get("FACETRY_S3_SECRET_KEY"),
        }
        if not all(keys.values()):
            raise InputError(
                "FACETRY_S3_BUCKET is set, but not its keys.",
                mend="Set FACETRY_S3_ACCESS_KEY and FACETRY_S3_SECRET_KEY, or "
                "FACETRY_S3_HOST_ROLE=1 to use the host's own credentials.",
            )
        options |= keys | {"security_token": None, "session_profile": None}
    return {"BACKEND": "webapp.datasets.s3_storage.S3Storage", "OPTIONS": options}


def logging(*, as_json: bool) -> dict[str, Any]:
    """A terminal shows only what is wrong. As JSON, every request and task has a line too."""
    formatter: dict[str, Any] = {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}
    if as_json:
        formatter = {
            "()": "pythonjsonlogger.json.JsonFormatter",
            "fmt": "%(levelname)s %(name)s %(process)s %(message)s",
            "rename_fields": {"levelname": "level", "name": "logger", "exc_info": "traceback"},
            "timestamp": "time",
        }
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"chosen": formatter},
        "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "chosen"}},
        "root": {"handlers": ["console"], "level": "WARNING"},
        "loggers": {
            "django": {"handlers": [], "level": "ERROR"},
            "django.request": {"filters": [_hide_secret]},
            "webapp": {"level": "INFO" if as_json else "WARNING"},
        },
    }


def _hide_secret(record: LogRecord) -> bool:
    """Django names the path of a request that failed, which may be a link that signs one in."""
    match = getattr(vars(record).pop("request", None), "resolver_match", None)
    if match and (secret := match.kwargs.get("secret")):
        record.msg, record.args = record.getMessage().replace(secret, "<secret>"), None
    return True
