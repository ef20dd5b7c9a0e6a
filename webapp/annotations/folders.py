"""Revisions as the folder of labels that pipelines read."""

from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath

from webapp.annotations.models import LabelRevision
from webapp.datasets import blobs
from webapp.datasets.models import DatasetVersion
from webapp.projects import classes


def as_folder(
    version: DatasetVersion, revisions: Iterable[LabelRevision], known: Sequence[str] = ()
) -> blobs.Files:
    """In Facetry's own format, which is how revisions are stored, so nothing is converted.

    Classes are matched by name, so those renamed since keep the names that a model has `known`.
    """
    from pipelines.files.masks import mask_names

    names = ["background", *classes.table(version.project_id).values()]
    listing = "".join(f"{name}\n" for name in [*known, *names[len(known) :]]).encode()
    files = {"classes.txt": blobs.store_bytes(version.project_id, listing)}
    masks = mask_names(photo["name"] for photo in version.photos.values())
    for revision in revisions:
        if photo := version.photos.get(revision.item.path):
            files[str(PurePosixPath("masks", masks[photo["name"]]).with_suffix(".npz"))] = (
                revision.blob
            )
        elif revision.item.path == version.geometry_path:
            files["labels.npz"] = revision.blob
    return files
