"""Things that museums photograph, varied by a generator. Each stands on z = 0."""

import numpy as np

from pipelines.samples import paints
from pipelines.samples.paints import Paint, any_colour
from pipelines.samples.scene import Part
from pipelines.samples.solids import Solid, ball, blend, box, disc, lathe, slab, tube

# How far a thing sinks into what it stands on: about a cell of the grid, so that the two fuse.
SUNK = 0.012


def animal(rng: np.random.Generator) -> Part:
    back, half, girth, leg, neck = rng.uniform(
        (0.40, 0.20, 0.085, 0.018, 0.12), (0.55, 0.30, 0.12, 0.026, 0.3)
    )
    brow = np.array([half + 0.13, 0, back + neck, 0.055])
    muzzle = np.add(brow, (0.14, 0, -0.07, -0.025))
    limbs = [
        tube([(-half, 0, back, girth), (0, 0, back - 0.02, 0.95 * girth), (half, 0, back, girth)]),
        tube(np.array([(half, 0, back, 0.8 * girth), brow, muzzle])),
        tube([np.add(brow, (0, 0.03, 0, -0.03)), np.add(brow, (-0.06, 0.08, 0.14, -0.04))]),
        tube([(-half, 0, back, 0.03), (-half - 0.17, 0, back, 0.02), (-half - 0.2, 0, 0.25, 0.02)]),
    ]
    body = blend(*limbs, fillet=0.04).mirrored(1)
    legs = [
        tube(
            [
                (x, y, back, 0.055),
                (x + rng.normal(0, 0.04), y, back / 2, leg),
                (x + rng.normal(0, 0.06), 1.2 * y, 0, leg),
            ]
        )
        for x in (-half, half)
        for y in (-0.07, 0.07)
    ]
    return _object(rng, blend(body, *legs, fillet=0.03))


def tripod(rng: np.random.Generator) -> Part:
    """A cauldron on three legs, with two loops on its rim."""
    radius, rim, leg = rng.uniform((0.27, 0.6, 0.019), (0.36, 0.8, 0.03))
    pot = (ball(radius) - ball(radius - 0.035)) & box((-1, -1, -1), (1, 1, 0))
    loop = _ring(0.07, 0.018).turned("y", 90).moved(x=radius - 0.017, z=0.04).mirrored(0)
    rod = tube([(0.75 * radius, 0, rim - 0.62 * radius, 0.03), (1.05 * radius, 0, 0, leg)])
    legs = [rod.turned("z", angle) for angle in (30, 150, 270)]
    return _object(rng, blend((pot | loop).moved(z=rim), *legs, fillet=0.02))


def jug(rng: np.random.Generator) -> Part:
    """With one handle or two."""
    height, foot, belly, neck, reach, grip = rng.uniform(
        (0.75, 0.11, 0.22, 0.08, 0.06, 0.018), (1.0, 0.2, 0.33, 0.17, 0.16, 0.03)
    )
    radii = [0, foot, foot, 0.85 * foot, belly, belly, neck, neck, neck + 0.06, neck + 0.03]
    levels = np.array([0, 0, 0.04, 0.08, 0.3, 0.55, 0.73, 0.88, 0.98, 1.02, 0.9, 0.75, 0.75])
    profile = np.column_stack([[*radii, neck - 0.04, neck - 0.04, 0], levels * height - SUNK])
    out = belly + reach
    knots = [(neck, 0.85), (out, 0.93), (out + 0.02, 0.65), (belly - 0.03, 0.45)]
    handle = tube([(x, 0, z * height, grip) for x, z in knots], smooth=True)
    handles = handle.mirrored(0) if rng.random() < 0.5 else handle
    return _pottery(rng, blend(lathe(profile), handles, fillet=0.02), height)


def pierced(rng: np.random.Generator) -> Part:
    """An upright, rounded stone with holes right through it."""
    radii = rng.uniform((0.3, 0.09, 0.4), (0.45, 0.15, 0.5))
    stone = ball(radii).moved(z=0.85 * radii[2])
    for z in np.linspace(0.1, 1.7, int(rng.integers(3, 5)))[1:-1] * radii[2]:
        x, bore = rng.uniform((-0.08, 0.07), (0.08, 0.11))
        stone -= tube([(x, -1, z, bore), (x, 1, z, bore)])
    return _object(rng, stone.roughened(rng, 0.006, 0.4) & box((-1, -1, -SUNK), (1, 1, 2)))


def bowl(rng: np.random.Generator) -> Part:
    """From a dish to a deep bowl, on a foot or a stem."""
    rim, depth, foot = rng.uniform((0.4, 0.14, 0.12), (0.52, 0.42, 0.22))
    stem = rng.uniform(0.15, 0.3) if rng.random() < 0.3 else 0.04
    waist, top = foot * (0.4 if stem > 0.1 else 0.95), stem + depth
    outside = [(0, 0), (foot, 0), (foot, 0.03), (waist, 0.035), (waist, stem)]
    wall = [(0.8 * rim, stem + 0.25 * depth), (rim, top), (rim - 0.015, top + 0.02)]
    inside = [(rim - 0.045, top), (0.76 * rim, stem + 0.25 * depth + 0.04), (waist, stem + 0.05)]
    profile = [*outside, *wall, *inside, (0, stem + 0.05)]
    return _pottery(rng, lathe(profile).moved(z=-SUNK), top + 0.02)


