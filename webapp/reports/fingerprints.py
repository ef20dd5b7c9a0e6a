"""Telling whether ground truth is still what it was."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from django.db.models import F, OuterRef, QuerySet

from webapp.annotations.models import LabelRevision
from webapp.annotations.truth import drawn_in
from webapp.datasets.models import Dataset
from webapp.reports.models import Report


def truth_for(version_ids: Collection[int]) -> QuerySet:
    """The true revisions that fit each of these dataset versions, each with its `version_id`."""
    truth = LabelRevision.objects.filter(is_truth=True)
    paired = truth.annotate(version_id=F("item__dataset__versions"))
    return paired.filter(drawn_in(OuterRef("version_id")), version_id__in=version_ids)


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def fingerprint(revision_ids: Iterable[int]) -> str:
    """Empty where there is no truth."""
    ids = sorted(revision_ids)
    return digest(ids) if ids else ""


def present(version_ids: Collection[int]) -> dict[int, str]:
    revisions = defaultdict(list)
    for version_id, pk in truth_for(version_ids).values_list("version_id", "pk"):
        revisions[version_id].append(pk)
    return {version_id: fingerprint(revisions[version_id]) for version_id in version_ids}


def moved_on(reports: Sequence[Report]) -> dict[Report, list[str]]:
    """For each report, the names of the captures whose truth has changed since it was made."""
    now = present({int(version) for report in reports for version in report.truth})
    names = dict(Dataset.objects.filter(versions__in=now).values_list("versions", "name"))
    return {
        report: sorted({names[int(v)] for v, then in report.truth.items() if now[int(v)] != then})
        for report in reports
    }
