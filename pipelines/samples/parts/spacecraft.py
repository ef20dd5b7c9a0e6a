"""Spacecraft in metres, with the body along z and the wings along x.

Body, antennas, ring and nozzles draw on the same colours, so that only shape tells them apart.
"""

from dataclasses import dataclass

import numpy as np

from pipelines.samples.parts import finishes
from pipelines.samples.parts.finishes import BLACK, COPPER, GOLD, GREY, SILVER, WHITE, Finish
from pipelines.samples.parts.pieces import Assembly, Shape, ball, block, drum, revolved, rod

CLASSES = ("background", "body", "panel", "antenna", "nozzle", "docking ring")

_CELLS = ((30, 45, 130), (45, 70, 160), (25, 30, 70), (55, 40, 105), (45, 45, 55), (130, 70, 35))


@dataclass(frozen=True)
class Bus:
    """The prism that everything else is fixed to. It stands on z = 0."""

    radius: float  # from the axis to a side
    height: float
    sides: int

    def wall(self, degrees: float) -> np.ndarray:
        """The outward normal (3,) of the side that is nearest to this heading."""
        heading = round(degrees / 360 * self.sides) * 2 * np.pi / self.sides
        return np.array([np.cos(heading), np.sin(heading), 0])

    def on_wall(self, normal: np.ndarray, up: float) -> np.ndarray:
        return normal * self.radius + (0, 0, up * self.height)


def spacecraft(rng: np.random.Generator) -> Assembly:
    craft = Assembly(CLASSES)
    bus = Bus(rng.uniform(0.75, 1.4), rng.uniform(1.5, 3.8), rng.choice([4, 4, 4, 6, 8, 32]))
    skin = _any_finish(rng, (GOLD, GOLD, GOLD, SILVER, WHITE, GREY, BLACK, COPPER))
    craft.add("body", drum(bus.radius, bus.height, bus.sides), skin)
    docks_forward = rng.random() < 0.2
    top = bus.height if docks_forward else _add_payload(craft, rng, bus, skin)
    _add_equipment(craft, rng, bus, skin)
    _add_wings(craft, rng, bus)
    _add_antennas(craft, rng, bus, on_top=top == bus.height and not docks_forward)
    ring_radius = bus.radius * rng.uniform(0.55, 0.9)
    ring = _ring(rng, ring_radius)
    ring = ring.moved((0, 0, top)) if docks_forward else ring.turned("x", 180)
    craft.add("docking ring", ring, _any_finish(rng, (SILVER, SILVER, GREY, WHITE, GOLD, COPPER)))
    _add_nozzles(craft, rng, room=ring_radius)
    return craft


def _any_finish(
    rng: np.random.Generator, colours: tuple = (GOLD, SILVER, WHITE, WHITE, GREY, BLACK)
) -> Finish:
    cover = finishes.foil if rng.random() < 0.5 else finishes.painted
    return cover(rng, rng.choice(colours))


def _add_payload(craft: Assembly, rng: np.random.Generator, bus: Bus, skin: Finish) -> float:
    """Perhaps a second module, a capsule or a telescope. Returns the height of the body's top."""
    radius, length = bus.radius * rng.uniform(0.55, 1), rng.uniform(0.6, 2)
    mouth = radius * rng.uniform(1, 1.25)
    match rng.integers(6):
        case 0:
            payload = drum(radius, length, rng.choice([4, 6, 28]))
        case 1:
            payload = revolved([(radius, 0), (radius * 0.45, length), (0, length)])
        case 2:
            length += 0.7
            payload = revolved([(radius, 0), (mouth, length), (mouth - 0.04, length), (0.2, 0.1)])
        case _:
            return bus.height
    finish = skin if rng.random() < 0.4 else _any_finish(rng)
    craft.add("body", payload.moved((0, 0, bus.height)), finish)
    return bus.height + length


def _add_equipment(craft: Assembly, rng: np.random.Generator, bus: Bus, skin: Finish) -> None:
    """Boxes, sensors, tanks, radiators and booms, which all count as body."""
    palette = [skin, _any_finish(rng), _any_finish(rng), finishes.gridded(rng, SILVER)]
    half_wall = bus.radius * np.tan(np.pi / bus.sides)
    for _ in range(rng.integers(3, 26)):
        width, depth, height = rng.uniform(0.15, 0.7, 3)
        match rng.integers(12):
            case 0 | 1:
                item = drum(width / 3, height, 12)
            case 2:
                item = ball(width / 1.6)
            case 3 | 4:
                item = block(half_wall, bus.height * depth * 0.6, height / 15)
            case 5 if rng.random() < 0.3:
                item = drum(0.025, 4 * height, 6) + block(0.15, 0.15, 0.2).moved((0, 0, 4 * height))
            case _:
                item = block(width, depth, height * 0.6)
        normal = bus.wall(rng.uniform(0, 360))
        item = item.moved((half_wall * rng.uniform(-0.6, 0.6), 0, 0)).aimed(normal)
        place = bus.on_wall(normal, rng.uniform(0.2, 0.9))
        craft.add("body", item.moved(place), palette[rng.integers(len(palette))])


