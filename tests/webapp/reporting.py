"""Ground truth for the tests of reports, made from a run's own labels."""

import numpy as np

from pipelines.files.labels import Labels, Runs
from webapp.annotations import revisions
from webapp.datasets import blobs
from webapp.projects import classes


def surface_labels(run):
    with blobs.read(run.files.get(path="labels.npy").blob) as file:
        return np.load(file)


def content_of(run, labels, path=None):
    """The item at `path`, or the geometry, with `labels` stored for it."""
    item = run.dataset.items.get(path=path or run.version.geometry_path)
    classes.values_for(run.project, ["object"])
    return item, revisions.store(run.version, item, Runs.of(Labels(labels)))


def import_truth(run, wrong_share=0.0):
    """A truth by which so much of what the run kept is background."""
    labels = surface_labels(run)
    kept = np.flatnonzero(labels)
    labels[kept[: round(wrong_share * len(kept))]] = 0
    item, content = content_of(run, labels)
    return revisions.import_labels(item, run.author, content)
