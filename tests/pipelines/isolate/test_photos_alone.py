import shutil

import numpy as np
import pytest

from pipelines.capture import solve
from pipelines.capture.solve import read_solved_capture
from pipelines.capture.solve_features import detect
from pipelines.core.job import Order
from pipelines.core.result import execute, read_result
from pipelines.files.geometry_io import read_geometry
from pipelines.files.masks import read_mask
from pipelines.isolate import photos_alone
from pipelines.isolate.photos_alone_unaligned import guess_object
from pipelines.isolate.spec import ISOLATE, IsolateSettings
from pipelines.scoring.overlap import overlap

ALIGNING = [f"IMG_{number:04}" for number in (2, 3, 4, 8, 9, 10)]
STRAY = "IMG_0006"


@pytest.fixture(scope="module")
def photos(amphora, tmp_path_factory):
    folder, images = tmp_path_factory.mktemp("photos"), amphora / "capture" / "images"
    for name in (*ALIGNING, STRAY):
        shutil.copy(images / f"{name}.jpg", folder)
    return folder


@pytest.fixture(scope="module")
def out(photos, tmp_path_factory):
    def too_few_in_the_stray(photo):
        return detect(photo).select(slice(5 if photo.path.stem == STRAY else None))

    folder = tmp_path_factory.mktemp("out")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(solve, "detect", too_few_in_the_stray)
        execute(ISOLATE, Order(photos, folder), IsolateSettings())
    return folder


def test_every_photo_gets_a_mask_even_one_that_did_not_align(amphora, out):
    def iou(name):
        ours, truth = (read_mask(f / "masks" / f"{name}.png") for f in (out, amphora / "truth"))
        return overlap(ours, truth).iou

    assert np.mean([iou(name) for name in ALIGNING]) > 0.95
    assert iou(STRAY) > 0.8


def test_the_photo_that_did_not_align_is_reported(out):
    result = read_result(out)
    assert result["unaligned_photos"] == [f"{STRAY}.jpg"]
    assert any(f"{STRAY}.jpg" in warning for warning in result["warnings"])
    assert result["needs_look"]
    assert "did not align" in result["doubts"][0]


def test_labels_refer_to_the_points_of_the_written_model(photos, out):
    points = read_solved_capture(photos, out).geometry.vertices
    kept = points[np.load(out / "labels.npy") == 1]
    assert 0 < len(kept) < len(points)
    np.testing.assert_allclose(read_geometry(out / "object.ply").vertices, kept, atol=1e-5)


def test_starting_from_a_result_keeps_its_poses(photos, out, tmp_path, monkeypatch):
    monkeypatch.delattr(photos_alone, "solve_poses")
    execute(ISOLATE, Order(photos, tmp_path, parent=out), IsolateSettings())
    for name in ("sparse/images.bin", "labels.npy"):
        assert (tmp_path / name).read_bytes() == (out / name).read_bytes()


def test_the_guess_follows_the_objects_colour_to_a_new_place():
    def picture(left):
        mask = np.zeros((80, 80), dtype=bool)
        mask[20:60, left : left + 30] = True
        return np.where(mask[..., None], (200, 60, 40), (90, 110, 120)).astype(np.uint8), mask

    examples, masks = map(np.array, zip(picture(10), picture(15), strict=True))
    moved, truth = picture(42)
    assert overlap(guess_object(moved, examples, masks), truth).iou > 0.85
