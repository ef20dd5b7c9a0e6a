import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from pipelines.capture.lens import Lens
from pipelines.parts.deeplab import transfer
from pipelines.parts.deeplab.transfer import label_points, nearest_labelled, without_outliers
from pipelines.samples.cameras import look_at

LENS = Lens.pinhole(400, 400, 1000)
FRONT = look_at(LENS, np.array([0.0, -10, 0]), np.zeros(3))
AWAY = look_at(LENS, np.array([0.0, -10, 0]), np.array([0, -20, 0]))


def plate(count=4000):
    """It fills the middle half of FRONT's frame. Its left half is class 1, and its right 2."""
    points = np.random.default_rng(0).uniform(-1, 1, (count, 3)) * (1, 0, 1)
    return points, np.where(points[:, 0] < 0, 1, 2)


def picture(margin=25, left=1, right=2, certainty=0.9):
    mask = np.zeros((100, 100), int)
    mask[margin:-margin, margin:50], mask[margin:-margin, 50:-margin] = left, right
    return np.where(np.eye(3, dtype=bool)[mask], certainty, (1 - certainty) / 2)


def test_points_beside_the_mask_take_the_nearest_labelled_pixel():
    points, truth = plate()
    assert (label_points(points, [(FRONT, picture(margin=35))], crf=False) == truth).mean() > 0.995


def test_the_crf_removes_speckle():
    points, truth = plate(20_000)
    speckled = picture(certainty=0.7)
    speckled[::3, ::3] = speckled[::3, ::3][..., [0, 2, 1]]
    plain, refined = (label_points(points, [(FRONT, speckled)], crf) for crf in (False, True))
    assert (plain == truth).mean() < 0.92
    assert (refined == truth).mean() > 0.98


def test_two_views_outvote_one_and_blind_views_say_nothing():
    points, truth = plate()
    right, wrong, empty = picture(), picture(left=2, right=1), picture(left=0, right=0)
    views = [(FRONT, wrong), (FRONT, right), (FRONT, right), (FRONT, empty), *[(AWAY, wrong)] * 3]
    assert (label_points(points, views, crf=False) == truth).mean() > 0.995


def test_where_no_part_is_found_all_is_background():
    assert not label_points(plate()[0], [(FRONT, picture(left=0, right=0))]).any()


def test_an_outlier_is_left_out_and_then_takes_its_neighbours_label():
    points = np.vstack([plate()[0], (50, 0, 0)])
    assert without_outliers(points).max() <= 1
    assert label_points(points, [(FRONT, picture())])[-1] == 2


def test_a_thinned_cloud_still_gets_a_label_for_every_point(monkeypatch):
    monkeypatch.setattr(transfer, "_MOST_POINTS", 1000)
    points, truth = plate()
    assert (label_points(points, [(FRONT, picture())]) == truth).mean() > 0.97


def test_a_single_point_is_labelled():
    assert label_points(np.array([[0.5, 0, 0]]), [(FRONT, picture())]).tolist() == [2]


@settings(max_examples=20)
@given(st.integers(0, 1000))
def test_the_nearest_labelled_pixel_is_the_one_that_brute_force_finds(seed):
    rng = np.random.default_rng(seed)
    is_labelled = rng.random((9, 14)) < 0.3
    pixels = rng.uniform(0, (14, 9), (30, 2))
    labelled = np.argwhere(is_labelled)[:, ::-1]
    expected = labelled[cdist(pixels, labelled + 0.5).argmin(axis=1)]
    assert (nearest_labelled(is_labelled, pixels) == expected).all()
