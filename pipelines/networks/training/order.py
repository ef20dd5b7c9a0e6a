"""One training: what to learn from, where to write and whom to tell. It imports no torch."""

import pkgutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from pipelines.core.card import Card, Curves, read_card
from pipelines.core.errors import InputError
from pipelines.core.job import Job, Trainer, TrainingSettings
from pipelines.core.progress import Progress
from pipelines.networks.training.data import Case, read_data

_LOOP = "pipelines.networks.training.loop:train"


class Watcher(Protocol):
    """Is shown the training as it goes."""

    def show_curves(self, curves: Curves) -> None:
        """All points so far."""

    def show_samples(self, step: int, jpeg: bytes) -> None:
        """A few photos, with their truth in the upper row and the predictions in the lower."""


class _Nobody(Watcher):
    pass


@dataclass(frozen=True)
class TrainingOrder:
    job: Job
    trainer: Trainer
    settings: TrainingSettings
    cases: list[Case]
    name: str
    out: Path
    # Where this file holds an interrupted training of the same data and settings, that goes on.
    checkpoint: Path
    progress: Progress = field(default_factory=Progress)
    # A model of the same method, whose weights and classes the training starts from.
    earlier: Path | None = None
    watcher: Watcher = field(default_factory=_Nobody)


def execute_training(order: TrainingOrder, *, overwrite: bool = False) -> Card:
    """Train, and write the model. `order.out` is untouched unless that succeeds."""
    _check_out_file(order.out, overwrite)
    earlier = read_card(order.earlier, order.job.name) if order.earlier else None
    if earlier and earlier.method != order.trainer.method:
        cause, mend = (
            f"This is a model for {earlier.method}.",
            "Train that method, or start afresh.",
        )
        raise InputError(cause, file=order.earlier, mend=mend)
    with order.progress.stage("Reading the labels"):
        as_photo_sets = order.job.dataset_kind == "photos"
        data = read_data(
            order.cases,
            order.settings,
            order.progress,
            as_photo_sets=as_photo_sets,
            earlier=earlier,
        )
    for file in (order.out, order.checkpoint):
        file.parent.mkdir(parents=True, exist_ok=True)
    return pkgutil.resolve_name(_LOOP)(order, data)


def _check_out_file(out: Path, overwrite: bool) -> None:
    if out.is_dir():
        raise InputError("This is a folder.", file=out, mend="Give --out a file's name.")
    if out.exists() and not overwrite:
        raise InputError("This file exists.", file=out, mend="Choose another, or add --overwrite.")
    if out.exists() and out.stat().st_size:
        try:
            read_card(out)
        except InputError as error:
            cause = "This file is no model, so it is not replaced."
            raise InputError(cause, file=out, mend="Choose another.") from error
