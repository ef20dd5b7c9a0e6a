"""Objects with parts that are not spacecraft, each a few units across.

Their parts touch or run into one another, and often share a colour.
"""

import numpy as np

from pipelines.samples.paints import any_colour
from pipelines.samples.parts.finishes import Finish, painted
from pipelines.samples.parts.pieces import Assembly, ball, block, drum, hoop, revolved, rod


def aircraft(rng: np.random.Generator) -> Assembly:
    plane = Assembly(("background", "fuselage", "wing", "tail", "engine"))
    hull, wing, tail, engine = _finishes(rng, 4)
    radius, span, sweep = rng.uniform((0.4, 3, 5), (0.6, 4.5, 30))
    outline = [(0, -4), (0.4, -3.8), (1, -2), (1, 2.6), (0.75, 3.4), (0.35, 3.85), (0, 4)]
    plane.add("fuselage", revolved(np.multiply(outline, (radius, 1))).aimed((0, 1, 0)), hull)
    blade = revolved([(0.7, 0), (0.3, span), (0, span)], 12, (1, 0.12))
    fin = revolved([(0.5, 0), (0.22, 1.5), (0, 1.5)], 12, (1, 0.12))
    plane.add("tail", fin.turned("z", 90).turned("x", 20).moved((0, -3.1, 0)), tail)
    pod = revolved([(0, -0.6), (0.2, -0.4), (0.3, 0), (0.28, 0.5), (0.22, 0.5), (0, 0.2)])
    for side in (-1, 1):
        along = np.array([side, -np.tan(np.radians(sweep)), 0.06])
        plane.add("wing", blade.aimed(along).moved((0, 0.5, 0)), wing)
        plane.add("tail", fin.aimed(along).moved((0, -3.3, 0)), tail)
        plane.add("engine", pod.aimed((0, 1, 0)).moved(1.5 * along + (0, 0.9, -0.33)), engine)
    return plane


def chair(rng: np.random.Generator) -> Assembly:
    seat = Assembly(("background", "seat", "back", "leg", "arm"))
    cushion, back, legs, arms = _finishes(rng, 4)
    half, height, lean, splay = rng.uniform((0.9, 1.6, 0, 1), (1.2, 2.2, 15, 1.25))
    seat.add("seat", block(2 * half, 2 * half, rng.uniform(0.12, 0.35)), cushion)
    slats = rng.choice([1, 3, 5])
    slat = block(2 * half / (2 * slats - 1), 0.1, height)
    rail = block(2 * half, 0.16, 0.35).moved((0, 0, height))
    offsets = (np.arange(slats) - (slats - 1) / 2) * 4 * half / (2 * slats - 1)
    rest = sum((slat.moved((x, 0, 0)) for x in offsets), rail)
    seat.add("back", rest.turned("x", lean).moved((0, 0.1 - half, 0.1)), back)
    for x in (0.1 - half, half - 0.1):
        for y in (0.1 - half, half - 0.1):
            seat.add("leg", rod((x, y, 0), (x * splay, y * splay, -1.9), 0.08, 12), legs)
        elbow = (x, half - 0.3, 1)
        arm = rod((x, half - 0.3, 0), elbow, 0.06, 12) + rod(elbow, (x, -half, 1), 0.08, 4)
        seat.add("arm", arm, arms)
    return seat


def teapot(rng: np.random.Generator) -> Assembly:
    pot = Assembly(("background", "pot", "lid", "handle", "spout"))
    belly, lid, handle, spout = _finishes(rng, 4)
    radius, height, neck = rng.uniform((1.2, 1.6, 0.55), (1.6, 2.4, 0.8))
    steps = np.linspace(0, 1, 12)
    wall = np.column_stack([neck + (radius - neck) * np.sin(np.pi * steps) ** 0.7, height * steps])
    pot.add("pot", revolved([(0, 0), *wall]), belly)
    cap = revolved([(neck + 0.05, 0), (0.7 * neck, 0.18), (0, 0.28)]) + ball(0.16).moved(
        (0, 0, 0.4)
    )
    pot.add("lid", cap.moved((0, 0, height)), lid)
    loop = hoop(0.3 * height, rng.uniform(0.07, 0.13)).turned("x", 90)
    pot.add("handle", loop.moved((-radius - 0.1, 0, height / 2)), handle)
    tube = revolved([(0.38, 0), (0.22, 0.9), (0.13, 1.7)]).aimed((1, 0, rng.uniform(0.6, 1.2)))
    pot.add("spout", tube.moved((radius - 0.4, 0, 0.35 * height)), spout)
    return pot


def valve(rng: np.random.Generator) -> Assembly:
    gate = Assembly(("background", "housing", "flange", "bolt", "stem", "handwheel"))
    housing, flanges, bolts, stem, wheel = _finishes(rng, 5)
    bore, reach, top, rim = rng.uniform((0.45, 1.2, 2.3, 0.7), (0.65, 1.7, 3, 1.1))
    pipe = revolved([(bore, -reach), (bore, reach)]).aimed((1, 0, 0))
    gate.add("housing", pipe + ball(1.5 * bore) + drum(0.8 * bore, 1.5), housing)
    plate = revolved([(bore, 0), (bore + 0.5, 0), (bore + 0.5, 0.2), (bore, 0.2), (bore, 0)])
    count = rng.choice([4, 6, 8])
    bolt = drum(0.11, 0.5, 6).moved((bore + 0.3, 0, -0.15))
    for side in (-1, 1):
        axis = np.array([side, 0, 0])
        gate.add("flange", plate.aimed(axis).moved(reach * axis), flanges)
        for turn in np.arange(count) * 360 / count:
            gate.add("bolt", bolt.turned("z", turn).aimed(axis).moved(reach * axis), bolts)
    gate.add("stem", rod((0, 0, 1.5), (0, 0, top), 0.1, 12), stem)
    spokes = (rod((0, 0, 0), (rim, 0, 0), 0.05).turned("z", turn) for turn in range(0, 360, 72))
    gate.add("handwheel", sum(spokes, hoop(rim, 0.09)).moved((0, 0, top)), wheel)
    return gate


def _finishes(rng: np.random.Generator, count: int) -> list[Finish]:
    """One for each part, from only two colours."""
    palette = [painted(rng, any_colour(rng, value=(0.5, 0.95))) for _ in range(2)]
    return [palette[index] for index in rng.integers(2, size=count)]