def sherd(rng: np.random.Generator) -> Part:
    """A broken piece of a large pot, lying with its hollow side down."""
    corners = int(rng.integers(5, 9))
    angles = (np.arange(corners) + rng.uniform(-0.3, 0.3, corners)) * 2 * np.pi / corners
    reach = rng.uniform(0.33, 0.55, corners)
    outline = np.column_stack([np.cos(angles), np.sin(angles)]) * reach[:, None]
    pot, wall = rng.uniform((1.5, 0.04), (4.0, 0.07))
    outer, inner = (ball(r).moved(z=-np.sqrt(pot**2 - 0.42**2) - SUNK) for r in (pot + wall, pot))
    # No camera sees far under it, so a mesh has no hollow there.
    hollow = inner - slab(0.8 * outline, -1, 1)
    return _object(rng, ((outer - hollow) & slab(outline, -0.1, 1)).roughened(rng, 0.002, 0.15))


def coin(rng: np.random.Generator) -> Part:
    radius, top = rng.uniform((0.4, 0.04), (0.5, 0.07))
    head = ball((0.2, 0.16, 0.025)).roughened(rng, 0.005, 0.12).moved(z=top)
    rim = _ring(radius - 0.035, 0.018).moved(z=top - 0.005)
    flan = blend(disc(radius, -SUNK, top), head, rim, fillet=0.01).roughened(rng, 0.003, 0.6)
    return Part(flan, paints.patina(rng, any_colour(rng)), is_object=True)


def block(rng: np.random.Generator) -> Part:
    """A brick, a stela or a casket with a lid: shaped much like what it stands on."""
    shapes = [(0.42, 0.22, 0.2), (0.32, 0.09, 0.9), (0.4, 0.27, 0.45), (0.28, 0.28, 0.55)]
    x, y, z = shapes[rng.integers(len(shapes))] * rng.uniform(0.85, 1.15, 3)
    solid = box((-x, -y, -SUNK), (x, y, z), rng.uniform(0.01, 0.03))
    if rng.random() < 0.5:
        solid |= box((-x - 0.03, -y - 0.03, z - 0.07), (x + 0.03, y + 0.03, z + 0.01))
    panel = box((-0.7 * x, y - 0.018, 0.2 * z), (0.7 * x, y + 0.1, 0.65 * z)).mirrored(1)
    return _object(rng, (solid - panel).roughened(rng, 0.0015, 0.3))


def figure(rng: np.random.Generator) -> Part:
    """A draped figure, carved in one piece with its base."""
    base, width, hem, lean = rng.uniform((0.05, 0.18, 0.11, -0.04), (0.14, 0.25, 0.16, 0.04))
    robe = tube([(0, 0, 0.1, hem), (lean, 0, 0.5, 0.1), (0, 0, 0.7, 0.115)]).scaled((1, 0.8, 1))
    head = tube([(0, 0, 0.78, 0.04), (0, 0.01, 0.9, 0.062), (0, 0, 0.94, 0.07)])
    arms = [
        tube(
            [
                (0.11 * side, 0, 0.74, 0.042),
                (0.19 * side, 0.02, 0.58, 0.033),
                (side * rng.uniform(0.05, 0.25), *rng.uniform((0.12, 0.45), (0.2, 0.8)), 0.026),
            ]
        )
        for side in (-1, 1)
    ]
    folds = robe.scaled((1, 1, 0.2)).roughened(rng, 0.0015, 0.1).scaled((1, 1, 5))
    body = blend(folds, robe, head, *arms, fillet=0.025) & box((-1, -1, 0), (1, 1, 2))
    square = box((-width, -0.85 * width, -SUNK), (width, 0.85 * width, base))
    return _object(rng, body | (square if rng.random() < 0.6 else disc(width, -SUNK, base)))


def head(rng: np.random.Generator) -> Part:
    """A head broken off at the neck."""
    skull = rng.uniform((0.22, 0.26, 0.28), (0.27, 0.3, 0.34))
    front = skull[1]
    features = [
        ball(skull).moved(z=0.58),
        ball((0.17, 0.18, 0.2)).moved(y=0.08, z=0.4),
        tube([(0, front - 0.03, 0.58, 0.025), (0, front + 0.02, 0.45, 0.04)]),
        ball((0.025, 0.045, 0.07)).moved(x=skull[0], z=0.52),
        disc(rng.uniform(0.13, 0.17), -SUNK, 0.4),
    ]
    eyes = ball((0.06, 0.04, 0.035)).moved(x=0.095, y=front - 0.005, z=0.56)
    return _object(rng, (blend(*features, fillet=0.04) - eyes).mirrored(0))


def axe(rng: np.random.Generator) -> Part:
    """A knapped stone lying on its side."""
    radii = rng.uniform((0.42, 0.2, 0.1), (0.55, 0.3, 0.17))
    butt = ball(radii * (0.6, 1.15, 1.2)).moved(x=0.3 * radii[0])
    stone = blend(ball(radii), butt, fillet=0.03).roughened(rng, 0.005, 0.25)
    return _object(rng, stone.moved(z=1.2 * radii[2] - 2 * SUNK))


def any_material(rng: np.random.Generator) -> Paint:
    materials = (paints.stone, paints.patina, paints.patina, paints.wood)
    return materials[rng.integers(len(materials))](rng, any_colour(rng))


def _object(rng: np.random.Generator, solid: Solid) -> Part:
    return Part(solid.turned("z", rng.uniform(0, 360)), any_material(rng), is_object=True)


def _pottery(rng: np.random.Generator, solid: Solid, height: float) -> Part:
    if rng.random() < 0.5:
        return _object(rng, solid)
    ground, ink = any_colour(rng, value=(0.7, 0.95)), any_colour(rng, (0.4, 0.8), (0.15, 0.55))
    return Part(solid, paints.glaze(rng, ground, ink, any_colour(rng), height), is_object=True)


def _ring(radius: float, thickness: float) -> Solid:
    angles = np.linspace(0, 2 * np.pi, 25)
    return tube([(radius * np.cos(a), radius * np.sin(a), 0, thickness) for a in angles])
