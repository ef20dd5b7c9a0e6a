from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.projection.graph import Graph


def chain(*costs):
    starts = np.arange(len(costs), dtype=np.int32)
    return Graph(len(costs) + 1, np.array([starts, starts + 1]), np.array(costs, float))


@given(st.integers(0, 10_000))
def test_the_cut_is_the_best_of_all_labellings(seed):
    rng = np.random.default_rng(seed)
    pairs = np.array(np.triu_indices(8, 1), np.int32)[:, rng.random(28) < 0.4]
    graph, gains = Graph(8, pairs, rng.random(pairs.shape[1])), rng.normal(0, 1, 8)

    def worth(labels):
        return gains[labels].sum() - graph.cost_between(labels, ~labels)

    best = max(worth(np.array(labels)) for labels in product([False, True], repeat=8))
    assert worth(graph.cut(gains)) == pytest.approx(best, abs=1e-4)


def test_between_fixed_ends_the_cut_takes_the_cheapest_edge():
    labels = chain(3, 2, 0.5, 2).cut(np.array([np.inf, 0, 0, 0, -np.inf]))
    assert labels.tolist() == [True, True, True, False, False]


def test_a_recut_changes_only_the_band():
    labels, band = np.array([1, 1, 0, 0, 0], bool), np.array([0, 1, 1, 0, 0], bool)
    assert chain(3, 2, 1, 0.1).recut(labels, band, np.zeros(5)).tolist() == [1, 1, 1, 0, 0]


def test_merging_nodes_adds_up_their_edges():
    merged = chain(1, 2, 4).merged(np.array([0, 1, 1, 0]))
    assert (merged.edges.tolist(), merged.costs.tolist()) == ([[0], [1]], [5])


def test_reach_stops_at_a_gap():
    nodes, starts = np.array([1, 1, 0, 1, 1], bool), np.array([1, 0, 0, 0, 0], bool)
    assert chain(1, 1, 1, 1).reach(starts, nodes).tolist() == [1, 1, 0, 0, 0]
