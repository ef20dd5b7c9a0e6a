"""Limits on guessing passwords. They are kept in the database, so every process shares them.

A browser that has signed in to an account before has an allowance of its own. So strangers can
use up only the allowance for unknown browsers, and only for as long as they keep guessing.
"""

import hashlib
import ipaddress
import math
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta

from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import pluralize
from django.utils import timezone

from webapp.projects.models import Guess, User

WINDOW = timedelta(minutes=15)
REMEMBERED = timedelta(days=365)
# Wrong passwords in one window.
MOST_FROM_ONE = 5
MOST_FOR_A_NAME = 25
MOST_FROM_AN_ADDRESS = 50

# What is counted -> how many are allowed.
Limits = Mapping[str, int]


def sign_in_limits(request: HttpRequest, name: str) -> Limits:
    if browser := request.get_signed_cookie(_cookie(name), None, name, REMEMBERED):
        return {f"browser {browser}": MOST_FROM_ONE}
    return {
        f"{network(request)} as {name}": MOST_FROM_ONE,
        f"anyone as {name}": MOST_FOR_A_NAME,
        network(request): MOST_FROM_AN_ADDRESS,
    }


def remember_browser(response: HttpResponse, user: User) -> None:
    response.set_signed_cookie(
        _cookie(user.username),
        secrets.token_hex(16),
        salt=user.username,
        max_age=REMEMBERED,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )


def network(request: HttpRequest) -> str:
    """The client's address. With IPv6, one client has a whole /64."""
    try:
        address = ipaddress.IPv6Address(request.META["REMOTE_ADDR"])
    except ValueError:
        return request.META["REMOTE_ADDR"]
    return str(address.ipv4_mapped or ipaddress.IPv6Network((address, 64), strict=False))


@contextmanager
def guessing(limits: Limits) -> Iterator[None]:
    """Around the check of a password. Only a guess that raises stays counted."""
    guesses = spend(limits)
    yield
    Guess.objects.filter(pk__in=guesses).delete()


def spend(limits: Limits) -> list[int]:
    """Count a try, or refuse it. It is written before it is counted, so a burst cannot slip by."""
    now, allowed = timezone.now(), {_digest(key): most for key, most in limits.items()}
    Guess.objects.filter(expires__lt=now).delete()
    made = Guess.objects.bulk_create(Guess(key=key, expires=now + WINDOW) for key in allowed)
    own = [guess.pk for guess in made]
    latest = Guess.objects.exclude(pk__in=own).order_by("-expires")
    ends = [
        guess.expires
        for key, most in allowed.items()
        for guess in latest.filter(key=key)[most - 1 : most]
    ]
    if ends:
        Guess.objects.filter(pk__in=own).delete()
        minutes = math.ceil((max(ends) - now) / timedelta(minutes=1))
        wait = f"{minutes} minute{pluralize(minutes)}"
        raise ValidationError(f"There have been too many tries. Try again in {wait}.", "throttled")
    return own


def _cookie(name: str) -> str:
    return f"facetry_known_{_digest(name)[:12]}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
