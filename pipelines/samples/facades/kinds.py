"""The kinds of facade, and setting one up."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from pipelines.samples.facades.faces import paint_face, paint_marker
from pipelines.samples.facades.street import Face, Shot

MARKER_SIDE = 0.6
_GROUND_REACH = 22
_DOWN = np.array([0.0, 1.0, 0.0])


@dataclass(frozen=True)
class Kind:
    # How far the camera is turned from the wall's normal, in degrees.
    yaws: tuple[float, float] = (5, 45)
    finishes: tuple[str, ...] = ("brick", "ashlar", "plaster")
    side_finishes: tuple[str, ...] = ("brick", "ashlar", "plaster")
    # Where the camera looks, in metres short of the wall's corner.
    aims: tuple[float, float] = (3, 10)
    clutter: int = 15
    distortions: tuple[float, float] = (-0.01, 0.02)
    is_cropped: bool = False
    has_marker: bool = False
    measures_adjoining: bool = False


KINDS = {
    "plain": Kind(),
    "frontal": Kind(yaws=(0, 4)),
    "oblique": Kind(yaws=(50, 68)),
    "two-walls": Kind((25, 50), ("plaster",), ("brick",), aims=(-1, 2)),
    "cluttered": Kind(clutter=400),
    "distorted": Kind(distortions=(0.08, 0.25)),
    "cropped": Kind(is_cropped=True),
    "marker": Kind(aims=(6, 10), clutter=0, has_marker=True),
    "adjoining": Kind((25, 50), aims=(0, 2), measures_adjoining=True),
    "blank": Kind(
        finishes=("blank",), side_finishes=("blank",), aims=(12, 14), clutter=3, has_marker=True
    ),
}


def set_up(rng: np.random.Generator, kind: Kind, side: int) -> tuple[Shot, dict[str, Face]]:
    """The camera, and "wall", "side", "ground" and perhaps "marker". The corner is the origin."""
    yaw, hand = np.radians(rng.uniform(*kind.yaws)), rng.choice([-1, 1])
    # From beyond the corner one sees the building's side, and from before it a wing.
    is_wing = rng.random() < 0.5
    turn = np.radians(rng.choice([90 + rng.normal(0, 0.4), rng.uniform(65, 115)], p=[0.7, 0.3]))
    away = np.array([hand * np.cos(turn), 0, np.sin(turn) * (-1 if is_wing else 1)])
    height, is_blank = rng.uniform(8, 13), kind.finishes == ("blank",)
    height *= 1 + 2 * is_blank
    faces = {
        "wall": _wall(rng, np.array([-hand, 0.0, 0.0]), (28, height), rng.choice(kind.finishes)),
        "side": _wall(rng, away, (9, height), rng.choice(kind.side_finishes)),
        "ground": _ground(rng, "blank" if is_blank or rng.random() < 0.5 else "slabs"),
    }
    # One photographer in five holds the camera level.
    eye = -rng.uniform(1.5, 1.9)
    rise = eye + rng.normal(0, 0.1) if rng.random() < 0.2 else -rng.uniform(2.5, 5)
    target = np.array([-hand * rng.uniform(*kind.aims), rise, 0])
    zoom = rng.uniform(0.7, 1.4)
    back = np.array([hand * np.sin(yaw) * (-1 if is_wing else 1), 0, -np.cos(yaw)])
    place = target * [1, 0, 1] + rng.uniform(13, 19) * zoom * back + eye * _DOWN
    if kind.has_marker:
        faces["marker"] = _marker(rng, target * [1, 0, 0] + [rng.uniform(-2, 0), -2.5, -0.002])
    size = np.array([side, side * 2 // 3])
    centre = size / 2 + rng.normal(0, 0.004 * side, 2)
    axes, distortion = _aimed(target - place, rng.normal(0, 0.02)), rng.uniform(*kind.distortions)
    shot = Shot(place, axes, (side, side * 2 // 3), zoom * side, centre, distortion)
    if kind.is_cropped:
        kept = (size * rng.uniform(0.6, 0.85, 2)).astype(int)
        shot = replace(shot, size=tuple(kept.tolist()), centre=centre - rng.uniform(0, size - kept))
    return shot, faces


def _wall(rng: np.random.Generator, along: np.ndarray, size: tuple, finish: str) -> Face:
    return Face(-size[1] * _DOWN, np.array([along, _DOWN]), size, paint_face(rng, size, finish))


def _ground(rng: np.random.Generator, finish: str) -> Face:
    """It falls a little towards the wall or away from it."""
    slope = np.radians(rng.normal(0, 0.4))
    axes = np.array([[1, 0, 0], [0, np.sin(slope), -np.cos(slope)]])
    size = 2 * _GROUND_REACH, 1.5 * _GROUND_REACH
    return Face(
        np.array([-1, -0.5]) * _GROUND_REACH @ axes, axes, size, paint_face(rng, size, finish)
    )


def _marker(rng: np.random.Generator, corner: np.ndarray) -> Face:
    picture, paper = paint_marker(int(rng.integers(50)))
    axes = cv2.Rodrigues(np.array([0, 0, rng.normal(0, 0.1)]))[0][:2]
    return Face(corner, axes, (paper * MARKER_SIDE,) * 2, cv2.GaussianBlur(picture, (0, 0), 1.5))


def _aimed(forward: np.ndarray, roll: float) -> np.ndarray:
    right = np.cross(_DOWN, forward)
    axes = np.array([right, np.cross(forward, right), forward])
    axes /= np.linalg.norm(axes, axis=1, keepdims=True)
    return cv2.Rodrigues(np.array([0, 0, roll]))[0] @ axes