def _add_wings(craft: Assembly, rng: np.random.Generator, bus: Bus) -> None:
    """One to four wings. The yoke that holds a wing counts as panel."""
    cells = finishes.gridded(rng, rng.choice(_CELLS))
    frame = _any_finish(rng, (WHITE, GREY, SILVER, BLACK, GOLD))
    backing = cells if rng.random() < 0.55 else finishes.gridded(rng, rng.choice([WHITE, GREY]))
    gap, width = rng.uniform(0.15, 1.3), rng.uniform(1.1, 2.6)
    leaves = _leaves(rng, gap, width)
    fork = width * rng.choice([0, 0.2, 0.4])
    yoke = rod((0, 0, 0), (gap, fork, 0), 0.035) + rod((0, 0, 0), (gap, -fork, 0), 0.035)
    layers = [(leaves, cells), (leaves.moved((0, 0, -0.02)), backing), (yoke, frame)]
    layouts = [(0,), (0, 180), (0, 180), (0, 180), (0, 180), (0, 90, 180, 270)]
    headings = layouts[rng.integers(len(layouts))]
    twist, droop, up = rng.uniform(0, 360), rng.choice([0, 0, 0, 15, -20]), rng.uniform(0.3, 0.8)
    for heading in headings:
        normal = bus.wall(heading)
        swing = np.degrees(np.arctan2(normal[1], normal[0]))
        for shape, finish in layers:
            wing = shape.turned("x", -twist if heading == 180 else twist).turned("y", droop)
            craft.add("panel", wing.turned("z", swing).moved(bus.on_wall(normal, up)), finish)


def _leaves(rng: np.random.Generator, gap: float, width: float) -> Shape:
    """A wing's plates, from x = `gap` outwards: a row, a row with side leaves, or a round fan."""
    style, count, length = rng.random(), rng.integers(1, 5), rng.uniform(2, 5.5)
    if style < 0.1:
        return drum(width * 0.7, 0.02, 10).moved((gap + width * 0.7, 0, 0))
    pitch = length / count
    leaf = block(pitch - rng.uniform(0.02, 0.1), width, 0.02)
    places = [(gap + (number + 0.5) * pitch, 0.0, 0) for number in range(count)]
    if style < 0.25 and count > 2:
        places += [(places[-2][0], side * (width + 0.05), 0) for side in (-1, 1)]
    return sum((leaf.moved(place) for place in places), rod((gap, 0, 0), places[count - 1], 0.008))


def _add_antennas(craft: Assembly, rng: np.random.Generator, bus: Bus, on_top: bool) -> None:
    """One to three dishes with their masts and feeds, and perhaps a whip."""
    reflector = _any_finish(rng, (WHITE, WHITE, WHITE, SILVER, GREY, GOLD, BLACK))
    fittings = _any_finish(rng)
    mounts = [
        (wall, bus.on_wall(wall, rng.uniform(0.5, 0.95))) for wall in map(bus.wall, (90, 270))
    ]
    mounts += [(np.array([0, 0, 1]), np.array([0, 0, bus.height]))] * on_top
    for index in rng.permutation(len(mounts))[: rng.integers(1, 4)]:
        normal, foot = mounts[index]
        radius, slew = rng.uniform(0.4, 1.3), rng.uniform(0, 1.3)
        aim = normal * np.cos(slew) + np.sin(slew) * np.add((0, 0, 1), rng.normal(0, 0.3, 3))
        hub = foot + normal * (radius * np.sin(slew) + rng.uniform(0.15, 0.8))
        dish, feed = _dish(rng, radius)
        craft.add("antenna", dish.aimed(aim).moved(hub), reflector)
        craft.add("antenna", feed.aimed(aim).moved(hub) + rod(foot, hub, 0.05), fittings)
    if rng.random() < 0.3:
        foot = bus.on_wall(bus.wall(rng.uniform(0, 360)), 1)
        craft.add("antenna", rod(foot, foot * rng.uniform(1.3, 1.6), 0.02), fittings)


def _dish(rng: np.random.Generator, radius: float) -> tuple[Shape, Shape]:
    """A reflector that opens along z, and its feed on a stalk or on struts."""
    steps, depth = np.linspace(0, 1, 8), radius * rng.uniform(0.15, 0.45)
    focus = (0, 0, depth + radius * rng.uniform(0.2, 0.6))
    feed = drum(radius * rng.uniform(0.06, 0.15), radius * rng.uniform(0.05, 0.25), 12).moved(focus)
    struts = rng.choice([1, 3, 4])
    strut = rod((0, 0, 0) if struts == 1 else (0.9 * radius, 0, 0.81 * depth), focus, 0.02)
    feed = sum((strut.turned("z", 360 * number / struts) for number in range(struts)), feed)
    return revolved(np.column_stack([radius * steps, depth * steps**2])), feed


def _ring(rng: np.random.Generator, radius: float) -> Shape:
    """A short, perhaps tapering tube with a flange, standing on the origin."""
    height, top = rng.uniform(0.18, 0.45), radius * rng.uniform(0.85, 1)
    lip, wall = top + rng.uniform(0.01, 0.07), rng.uniform(0.04, 0.1)
    outside = [(radius, 0), (top, height - 0.04), (lip, height - 0.04), (lip, height)]
    return revolved([*outside, (top - wall, height), (radius - wall, 0)], 36)


def _add_nozzles(craft: Assembly, rng: np.random.Generator, room: float) -> None:
    """One bell or a cluster, under the body and within `room` of its axis."""
    count = rng.choice([1, 1, 1, 1, 2, 3, 4]) if room > 0.65 else 1
    mouth = min(room * rng.uniform(0.4, 0.65), 0.55) if count == 1 else room * 0.27
    length, flare = 0.3 + mouth * rng.uniform(1.2, 2.2), np.linspace(0, 1, 7)
    radii = mouth * (0.25 + 0.75 * flare ** rng.uniform(0.55, 1))
    profile = [(0.4 * mouth, 0), *zip(radii, -length * (0.2 + 0.8 * flare), strict=True)]
    bell = revolved(profile, 20).moved((0 if count == 1 else room * 0.45, 0, 0))
    finish = finishes.painted(rng, rng.choice([BLACK, GREY, GREY, SILVER, COPPER, GOLD, WHITE]))
    for number in range(count):
        craft.add("nozzle", bell.turned("z", 360 * number / count), finish)
