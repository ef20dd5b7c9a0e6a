"""Sending a signed message, as Standard Webhooks has it, to an address that the operator allows."""

import base64
import hmac
import time
from pathlib import PurePosixPath

import httpx
from django.conf import settings

from pipelines import __version__
from pipelines.core.errors import InputError

TIMEOUT_SECONDS = 3


def check_allowed(address: str) -> httpx.URL:
    """Decided from the text alone, with no look-up. The result is what has to be requested."""
    url = _plain_url(address)
    if url is None:
        raise InputError(
            "This is not a plain web address.",
            mend="Give one that starts with https:// or http://, with no user name in it.",
        )
    if not any(_lies_below(url, base) for base in map(_plain_url, settings.WEBHOOK_URLS) if base):
        raise InputError(
            "This server's operator has not allowed webhooks to this address.",
            mend="Ask them to add it to FACETRY_WEBHOOK_URLS.",
        )
    return url


def send(address: str, key: bytes, message_id: str, body: bytes) -> int:
    """Post once, and return the status. A redirect is not followed, and no answer is read."""
    url, timestamp = check_allowed(address), str(int(time.time()))
    signature = hmac.digest(key, f"{message_id}.{timestamp}.".encode() + body, "sha256")
    headers = {
        "Content-Type": "application/json",
        "User-Agent": f"Facetry/{__version__}",
        "Webhook-Id": message_id,
        "Webhook-Timestamp": timestamp,
        "Webhook-Signature": f"v1,{base64.b64encode(signature).decode()}",
    }
    with httpx.stream(
        "POST", url, content=body, headers=headers, timeout=TIMEOUT_SECONDS, follow_redirects=False
    ) as response:
        return response.status_code


def _plain_url(address: str) -> httpx.URL | None:
    """None where a receiver might read another host or path into it than is checked here."""
    try:
        url = httpx.URL(address)
        is_web = url.scheme in ("http", "https") and url.host and not url.userinfo
    except (httpx.InvalidURL, UnicodeError):
        return None
    is_ambiguous = ".." in url.path or any(sign in url.path for sign in "\\%")
    return url if is_web and not is_ambiguous else None


def _lies_below(url: httpx.URL, base: httpx.URL) -> bool:
    is_same_server = (url.scheme, url.host, url.port) == (base.scheme, base.host, base.port)
    return is_same_server and PurePosixPath(url.path).is_relative_to(base.path)
