"""Dividing a surface into a few thousand small patches that stop at creases and edges.

Reasoning about whole objects is done on patches, where a graph cut takes milliseconds.
"""

from dataclasses import replace

import numpy as np
from scipy.sparse.csgraph import dijkstra

from pipelines.projection.surface import Surface

# Crossing a bend of one radian is as far as walking this many elements.
_BEND_DISTANCE = 12.0


def divide(surface: Surface, count: int, interest: np.ndarray) -> np.ndarray:
    """(N,) each element's patch. Patches are smaller where `interest` (N,) is higher."""
    graph = surface.graph
    chances = interest * np.sqrt(surface.areas)
    chances *= count / chances.sum()
    seeds = np.random.default_rng(0).random(graph.size) < chances
    seeds[np.unique(graph.components(), return_index=True)[1]] = True
    first, second = graph.edges
    bends = np.linalg.norm(surface.normals[first] - surface.normals[second], axis=1)
    steps = replace(graph, costs=1 + _BEND_DISTANCE * bends).matrix()
    sources = dijkstra(
        steps, indices=np.flatnonzero(seeds), min_only=True, return_predecessors=True
    )[2]
    return (np.cumsum(seeds, dtype=np.int32) - 1)[sources]
