"""Growing a server's first capture into a large project. Import it after `django.setup()`."""

from pathlib import Path

from django.core.management.color import no_style
from django.db import connection, models, transaction

from pipelines.exchange.reading import read_labels
from pipelines.files.labels import Runs
from pipelines.files.masks import mask_names
from webapp.annotations import revisions
from webapp.annotations.models import LabelRevision, Sheet
from webapp.datasets.models import Dataset, DatasetVersion, Item, VersionFile
from webapp.projects import classes
from webapp.reports import scores
from webapp.reports.models import Score
from webapp.runs.models import Run, RunFile
from webapp.tasks.models import Task

_COPIED: tuple[type[models.Model], ...] = (
    *(Task, Dataset, DatasetVersion, VersionFile, Item),
    *(Sheet, LabelRevision, Run, RunFile, Score),
)
# A copy's ids are the original's, plus its number times this.
_STRIDE = 1000


def import_truth(folder: Path, every: int = 1) -> None:
    """For the first run's model, and for every so many of its photos."""
    run, truth = Run.objects.get(pk=1), read_labels(folder)
    classes.values_for(run.project, truth.classes)
    masks = mask_names(photo["name"] for photo in run.version.photos.values())
    for index, item in enumerate(run.dataset.items.order_by("kind", "path")):
        photo = run.version.photos.get(item.path)
        labels = truth.photos.get(masks[photo["name"]]) if photo else truth.surface
        if labels and index % every == 0:
            content = revisions.store(run.version, item, Runs.of(labels))
            revisions.import_labels(item, run.author, content)


def multiply(captures: int) -> None:
    """Copy the only capture with its labels, runs and scores. The copies share its files."""
    with transaction.atomic(), connection.cursor() as cursor:
        for model in _COPIED:
            cursor.execute(_copying(model, captures - 1))
        for statement in connection.ops.sequence_reset_sql(no_style(), _COPIED):
            cursor.execute(statement)
        if connection.vendor == "postgresql":  # Its autovacuum would, as a project grows.
            cursor.execute("ANALYZE")
    rows = list(Score.objects.select_related("run"))
    keys = scores.keys([row.run for row in rows])
    for row in rows:
        row.key = keys[row.run]
    Score.objects.bulk_update(rows, ["key"], batch_size=100)


def _copying(model: type[models.Model], copies: int) -> str:
    """SQL, which copies half a million rows in seconds."""
    quote, values = connection.ops.quote_name, {}
    for field in model._meta.concrete_fields:
        column = quote(str(field.column))
        if field.primary_key or field.related_model in _COPIED:
            values[column] = f"{column} + n * {_STRIDE}"
        elif (model, field.name) == (Dataset, "name"):
            values[column] = f"{column} || ' ' || (n + 1)"
        else:
            values[column] = column
    table = quote(model._meta.db_table)
    return (
        f"WITH RECURSIVE copies(n) AS (SELECT 1 UNION SELECT n + 1 FROM copies WHERE n < {copies}) "
        f"INSERT INTO {table} ({', '.join(values)}) "
        f"SELECT {', '.join(values.values())} FROM copies, {table} ORDER BY n"
    )
