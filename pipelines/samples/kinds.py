"""The kinds of capture in which it is hard to say where the object ends."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from pipelines.capture.frames import similarity
from pipelines.capture.lens import Lens
from pipelines.samples import objects, props
from pipelines.samples.cameras import turn_table, walk_around
from pipelines.samples.options import Size
from pipelines.samples.scene import Part, Pass, Scene, Shot

Maker = Callable[[np.random.Generator], Part]
Kind = Callable[[np.random.Generator, Size], Scene]

_UPRIGHT = (objects.jug, objects.figure, objects.head, objects.pierced)
_ANY = (*_UPRIGHT, objects.animal, objects.bowl, objects.axe, objects.block)


@dataclass(frozen=True, eq=False)
class _Subject:
    """An object, and points (N, 3) that fill it, by which it is measured."""

    part: Part
    points: np.ndarray

    @property
    def centre(self) -> np.ndarray:
        return (self.points.min(axis=0) + self.points.max(axis=0)) / 2

    @property
    def height(self) -> float:
        return float(self.points[:, 2].max())

    def reach(self, below: float = np.inf) -> float:
        """How far it reaches from the z axis, counting only what lies below this height."""
        return float(np.hypot(*self.points[self.points[:, 2] < below, :2].T).max())


def _subject(rng: np.random.Generator, makers: tuple[Maker, ...]) -> _Subject:
    part = makers[rng.integers(len(makers))](rng)
    nodes = np.mgrid[-0.8:0.8:41j, -0.8:0.8:41j, 0:1.2:41j].reshape(3, -1).T
    return _Subject(part, nodes[part.solid.at(nodes) < 0.015])


def _on_a_support(makers: tuple[Maker, ...], rng: np.random.Generator, size: Size) -> Scene:
    subject = _subject(rng, makers)
    return _scene(rng, subject, [_support(rng, subject)], _shots(rng, subject, size))


def _flat(rng: np.random.Generator, size: Size) -> Scene:
    subject = _subject(rng, (objects.sherd, objects.coin))
    return _scene(rng, subject, [props.table(rng)], _shots(rng, subject, size))


def _turntable(rng: np.random.Generator, size: Size) -> Scene:
    subject = _subject(rng, _ANY)
    plate = props.platform(rng, subject.reach(0.3), rng.uniform(0.06, 0.14), is_round=True)
    shots = _shots(rng, subject, size, path=turn_table, fill=(0.45, 0.65))
    return _scene(rng, subject, [plate], shots)


def _platform(rng: np.random.Generator, size: Size) -> Scene:
    subject, height = _subject(rng, _ANY), rng.uniform(0.06, 0.25)
    platform = props.platform(rng, subject.reach(0.3), height, is_round=rng.random() < 0.4)
    background = [platform, props.table(rng, top=-height)]
    return _scene(rng, subject, background, _shots(rng, subject, size, fill=(0.4, 0.6)))


def _mount(rng: np.random.Generator, size: Size) -> Scene:
    subject = _subject(rng, (objects.head, objects.axe, objects.pierced))
    height = rng.uniform(0.18, 0.35)
    background = [props.mount(rng, height), props.plinth(rng, 0.35, top=-height)]
    shots = _shots(rng, subject, size, fill=(0.5, 0.7), elevations=(0, 25))
    return _scene(rng, subject, background, shots)


def _scale_bar(rng: np.random.Generator, size: Size) -> Scene:
    subject = _subject(rng, (objects.axe, objects.sherd, objects.bowl, objects.jug))
    reach, bearing = subject.reach(0.15), rng.uniform(0, 360)
    background = [
        props.table(rng),
        props.scale_bar(rng, reach, bearing),
        props.colour_chart(rng, reach, bearing + rng.uniform(130, 230)),
    ]
    return _scene(rng, subject, background, _shots(rng, subject, size, fill=(0.45, 0.65)))


def _turned_over(rng: np.random.Generator, size: Size) -> Scene:
    """The mesh has the whole object, and rags of the table on both sides of it."""
    subject = _subject(rng, (objects.axe, objects.block, objects.bowl))
    # Each pass sees what the other's table hid, so neither table fuses with the object.
    table = props.table(rng, top=-0.04)
    lift = subject.height
    flip = similarity(np.diag([1, -1, -1]), (0, 0, lift))
    table_above = replace(table, solid=table.solid.turned("x", 180).moved(z=lift))
    shots = _shots(rng, subject, size, elevations=(20, 45))
    flipped = [Shot(shot.camera.in_frame(flip), shot.camera) for shot in shots[1::2]]
    passes = [Pass([subject.part, table], shots[::2]), Pass([subject.part, table_above], flipped)]
    return Scene(passes, props.room(rng), subject.centre, background_kept=rng.uniform(0.05, 0.25))


def _neighbours(rng: np.random.Generator, size: Size) -> Scene:
    subject = _subject(rng, (objects.jug, objects.head, objects.block, objects.bowl))
    first = rng.uniform(0, 2 * np.pi)
    bearings = [first, first + rng.uniform(2, 4)][: rng.integers(1, 3)]
    background = [props.table(rng), *(_touching(rng, subject, bearing) for bearing in bearings)]
    return _scene(rng, subject, background, _shots(rng, subject, size, elevations=(20, 45)))


def _wall(rng: np.random.Generator, size: Size) -> Scene:
    """Hung on a wall, or standing on a plinth in front of one; seen only from the front."""
    if rng.random() < 0.5:
        subject = _subject(rng, (objects.head, objects.pierced))
        background = [props.wall(rng, subject.points[:, 1].min() + 0.06)]
    else:
        subject = _subject(rng, _UPRIGHT)
        wall = props.wall(rng, -subject.reach() - rng.uniform(0.05, 0.3))
        background = [wall, props.plinth(rng, subject.reach(0.1))]
    shots = _shots(rng, subject, size, path=partial(walk_around, arc=(20, 160)))
    return _scene(rng, subject, background, shots)


def _close_up(rng: np.random.Generator, size: Size) -> Scene:
    subject = _subject(rng, _UPRIGHT)
    shots = _shots(rng, subject, size, fill=(1.15, 1.6))
    return _scene(rng, subject, [_support(rng, subject)], shots)


def _clean(rng: np.random.Generator, size: Size) -> Scene:
    return replace(_on_a_support(_ANY, rng, size), background_kept=0.0)


KINDS: dict[str, Kind] = {
    "thin-legs": partial(_on_a_support, (objects.animal, objects.tripod)),
    "handles": partial(_on_a_support, (objects.jug, objects.jug, objects.pierced)),
    "bowl": partial(_on_a_support, (objects.bowl,)),
    "box": partial(_on_a_support, (objects.block,)),
    "carved-base": partial(_on_a_support, (objects.figure,)),
    "flat": _flat,
    "turntable": _turntable,
    "platform": _platform,
    "mount": _mount,
    "scale-bar": _scale_bar,
    "turned-over": _turned_over,
    "neighbours": _neighbours,
    "wall": _wall,
    "close-up": _close_up,
    "clean": _clean,
}


def _scene(
    rng: np.random.Generator, subject: _Subject, background: list[Part], shots: list[Shot]
) -> Scene:
    return Scene([Pass([subject.part, *background], shots)], props.room(rng), subject.centre)


def _support(rng: np.random.Generator, subject: _Subject) -> Part:
    draw = rng.random()
    if draw < 0.5:
        return props.plinth(rng, subject.reach(0.1))
    return props.table(rng) if draw < 0.85 else props.ground(rng)


def _touching(rng: np.random.Generator, subject: _Subject, bearing: float) -> Part:
    """A smaller object, slid towards the subject until they touch."""
    other = _subject(rng, (objects.jug, objects.block, objects.head, objects.axe))
    scale, way = rng.uniform(0.55, 0.8), np.array([np.cos(bearing), np.sin(bearing), 0])
    offsets = (way * distance for distance in np.arange(1.3, 0, -0.01))
    offset = next(
        o for o in offsets if subject.part.solid.at(other.points * scale + o).min() < -0.02
    )
    return Part(other.part.solid.scaled(scale).moved(*offset), objects.any_material(rng))


def _shots(
    rng: np.random.Generator,
    subject: _Subject,
    size: Size,
    path: Callable[..., list[Shot]] = walk_around,
    fill: tuple[float, float] = (0.6, 0.9),
    elevations: tuple[float, float] | None = None,
) -> list[Shot]:
    """Photos in which the subject spans a share of the frame that lies in the range `fill`."""
    reach = subject.reach()
    is_tall = subject.height > 2 * reach
    lens = _any_lens(rng, size.photo_side, is_tall)
    spans = np.array([2 * reach / lens.width, max(subject.height, 1.4 * reach) / lens.height])
    distance = lens.matrix[0, 0] * spans.max() / rng.uniform(*fill) + reach / 3
    usual = (32, 60) if subject.height < 0.6 * reach else (12, 38)
    rings = tuple(rng.normal(elevations or usual, 3))
    return path(rng, lens, size.photos, subject.centre, min(distance, 5), rings)


def _any_lens(rng: np.random.Generator, side: int, is_portrait: bool) -> Lens:
    """Wide to short tele, in a 3:2 frame; half of them with barrel distortion."""
    width, height = (side * 2 // 3, side) if is_portrait else (side, side * 2 // 3)
    focal = side * rng.uniform(0.85, 1.7)
    if rng.random() < 0.5:
        return Lens.pinhole(width, height, focal)
    x, y = rng.normal((width / 2, height / 2), 0.005 * side)
    return Lens("SIMPLE_RADIAL", width, height, (focal, x, y, rng.uniform(-0.12, -0.02)))
