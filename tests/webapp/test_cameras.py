import csv
import io
from datetime import timedelta

import pytest
from django.utils import timezone

from tests.belts import DISCS, belt, jpeg
from tests.webapp.cast import work
from tests.webapp.posting import make_camera, post_frame
from webapp.datasets import blobs
from webapp.datasets.models import Blob, DatasetVersion
from webapp.fragments import frames
from webapp.fragments.models import Camera, Frame
from webapp.projects.models import Role
from webapp.tasks import queue
from webapp.tasks.models import Lane, Question
from webapp.tasks.signals import tidying_due

CALM = jpeg(belt(DISCS[:3]))
FORM = {"name": "Belt", "finder": "otsu", "keep_days": 30, "photo_size": "320 200"}


@pytest.fixture
def camera(owner, project):
    return make_camera(owner, project)


def test_a_frame_is_answered_ahead_of_runs_and_makes_no_version(owner, camera):
    waiting = queue.enqueue("never:run", Lane.LONG)
    frame = post_frame(owner, camera, taken="2026-03-01T10:30:00%2B01:00").json()
    assert (frame["oversize"], frame["sizes"]["lumps"], frame["alarm"]) == (1, 6, None)
    assert frame["lumps"][0]["cut"]
    assert frame["lumps"][1]["diameter"] == pytest.approx(120, abs=4)
    assert post_frame(owner, camera, taken="2026-03-01T09:30:00").json()["id"] == frame["id"]
    assert post_frame(owner, camera, CALM, "2026-03-01T09:30:00").json()["oversize"] == 0
    waiting.refresh_from_db()
    assert waiting.state == "queued"
    assert not DatasetVersion.objects.exists()
    assert owner.api("get", f"/frames/{frame['id']}/photo").getvalue() == jpeg()


@pytest.mark.parametrize(
    ("content", "taken", "words"),
    [
        (b"", "", "not a picture"),
        (jpeg()[:2000], "", "truncated"),
        (jpeg(belt(size=(200, 200))), "", "set on one of 320 x 200"),
        (jpeg(), "2999-01-01T00:00:00", "Check the clock"),
    ],
    ids=["empty", "truncated", "reshaped", "future"],
)
def test_a_bad_frame_is_refused_in_words(owner, camera, content, taken, words):
    refusal = post_frame(owner, camera, content, taken)
    assert refusal.status_code == 422
    assert words in refusal.json()["detail"]
    assert "/" not in refusal.json()["detail"]
    assert not Frame.objects.exists()


def test_a_camera_that_outruns_the_worker_is_told_to_slow_down(owner, camera):
    for _ in range(frames.MOST_WAITING):
        task = queue.enqueue("never:run", Lane.LONG)
        Question.objects.create(task=task, arguments={"camera_id": camera.pk})
    assert post_frame(owner, camera).status_code == 429


def test_the_page_and_the_table_follow_the_frames_in_time(owner, camera):
    now = timezone.now().replace(tzinfo=None)
    for hours, content in ((3, CALM), (50, jpeg()), (2, jpeg())):
        post_frame(owner, camera, content, (now - timedelta(hours=hours)).isoformat())
    pages = [
        owner.browser.get(f"/cameras/{camera.pk}?span={s}").text for s in ("hour", "day", "all")
    ]
    assert [page.count("<title>D80") for page in pages] == [0, 2, 3]
    assert [page.count("At least") for page in pages] == [0, 1, 2]
    table = owner.api("get", f"/cameras/{camera.pk}/frames.csv").getvalue().decode()
    assert [row["oversize"] for row in csv.DictReader(io.StringIO(table))] == ["1", "0", "1"]
    listed = owner.api("get", f"/cameras/{camera.pk}/frames?only_oversize=true").json()
    assert listed["count"] == 2


def test_frames_expire_but_what_was_kept_for_labelling_stays(owner, camera):
    flagged, calm = (post_frame(owner, camera, own).json()["id"] for own in (jpeg(), CALM))
    kept = {owner.api("post", f"/frames/{pk}/keep").json()["capture_id"] for pk in (flagged, calm)}
    work()
    assert [DatasetVersion.objects.latest("pk").dataset_id] == [*kept]

    def after(days):
        Frame.objects.update(received=timezone.now() - timedelta(days=days))
        Blob.objects.update(held_until=timezone.now() - timedelta(days=days))
        tidying_due.send(None)
        return {frame.pk: bool(frame.photo and frame.lumps) for frame in Frame.objects.all()}

    assert after(0.9) == {flagged: True, calm: True}
    assert after(1.1) == {flagged: True, calm: False}
    assert "kept for a day only" in owner.browser.get(f"/frames/{calm}").text
    assert after(30.1) == {}
    stored = {blobs.read(blob).read() for blob in Blob.objects.all()}
    assert stored == {jpeg(), CALM}


def test_only_an_owner_can_erase_a_cameras_history(owner, member, camera):
    uploader, body = member("uploader", Role.UPLOADER), {"name": "Belt", "keep_days": 1}
    post_frame(uploader, camera)
    assert uploader.api("put", f"/cameras/{camera.pk}", body).status_code == 403
    assert uploader.api("delete", f"/cameras/{camera.pk}").status_code == 403
    assert owner.api("delete", f"/cameras/{camera.pk}").status_code == 422
    owner.browser.post(f"/cameras/{camera.pk}/remove")
    assert "Restore" in owner.browser.get(f"/projects/{camera.project_id}/cameras").text
    assert "in the bin" in post_frame(owner, camera).json()["detail"]
    assert Frame.objects.count() == 1
    assert owner.api("delete", f"/cameras/{camera.pk}").status_code == 204
    assert not Frame.objects.exists()


@pytest.mark.parametrize(
    ("typed", "saved"),
    [
        (
            {"scale": "line", "line": "0 0, 30 40", "line_mm": "100", "mm_per_px": "7"},
            {"line": [0, 0, 30, 40], "line_mm": 100, "photo_size": [320, 200]},
        ),
        ({"grades": "5; 10;20  37.5", "line": "0 0 30 40"}, {"grades": [5, 10, 20, 37.5]}),
        ({"sieves": "1,4 8"}, "with spaces between"),
        ({"scale": "corners", "corners": "0 0 90 0 90 90 0 90"}, "not finished"),
        ({"region": "nan 0 9 0 9 9"}, "finite"),
    ],
)
def test_the_form_saves_the_chosen_scale_alone_or_says_what_is_wrong(owner, camera, typed, saved):
    answer = owner.browser.post(f"/cameras/{camera.pk}/setup", FORM | typed)
    if isinstance(saved, str):
        assert saved in answer.text
    assert Camera.objects.get().settings == (camera.settings if isinstance(saved, str) else saved)


def test_a_photo_of_another_shape_leaves_the_camera_working_until_it_is_set_again(owner, camera):
    photo = io.BytesIO(jpeg(belt(size=(200, 200))))
    shown = owner.browser.post(f"/cameras/{camera.pk}/photo", {"photo": photo}, follow=True).text
    assert "another shape" in shown
    assert 'name="photo_size" value="200 200"' in shown
    assert post_frame(owner, camera).json()["sizes"]["unit"] == "mm"
