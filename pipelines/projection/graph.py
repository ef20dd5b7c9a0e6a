"""Weighted graphs over a surface, and the cuts that label them."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csgraph, csr_array

# The flow solver takes int32 capacities. The largest becomes this, which leaves room for sums.
_LARGEST_CAPACITY = 2**22


@dataclass(frozen=True, eq=False)
class Graph:
    size: int
    edges: np.ndarray  # (2, E) int32, each pair once
    costs: np.ndarray  # (E,) the price of giving an edge's ends different labels

    def matrix(self) -> csr_array:
        """(size, size) symmetric."""
        ends = tuple(np.hstack([self.edges, self.edges[::-1]]))
        return csr_array((np.tile(self.costs, 2), ends), shape=(self.size, self.size))

    def scaled(self, factors: np.ndarray) -> "Graph":
        return Graph(self.size, self.edges, self.costs * factors)

    def within(self, nodes: np.ndarray) -> "Graph":
        """The graph among `nodes` (size,) bool, renumbered in their order."""
        kept = nodes[self.edges[0]] & nodes[self.edges[1]]
        renumbered = np.cumsum(nodes, dtype=np.int32) - 1
        return Graph(int(nodes.sum()), renumbered[self.edges[:, kept]], self.costs[kept])

    def merged(self, groups: np.ndarray) -> "Graph":
        """One node for each value in `groups` (size,); parallel edges add their costs."""
        ends = groups[self.edges]
        between = ends[0] != ends[1]
        size = int(groups.max()) + 1
        ends = np.sort(ends[:, between], axis=0)
        summed = csr_array((self.costs[between], tuple(ends)), shape=(size, size)).tocoo()
        return Graph(size, np.array(summed.coords, np.int32), summed.data)

    def components(self, nodes: np.ndarray | None = None) -> np.ndarray:
        """(size,) the connected component of each node among `nodes` (all by default), else -1."""
        if nodes is None:
            links = (np.ones(len(self.costs), bool), tuple(self.edges))
            matrix = csr_array(links, shape=(self.size, self.size))
            return csgraph.connected_components(matrix, directed=False)[1]
        numbers = np.full(self.size, -1)
        numbers[nodes] = self.within(nodes).components()
        return numbers

    def pieces(self, labels: np.ndarray) -> np.ndarray:
        """(size,) a number for each connected run of one label."""
        same = labels[self.edges[0]] == labels[self.edges[1]]
        return Graph(self.size, self.edges[:, same], self.costs[same]).components()

    def reach(self, starts: np.ndarray, nodes: np.ndarray) -> np.ndarray:
        """(size,) bool: those of `nodes` that are connected, among themselves, to `starts`."""
        numbers = self.components(nodes)
        return nodes & np.isin(numbers, numbers[starts & nodes])

    def grown(self, nodes: np.ndarray, steps: int = 1) -> np.ndarray:
        """`nodes` (size,) bool with their neighbours."""
        for _ in range(steps):
            touched = nodes[self.edges[0]] | nodes[self.edges[1]]
            nodes = nodes.copy()
            nodes[self.edges[:, touched]] = True
        return nodes

    def border(self, labels: np.ndarray) -> np.ndarray:
        """(size,) bool: the nodes that have a neighbour with another label."""
        nodes = np.zeros(self.size, bool)
        nodes[self.edges[:, labels[self.edges[0]] != labels[self.edges[1]]]] = True
        return nodes

    def cost_between(self, these: np.ndarray, those: np.ndarray) -> float:
        first, second = self.edges
        joining = (these[first] & those[second]) | (these[second] & those[first])
        return float(self.costs[joining].sum())

    def cut(self, gains: np.ndarray) -> np.ndarray:
        """(size,) bool: the labelling with the greatest sum of `gains` less the costs that it cuts.

        An infinite gain fixes a node's label.
        """
        matrix = self.matrix()
        labels, free = np.zeros(self.size, bool), np.ones(self.size, bool)
        # A node whose gain outweighs all its open edges is decided, and passes that on. This
        # usually leaves the flow solver only a band.
        while True:
            pull = gains + matrix @ np.where(free, 0.0, np.where(labels, 1.0, -1.0))
            decided = free & (np.abs(pull) >= matrix @ free.astype(float))
            if decided.sum() <= free.sum() // 50:
                break
            labels[decided], free[decided] = pull[decided] > 0, False
        if free.any():
            labels[free] = self.within(free)._flow_cut(pull[free])
        return labels

    def label(self, gains: np.ndarray) -> np.ndarray:
        """(size,) one of C labels each, by `gains` (size, C) less the costs that they cut.

        Each label in turn takes the nodes that gain by it (Boykov, Veksler and Zabih, 2001).
        """
        labels, nodes = gains.argmax(axis=1), np.arange(self.size)
        for rival in np.tile(np.unique(labels), 2):
            first, second = labels[self.edges]
            # An edge that is cut already is healed only if both ends change.
            healable = self.costs / 2 * ((first != second) & (first != rival) & (second != rival))
            lure = gains[:, rival] - gains[nodes, labels]
            lure = lure + np.bincount(self.edges.ravel(), np.tile(healable, 2), self.size)
            moves = Graph(self.size, self.edges, self.costs - healable)
            labels[moves.cut(np.where(labels == rival, np.inf, lure))] = rival
        return labels

    def recut(self, labels: np.ndarray, band: np.ndarray, gains: np.ndarray) -> np.ndarray:
        """`labels` with the nodes in `band` cut afresh."""
        near = self.grown(band)
        fixed = np.where(labels, np.inf, -np.inf)
        labels = labels.copy()
        labels[near] = self.within(near).cut(np.where(band, gains, fixed)[near])
        return labels

    def _flow_cut(self, gains: np.ndarray) -> np.ndarray:
        source, sink, nodes = self.size, self.size + 1, np.arange(self.size)
        ceiling = 2 * np.bincount(self.edges.ravel(), np.tile(self.costs, 2), self.size) + 1e-30
        capacities = np.concatenate([self.costs, self.costs, np.minimum(np.abs(gains), ceiling)])
        capacities = np.ceil(capacities * (_LARGEST_CAPACITY / (capacities.max() or 1.0)))
        tails = np.concatenate([*self.edges, np.where(gains > 0, source, nodes)])
        heads = np.concatenate([*self.edges[::-1], np.where(gains > 0, nodes, sink)])
        ends = (tails.astype(np.int32), heads.astype(np.int32))
        network = csr_array((capacities.astype(np.int32), ends), shape=(sink + 1, sink + 1))
        unused = (network - csgraph.maximum_flow(network, source, sink).flow) > 0
        labels = np.zeros(sink + 1, bool)
        labels[csgraph.breadth_first_order(unused, source, return_predecessors=False)] = True
        return labels[: self.size]
