"""Starting a run that sizes a photo set's fragments."""

from typing import Any

from django.db import transaction

from pipelines.fragments.spec import FRAGMENTS
from webapp.annotations import folders, proposals
from webapp.annotations.listing import Entry, blind_owner, entries
from webapp.datasets.models import Dataset
from webapp.fragments.models import Camera
from webapp.projects.models import User
from webapp.runs import running
from webapp.runs.models import Run


def corrected(photo_set: Dataset, user: User) -> list[Entry]:
    """The photos whose outlines somebody stands behind."""
    return [entry for entry in entries(photo_set, user) if proposals.sources([entry])]


@transaction.atomic
def start(
    photo_set: Dataset,
    author: User,
    camera: Camera | None,
    values: dict[str, Any],
    use_corrections: bool = False,
) -> Run:
    """With the camera's settings, and `values` over them."""
    if camera:
        is_chosen = "model" in values or "method" in values
        finder = {} if is_chosen else {"method": camera.method, "model": camera.model}
        values = camera.settings | finder | values
    if not (chosen := corrected(photo_set, author) if use_corrections else []):
        return running.start(photo_set, author, FRAGMENTS, values)
    inputs = {"labels": folders.as_folder(photo_set.version, proposals.sources(chosen))}
    owner = blind_owner(chosen)
    return running.start(photo_set, author, FRAGMENTS, values, inputs=inputs, private_to=owner)
