"""Spanning loops in space with triangles, by clipping ears in each loop's own plane.

A scan's rim is ragged and may cross itself in that plane. Every loop is closed all the same, which
polygon libraries do not promise.
"""

import heapq
from collections.abc import Iterator

import numpy as np

# A loop is a hole in another's cap if it lies within this share of that one's radius of its plane.
_HOLE_DEPTH = 0.1
# How good an ear is, the best first.
_FREE, _OVERLAPPING, _REFLEX, _DOUBLED = range(4)


def triangulate(
    points: np.ndarray, loops: list[np.ndarray], edges: set[tuple[int, int]]
) -> np.ndarray:
    """Triangles (T, 3) whose border is `loops` of indices into `points` (V, 3).

    They avoid the directed `edges` that the mesh has already, and add their own to those.
    """
    areas = [_area_vector(points[loop]) for loop in loops]
    pending = sorted(range(len(loops)), key=lambda index: np.linalg.norm(areas[index]))
    middles = np.array([points[loop].mean(axis=0) for loop in loops])
    triangles: list[tuple[int, int, int]] = []
    while pending:
        outer = pending.pop()
        loop, origin, axes = loops[outer], middles[outer], _plane_axes(areas[outer])
        outline = (points[loop] - origin) @ axes.T
        depth = _HOLE_DEPTH * np.linalg.norm(outline, axis=1).max()
        for inner in np.compress(abs((middles[pending] - origin) @ axes[2]) < depth, pending):
            # A ring-shaped foot leaves a second rim inside the first, running the other way.
            hole = (points[loops[inner]] - origin) @ axes.T
            if areas[inner] @ axes[2] < 0 and _encloses(outline, hole):
                loop, outline = _bridge(loop, outline, loops[inner], hole)
                pending.remove(inner)
        triangles += _clip_ears(loop.tolist(), outline, edges)
    return np.array(triangles, dtype=np.int32).reshape(-1, 3)


def _area_vector(corners: np.ndarray) -> np.ndarray:
    spokes = corners - corners[0]
    return np.cross(spokes[:-1], spokes[1:]).sum(axis=0) / 2


def _plane_axes(normal: np.ndarray) -> np.ndarray:
    """(3, 3) right-handed rows, the last along `normal`."""
    along, first, _ = np.linalg.svd(normal[None])[2]
    along = along if along @ normal >= 0 else -along
    return np.array([first, np.cross(along, first), along])


def _encloses(outline: np.ndarray, hole: np.ndarray) -> bool:
    """Whether `outline` (N, 3) winds round some spread points of `hole` (M, 3), seen along z."""
    spokes = (outline[:, :2] - hole[:: len(hole) // 8 + 1, None, :2]) @ (1, 1j)
    turns = np.angle(np.roll(spokes, -1, axis=1) * spokes.conj()).sum(axis=1)
    return bool((turns > np.pi).all())


def _bridge(
    loop: np.ndarray, outline: np.ndarray, inner: np.ndarray, hole: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """One loop that goes in to a hole by the shortest way, round it, and out again."""
    # A corner that an earlier bridge uses stands twice in the loop, and only one faces the hole.
    _, places, uses = np.unique(loop, return_inverse=True, return_counts=True)
    taken = np.where(uses[places] > 1, np.inf, 0)
    start = int(np.argmin([(((outline - p) ** 2).sum(axis=1) + taken).min() for p in hole]))
    at = int(np.argmin(((outline - hole[start]) ** 2).sum(axis=1) + taken))
    detour = (start + np.arange(len(hole) + 1)) % len(hole)
    return (
        np.concatenate([loop[: at + 1], inner[detour], loop[at:]]),
        np.concatenate([outline[: at + 1], hole[detour], outline[at:]]),
    )


def _clip_ears(
    loop: list[int], outline: np.ndarray, edges: set[tuple[int, int]]
) -> Iterator[tuple[int, int, int]]:
    """The shortest good ear goes first, which evens out a ragged rim before spanning it."""
    count = len(loop)
    flat = outline[:, :2] @ (1, 1j)
    before, after = [count - 1, *range(count - 1)], [*range(1, count), 0]
    remaining = np.ones(count, dtype=bool)

    def rated(tip: int) -> tuple[int, float, int, int, int]:
        a, b = before[tip], after[tip]
        if loop[a] == loop[b] or (loop[a], loop[b]) in edges or (loop[b], loop[a]) in edges:
            rank = _DOUBLED
        elif _left_of(flat[a], flat[tip], flat[b]) < 0:
            rank = _REFLEX
        else:
            others = flat[remaining]
            for start, end in ((b, a), (a, tip), (tip, b)):
                others = others[_left_of(flat[start], flat[end], others) >= 0]
            is_free = {*others.tolist()} <= {flat[a], flat[tip], flat[b]}
            rank = _FREE if is_free else _OVERLAPPING
        return rank, float(np.linalg.norm(outline[a] - outline[b])), a, tip, b

    ears = sorted(map(rated, range(count)))
    while count > 2:
        rank, _, a, tip, b = heapq.heappop(ears)
        if not remaining[tip] or (a, b) != (before[tip], after[tip]):
            continue
        if rank != _DOUBLED and (ear := rated(tip))[0] == _DOUBLED:
            heapq.heappush(ears, ear)
            continue
        yield loop[a], loop[tip], loop[b]
        edges.add((loop[a], loop[b]))
        remaining[tip], after[a], before[b], count = False, b, a, count - 1
        heapq.heappush(ears, rated(a))
        heapq.heappush(ears, rated(b))


def _left_of(start: complex, end: complex, points: np.ndarray) -> np.ndarray:
    """Positive where `points` lie to the left of the line from `start` to `end`."""
    return ((points - start) * (end - start).conjugate()).imag
