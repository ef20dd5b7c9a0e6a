import math

import numpy as np
import pytest

from pipelines.scoring.lengths import BANDS, Lengths

LENGTHS = Lengths(
    true=np.array([2, 5, 8, 25.0]),
    measured=np.array([2.1, 4.95, 8, 22.5]),
    low=np.array([2, 4.9, np.nan, 20]),
    high=np.array([2.2, 4.98, np.nan, 26]),
)


def test_errors_are_those_worked_on_paper():
    assert LENGTHS.errors == pytest.approx([0.05, -0.01, 0, -0.1])
    summary = LENGTHS.median_error, LENGTHS.mean_error, LENGTHS.largest_error
    assert summary == pytest.approx((0.03, 0.04, 0.1))
    assert LENGTHS.mean_squared_error == pytest.approx((0.01 + 0.0025 + 6.25) / 4)
    assert LENGTHS.within(0.05) == 0.75


def test_a_length_without_an_interval_neither_holds_nor_misses():
    assert (LENGTHS.intervals_hold, LENGTHS.half_width) == pytest.approx((2 / 3, 0.05))


def test_each_length_is_in_one_band_and_an_empty_band_has_no_scores():
    bands = [LENGTHS.between(*band) for band in BANDS]
    assert [band.true.tolist() for band in bands] == [[2, 5], [8], [], [25]]
    empty = bands[2]
    assert all(map(math.isnan, (empty.median_error, empty.largest_error, empty.intervals_hold)))
