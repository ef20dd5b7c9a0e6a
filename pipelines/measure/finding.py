"""Giving their points to the references that a spec only describes."""

from pathlib import Path

import numpy as np

from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.measure.markers import Marker, find_markers
from pipelines.measure.markup import MOST_REFERENCES, Markup, Reference, width_first
from pipelines.measure.proposals import Proposal, propose
from pipelines.measure.upright import Upright


def place_references(
    markup: Markup, photo: Upright, model: Path | None, progress: Progress
) -> Markup:
    placed = [reference for reference in markup.references if reference.points]
    unplaced = [reference for reference in markup.references if not reference.points]
    if wanted := [reference for reference in unplaced if reference.marker]:
        with progress.stage("Looking for markers"):
            markers = find_markers(photo)
        placed += [each for one in wanted for each in _at_markers(one, wanted, markers)]
    if wanted := [reference for reference in unplaced if reference.find]:
        if not model:
            raise InputError("A reference with “find” needs a trained model.", mend="Give --model.")
        with progress.stage("Looking for references"):
            proposals = propose(photo, model)
        placed += [_at_proposal(reference, proposals) for reference in wanted]
    return markup.model_copy(update={"references": placed[:MOST_REFERENCES]})


def _at_markers(
    reference: Reference, wanted: list[Reference], markers: list[Marker]
) -> list[Reference]:
    """One without an id stands for every marker that no other names."""
    ids = (
        {reference.id}
        if reference.id is not None
        else {m.id for m in markers} - {r.id for r in wanted}
    )
    if not (own := [marker for marker in markers if marker.id in ids]):
        which = "No marker" if reference.id is None else f"No marker {reference.id}"
        raise InputError(
            f"{which} was found in the photo.",
            mend="It has to be whole, sharp and at least 25 pixels wide, with a white margin. "
            "Otherwise give its corners as “points”.",
        )
    return [_at(reference, marker.corners, id=marker.id) for marker in own]


def _at_proposal(reference: Reference, proposals: list[Proposal]) -> Reference:
    """The surest of its class."""
    own = [p for p in proposals if p.name.casefold() == str(reference.find).casefold()]
    if not own:
        raise InputError(
            f"The model found no “{reference.find}” in the photo.",
            mend="Check the name against its classes, or give the reference's “points”.",
        )
    if reference.length:
        return _at(reference, own[0].ends)
    return _at(reference, np.array(width_first(own[0].corners.tolist(), *reference.sides)))


def _at(reference: Reference, points: np.ndarray, **changes: int) -> Reference:
    return Reference(
        **reference.model_dump() | {"points": points.round(2).tolist(), "find": None} | changes
    )
