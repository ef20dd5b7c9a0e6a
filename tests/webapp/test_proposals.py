import io

import numpy as np
import pytest

from pipelines.annotate.spec import SPREAD
from pipelines.files.masks import read_mask
from tests.webapp.cast import unzipped, work
from tests.webapp.labelling import labels_in, latest, photos_of, save, stripe
from webapp.annotations import truth
from webapp.annotations.models import LabelRevision


@pytest.fixture(autouse=True)
def _without_the_network(monkeypatch):
    parse = SPREAD.settings.model_validate
    monkeypatch.setattr(
        SPREAD.settings, "model_validate", lambda values: parse(values | {"refine_masks": False})
    )


@pytest.fixture
def mask_of(masked_vase):
    def read(item):
        name = item.path.rpartition("/")[2].replace(".jpg", ".png")
        return read_mask(masked_vase / "masks" / name).view(np.uint8)

    return read


def spread(person, capture):
    return person.api("post", f"/captures/{capture.pk}/labels/spread")


def iou(first, second):
    return ((first > 0) & (second > 0)).sum() / ((first > 0) | (second > 0)).sum()


def test_spreading_proposes_the_rest_and_leaves_peoples_edits(owner, project, capture, mask_of):
    photos = photos_of(capture)
    assert "nothing to spread" in spread(owner, capture).json()["detail"]
    given = [save(owner, photo, mask_of(photo)) for photo in photos[::3]]
    started = spread(owner, capture).json()
    meanwhile = save(owner, photos[1])
    owner.api("patch", f"/projects/{project.pk}/classes/1", {"name": "vase"})
    work()

    assert owner.api("get", f"/proposings/{started['id']}").json()["task"]["state"] == "succeeded"
    heads = latest(owner, capture)
    assert [heads.pop(revision["item_id"]) for revision in (*given, meanwhile)] == [
        *given,
        meanwhile,
    ]
    assert {(h["state"], h["source_run_id"]) for h in heads.values()} == {
        ("proposed", started["run_id"])
    }
    assert heads[photos[2].pk]["classes"] == {"1": "vase"}
    assert iou(labels_in(owner, heads[photos[2].pk]), mask_of(photos[2])) > 0.9
    listed = owner.api("get", f"/captures/{capture.pk}/labels").json()["items"]
    doubts = [entry["doubt"] for entry in listed if entry["kind"] == "photo"]
    assert doubts == sorted(doubts, reverse=True)
    assert doubts[0] > 0

    # Whoever had the photo open before the proposal came meets no conflict.
    assert save(owner, photos[2], stripe(photos[2], 4))["source_run_id"] is None


def test_spreading_again_fills_an_undone_photo_but_not_an_erased_one(owner, capture, mask_of):
    given, undone, erased = photos_of(capture)[:3]
    save(owner, given, mask_of(given))
    save(owner, undone, stripe(undone, 0), save(owner, undone))
    assert owner.api(
        "put", f"/captures/{capture.pk}/labels/state", {"state": "approved"}
    ).json() == {"count": 1}
    spread(owner, capture)
    work()
    kept = save(owner, erased, stripe(erased, 0), latest(owner, capture)[erased.pk])

    spread(owner, capture)
    work()

    assert latest(owner, capture)[undone.pk]["state"] == "proposed"
    assert latest(owner, capture)[erased.pk] == kept
    assert erased.sheets.get().doubt == 0


def test_labels_remember_the_run_that_they_began_as(owner, capture, run, mask_of):
    first, second = photos_of(capture)[:2]
    start = owner.api("post", f"/items/{first.pk}/run-labels", {"run": run.pk}).json()
    begun = save(owner, first, labels=start, source_run=run.pk)
    assert iou(labels_in(owner, begun), mask_of(first)) > 0.9
    assert save(owner, first, mask_of(first), begun)["source_run_id"] == run.pk

    spreading = spread(owner, capture).json()["run_id"]
    work()

    proposal = LabelRevision.objects.get(item=second)
    assert [run.pk for run in truth.origins([proposal])[proposal.pk]] == [spreading, run.pk]


def test_what_a_blind_annotator_spreads_stays_their_own(owner, member, capture, mask_of):
    one, other, photos = member("one"), member("other"), photos_of(capture)
    body = {"people": ["one"], "items": [photo.pk for photo in photos[:2]], "blind": True}
    owner.api("post", f"/captures/{capture.pk}/assignments", body)
    save(one, photos[0], mask_of(photos[0]))

    run = spread(one, capture).json()["run_id"]
    work()

    assert [pk for pk, head in latest(one, capture).items() if head] == [
        p.pk for p in photos[1::-1]
    ]
    assert not any(latest(other, capture).values())
    assert other.api("get", f"/runs/{run}/files").status_code == 404
    assert other.api("get", f"/captures/{capture.pk}/runs").json()["items"] == []
    assert other.api("post", f"/items/{photos[1].pk}/run-labels", {"run": run}).status_code == 404


def test_any_revision_of_the_model_becomes_a_result_with_its_exports(owner, member, capture, run):
    owner.browser.post(f"/captures/{capture.pk}/labels/spread", {"run": run.pk})
    work()
    model = capture.items.get(kind="geometry")
    proposed = latest(owner, capture)[model.pk]
    edited = labels_in(owner, proposed)
    edited[np.flatnonzero(edited)[:50]] = 0
    revision = save(owner, model, edited, proposed)
    save(owner, model, stripe(model), revision)

    result = owner.finish(owner.api("post", f"/revisions/{revision['id']}/result"))
    export = owner.finish(owner.start(capture, "export", result, format="stl"))
    again = owner.finish(owner.api("post", f"/runs/{result.pk}/repeat"))

    labels = owner.api("get", f"/runs/{result.pk}/files/labels.npy").getvalue()
    assert (np.load(io.BytesIO(labels)) == edited).all()
    assert export.result["kept"] == again.result["kept"] == run.result["kept"] - 50
    assert result.result["settings"]["labels"] == ".given/labels"

    blind = member("annotator")
    body = {"people": ["annotator"], "blind": True}
    owner.api("post", f"/captures/{capture.pk}/assignments", body)
    statuses = [blind.api("get", f"/runs/{r.pk}/files").status_code for r in (run, result, export)]
    assert statuses == [200, 403, 403]
    owner.api("put", f"/runs/{result.pk}/verdict", {"verdict": "accepted"})
    assert list(unzipped(blind.api("get", f"/projects/{run.project_id}/accepted"))) == [
        "SHA256SUMS"
    ]
