import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pycocotools import mask as coco
from sklearn import metrics

from pipelines.files.labels import UNSURE, Labels, Runs
from pipelines.scoring.agreement import agreement
from pipelines.scoring.matches import Match, matches
from pipelines.scoring.overlap import confusion, mean, overlap

seeds = st.integers(0, 2**32 - 1)


def test_the_isolation_papers_counts_give_its_figures():
    triangles, true_object, kept, right = 163_397, 138_314, 139_440, 137_249
    truth = np.arange(triangles) < true_object
    predicted = np.roll(np.arange(triangles) < kept, true_object - right)
    scores = confusion(predicted, truth)
    found = scores.foreground
    figures = found.precision, found.recall, found.iou, scores.wrongly_deleted, scores.remaining
    assert [round(figure, 4) for figure in figures] == [0.9843, 0.9923, 0.9768, 0.0077, 0.8534]


def test_unscored_items_count_only_towards_the_remaining_share():
    scores = confusion(np.array([1, 1, 1, 0, 0, 1]), np.array([1, 1, 0, 1, UNSURE, UNSURE]))
    found = scores.of(1)
    assert (found.iou, found.precision, found.recall) == pytest.approx((1 / 2, 2 / 3, 2 / 3))
    assert scores.remaining == pytest.approx(4 / 6)


def test_two_empty_masks_have_no_score_and_means_leave_it_out():
    empty = overlap(np.zeros((2, 2), bool), np.zeros((2, 2), bool))
    assert np.isnan([empty.iou, empty.precision, empty.recall, empty.f1]).all()
    assert mean([empty.iou, 0.5]) == 0.5
    assert math.isnan(mean([empty.iou]))


def test_an_empty_result_has_no_precision_and_misses_everything():
    nothing = overlap(np.zeros(3, bool), np.ones(3, bool))
    assert math.isnan(nothing.precision)
    assert (nothing.recall, nothing.iou, nothing.f1) == (0, 0, 0)


def test_a_class_that_the_truth_lacks_costs_only_the_class_that_it_replaced():
    scores = confusion(np.array([1, 3, 2, 2]), np.array([1, 1, 2, 2]))
    assert scores.present == [1, 2]
    assert scores.macro_f1 == pytest.approx((2 / 3 + 1) / 2)
    assert math.isnan(scores.of(7).f1)


def test_abstaining_counts_as_background():
    assert overlap(np.array([1, UNSURE]), np.array([1, 1])).recall == 0.5


def test_labels_of_another_geometry_are_not_scored():
    with pytest.raises(ValueError, match="shape"):
        overlap(np.ones(1), np.ones(3))


@settings(max_examples=15)
@given(seeds, st.booleans())
def test_scores_by_count_and_by_area_are_scikit_learns(seed, by_area):
    random = np.random.default_rng(seed)
    truth = random.choice([0, 1, 2, 4, UNSURE], 20).repeat(3).astype(np.uint8)
    predicted = random.integers(0, 5, 30).repeat(2).astype(np.uint8)
    areas = random.random(60) if by_area else None
    ours = confusion(predicted[:25], truth[:25], areas[:25] if by_area else None)
    ours += confusion(predicted[25:], truth[25:], areas[25:] if by_area else None)
    scored = truth != UNSURE
    pair, weights = (truth[scored], predicted[scored]), areas[scored] if by_area else None
    macro = {"labels": np.unique(pair[0]), "average": "macro", "sample_weight": weights}
    micro = {"labels": [1, 2, 3, 4], "average": "micro", "sample_weight": weights}
    assert ours.accuracy == pytest.approx(metrics.accuracy_score(*pair, sample_weight=weights))
    assert ours.macro_f1 == pytest.approx(metrics.f1_score(*pair, **macro))
    assert ours.mean_iou == pytest.approx(metrics.jaccard_score(*pair, **macro))
    precision = metrics.precision_score(*pair, **macro, zero_division=np.nan)
    assert ours.mean_precision == pytest.approx(precision)
    assert ours.mean_accuracy == pytest.approx(metrics.recall_score(*pair, **macro))
    assert ours.foreground.precision == pytest.approx(metrics.precision_score(*pair, **micro))
    assert ours.foreground.iou == pytest.approx(metrics.jaccard_score(*pair, **micro))


@settings(max_examples=15)
@given(seeds)
def test_a_masks_iou_is_pycocotools(seed):
    masks = np.random.default_rng(seed).integers(0, 2, (9, 13, 2), np.uint8)
    first, second = coco.encode(np.asfortranarray(masks))
    expected = coco.iou([first], [second], [False])[0, 0]
    assert overlap(masks[..., 0], masks[..., 1]).iou == pytest.approx(expected)


def test_each_item_is_told_how_it_is_right_or_wrong():
    predicted, truth = np.array([0, 2, 0, 1, 1, 1, UNSURE]), np.array([0, 2, 1, 0, 2, UNSURE, 1])
    assert matches(predicted, truth).tolist() == [*Match, Match.MISSED]


@settings(max_examples=15)
@given(seeds)
def test_agreement_leaves_out_what_either_was_unsure_of(seed):
    random = np.random.default_rng(seed)
    first, second = (
        random.choice([0, 1, 2, UNSURE], 120 // length).repeat(length).astype(np.uint8)
        for length in (3, 4)
    )
    sure = (first != UNSURE) & (second != UNSURE)
    ours = agreement(Runs.of(Labels(first)), Runs.of(Labels(second)))
    assert ours.matrix.sum() == sure.sum()
    assert ours.kappa == pytest.approx(metrics.cohen_kappa_score(first[sure], second[sure]))
