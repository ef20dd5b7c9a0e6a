import math

import numpy as np
import pytest
from scipy import stats

from pipelines.scoring.intervals import mean_interval, rate_interval, share_interval
from pipelines.scoring.resampling import resampled_intervals


def test_a_means_interval_is_students():
    values = [0.5, 0.6, 0.7, 0.65]
    estimate = mean_interval([*values, math.nan])
    assert estimate.count == 4
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert (estimate.low, estimate.high) == pytest.approx(expected)


@pytest.mark.parametrize("hits", [0, 7, 20])
def test_a_rates_interval_is_the_exact_binomial_one(hits):
    estimate = rate_interval([True] * hits + [False] * (20 - hits))
    expected = stats.binomtest(hits, 20).proportion_ci()
    assert (estimate.value, estimate.low, estimate.high) == pytest.approx((hits / 20, *expected))


def test_resampled_photos_give_the_interval_of_a_pooled_score():
    photos = np.random.default_rng(1).normal(size=200).tolist()
    intervals = resampled_intervals(photos, lambda drawn: {"mean": np.mean(drawn), "fixed": 1})
    expected = stats.ttest_1samp(photos, 0).confidence_interval()
    assert intervals == {"mean": pytest.approx(expected, abs=0.02)}
    assert resampled_intervals(photos[:4], lambda drawn: {"mean": np.mean(drawn)}) == {}


def test_an_interval_stays_within_what_the_measure_can_be():
    assert mean_interval([0.9, 1.0]).high == 1


def test_one_value_has_no_interval():
    estimate = mean_interval([0.9])
    assert estimate.value == 0.9
    assert np.isnan([estimate.low, estimate.high]).all()


@pytest.mark.parametrize("hits", [0, 17, 20])
def test_a_share_of_a_huge_batch_has_clopper_and_pearsons_interval(hits):
    estimate = share_interval(hits, 20, 1_000_000)
    expected = stats.binomtest(hits, 20).proportion_ci()
    assert (estimate.low, estimate.high) == pytest.approx(expected, abs=1e-4)


def test_judging_the_whole_batch_leaves_no_doubt():
    estimate = share_interval(18, 20, 20)
    assert estimate.low == estimate.value == estimate.high == 0.9


def test_a_shares_interval_holds_the_truth_19_times_in_20():
    estimates = [share_interval(hits, 15, 60) for hits in range(16)]
    for good in range(61):
        holds = [estimate.low <= good / 60 <= estimate.high for estimate in estimates]
        assert stats.hypergeom.pmf(range(16), 60, good, 15) @ holds >= 0.95
