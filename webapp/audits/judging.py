"""Judging an audit's sample, and closing it."""

from typing import Any

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone

from pipelines.core.errors import InputError
from webapp.audits import tallies
from webapp.audits.models import Audit, Member
from webapp.projects.models import User
from webapp.reports import snapshots
from webapp.tasks.models import State


@transaction.atomic
def judge(audit: Audit, place: int, user: User, **changes: Any) -> Member:
    """Sets the `verdict`, the `note` or both. What is not given may be a colleague's, and stays."""
    member = get_object_or_404(_lock_open(audit).sample, place=place)
    member.note = changes.get("note", member.note).strip()
    if "verdict" in changes:
        member.verdict = changes["verdict"] or ""
        member.judge, member.judged = (user, timezone.now()) if member.verdict else (None, None)
    member.save()
    return member


@transaction.atomic
def sign(audit: Audit, signer: User, statement: str, accepted: int | None = None) -> None:
    """`accepted` is the count that the signer saw, so that nobody signs for a later change."""
    audit = _lock_open(audit)
    if left := audit.sample_size - audit.judged:
        raise InputError(f"Not all of the sample is judged: {left} left.", mend="Judge the rest.")
    if accepted not in (None, audit.accepted):
        raise InputError("A verdict has changed meanwhile.", mend="Look again, and then sign.")
    _close(audit, Audit.State.SIGNED, signer, statement)
    make_report(audit)


@transaction.atomic
def abandon(audit: Audit, user: User, reason: str) -> None:
    if not reason.strip():
        raise InputError("Say why the audit is abandoned. Later reports on its batch quote that.")
    _close(_lock_open(audit), Audit.State.ABANDONED, user, reason)


@transaction.atomic
def make_report(audit: Audit) -> None:
    """Once, unless a worker failed to make it."""
    audit = Audit.objects.select_for_update(no_key=True).get(pk=audit.pk)
    is_made = audit.report and audit.report.task.state != State.FAILED
    if audit.state != Audit.State.SIGNED or audit.closer is None or is_made:
        raise InputError("An audit has one report, which is made when it is signed.")
    builder, request = "webapp.audits.sign_off:build", {"audit": audit.pk}
    audit.report = snapshots.start(audit.project, audit.closer, audit.title, builder, request)
    audit.save(update_fields=["report"])


def _lock_open(audit: Audit) -> Audit:
    """With its counts as they are now, and will be until the transaction ends."""
    state = Audit.objects.select_for_update(no_key=True).get(pk=audit.pk).state
    if state != Audit.State.OPEN:
        raise InputError(f"This audit has been {state}, and can no longer be changed.")
    return tallies.with_counts().get(pk=audit.pk)


def _close(audit: Audit, state: Audit.State, user: User, statement: str) -> None:
    audit.state, audit.statement = state, statement.strip()
    audit.closer, audit.closed = user, timezone.now()
    audit.save()
