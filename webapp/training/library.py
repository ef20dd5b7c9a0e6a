"""Adding models to a project."""

from pathlib import Path

from django.db import transaction
from django.db.models import Max

from pipelines.core.card import Card, read_card
from pipelines.core.errors import InputError
from pipelines.registry import JOBS
from webapp.datasets import blobs
from webapp.datasets.models import Blob
from webapp.projects import classes
from webapp.projects.models import Project, User
from webapp.runs.models import TrainedModel

_LONGEST_NAME = 200


@transaction.atomic
def add(
    author: User, blob: Blob, card: Card, name: str, known_classes: list[str] | None = None
) -> TrainedModel:
    """As the next version of `name`. A file that the project has already stays the model it is."""
    models = Project.objects.select_for_update(no_key=True).get(pk=blob.project_id).models
    if known := models.filter(blob=blob).first():
        return known
    name = name or " ".join(card.name.split())[:_LONGEST_NAME] or card.method
    latest = models.filter(name=name).aggregate(latest=Max("version", default=0))["latest"]
    return models.create(
        name=name,
        version=latest + 1,
        job=card.job,
        method=card.method,
        blob=blob,
        card=card.model_dump(mode="json"),
        known_classes=known_classes or ["background", *classes.table(blob.project_id).values()],
        scores=list(card.scores.items()),
        author=author,
    )


def add_stored(author: User, blob: Blob, name: str) -> TrainedModel:
    return add(author, blob, check(file_of(blob)), name)


def file_of(blob: Blob) -> Path:
    return blobs.lay_out({"model": blob}) / "model"


def check(path: Path) -> Card:
    """The card of a file from a user, if this Facetry can run the model."""
    try:
        card = read_card(path)
        if card.job not in JOBS:
            raise InputError("This model is for a job that Facetry lacks.", mend="Upgrade Facetry.")
        JOBS[card.job].trainer(card.method).parse_settings(card.settings)
    except InputError as error:
        raise InputError(error.describe(path)) from error
    return card
