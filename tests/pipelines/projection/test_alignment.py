from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

from pipelines.capture.capture import View
from pipelines.capture.choice import CaptureChoice
from pipelines.capture.frames import AS_IT_IS, Frame, similarity
from pipelines.capture.inventory import open_capture
from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.files.geometry import Geometry
from pipelines.files.photos import Photo
from pipelines.projection.alignment import align, measure_fit, trusted
from pipelines.samples.cameras import misaimed
from pipelines.samples.generate import write_sample
from pipelines.samples.options import Size


def read(folder):
    return open_capture(folder, CaptureChoice(), Progress())


def fit_of(capture):
    return measure_fit(capture.views, capture.geometry, capture.frames)


def moved(capture, matrix):
    vertices = capture.geometry.vertices @ matrix[:3, :3].T + matrix[:3, 3]
    return replace(capture, geometry=Geometry(vertices, capture.geometry.faces))


def turn(axis, degrees):
    return similarity(Rotation.from_euler(axis, degrees, degrees=True).as_matrix())


@pytest.fixture(scope="module")
def capture(amphora):
    return read(amphora / "capture")


@pytest.fixture(scope="module")
def turntable(tmp_path_factory):
    folder = tmp_path_factory.mktemp("turntable")
    write_sample(folder, "turntable", 1, Size(photos=12, photo_side=400, faces=20_000))
    return read(folder / "capture")


def test_a_sound_capture_passes_in_silence_after_a_few_photos(capture, monkeypatch):
    opened, read_photo = [], Photo.read
    monkeypatch.setattr(Photo, "read", lambda *args: opened.append(args) or read_photo(*args))
    aligned = align(capture, progress := Progress())
    assert not progress.warnings
    assert len(opened) <= 4
    np.testing.assert_allclose(aligned.views[0].camera.centre, capture.views[0].camera.centre)


def test_a_sparse_colourless_cloud_fits(capture):
    points = np.random.default_rng(0).choice(capture.geometry.vertices, 1500)
    assert fit_of(replace(capture, geometry=Geometry(points))).verdict == "fits"


def test_a_room_that_stands_still_does_not_count_against_a_turntable(turntable):
    assert fit_of(turntable).verdict == "fits"


@pytest.mark.parametrize("index", [1, 2, 3])
def test_the_known_frame_that_fits_is_taken_with_a_warning(capture, index):
    frame = capture.frames[index]
    exported = moved(capture, np.linalg.inv(frame.matrix))
    aligned = align(exported, progress := Progress())
    [warning] = progress.warnings
    assert frame.name in warning
    np.testing.assert_allclose(
        aligned.views[3].camera.project(exported.geometry.vertices[:50])[0],
        capture.views[3].camera.project(capture.geometry.vertices[:50])[0],
    )


def test_georeferenced_cameras_fit_a_mesh_about_its_own_origin(capture):
    to_map = similarity(shift=(500_000, 5_700_000, 40))
    views = [View(v.photo, v.camera.in_frame(np.linalg.inv(to_map))) for v in capture.views]
    frames = [AS_IT_IS, Frame("from its origin", to_map)]
    fit = measure_fit(views, capture.geometry, frames)
    assert (fit.frame, fit.verdict) == (frames[1], "fits")


@pytest.mark.parametrize(
    ("matrix", "cause"),
    [
        (turn("y", 90), "do not fit"),
        (turn("y", 180), "do not fit"),
        (similarity(shift=(0.3, -0.3, 0)), "turned, moved or scaled"),
        (similarity(np.eye(3) * 1.5), "turned, moved or scaled"),
        (similarity(shift=(0, 0, 100)), "outside the photos"),
        (similarity(np.eye(3) * 1000), "other units"),
        (similarity(np.eye(3) / 1000), "other units"),
    ],
)
def test_geometry_in_an_unknown_frame_is_refused_with_the_cause(capture, matrix, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        align(moved(capture, matrix), Progress())
    assert "same coordinate system" in refusal.value.mend


def test_another_objects_mesh_is_refused(capture, turntable):
    other = turntable.geometry.vertices - turntable.geometry.vertices.mean(axis=0)
    in_its_place = other / np.abs(other).max() * 0.6 + (0, 0, 0.45)
    assert fit_of(
        replace(capture, geometry=Geometry(in_its_place, turntable.geometry.faces))
    ).problem


def test_poorly_aimed_cameras_are_warned_of_and_not_refused(capture):
    rng = np.random.default_rng(0)
    views = [View(view.photo, misaimed(rng, view.camera, 0.01)) for view in capture.views]
    align(replace(capture, views=views), progress := Progress())
    assert "only loosely" in progress.warnings[0]
    assert not fit_of(replace(capture, views=views)).may_be_moved


def test_geometry_that_is_lifted_step_by_step_is_suspected_before_it_is_refused(capture):
    def lifted():
        for height in np.arange(1, 40) / 100:
            yield fit_of(moved(capture, similarity(shift=(0, 0, height))))

    first_doubt = next(fit for fit in lifted() if fit.verdict != "fits")
    assert (first_doubt.verdict, first_doubt.may_be_moved) == ("loose", True)


def test_photos_without_detail_are_no_evidence_either_way(capture, tmp_path):
    blank = replace(capture.photos[0], path=tmp_path / "blank.png")
    Image.new("RGB", (blank.width, blank.height), "white").save(blank.path)
    fit = fit_of(replace(capture, views=[View(blank, view.camera) for view in capture.views]))
    assert (fit.verdict, fit.agreement, fit.frame) == ("unknown", None, capture.frames[0])


def test_a_single_photo_cannot_be_checked(capture):
    assert fit_of(replace(capture, views=capture.views[:1])).verdict == "unknown"


def test_trusted_poses_still_take_the_most_likely_frame(capture):
    shifted = replace(capture, frames=[Frame("shifted", similarity(shift=(0, 0, 7)))])
    centre = trusted(shifted).views[0].camera.centre
    np.testing.assert_allclose(centre, capture.views[0].camera.centre - (0, 0, 7))


def test_every_public_capture_fits(public_data):
    exports = [public_data / "exports" / name for name in ("axe-photoscan", "buddha-cloud")]
    folders = [*public_data.glob("captures/*/*/capture"), *exports]
    assert {fit_of(read(folder)).verdict for folder in folders} == {"fits"}
