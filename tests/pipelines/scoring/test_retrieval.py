import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

from pipelines.core.errors import InputError
from pipelines.scoring.retrieval import NO_CLASS, Rankings, mean_retrieval, score_ranking


def test_a_ranking_scores_as_worked_by_hand():
    scores = score_ranking(np.array([0, 1, 0, 1, 0, 0], bool), 2)
    assert (scores.nearest_neighbour, scores.first_tier, scores.second_tier) == (0, 0.5, 1)
    assert scores.average_precision == 0.5
    assert scores.precisions.tolist() == [0.5] * 21


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.booleans(), min_size=2, max_size=40).filter(any))
def test_average_precision_agrees_with_scikit_learn(hits):
    expected = average_precision_score(hits, -np.arange(len(hits)))
    assert score_ranking(np.array(hits), sum(hits)).average_precision == pytest.approx(expected)


def test_parts_that_a_filter_left_out_count_as_never_found():
    scores = score_ranking(np.array([True, False]), 2)
    assert scores.average_precision == 0.5
    assert scores.precisions.tolist() == [1] * 11 + [0] * 10


def test_rankings_are_scored_from_their_file(tmp_path):
    ranked = np.array([[0, 1, NO_CLASS], [0, 1, NO_CLASS]])
    Rankings(["a.stl", "b.stl"], ["nut", "螺栓"], np.array([1, 1]), ranked).write(tmp_path)
    rankings = Rankings.read(tmp_path)
    scores = [rankings.score("a.stl", "nut"), rankings.score("b.stl", "螺栓")]
    assert mean_retrieval(scores).average_precision == 0.75
    assert rankings.score("a.stl", None) is rankings.score("a.stl", "gear") is None


def test_missing_rankings_are_explained(tmp_path):
    with pytest.raises(InputError, match="Run the search again"):
        Rankings.read(tmp_path)
