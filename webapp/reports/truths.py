"""Where each job's ground truth is kept, and telling whether it is still what it was."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.db.models import Exists, F, OuterRef, Sum

from pipelines.core.job import Job
from pipelines.reporting.schemes import TRUTH_FILE
from webapp.annotations.folders import as_folder
from webapp.annotations.models import LabelRevision
from webapp.annotations.truth import truth_for
from webapp.datasets import blobs
from webapp.datasets.models import DatasetVersion
from webapp.measure.truth import taped
from webapp.runs.models import Run
from webapp.shapes.truth import truth_of as confirmed


@dataclass(frozen=True)
class Labelled:
    """Approved or imported labels."""

    # Revision's id -> its item's path and its SHA-256.
    revisions: Mapping[int, tuple[str, str]]

    @property
    def fingerprint(self) -> str:
        return digest(sorted(self.revisions.values()))

    def lay_out(self, run: Run) -> Path:
        found = LabelRevision.objects.select_related("item", "blob").in_bulk(self.revisions)
        return label_folder(run, found.values())


@dataclass(frozen=True)
class Stated:
    """Taped lengths or confirmed classes, by their names in a result."""

    facts: Mapping[str, Any]

    @property
    def fingerprint(self) -> str:
        return digest(sorted(self.facts.items()))

    def lay_out(self, run: Run) -> Path:
        content = json.dumps(self.facts, sort_keys=True).encode()
        return blobs.lay_out({TRUTH_FILE: blobs.store_bytes(run.project_id, content)}) / TRUTH_FILE


Truth = Labelled | Stated

# By a job's kind of output: how someone makes its truth.
ADVICE = {
    "surface_labels": "Approve or import labels for a capture.",
    "instances": "Approve or import outlines for some photos.",
    "lengths": "Enter some taped lengths.",
    "matches": "Confirm the classes of some queries.",
}
# Where that is not labels: runs -> each one's id -> its facts, in a fixed number of queries.
_STATED: dict[str, Callable[[Sequence[Run]], Mapping[int, Mapping[str, Any]]]] = {
    "lengths": taped,
    "matches": confirmed,
}
# A prime. Squares are cut to it, so that no database's sum of them overflows.
_MODULUS = 2**31 - 1


def is_labelled(job: Job) -> bool:
    return job.output_kind in ("surface_labels", "instances")


def of(runs: Collection[Run]) -> dict[Run, Truth]:
    """For finished runs of any scored jobs. Those without truth are left out."""
    found: dict[Run, Truth] = {**_labelled(runs), **stated(runs)}
    return {run: found[run] for run in runs if run in found}


def stated(runs: Collection[Run]) -> dict[Run, Stated]:
    truths: dict[Run, Stated] = {}
    for kind, find in _STATED.items():
        own = [run for run in runs if run.spec.output_kind == kind]
        facts = find(own) if own else {}
        truths |= {run: Stated(facts[run.pk]) for run in own if facts.get(run.pk)}
    return truths


def stamps(runs: Collection[Run]) -> dict[Run, str]:
    """For those that have truth, a text that changes whenever it does, and at times when not.

    The database works it out, since a large project has too many revisions to read for a page.
    Take it before the truth itself, and it is never newer than that.
    """
    own = [run for run in runs if is_labelled(run.spec)]
    versions = DatasetVersion.objects.filter(pk__in={run.version_id for run in own})
    # Without naming the dataset, SQLite would scan every revision for each version.
    fitting = truth_for([OuterRef("pk")]).filter(item__dataset=OuterRef("dataset"))
    with_truth = set(versions.filter(Exists(fitting)).values_list("pk", flat=True))
    true = LabelRevision.objects.filter(is_truth=True, item__dataset__in=versions.values("dataset"))
    checksum = Sum(F("pk") * F("pk") % _MODULUS)
    sums = dict(true.values_list("item__dataset").annotate(checksum=checksum).order_by())
    labelled = {run: str(sums.get(run.dataset_id)) for run in own if run.version_id in with_truth}
    return labelled | {run: truth.fingerprint for run, truth in stated(runs).items()}


def _labelled(runs: Collection[Run]) -> dict[Run, Labelled]:
    own = [run for run in runs if is_labelled(run.spec)]
    rows = truth_for({run.version_id for run in own})
    found: dict[int, dict] = defaultdict(dict)
    for version_id, pk, *content in rows.values_list(
        "version_id", "pk", "item__path", "blob__sha256"
    ):
        found[version_id][pk] = tuple(content)
    return {run: Labelled(found[run.version_id]) for run in own if run.version_id in found}


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def label_folder(run: Run, revisions: Iterable[LabelRevision]) -> Path:
    return blobs.lay_out(as_folder(run.version, revisions, run.known_classes()))
