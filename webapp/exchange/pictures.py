"""A version's photos as pipelines take them, without fetching their files."""

from pathlib import Path

from pipelines.files.photos import Photo
from webapp.datasets.models import DatasetVersion


def photos_of(version: DatasetVersion) -> list[Photo]:
    return [
        Photo(photo["name"], Path(path), photo["width"], photo["height"], photo["orientation"])
        for path, photo in version.photos.items()
    ]
