"""Background: what objects stand on, what lies beside them, and the room. Tops are at z = `top`."""

import numpy as np

from pipelines.samples import paints
from pipelines.samples.objects import SUNK
from pipelines.samples.paints import Paint, any_colour
from pipelines.samples.scene import FLOOR, Part, Room
from pipelines.samples.solids import Solid, box, disc, tube, waves

# Far from the object the grid is coarse, and only a well-rounded edge comes out straight.
_FAR_ROUNDING = 0.08


def plinth(rng: np.random.Generator, reach: float, top: float = 0.0) -> Part:
    """A column or a pillar, somewhat wider than an object that reaches this far from its axis."""
    x, y = reach + rng.uniform(0.06, 0.25, 2)
    shape = disc(x, FLOOR, top) if rng.random() < 0.3 else box((-x, -y, FLOOR), (x, y, top), 0.02)
    return Part(shape, _finish(rng))


def table(rng: np.random.Generator, top: float = 0.0) -> Part:
    x, y = rng.uniform(1.1, 1.9, 2)
    board = box((-x, -y, top - 0.2), (x, y, top), _FAR_ROUNDING)
    return Part(board | disc(0.3, FLOOR, top - 0.1), _finish(rng))


def ground(rng: np.random.Generator) -> Part:
    """Rough earth, which is level only where the object stands."""
    level, bumps = box((-2.1, -2.1, -0.6), (2.1, 2.1, 0), 0.3), waves(rng, 0.7)
    earth = Solid(lambda p: level.distance(p) + 0.025 * bumps(p) * np.hypot(*p[:2]).clip(0, 1) ** 3)
    colour = any_colour(rng, (0.2, 0.5), (0.35, 0.7))
    return Part(earth.roughened(rng, 0.002, 0.1), paints.plain(rng, colour, grain=0.2, size=2.5))


def wall(rng: np.random.Generator, y: float) -> Part:
    """Facing +y."""
    return Part(box((-2.1, y - 0.5, FLOOR), (2.1, y, 2.1), _FAR_ROUNDING), _finish(rng))


def platform(rng: np.random.Generator, reach: float, height: float, is_round: bool) -> Part:
    """A turntable's plate or a block of foam, in a photographer's white, grey or black."""
    x, y = reach + rng.uniform(0.1, 0.3, 2)
    shape = disc(x, -height - SUNK, 0) if is_round else box((-x, -y, -height - SUNK), (x, y, 0))
    return Part(shape, paints.plain(rng, np.full(3, rng.choice([225, 215, 130, 50])), grain=0.04))


def mount(rng: np.random.Generator, height: float) -> Part:
    """A rod on a foot, which reaches from z = -`height` up into the object."""
    rod, foot, thickness = rng.uniform((0.018, 0.15, 0.03), (0.035, 0.26, 0.08))
    bottom, top = -height - SUNK, thickness - height
    square = box((-foot, -foot, bottom), (foot, foot, top))
    base = square if rng.random() < 0.5 else disc(foot, bottom, top)
    metal = paints.plain(rng, np.full(3, rng.choice([35, 60, 170])))
    return Part(base | tube([(0, 0, top, rod), (0, 0, 0.06, rod)]), metal)


def scale_bar(rng: np.random.Generator, reach: float, bearing: float) -> Part:
    squares = np.indices((2, 10)).sum(axis=0) % 2
    colours = np.where(squares[..., None], (235, 235, 230), (28, 28, 30))
    return _card(colours, rng.uniform(0.6, 0.9), 0.1, reach + rng.uniform(0.03, 0.15), bearing)


def colour_chart(rng: np.random.Generator, reach: float, bearing: float) -> Part:
    swatches = np.array([any_colour(rng, (0.5, 0.95), (0.4, 0.95)) for _ in range(24)])
    swatches[-6:] = np.linspace(240, 40, 6)[:, None]
    framed = np.kron(swatches.reshape(4, 6, 3), np.pad(np.ones((8, 8)), 1)[..., None]).clip(25)
    return _card(framed, 0.54, 0.36, reach + rng.uniform(0.03, 0.15), bearing)


def room(rng: np.random.Generator) -> Room:
    """With cabinets and pictures along its walls."""
    finishes = [paints.patina(rng, any_colour(rng), size=4) for _ in range(3)]
    furniture = []
    for index in range(12):
        along, width, bottom, height = rng.uniform((-5, 0.6, FLOOR - 1, 1), (4, 1.8, 0.8, 2.5))
        side = 1 if index % 2 else -1
        corners = np.array(
            [(5.4 * side, along, bottom), (6 * side, along + width, bottom + height)]
        )
        low, high = np.sort(corners[:, [1, 0, 2]] if index % 4 < 2 else corners, axis=0)
        furniture.append((low, high, finishes[index % 3]))
    floor = paints.tiles(rng, any_colour(rng, (0.05, 0.5), (0.3, 0.7)), size=6)
    walls = paints.plain(rng, any_colour(rng, (0, 0.3), (0.5, 0.95)), size=7)
    return Room(floor, walls, furniture)


def _card(colours: np.ndarray, length: float, width: float, away: float, bearing: float) -> Part:
    """A printed card lying `away` from the axis, in the direction `bearing` (degrees)."""
    solid = box((away, -length / 2, -SUNK), (away + width, length / 2, 0.014), 0.004)
    cosine, sine = np.cos(np.radians(bearing)), np.sin(np.radians(bearing))
    outwards, along = np.array([[cosine, sine, 0], [-sine, cosine, 0]])
    chart = paints.printed(away * outwards - length / 2 * along, length * along, width * outwards)
    return Part(solid.turned("z", bearing), paints.patches(colours, chart))


def _finish(rng: np.random.Generator) -> Paint:
    finishes = (paints.plain, paints.stone, paints.wood, paints.tiles)
    return finishes[rng.integers(len(finishes))](rng, any_colour(rng, (0, 0.45), (0.25, 0.92)))
