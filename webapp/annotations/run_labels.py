"""A run's masks and surface labels, as labels of its project."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from django.db.models import QuerySet

from pipelines.annotate.spec import SPREAD
from pipelines.fragments.spec import FRAGMENTS, FragmentsSettings
from pipelines.isolate.spec import ISOLATE
from pipelines.registry import JOBS
from webapp.annotations.access import runs_hidden_from
from webapp.datasets import blobs
from webapp.datasets.models import Dataset, Item
from webapp.projects import classes
from webapp.projects.models import User
from webapp.runs.models import Run, open_to
from webapp.tasks.models import State

if TYPE_CHECKING:
    import numpy as np

    from pipelines.files.labels import Labels, Runs

_LABELLING_JOBS = {SPREAD.name} | {
    job.name for job in JOBS.values() if job.output_kind in ("surface_labels", "instances")
}


def runs_to_start_from(dataset: Dataset, user: User) -> QuerySet[Run]:
    """A blind annotator is offered none that was made from other people's labels."""
    finished = dataset.runs.filter(task__state=State.SUCCEEDED, undone=False).select_related("task")
    return (
        finished.filter(open_to(user))
        .filter(job__in=_LABELLING_JOBS)
        .exclude(pk__in=runs_hidden_from(user))
    )


class RunLabels:
    def __init__(self, run: Run) -> None:
        from pipelines.exchange.reading import read_labels

        self.run = run
        folder = blobs.lay_out(blobs.by_path(run.files.all()))
        path = folder / "instances.json" if run.spec.output_kind == "instances" else folder
        self._labels = read_labels(path, run.version.photo_headers())

    def of(self, item: Item) -> "Runs | None":
        """None where the run has no labels for the item's present file."""
        from pipelines.files.labels import Runs

        then, now = self.run.version, item.dataset.version
        files = then.files.filter(path=item.path)
        if not files.filter(blob__in=now.files.filter(path=item.path).values("blob")).exists():
            return None
        if photo := then.photos.get(item.path):
            labels = self._labels.photos.get(photo["name"])
        else:
            labels = self._labels.surface if item.path == then.geometry_path else None
        if labels is None or labels.classes.shape != now.shape_of(item.path):
            return None
        if photo and self.run.job == FRAGMENTS.name:
            labels = self._unsure_outside_the_region(labels, photo)
        runs = Runs.of(labels)
        return replace(runs, classes=self._values[runs.classes])

    def _unsure_outside_the_region(self, labels: "Labels", photo: dict) -> "Labels":
        """Otherwise a training would learn that the lumps there are background."""
        from pipelines.files.labels import UNSURE
        from pipelines.files.photos import Photo
        from pipelines.fragments.method import unseen

        header = Photo(photo["name"], Path(), photo["width"], photo["height"], photo["orientation"])
        classes = labels.classes.copy()
        classes[unseen(header, FragmentsSettings.parse(self.run.settings))] = UNSURE
        return replace(labels, classes=classes)

    @cached_property
    def _values(self) -> "np.ndarray":
        """The project's value for each of the run's."""
        import numpy as np

        project, names = self.run.project, self._labels.classes
        if self.run.job == ISOLATE.name:
            first = project.label_classes.order_by("retired", "value")[0]
            known = dict.fromkeys(names[1:], first.value)
        else:
            known = {name: value for value, name in enumerate(self.run.known_classes())}
            known |= classes.values_for(project, [n for n in names[1:] if n and n not in known])
        values = np.full(256, 255, np.uint8)
        values[: len(names)] = [0, *(known.get(name, 255) for name in names[1:])]
        return values
