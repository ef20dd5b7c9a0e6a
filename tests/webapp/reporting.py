"""Making and reading reports, and ground truth for them from a run's own labels."""

import csv
import io

import numpy as np

from pipelines.files.labels import Labels, Runs
from tests.webapp.cast import unzipped, work
from webapp.annotations import revisions
from webapp.datasets import blobs
from webapp.projects import classes
from webapp.reports.models import Report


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


def report_on(person, project, **ask):
    response = person.api("post", f"/projects/{project.pk}/reports", ask)
    assert response.status_code == 202, response.json()
    work()
    report = Report.objects.get(pk=response.json()["id"])
    assert report.task.has_succeeded, report.task.error
    return report


def download(person, report, kind):
    return person.api("get", f"/reports/{report.pk}/download/{kind}")


def table_of(person, report, name):
    text = unzipped(download(person, report, "csv"))[f"{name}.csv"].decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))
