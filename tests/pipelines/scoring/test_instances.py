import math

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from pipelines.scoring.instances import match_instances, pooled

maps = arrays(np.uint16, 12, elements=st.integers(0, 4))


def row(text):
    return np.array([int(digit) for digit in text], np.uint16)


def test_objects_match_from_half_their_union_whatever_their_ids():
    matching = match_instances(row("7770033300005"), row("1111222222000"))
    assert (matching.counts.found, matching.counts.excess, matching.counts.missed) == (2, 1, 0)
    assert matching.true.partners.tolist() == [7, 3]
    assert matching.true.covered.tolist() == [0.75, 0.5]
    assert matching.found.is_matched.tolist() == [True, False, True]


def test_an_object_cut_in_exact_halves_is_found_once():
    counts = match_instances(row("1122"), row("1111")).counts
    assert (counts.found, counts.excess, counts.missed) == (1, 1, 0)


def test_what_is_found_where_the_truth_is_unsure_is_not_false():
    matching = match_instances(row("110222"), row("110000"), row("000011") > 0)
    assert matching.counts.f1 == 1


def test_the_largest_fifth_is_taken_over_all_photos():
    small = match_instances(row("0000"), row("1234"))
    large = match_instances(row("1111"), row("1111"))
    assert pooled([small, large]).largest_fifth_found == 1
    assert math.isnan(pooled([]).largest_fifth_found)


@given(maps, maps)
def test_the_pairs_are_those_of_a_plain_search_and_the_same_from_either_side(first, second):
    def iou(a, b):
        return ((first == a) & (second == b)).sum() / max(1, ((first == a) | (second == b)).sum())

    good = [(a, b) for a in range(1, 5) for b in range(1, 5) if iou(a, b) >= 0.5]
    expected = min(len({a for a, _ in good}), len({b for _, b in good}))
    matching = match_instances(first, second)
    assert matching.counts.found == match_instances(second, first).counts.found
    assert matching.counts.found == matching.found.is_matched.sum() <= expected
    assert matching.counts.found >= sum(iou(*pair) > 0.5 for pair in good)
