"""The labelled photos to learn from, split into training and validation."""

import hashlib
from collections.abc import Sequence, Set
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, compress, zip_longest
from pathlib import Path
from typing import Literal

import numpy as np
from scipy.sparse import csgraph, csr_array

from pipelines.capture.choice import CaptureChoice
from pipelines.capture.inventory import inspect_capture
from pipelines.core.card import HASH_DIGITS, CaptureUsed, Card
from pipelines.core.errors import InputError
from pipelines.core.job import TrainingSettings
from pipelines.core.progress import Progress
from pipelines.core.result import hash_files
from pipelines.exchange.formats import coco
from pipelines.exchange.label_set import LabelSet, resized, transformed
from pipelines.exchange.reading import read_labels
from pipelines.files.labels import Labels
from pipelines.files.photos import Photo, turn_upright

# The photos' folder and the labels beside it. Roboflow keeps its labels among the photos.
_LAYOUTS = (("capture", "truth"), ("images", coco.FILE), (".", "_annotations.coco.json"))
_USES: tuple[Literal["training", "validation"], ...] = ("training", "validation")


@dataclass(frozen=True)
class Case:
    """A capture's or a photo set's folder, and its labels in any format that can be read."""

    name: str
    capture: Path
    truth: Path
    choice: CaptureChoice = field(default_factory=CaptureChoice)


@dataclass(frozen=True, eq=False)
class Sample:
    """Upright, and of one size."""

    picture: np.ndarray  # (H, W, 3) uint8 RGB
    labels: Labels


@dataclass(frozen=True, eq=False)
class Example:
    photo: Photo
    truth: LabelSet

    def read(self, longest_side: int) -> Sample:
        """Reduced to `longest_side` where it is larger."""
        picture = self.photo.read(longest_side)
        labels = resized(self.truth.photos[self.photo.name], (picture.shape[1], picture.shape[0]))
        upright = partial(turn_upright, orientation=self.photo.orientation)
        return Sample(upright(picture).copy(), transformed(labels, upright))


@dataclass(frozen=True, eq=False)
class TrainingData:
    classes: list[str]
    training: list[Example]
    # The captures take turns, so that any first few stand for all.
    validation: list[Example]
    captures: list[CaptureUsed]
    # Of the photos, their labels and the split.
    fingerprint: str


def find_cases(folders: Sequence[Path]) -> list[Case]:
    """Each of `folders` holds photos beside their labels, or such folders at any depth."""
    cases: dict[Path, Case] = {}
    for folder in folders:
        found = _cases_below(folder, frozenset())
        if not found:
            raise InputError(
                "There is no labelled capture or photo set here."
                if folder.is_dir()
                else "This is no folder.",
                file=folder,
                mend="Give folders that hold capture/ beside truth/, "
                f"or images/ beside {coco.FILE}.",
            )
        for photos, truth in found:
            home = truth.parent
            name = home.relative_to(folder).as_posix() if home != folder else home.resolve().name
            name = name.encode(errors="replace").decode()
            cases.setdefault(home.resolve(), Case(name, photos, truth))
    return list(cases.values())


def read_data(
    cases: Sequence[Case],
    settings: TrainingSettings,
    progress: Progress,
    *,
    as_photo_sets: bool = False,
    earlier: Card | None = None,
) -> TrainingData:
    """Captures are held back whole. A photo set has only some of its photos held back.

    An `earlier` model's classes come first, and what it was trained on is not held back.
    """
    classes = tuple(earlier.classes if earlier else ["background"])
    examples, hashes, digest = [], [], hashlib.sha256()
    for case in progress.each(cases):
        photos, truth = _read_case(case, progress)
        truth = truth.with_classes(classes)
        classes = truth.classes
        examples.append([Example(photo, truth) for photo in photos])
        known = hash_files([*(photo.path for photo in photos), *truth.files])
        hashes.append([known[photo.path][:HASH_DIGITS] for photo in photos])
        digest.update(" ".join([*classes, *known.values()]).encode())
    if len(classes) < 2:
        raise InputError("The labels hold nothing but background.", mend="Label the objects.")
    uses = earlier.uses() if earlier else {}
    learnt = {photo for photo, use in uses.items() if use == "training"}
    held_back = _split(hashes, learnt, settings, as_photo_sets, progress)
    chance = np.random.default_rng(settings.seed)
    checked = [list(compress(*pair)) for pair in zip(examples, held_back, strict=True)]
    checked = [[some[index] for index in chance.permutation(len(some))] for some in checked]
    return TrainingData(
        classes=list(classes),
        training=list(compress(chain(*examples), ~np.concatenate(held_back))),
        validation=list(filter(None, chain(*zip_longest(*checked)))),
        captures=[
            CaptureUsed(name=case.name, use=use, photos=list(compress(photos, used)))
            for case, held, photos in zip(cases, held_back, hashes, strict=True)
            for use, used in zip(_USES, (~held, held), strict=True)
            if used.any()
        ],
        fingerprint=digest.hexdigest(),
    )


