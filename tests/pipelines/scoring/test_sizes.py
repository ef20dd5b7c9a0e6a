import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.scoring.sizes import Distribution, equivalent_diameter


def test_lumps_count_by_their_area_unless_they_are_given_weights():
    sizes = equivalent_diameter(np.pi * np.array([4, 1, 1, 1, 1]))
    assert Distribution.of(sizes).passing([1, 2, 3, 4]).tolist() == [0, 0.5, 0.5, 1]
    assert Distribution.of(sizes, np.ones(5)).passing([2]) == pytest.approx([0.8])


@given(st.lists(st.floats(0.1, 1e4), min_size=10, max_size=40))
def test_sizes_rise_with_the_share_and_lie_within_their_intervals(sizes):
    lumps = Distribution.of(sizes, photos=np.arange(len(sizes)) % 6)
    found = [*map(lumps.estimate, (0.1, 0.5, 0.8)), lumps.top_size()]
    assert [size.value for size in found] == sorted(size.value for size in found)
    assert all(0 < size.low <= size.value <= size.high for size in found)


def test_few_lumps_get_no_interval_and_none_get_no_size():
    few, none = Distribution.of([3, 4]), Distribution.of([])
    assert few.top_size().value == 4
    assert math.isnan(few.estimate(0.5).low)
    assert few.rosin_rammler() is Distribution.of([2] * 20).rosin_rammler() is None
    assert math.isnan(none.estimate(0.5).value)
    assert none.passing([5]).tolist() == [0]


def test_the_intervals_hold_the_truth_about_nineteen_times_in_twenty():
    samples = np.random.default_rng(0).lognormal(3, 0.4, (300, 80))
    whole = Distribution.of(samples.ravel())
    truth = [*map(whole.size_at, (0.1, 0.5, 0.8)), np.median(samples.max(axis=1))]
    hits = [
        [size.low <= true <= size.high for size, true in zip(found, truth, strict=True)]
        for lumps in map(Distribution.of, samples)
        for found in [[*map(lumps.estimate, (0.1, 0.5, 0.8)), lumps.top_size()]]
    ]
    assert np.mean(hits, axis=0) == pytest.approx([0.95] * 4, abs=0.04)


def test_photos_that_differ_widen_the_interval():
    sizes = np.random.default_rng(0).lognormal(np.linspace(2, 3, 6)[:, None], 0.1, (6, 100)).ravel()
    mixed = Distribution.of(sizes).estimate(0.5)
    apart = Distribution.of(sizes, photos=np.repeat(range(6), 100)).estimate(0.5)
    assert apart.high - apart.low > 3 * (mixed.high - mixed.low)


def test_the_fit_recovers_a_rosin_rammler_law():
    sizes = 120 * np.random.default_rng(0).weibull(1.7, 20_000)
    fit = Distribution.of(sizes, np.ones(len(sizes))).rosin_rammler()
    assert (fit.size, fit.uniformity, fit.r_squared) == pytest.approx((120, 1.7, 1), rel=0.02)
