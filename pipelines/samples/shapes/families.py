"""Families of machine parts. Each draws one member, whose proportions and details vary."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from pipelines.projection.surface import unit

# Every part is loose triangles (F, 3, 3). Its pieces may run into each other, as in an assembly.
Family = Callable[[Generator], np.ndarray]


def skin(loops: ArrayLike) -> np.ndarray:
    """Triangles from each closed loop (L, K, 3) to the next."""
    here = np.asarray(loops, dtype=float)
    beside = np.roll(here, -1, axis=1)
    halves = (here[:-1], beside[:-1], beside[1:]), (here[:-1], beside[1:], here[1:])
    return np.vstack([np.stack(half, axis=2).reshape(-1, 3, 3) for half in halves])


def lathe(profile: list[tuple], sides: int = 36) -> np.ndarray:
    """Spin a closed profile of (radius, height) about z. A radius may differ for each side."""
    turns = np.arange(sides) * 2 * np.pi / sides
    return skin(
        [
            np.column_stack([r * np.cos(turns), r * np.sin(turns), np.full(sides, z)])
            for r, z in [*profile, profile[0]]
        ]
    )


def sleeve(
    inner: ArrayLike, outer: ArrayLike, low: float, high: float, sides: int = 36
) -> np.ndarray:
    return lathe([(inner, low), (outer, low), (outer, high), (inner, high)], sides)


def box(size: ArrayLike, corner: ArrayLike = (0, 0, 0)) -> np.ndarray:
    x, y, z = np.moveaxis(sleeve(0, 1, 0, 1, 4), 2, 0)
    return np.stack([(x + y + 1) / 2, (y - x + 1) / 2, z], axis=2) * size + corner


def tube(path: np.ndarray, radii: tuple[float, ...]) -> np.ndarray:
    """Walls of these `radii` along a `path` (N, 3) that never runs along z."""
    ahead = unit(np.gradient(path, axis=0))
    right = unit(np.cross(ahead, (0, 0, 1)))
    turns = np.arange(14)[:, None] * 2 * np.pi / 14
    rim = np.cos(turns) * right[:, None] + np.sin(turns) * np.cross(ahead, right)[:, None]
    outer, inner = (path[:, None] + radius * rim for radius in radii)
    return skin(np.vstack([outer, inner[::-1], outer[:1]]))


def arc(radius: float, degrees: float, rise: float = 0) -> np.ndarray:
    turns = np.radians(np.linspace(0, degrees, int(degrees / 15) + 2))
    return np.column_stack([radius * np.cos(turns), radius * np.sin(turns), rise * turns])


def hexagon(across: float) -> np.ndarray:
    """Radii for 36 sides."""
    return across / np.cos(np.radians(np.arange(36) * 10 % 60 - 30))


def _toothed(tooth: list[float], widths: tuple[float, float], draw: Generator) -> np.ndarray:
    teeth = draw.integers(10, 40)
    radii = teeth / 2 + np.tile(tooth, teeth)
    width, bore = draw.uniform(*widths), teeth * draw.uniform(0.06, 0.14)
    wheel = sleeve(bore, radii, 0, width, len(radii))
    hub = sleeve(bore, bore * draw.uniform(1.6, 2.2), width, width + draw.uniform(2, 6))
    return np.vstack([wheel, hub]) if draw.random() < 0.6 else wheel


def _pulley(draw: Generator) -> np.ndarray:
    radius, bore, grooves = draw.uniform(3, 9), draw.uniform(0.6, 1.3), draw.integers(1, 4)
    groove = ((0, 0), (0, 0.2), (-1, 0.55), (-1, 0.85), (0, 1.2), (0, 1.4))
    rim = [(radius + r, 1.4 * n + z) for n in range(grooves) for r, z in groove]
    top = 1.4 * grooves + draw.uniform(0.1, 1.5)
    return lathe([(bore, 0), *rim, (1.7 * bore, 1.4 * grooves), (1.7 * bore, top), (bore, top)])


def _screw(head: Callable[[Generator], list[tuple]], draw: Generator) -> np.ndarray:
    length = np.exp(draw.uniform(1.2, 3))
    return lathe([(0, -length), (0.85, -length), (1, 0.15 - length), (1, 0), *head(draw)])


def _hex_head(draw: Generator) -> list[tuple]:
    flats, height = hexagon(draw.uniform(1.5, 1.8)), draw.uniform(1.2, 1.45)
    return [(flats, 0), (flats, height), (0, height)]


def _sunk_head(draw: Generator) -> list[tuple]:
    rim, socket = draw.uniform(1.8, 2.2), hexagon(draw.uniform(0.55, 0.7))
    return [(rim, rim - 1), (socket, rim - 1), (socket, 0.2), (0, 0.2)]


def _round_head(draw: Generator) -> list[tuple]:
    rim, height = draw.uniform(1.6, 2), draw.uniform(1, 1.4)
    return [(rim * np.cos(a), height * np.sin(a)) for a in np.linspace(0, np.pi / 2, 7)]


def _bushing(draw: Generator) -> np.ndarray:
    wall, length = draw.uniform(1.12, 1.45), draw.uniform(1, 4)
    rim, lip = wall + draw.uniform(0.25, 0.6), draw.uniform(0.12, 0.35)
    return lathe([(1, 0), (rim, 0), (rim, lip), (wall, lip), (wall, length), (1, length)])


def _shaft(draw: Generator) -> np.ndarray:
    steps = draw.integers(3, 6)
    radii = 1 + 0.25 * np.minimum(np.arange(steps), np.arange(steps)[::-1] + draw.random())
    ends = np.cumsum([0, *draw.uniform(1.5, 6, steps)])
    side = [(radius, z) for n, radius in enumerate(radii) for z in ends[n : n + 2]]
    return lathe([(0, 0), *side, (0, ends[-1])])


def _spring(draw: Generator) -> np.ndarray:
    wire = draw.uniform(0.08, 0.2)
    return tube(arc(1, 360 * draw.uniform(4, 9), wire * draw.uniform(0.5, 1)), (wire, 0))


def _o_ring(draw: Generator) -> np.ndarray:
    cord, turns = draw.uniform(0.04, 0.25), np.arange(14) * 2 * np.pi / 14
    return lathe([(1 + cord * np.cos(turn), cord * np.sin(turn)) for turn in turns], 48)


def _elbow(draw: Generator) -> np.ndarray:
    return tube(arc(draw.uniform(1.6, 4), draw.choice([60, 90, 90])), (1, draw.uniform(0.75, 0.93)))


def _pipe_tee(draw: Generator) -> np.ndarray:
    run, bore, branch = draw.uniform(1.6, 3), draw.uniform(0.75, 0.92), draw.uniform(0.6, 1)
    side = sleeve(branch * bore, branch, 0.6, run * draw.uniform(0.8, 1))
    return np.vstack([sleeve(bore, 1, -run, run), side[..., [2, 0, 1]]])


def _section(webs: tuple[float, ...], draw: Generator) -> np.ndarray:
    """A flange with webs at these shares of its width."""
    height, wall, length = draw.uniform(0.35, 1), draw.uniform(0.05, 0.12), draw.uniform(0.4, 4)
    standing = [box((wall, height, length), (at * (1 - wall), wall, 0)) for at in webs]
    return np.vstack([box((1, wall, length)), *standing])


def _heat_sink(draw: Generator) -> np.ndarray:
    fins, height, length = draw.integers(5, 14), draw.uniform(0.2, 0.7), draw.uniform(0.6, 2)
    wall = draw.uniform(0.2, 0.4) / fins
    standing = [box((wall, height, length), (x, 0.1, 0)) for x in np.linspace(0, 1 - wall, fins)]
    return np.vstack([box((1, 0.1, length)), *standing])


def _chip(draw: Generator) -> np.ndarray:
    pins, width = int(draw.integers(3, 15)), draw.choice([2.5, 2.5, 5.5])
    legs = [box((0.25, 0.1, 2), (n + 0.4, y, -1.3)) for n in range(pins) for y in (-0.1, width)]
    return np.vstack([box((pins, width, draw.uniform(1.1, 1.5))), *legs])


def _handwheel(draw: Generator) -> np.ndarray:
    rim, spokes, hub = draw.uniform(0.07, 0.13), draw.integers(3, 7), draw.uniform(0.15, 0.25)
    turns = np.arange(spokes) * 2 * np.pi / spokes
    paths = [np.outer([hub, 1], (np.cos(turn), np.sin(turn), 0)) for turn in turns]
    arms = [tube(path, (0.6 * rim, 0)) for path in paths]
    return np.vstack([tube(arc(1, 360), (rim, 0)), sleeve(hub / 2, hub, -hub, hub), *arms])


def _link(draw: Generator) -> np.ndarray:
    length, small, high = draw.uniform(4, 10), draw.uniform(0.5, 0.9), draw.uniform(0.5, 1.2)
    eyes = sleeve(0.7, 1, -high, high), small * sleeve(0.65, 1, -high, high) + (length, 0, 0)
    bar = box((length - 0.9 - 0.9 * small, small, high), (0.9, -small / 2, -high / 2))
    return np.vstack([*eyes, bar])


def _eye_bolt(draw: Generator) -> np.ndarray:
    eye, length = draw.uniform(1.9, 2.6), draw.uniform(3, 10)
    ring = tube(arc(eye, 360), (draw.uniform(0.6, 0.8), 0))[..., [0, 2, 1]] + (0, 0, eye + 0.8)
    return np.vstack([ring, sleeve(0, 2, 0, 0.7), sleeve(0, 1, -length, 0)])


FAMILIES: dict[str, Family] = {
    "bushing": _bushing,
    "channel": partial(_section, (0, 1)),
    "chip": _chip,
    "countersunk_screw": partial(_screw, _sunk_head),
    "elbow": _elbow,
    "eye_bolt": _eye_bolt,
    "gear": partial(_toothed, [-1.2, -1.2, 0, 1, 1, 0], (4, 10)),
    "handwheel": _handwheel,
    "heat_sink": _heat_sink,
    "hex_bolt": partial(_screw, _hex_head),
    "link": _link,
    "o_ring": _o_ring,
    "pipe_tee": _pipe_tee,
    "pulley": _pulley,
    "rivet": partial(_screw, _round_head),
    "shaft": _shaft,
    "spring": _spring,
    "sprocket": partial(_toothed, [-1, -0.7, 0.3, 0.9, 0.3, -0.7], (1, 2)),
    "tee_section": partial(_section, (0.5,)),
}
