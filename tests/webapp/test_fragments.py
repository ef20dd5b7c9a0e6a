import numpy as np
import pytest

from tests.belts import DISCS, belt, jpeg, write_video
from tests.webapp.cast import work
from tests.webapp.labelling import photos_of, save
from tests.webapp.trained import stub_model
from webapp.fragments.models import Camera
from webapp.runs.models import Run


@pytest.fixture
def photo_set(owner, project):
    files = {"shift/<b>.jpg": jpeg(), "shift/calm.jpg": jpeg(belt(DISCS[:3]))}
    return owner.deliver(project, files, kind="photos")[0]


def start(person, photo_set, **body):
    return person.api("post", f"/captures/{photo_set.pk}/fragments", {"method": "otsu"} | body)


def test_the_page_starts_a_run_whose_result_lists_the_oversize_lumps(owner, photo_set):
    page = f"/captures/{photo_set.pk}/fragments"
    started = owner.browser.post(page, {"finder": "otsu", "mm_per_px": 2, "oversize": 110})
    assert owner.browser.get(f"{started.url}/fragments").url == started.url
    work()
    shown, run = owner.browser.get(started.url, follow=True).text, Run.objects.get()
    assert "2 lumps are longer than 110 mm" in shown
    assert shown.count("At least ") == 1
    assert "<b>.jpg" not in shown
    listed = owner.api("get", f"/runs/{run.pk}/oversize").json()["items"]
    assert [(entry["photo"], entry["lump"]["cut"]) for entry in listed] == [
        ("<b>.jpg", True),
        ("<b>.jpg", False),
    ]
    assert "No lump is longer" in owner.browser.get(f"/runs/{run.pk}/fragments/1").text
    for missing in ("2/overlay", "1/oversize/0"):
        assert owner.api("get", f"/runs/{run.pk}/fragments/{missing}").status_code == 404
    assert 'name="oversize" value="110.0"' in owner.browser.get(page).text


def test_a_run_takes_a_cameras_settings_as_they_are_then(owner, project, photo_set):
    settings = {"mm_per_px": 2, "region": [0, 0, 130, 0, 130, 200, 0, 200]}
    camera = project.cameras.create(name="Belt", settings=settings)
    started = start(owner, photo_set, camera=camera.pk, settings={"weighting": "count"})
    Camera.objects.update(settings={})
    sizes = owner.finish(started).result["sizes"]
    assert (sizes["unit"], sizes["lumps"], sizes["weighting"]) == ("mm", 6, "count")


def test_corrected_outlines_take_the_place_of_found_ones(owner, photo_set):
    painted = np.zeros((200, 320), np.uint8)
    painted[50:90, 50:80] = 1
    save(owner, photos_of(photo_set)[0], painted)
    run = owner.finish(start(owner, photo_set, use_corrections=True))
    corrected, found = owner.api("get", f"/runs/{run.pk}/fragments").json()["items"]
    assert (corrected["sizes"]["lumps"], found["sizes"]["lumps"]) == (1, 3)
    assert corrected["sizes"]["d50"]["value"] == pytest.approx(39.09, abs=0.01)


def test_a_videos_frames_become_photos_and_keep_their_labels(owner, project, tmp_path):
    video = {"night/belt.mp4": write_video(tmp_path / "belt.mp4", 2).read_bytes()}
    [photo_set] = owner.deliver(project, video, kind="photos")
    page = f"/captures/{photo_set.pk}/fragments"
    assert "Size the fragments" not in owner.browser.get(page).text
    assert owner.finish(start(owner, photo_set, rate=1.5)).result["photos"] == 3
    owner.browser.post(f"{page}/sample", {"rate": 1})
    work()
    photo_set.refresh_from_db()
    first, second = photos_of(photo_set)
    assert second.path == "belt.mp4_00001.000s.jpg"
    revision = save(owner, first)
    owner.api("post", f"/captures/{photo_set.pk}/samplings", {"rate": 2})
    work()
    listed = owner.api("get", f"/captures/{photo_set.pk}/labels").json()["items"]
    assert [e["latest"]["id"] for e in listed if e["latest"] and not e["is_stale"]] == [
        revision["id"]
    ]
    run = owner.finish(start(owner, photo_set))
    assert run.result["photos"] == len(listed) == 4
    assert "Seconds into the video" in owner.browser.get(f"/runs/{run.pk}/fragments").text


def test_a_file_that_is_no_video_is_named_on_the_page(owner, project):
    [photo_set] = owner.deliver(project, {"night/notes.mp4": b"Not a video"}, kind="photos")
    owner.browser.post(f"/captures/{photo_set.pk}/fragments/sample", {"rate": 1})
    work()
    shown = owner.browser.get(f"/captures/{photo_set.pk}/fragments").text
    assert "notes.mp4: This is not a video" in shown


def test_the_newest_model_takes_sams_place_unless_a_camera_keeps_to_another(
    owner, project, photo_set
):
    def used(**body):
        return start(owner, photo_set, **{"method": "auto"} | body).json()["model_id"]

    assert used() is None
    card = {"job": "fragments", "method": "unet", "settings": {}}
    older, newer = (stub_model(project, owner.user, **card, name=name) for name in "ab")
    free = project.cameras.create(name="Free")
    kept = project.cameras.create(name="Kept", model=older)
    assert [used(), used(camera=free.pk), used(camera=kept.pk)] == [newer.pk, newer.pk, older.pk]
    assert [free.model_in_use(), kept.model_in_use()] == [newer, older]
    assert used(camera=kept.pk, method="sam") is None


def test_what_lies_outside_the_region_is_proposed_as_unsure(owner, photo_set):
    left_half = [0, 0, 160, 0, 160, 200, 0, 200]
    run = owner.finish(owner.start(photo_set, "fragments", method="otsu", region=left_half))
    item = photos_of(photo_set)[0]
    runs = owner.api("post", f"/items/{item.pk}/run-labels", {"run": run.pk}).json()
    classes = np.repeat(runs["classes"], runs["lengths"]).reshape(runs["shape"])
    assert (classes[:, 162:] == 255).all()
    assert len(set(classes[:, :158].ravel()) - {0, 255}) == 1
