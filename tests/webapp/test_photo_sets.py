import io
import json

import pytest
from PIL import Image

from tests.webapp.cast import files_in, work, zipped


def photo(grey):
    Image.new("L", (48, 32), grey).save(buffer := io.BytesIO(), "JPEG")
    return buffer.getvalue()


@pytest.fixture
def deliver(owner, project):
    return lambda files, onto=None: owner.deliver(project, files, onto, "photos")[0]


def test_folders_of_photos_become_one_set_whatever_their_names(owner, deliver):
    paths = [f"pit/{day}/{name}.jpg" for day in ("north", "south") for name in ("a", "texture")]
    pit = deliver({path: photo(index) for index, path in enumerate(paths)})
    assert (pit.name, pit.kind, pit.version.problem) == ("pit", "photos", "")
    assert [f"pit/{path}" for path in pit.version.photos] == paths
    listed = owner.api("get", f"/captures/{pit.pk}/labels").json()["items"]
    assert len(listed) == 4


def test_one_photo_names_its_set_and_a_zip_is_unpacked(deliver):
    assert deliver({"gate.jpg": photo(1)}).name == "gate"
    assert deliver({"a.jpg": photo(1), "b.jpg": photo(2)}).name == "Photo set"
    packed = deliver({"belt.zip": zipped({"a.jpg": photo(3)})})
    assert (packed.name, list(packed.version.photos)) == ("belt", ["a.jpg"])


def test_a_broken_photo_is_named_and_the_rest_go_in(owner, deliver):
    belt = deliver({"belt/a.jpg": photo(1), "belt/b.jpg": b"half", "belt/notes.txt": b"x"})
    assert list(belt.version.photos) == ["a.jpg"]
    page = owner.browser.get(belt.get_absolute_url()).text
    assert "b.jpg: This is not a picture" in page
    assert "notes.txt" in page


def test_a_coco_file_that_came_with_the_photos_can_be_imported(owner, project, deliver):
    coco = {
        "images": [{"id": 1, "file_name": "a.jpg", "width": 48, "height": 32}],
        "categories": [{"id": 1, "name": "lump"}],
        "annotations": [{"image_id": 1, "category_id": 1, "segmentation": [[2, 2, 20, 2, 9, 20]]}],
    }
    belt = deliver({"b/images/a.jpg": photo(1), "b/annotations.json": json.dumps(coco).encode()})
    owner.api("post", f"/projects/{project.pk}/label-imports", {"capture": belt.pk})
    work()
    [entry] = owner.api("get", f"/captures/{belt.pk}/labels").json()["items"]
    assert list(entry["latest"]["classes"].values()) == ["lump"]


def test_a_set_without_photos_says_so(deliver):
    assert "no photos" in deliver({"belt/notes.txt": b"x"}).version.problem


def test_an_added_photo_does_not_replace_its_namesake_in_another_folder(deliver):
    belt = deliver({"belt/monday/1.jpg": photo(1)})
    belt = deliver({"1.jpg": photo(2)}, belt)
    assert set(belt.version.photos) == {"1.jpg", "monday/1.jpg"}


def test_each_kind_has_its_own_list_and_its_own_jobs(owner, project, deliver):
    belt = deliver({"belt/a.jpg": photo(1)})
    assert "belt" in owner.browser.get(project.get_absolute_url()).text
    assert "belt" not in owner.browser.get(f"{project.get_absolute_url()}?kind=capture").text
    assert owner.api("get", f"/projects/{project.pk}/captures?kind=capture").json()["count"] == 0
    assert "is a photo set" in owner.start(belt).json()["detail"]


def test_a_run_can_be_given_uploaded_files(owner, project, capture, masked_vase):
    inputs = {"masks": owner.upload(project, files_in(masked_vase / "masks", "mine"))}
    run = owner.finish(owner.start(capture, inputs=inputs, masks="mine"))
    assert run.task.has_succeeded, run.task.error
    again = owner.finish(owner.api("post", f"/runs/{run.pk}/repeat"))
    assert again.settings["masks"] == ".given/masks/mine"
    assert again.inputs.count() == run.inputs.count() == 8
    for outside in ("../..", "/etc"):
        assert owner.start(capture, inputs=inputs, masks=outside).status_code == 422
    assert owner.start(capture, inputs={"model": inputs["masks"]}).status_code == 422
