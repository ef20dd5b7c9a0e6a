import numpy as np
import pytest

from pipelines.files.masks import read_mask
from tests.webapp.cast import unzipped, work
from tests.webapp.labelling import photos_of, save
from tests.webapp.reporting import import_truth, surface_labels
from webapp.annotations.models import Assignment
from webapp.projects import classes
from webapp.runs.models import Run


@pytest.fixture
def label(project, capture, masked_vase):
    """Labels photos by their numbers, and returns their items."""
    classes.add(project, "unused")
    value = classes.add(project, "<b>vase</b>", "#123456").value

    def label(person, *numbers):
        masks, items = sorted((masked_vase / "masks").iterdir()), photos_of(capture)
        for number in numbers:
            save(person, items[number], read_mask(masks[number]).astype(np.uint8) * value)
        return [items[number] for number in numbers]

    return label


def start(person, capture, **body):
    return person.api("post", f"/captures/{capture.pk}/parts", body)


def test_the_page_starts_from_the_ticked_photos_and_shows_the_parts(owner, capture, label):
    items = label(owner, 0, 3, 5)
    page = f"/captures/{capture.pk}/parts"
    assert "Start from 3 labelled items" in owner.browser.get(page).text
    started = owner.browser.post(page, {"item": [items[0].pk, items[1].pk], "method": "auto"})
    assert owner.browser.get(f"{started.url}/parts").url == started.url
    work()
    run = Run.objects.get()
    assert run.result["labelled_photos"] == ["IMG_0001.jpg", "IMG_0004.jpg"]
    assert set(np.unique(surface_labels(run))) == {0, 3}
    shown = owner.browser.get(started.url, follow=True).text
    assert 'data-label="3" data-colour="#123456"' in shown
    assert "<b>vase" not in shown
    assert "unused" not in shown
    assert run.result["next_photos"][0]["photo"] in shown
    assert "From 2 labelled photos" in owner.browser.get(page).text
    parts = unzipped(owner.api("get", f"/runs/{run.pk}/parts"))
    assert [name.rpartition("/")[2] for name in parts] == ["03-b-vase-b-1.ply"]


def test_the_models_ground_truth_is_used_only_when_it_is_asked_for(owner, capture, run, label):
    label(owner, 0)
    truth = import_truth(run)

    def is_given(response):
        return Run.objects.get(pk=response.json()["id"]).inputs.filter(blob=truth.blob).exists()

    assert not is_given(start(owner, capture))
    assert is_given(start(owner, capture, items=[truth.item_id]))


def test_without_labels_the_page_and_the_api_say_what_is_missing(owner, capture):
    assert "No photo is labelled yet" in owner.browser.get(f"/captures/{capture.pk}/parts").text
    assert "no labels to start from" in start(owner, capture).json()["detail"]
    assert (
        "has no labels" in start(owner, capture, items=[photos_of(capture)[0].pk]).json()["detail"]
    )
    assert start(owner, capture, model=7).status_code == 404
    assert not Run.objects.exists()


def test_blind_work_and_shared_work_stay_apart(owner, member, capture, label):
    colleague = member("colleague", "manager")
    label(owner, 0)
    shared = owner.finish(start(owner, capture))
    Assignment.objects.create(dataset=capture, assignee=colleague.user, blind=True)
    assert colleague.browser.get(f"/runs/{shared.pk}/parts").status_code == 403
    label(colleague, 1)
    own = start(colleague, capture).json()
    assert owner.api("get", f"/runs/{own['id']}").status_code == 404
    assert own["page"] not in owner.browser.get(f"/captures/{capture.pk}/parts").text
