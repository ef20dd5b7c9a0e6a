import io

import numpy as np
import pytest
from PIL import Image

from tests.webapp.labelling import labels_in, latest, photos_of, save, send, set_state, stripe
from webapp.annotations.truth import truth_of


@pytest.fixture
def photo(capture):
    return photos_of(capture)[0]


def history(person, item):
    return person.api("get", f"/items/{item.pk}/revisions").json()["items"]


def test_every_revision_stays_and_can_be_restored(owner, photo):
    first = save(owner, photo, stripe(photo, 5), assisted=True)
    second = save(owner, photo, stripe(photo, 9, 255), first)
    body = {"parent": second["id"], "restores": first["id"]}
    third = owner.api("post", f"/items/{photo.pk}/revisions", body).json()

    assert history(owner, photo) == [third, second, first]
    assert (labels_in(owner, second) == stripe(photo, 9, 255)).all()
    assert (labels_in(owner, third) == stripe(photo, 5)).all()
    assert (third["author"], third["assisted"], third["classes"]) == (
        "owner",
        True,
        {"1": "object"},
    )


def test_a_repeated_or_empty_save_adds_nothing(owner, photo):
    first = save(owner, photo)
    set_state(owner, first, "approved")

    assert save(owner, photo)["id"] == first["id"]
    assert save(owner, photo, parent=first)["state"] == "approved"
    assert len(history(owner, photo)) == 1


def test_the_later_of_two_edits_is_set_aside_until_it_is_put_on_top(owner, member, capture, photo):
    other, base = member("annotator"), save(owner, photo)
    theirs = save(other, photo, stripe(photo, 20), base)

    refusal = send(owner, photo, stripe(photo, 30), base)

    assert refusal.status_code == 409
    assert refusal.json()["latest"] == theirs == latest(owner, capture)[photo.pk]
    assert (labels_in(owner, refusal.json()["yours"]) == stripe(photo, 30)).all()
    assert send(owner, photo, stripe(photo, 30), base).json() == refusal.json()
    assert save(owner, photo, stripe(photo, 30), theirs)["state"] == "draft"


def test_labels_that_do_not_fit_are_refused_with_the_cause(owner, photo):
    height, width = shape = stripe(photo).shape
    two = {"shape": shape, "lengths": [width, (height - 1) * width]}
    for labels, cause in [
        ({"shape": [2, 2], "lengths": [4], "classes": [1]}, "it needs"),
        ({"shape": shape, "lengths": [5], "classes": [1]}, "add up to 5"),
        (two | {"classes": [1]}, "differ in length"),
        (two | {"classes": [1, 9]}, "no class with the value 9"),
        (two | {"classes": [1, 0], "instances": [3, 3]}, "one class"),
        (None, "Give the labels"),
    ]:
        body = {"parent": None, "labels": labels}
        assert cause in owner.api("post", f"/items/{photo.pk}/revisions", body).json()["detail"]
    assert send(owner, photo, stripe(photo), author="somebody").status_code == 401
    assert history(owner, photo) == []


def test_labels_of_a_replaced_photo_stay_but_stop_counting(owner, project, capture, photo):
    before = capture.version
    approved = set_state(owner, save(owner, photo), "approved").json()
    Image.new("RGB", before.shape_of(photo.path)[::-1]).save(file := io.BytesIO(), "JPEG")
    [capture] = owner.deliver(project, {photo.path: file.getvalue()}, capture)

    assert not truth_of(capture.version)
    assert [revision.pk for revision in truth_of(before)] == [approved["id"]]
    late = save(owner, photo, stripe(photo, 3), approved, version=before.pk)
    assert "replaced" in set_state(owner, late, "approved").json()["detail"]
    assert "File replaced" in owner.browser.get(f"/captures/{capture.pk}/labels").text

    set_state(owner, save(owner, photo, stripe(photo, 3), late), "approved")
    assert len(truth_of(capture.version)) == 1


def test_a_class_keeps_its_value_through_renaming_and_removal(owner, project, photo):
    path = f"/projects/{project.pk}/classes"
    lid = owner.api("post", path, {"name": " Lid "}).json()
    owner.api("patch", f"{path}/2", {"name": "Cover", "retired": True})

    assert (lid["value"], lid["name"]) == (2, "Lid")
    assert save(owner, photo, stripe(photo, value=2))["classes"] == {"2": "Cover"}
    assert owner.api("post", path, {"name": "Lid"}).json()["value"] == 3
    assert owner.api("post", path, {"name": "cover"}).json()["value"] == 2
    for body in ({"name": "LID"}, {"name": "Unsure"}, {"name": "a", "colour": "red;"}):
        assert owner.api("post", path, body).status_code == 422


def test_tiles_add_up_to_the_photo_as_it_is_stored(owner, project):
    pixels = np.zeros((1100, 2100, 3), np.uint8)
    pixels[1024:, 2048:] = 255
    (exif := Image.Exif())[274] = 6
    Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG", exif=exif)
    [capture] = owner.deliver(project, {"wall/a.jpg": file.getvalue()})

    def tile(place):
        response = owner.api("get", f"/versions/{capture.current_id}/tiles/{place}/a.jpg")
        return response.status_code == 200 and np.asarray(Image.open(io.BytesIO(response.content)))

    assert tile("0/0/0").shape == (1024, 1024, 3)
    assert tile("0/2/1").shape == (76, 52, 3)
    assert tile("0/2/1").min() > 250
    assert tile("2/0/0").shape == (275, 525, 3)
    assert tile("0/3/0") is False
