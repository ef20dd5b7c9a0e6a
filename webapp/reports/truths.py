"""Where each job's ground truth is kept, and telling whether it is still what it was."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pipelines.core.job import Job
from pipelines.reporting.schemes import TRUTH_FILE
from webapp.annotations.folders import as_folder
from webapp.annotations.models import LabelRevision
from webapp.annotations.truth import truth_for
from webapp.datasets import blobs
from webapp.runs.models import CLASS_LIST, Run, read_class_names


@dataclass(frozen=True)
class Labelled:
    """Approved or imported labels."""

    # Revision's id -> its item's path and its SHA-256.
    revisions: Mapping[int, tuple[str, str]]

    def __len__(self) -> int:
        return len(self.revisions)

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

    def __len__(self) -> int:
        return len(self.facts)

    @property
    def fingerprint(self) -> str:
        return digest(sorted(self.facts.items()))

    def lay_out(self, run: Run) -> Path:
        content = json.dumps(self.facts, sort_keys=True).encode()
        return blobs.lay_out({TRUTH_FILE: blobs.store_bytes(run.project_id, content)}) / TRUTH_FILE


Truth = Labelled | Stated


@dataclass(frozen=True)
class Source:
    kind: type[Truth]
    # Run's id -> what its truth is made of, in a fixed number of queries.
    find: Callable[[Sequence[Run]], Mapping[int, Any]]
    # How someone makes such truth.
    advice: str


def _revisions(runs: Sequence[Run]) -> dict[int, dict[int, tuple[str, str]]]:
    by_version: dict[int, dict] = defaultdict(dict)
    found = truth_for({run.version_id for run in runs})
    for version_id, pk, *content in found.values_list(
        "version_id", "pk", "item__path", "blob__sha256"
    ):
        by_version[version_id][pk] = tuple(content)
    return {run.pk: by_version[run.version_id] for run in runs}


# By a job's kind of output.
_SOURCES = {
    "surface_labels": Source(Labelled, _revisions, "Approve or import labels for a capture."),
    "instances": Source(Labelled, _revisions, "Approve or import outlines for some photos."),
}


def source_of(job: Job) -> Source:
    return _SOURCES[job.output_kind]


def of(runs: Collection[Run]) -> dict[Run, Truth]:
    """For finished runs of any scored jobs. Those without truth are left out."""
    truths: dict[Run, Truth] = {}
    for source in {source_of(run.spec) for run in runs}:
        own = [run for run in runs if source_of(run.spec) == source]
        found = source.find(own)
        truths |= {run: source.kind(found[run.pk]) for run in own if found.get(run.pk)}
    return {run: truths[run] for run in runs if run in truths}


def fingerprints(truths: Mapping[Run, Truth]) -> dict[Run, str]:
    """Empty for a run without truth."""
    return defaultdict(str, {run: truth.fingerprint for run, truth in truths.items()})


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def label_folder(run: Run, revisions: Iterable[LabelRevision]) -> Path:
    files = as_folder(run.version, revisions)
    # Classes are matched by name, so those renamed since the run go by the names that it knew.
    if known := run.known_classes():
        names = [*known, *read_class_names(files[CLASS_LIST])[len(known) :]]
        listing = "".join(f"{name}\n" for name in names)
        files[CLASS_LIST] = blobs.store_bytes(run.project_id, listing.encode())
    return blobs.lay_out(files)
