import math

import numpy as np
import pytest

from pipelines.files.labels import UNSURE
from pipelines.scoring.boundary import boundary_f


def bands(*edges):
    """A photo with a diagonal of 500, so a tolerance of 4, whose class changes at each column."""
    return np.tile(np.searchsorted(edges, np.arange(400), "right").astype(np.uint8), (300, 1))


@pytest.mark.parametrize(("shift", "expected"), [(0, 1), (4, 1), (5, 0)])
def test_outlines_match_within_the_tolerance(shift, expected):
    assert boundary_f(bands(100 + shift), bands(100)) == expected
    assert boundary_f(bands(100 + shift).T, bands(100).T) == expected


def test_a_second_outline_halves_the_precision():
    assert boundary_f(bands(100, 200), bands(100)) == pytest.approx(2 / 3)


def test_an_outline_where_the_truth_is_unsure_is_not_scored():
    truth = bands(100)
    truth[:, 190:210] = UNSURE
    assert boundary_f(bands(100, 200), truth) == 1


def test_one_empty_mask_scores_nothing_and_two_have_no_score():
    assert boundary_f(bands(), bands(100)) == boundary_f(bands(100), bands()) == 0
    assert math.isnan(boundary_f(bands(), bands()))
