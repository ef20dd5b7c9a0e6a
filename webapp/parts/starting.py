"""Starting a run that labels a capture's parts."""

from collections.abc import Collection

from django.db import transaction

from pipelines.core.errors import InputError
from pipelines.parts.spec import PARTS
from webapp.annotations import folders, proposals
from webapp.annotations.listing import Entry, blind_owner, entries
from webapp.datasets.models import Dataset
from webapp.projects.models import User
from webapp.runs import running
from webapp.runs.models import Run, TrainedModel


def labelled(capture: Dataset, user: User) -> list[Entry]:
    """The posed photos, and the model, whose labels somebody stands behind."""
    photos = capture.version.photos
    listed = sorted(entries(capture, user), key=lambda entry: (entry.is_photo, entry.name))
    usable = [entry for entry in listed if not entry.is_photo or photos[entry.item.path]["posed"]]
    return [entry for entry in usable if proposals.sources([entry])]


def usual_choice(offered: list[Entry]) -> list[Entry]:
    """All but the model's ground truth, which would only come back as the result."""
    return [e for e in offered if e.is_photo or not (e.head and e.head.is_truth)] or offered


@transaction.atomic
def start(
    capture: Dataset,
    author: User,
    method: str,
    model: TrainedModel | None = None,
    item_ids: Collection[int] | None = None,
) -> Run:
    """From `model`, or else from the labels of these items, or else from the usual ones."""
    if capture.version.summary.get("photos_alone"):
        raise InputError("Parts need the capture's cameras and its model.", mend="Add them.")
    if model:
        return running.start(capture, author, PARTS, {"method": method, "model": model})
    offered = labelled(capture, author)
    chosen = usual_choice(offered)
    if item_ids is not None:
        chosen = [entry for entry in offered if entry.item.pk in item_ids]
        if missing := set(item_ids) - {entry.item.pk for entry in chosen}:
            raise InputError(f"Item {min(missing)} has no labels that can be used here.")
    if not chosen:
        raise InputError(
            "There are no labels to start from.", mend="Choose labelled photos, or a model."
        )
    masks = folders.as_folder(capture.version, proposals.sources(chosen))
    values, owner = {"method": method}, blind_owner(chosen)
    return running.start(capture, author, PARTS, values, inputs={"masks": masks}, private_to=owner)
