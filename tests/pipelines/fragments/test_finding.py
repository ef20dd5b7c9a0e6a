import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.fragments.finding import load_finder
from pipelines.fragments.resizing import enlarged
from pipelines.fragments.tiling import GRAIN, through_tiles
from pipelines.fragments.untrained import method
from pipelines.fragments.untrained.candidates import closed_region, without_fines
from pipelines.samples.belts.generate import Filming, belt_photos
from pipelines.scoring.instances import match_instances
from tests.belts import belt


def test_otsu_parts_discs_that_touch_and_finds_nothing_on_a_plain_belt():
    otsu = load_finder("otsu", None, Progress())
    lumps = otsu.find(belt([(60, 60, 30), (115, 60, 30)]))
    assert (lumps.dtype, lumps.max(), {lumps[60, 60], lumps[60, 115]}) == (np.uint16, 2, {1, 2})
    assert not otsu.find(belt([])).any()


def test_a_trained_method_without_its_model_is_refused():
    with pytest.raises(InputError, match="needs a trained model"):
        load_finder("reunet", None, Progress())


@given(st.integers(1, 14), st.integers(1, 14), st.integers(1, 2))
def test_tiles_join_into_what_one_look_at_the_whole_would_give(rows, columns, overlap):
    picture = np.random.default_rng(0).random((GRAIN * rows, GRAIN * columns, 1), np.float32)

    def look(tile):
        return [tile[::stride, ::stride].transpose(2, 0, 1) for stride in (4, 16)]

    def look_at_little(tile):
        assert max(tile.shape) <= 6 * GRAIN
        return look(tile)

    joined = through_tiles(picture, 6 * GRAIN, overlap * GRAIN, look_at_little)
    for ours, whole in zip(joined, look(picture), strict=True):
        np.testing.assert_allclose(ours, whole, atol=1e-5)


def test_an_enlarged_outline_lies_where_the_margins_balance():
    depth = 5.3 - np.hypot(*(np.indices((16, 16), np.float32) - 7.5))
    large = enlarged((depth > 0).astype(np.int32), np.abs(depth), (128, 128), (16.0, 16.0))
    true = np.hypot(*(np.indices((128, 128)) - 63.5)) < 8 * 5.3
    assert (large != true).sum() < 0.02 * true.sum()


def test_sam_finds_lumps_whole_across_the_seam_of_two_tiles(monkeypatch):
    monkeypatch.setattr(method, "_TILE", 256)
    monkeypatch.setattr(method, "_OVERLAP", 64)
    picture, truth = next(belt_photos("ore", 3, Filming(1, 224, 96)))
    assert truth[:, 112].any()
    finder = load_finder("auto", None, Progress())
    matching = match_instances(finder.find(picture), truth)
    assert (finder.method, matching.true.is_matched.all()) == ("sam", True)
    assert matching.counts.precision > 0.6


def test_sam_finds_nothing_on_a_plain_belt_however_small():
    assert not load_finder("sam", None, Progress()).find(belt([], (9, 40))).any()


def test_a_mask_may_be_cut_by_the_frame_but_not_by_its_window_nor_run_right_across():
    mask = np.zeros((20, 20), bool)
    mask[5:15, :8] = True
    assert closed_region(mask, np.array([0, 30]), (60, 60)).window == np.s_[35:45, 0:8]
    assert closed_region(mask, np.array([10, 30]), (60, 60)) is None
    mask[:, :8] = True
    assert closed_region(mask, np.array([0, 0]), (20, 60)) is None


def test_a_boulder_that_touches_top_and_bottom_is_no_belt():
    boulder = cv2.circle(np.zeros((40, 60), np.uint8), (30, 20), 22, 1, cv2.FILLED) > 0
    assert closed_region(boulder, np.array([0, 0]), (40, 60)).mask.sum() == boulder.sum()


def test_doubtful_crumbs_are_fines_in_a_bed_and_lumps_where_they_lie_apart():
    def kept(spacing):
        lumps, centres = np.zeros((200, 200), np.int32), np.argwhere(np.ones((10, 10))) * spacing
        for number, centre in enumerate(centres + 10, 1):
            cv2.circle(lumps, centre.tolist(), 8, number, cv2.FILLED)
        return without_fines(lumps, np.ones(101)).any()

    assert (kept(20), kept(60)) == (False, True)
