"""Labelling through the API, as the editor does."""

import numpy as np

from pipelines.files.labels import Labels, Runs
from webapp.annotations import revisions
from webapp.annotations.models import Sheet
from webapp.annotations.schemas import LabelRuns


def photos_of(capture):
    return list(capture.items.filter(kind="photo").order_by("path"))


def stripe(item, rows=10, value=1):
    """Labels whose first rows, or first faces, have a class."""
    classes = np.zeros(item.dataset.version.shape_of(item.path), np.uint8)
    classes[:rows] = value
    return classes


def stored_revision(capture, author):
    item = photos_of(capture)[0]
    content = revisions.store(capture.version, item, Runs.of(Labels(stripe(item))))
    return revisions.save(Sheet(item=item), author, None, content)


def send(person, item, classes, parent=None, **more):
    body = {"parent": parent and parent["id"], "labels": LabelRuns.plain(Runs.of(Labels(classes)))}
    return person.api("post", f"/items/{item.pk}/revisions", body | more)


def save(person, item, classes=None, parent=None, **more):
    response = send(person, item, stripe(item) if classes is None else classes, parent, **more)
    assert response.status_code == 201, response.json()
    return response.json()


def labels_in(person, revision):
    runs = LabelRuns(**person.api("get", f"/revisions/{revision['id']}/labels").json())
    return runs.to_runs().expand().classes


def latest(person, capture, query=""):
    """Item id -> its latest revision, in the order that they are listed."""
    entries = person.api("get", f"/captures/{capture.pk}/labels{query}").json()["items"]
    return {entry["item_id"]: entry["latest"] for entry in entries}


def set_state(person, revision, state, **more):
    return person.api("put", f"/revisions/{revision['id']}/state", {"state": state, **more})
