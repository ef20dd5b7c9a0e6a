import shutil
from dataclasses import replace

import numpy as np
import pycolmap
import pytest
from PIL import Image

from pipelines.capture import solve_features
from pipelines.capture.inventory import inspect_capture
from pipelines.capture.solve import read_solved_capture, solve_poses, solved_capture
from pipelines.capture.solve_features import Features, detect, match, promising_pairs
from pipelines.capture.solve_turntable import pairs_of_the_object, without_still_room
from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.files.masks import read_mask
from pipelines.samples.generate import write_sample
from pipelines.samples.options import Size


def random_features(seed, count=200):
    rng = np.random.default_rng(seed)
    roots = np.sqrt(rng.dirichlet(np.full(128, 0.3), count))
    descriptors = np.rint(512 * roots).clip(0, 255).astype(np.uint8)
    return Features((100, 100), rng.uniform(0, 100, (count, 2)), descriptors[:, :3], descriptors)


@pytest.fixture(scope="module")
def solved(amphora, tmp_path_factory):
    """A folder of the sample's photos, solved on reduced copies, and the result."""
    photos, result = tmp_path_factory.mktemp("photos"), tmp_path_factory.mktemp("result")
    for path in (amphora / "capture" / "images").iterdir():
        shutil.copy(path, photos / path.name.replace("IMG_", "陶 罐 "))
    Image.new("RGB", (300, 200)).save(photos / "lens cap.jpg")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(solve_features, "WORKING_SIDE", 512)
        solve_poses(inspect_capture(photos).photos, result, Progress())
    return photos, result


def test_solved_cameras_stand_where_the_true_ones_do(amphora, solved):
    capture = read_solved_capture(*solved)
    assert (len(capture.photos), len(capture.views)) == (13, 12)
    ours, truth = (
        np.array([view.camera.centre for view in views])
        for views in (capture.views, inspect_capture(amphora / "capture").views)
    )
    errors = np.linalg.norm(pycolmap.estimate_sim3d(ours, truth) * ours - truth, axis=1)
    assert errors.max() < 0.05


def test_colmap_reads_the_model_at_the_photos_size_with_its_points_in_label_order(solved):
    model = pycolmap.Reconstruction(solved[1] / "sparse")
    model.update_point_3d_errors()
    assert {(image.camera.width, image.camera.height) for image in model.images.values()} == {
        (480, 640)
    }
    assert model.compute_mean_reprojection_error() < 1
    by_id = [point.xyz for _, point in sorted(model.points3D.items())]
    np.testing.assert_array_equal(read_solved_capture(*solved).geometry.vertices, by_id)


def test_a_solve_of_other_photos_is_refused(amphora, solved):
    with pytest.raises(InputError, match="other photos"):
        solved_capture(inspect_capture(amphora / "capture").photos, solved[1])


def test_a_result_without_a_solve_is_refused(solved, tmp_path):
    with pytest.raises(InputError, match="no camera poses"):
        read_solved_capture(solved[0], tmp_path)


@pytest.mark.parametrize("level", [0, 255], ids=["blank", "unrelated"])
def test_photos_that_share_nothing_are_refused(tmp_path, level):
    for seed in range(4):
        pixels = np.random.default_rng(seed).integers(0, level + 1, (90, 120), np.uint8)
        Image.fromarray(pixels).save(tmp_path / f"{seed}.jpg")
    with pytest.raises(InputError, match="could not be aligned"):
        solve_poses(inspect_capture(tmp_path).photos, tmp_path / "out", Progress())


def test_a_cloud_too_thin_to_show_an_object_is_refused(amphora, tmp_path, monkeypatch):
    monkeypatch.setattr(solve_features, "_MOST_FEATURES", 400)
    photos = inspect_capture(amphora / "capture").photos[1:4]
    with pytest.raises(InputError, match="could not be aligned"):
        solve_poses(photos, tmp_path, Progress())


def test_shuffled_features_find_each_other_and_strangers_do_not():
    features, order = random_features(0), np.random.default_rng(1).permutation(200)
    ours, theirs = match(features, features.select(order)).T
    assert len(ours) == 200
    np.testing.assert_array_equal(order[theirs], ours)
    assert len(match(features, random_features(2))) < 5


def test_pairs_are_few_and_include_photos_that_look_alike():
    features = [random_features(seed) for seed in range(40)]
    features[31] = features[4]
    pairs = promising_pairs(features, range(40), alike=2)
    assert {(4, 5), (4, 6), (4, 31)} <= pairs
    assert len(pairs) <= 4 * 40 + 4


@pytest.mark.parametrize(("kind", "is_dropped"), [("turntable", True), ("wall", False)])
def test_the_room_is_dropped_only_where_it_stands_still(tmp_path, kind, is_dropped):
    write_sample(tmp_path, kind, 1, Size(photos=12, photo_side=400, faces=5000))
    found = [detect(photo) for photo in inspect_capture(tmp_path / "capture").photos]
    mask = read_mask(tmp_path / "truth" / "masks" / "IMG_0002.png")
    before, after = (
        np.bincount(mask[tuple(features[1].pixels.astype(int).T[::-1])])
        for features in (found, without_still_room(found, map))
    )
    background_left, object_left = after / before
    assert object_left > 0.7
    assert background_left < 0.3 if is_dropped else background_left == 1


@pytest.mark.parametrize(("shift", "solved"), [(3, [(0, 1)]), (40, [(0, 1), (0, 2)])])
def test_a_table_joins_no_photos_that_show_it_alike_and_the_object_otherwise(shift, solved):
    first = random_features(0)
    features = [first, first, replace(first, pixels=np.add(first.pixels, (0, shift)))]
    everything = np.column_stack([np.arange(200)] * 2)
    edges = everything[np.abs(first.pixels[:, 0] - 50) > 30]
    assert pairs_of_the_object(features, {(0, 1): everything, (0, 2): edges}) == solved
