import numpy as np
import pytest

from pipelines.scoring.overlap import NOT_SCORED, overlap


def test_unscored_items_count_for_nothing():
    score = overlap(np.array([1, 1, 1, 0, 0, 1]), np.array([1, 1, 0, 1, NOT_SCORED, NOT_SCORED]))
    assert (score.iou, score.precision, score.recall) == pytest.approx((1 / 2, 2 / 3, 2 / 3))


def test_two_empty_masks_agree():
    assert overlap(np.zeros((2, 2), bool), np.zeros((2, 2), bool)).iou == 1


def test_labels_of_another_geometry_are_not_scored():
    with pytest.raises(ValueError, match="shape"):
        overlap(np.ones(1), np.ones(3))