def hold_back(
    photos: Sequence[Sequence[str]], share: float, seed: int, learnt: Set[str] = frozenset()
) -> np.ndarray:
    """Each capture's photo hashes -> (captures,) bool, true for validation.

    Captures that have a photo in common show one object, and stay on one side. That is the
    training's side where one of their photos has been `learnt` before.
    """
    owners = np.repeat(np.arange(len(photos)), [len(hashes) for hashes in photos])
    distinct = np.unique(np.concatenate(photos), return_inverse=True)[1]
    holds = csr_array((np.ones(len(owners)), (owners, distinct)))
    count, objects = csgraph.connected_components(holds @ holds.T)
    held = min(max(round(share * count), share > 0), count - 1)
    order = np.random.default_rng(seed).permutation(count)
    is_met = np.isin(order, objects[[not learnt.isdisjoint(hashes) for hashes in photos]])
    return np.isin(objects, order[~is_met][:held])


def hold_back_last(
    photos: Sequence[Sequence[str]], share: float, learnt: Set[str] = frozenset()
) -> list[np.ndarray]:
    """Each set's photo hashes -> for each set (photos,) bool, true for validation.

    Neighbouring frames show the same things, so the last are taken, and not a random few. The
    count is rounded down, because a small set cannot spare a photo.
    """
    kept = learnt | {
        photo for some in photos for photo in some[: len(some) - int(share * len(some))]
    }
    return [np.array([photo not in kept for photo in some]) for some in photos]


def _split(
    hashes: list[list[str]],
    learnt: Set[str],
    settings: TrainingSettings,
    as_photo_sets: bool,
    progress: Progress,
) -> list[np.ndarray]:
    """For each case (photos,) bool, true for validation."""
    share = settings.validation_share
    if as_photo_sets:
        held_back = hold_back_last(hashes, share, learnt)
        cause, mend = "so few photos", "more photos"
    else:
        whole = hold_back(hashes, share, settings.seed, learnt)
        held_back = [np.full(len(some), held) for some, held in zip(hashes, whole, strict=True)]
        cause, mend = "one capture", "a second capture"
    if not learnt.isdisjoint(chain(*hashes)):
        cause, mend = "photos that the earlier model has learnt,", "some new ones"
    if share and not any(held.any() for held in held_back):
        progress.warn(
            f"With {cause} nothing can be held back, so the model will have no scores. "
            f"Label {mend} to get them."
        )
    return held_back


def _cases_below(folder: Path, above: frozenset[Path]) -> list[tuple[Path, Path]]:
    """Photos and their truth. Unlike `rglob`, this follows the links that gather a data set."""
    for photos, truth in _LAYOUTS:
        if (folder / photos).is_dir() and (folder / truth).exists():
            return [(folder / photos, folder / truth)]
    if not folder.is_dir() or folder.resolve() in above:
        return []
    above |= {folder.resolve()}
    return [case for child in sorted(folder.iterdir()) for case in _cases_below(child, above)]


def _read_case(case: Case, progress: Progress) -> tuple[list[Photo], LabelSet]:
    """The labelled photos, and their labels."""
    found = inspect_capture(case.capture, case.choice)
    if not found.photos:
        raise found.problem or InputError("There are no photos here.", file=case.capture)
    truth = read_labels(case.truth, found.photos)
    for warning in truth.warnings:
        progress.warn(f"{case.name}: {warning}")
    photos = [photo for photo in found.photos if photo.name in truth.photos]
    if not photos:
        raise InputError(
            "No photo is labelled here.",
            file=case.truth,
            mend="Add masks named after the photos, or spread the surface's labels to them.",
        )
    return photos, truth
