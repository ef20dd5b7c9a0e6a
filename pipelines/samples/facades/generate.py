"""A facade's photo, its specs, its depth and its truth."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from pipelines.samples.facades.kinds import KINDS, MARKER_SIDE, set_up
from pipelines.samples.facades.street import Face, Shot, develop, render, trace

USUAL_SIDE = 2048
_SEGMENTS, _KNOWN_LENGTH, _RECTANGLE = 12, 2.0, (1.5, 2.0)
# Standard deviations: of a click, in pixels, and of a point from its plane, in metres.
_CLICK, _RELIEF = 0.5, 0.01
_MOST_DEPTH = 35
_FEWEST_SPOTS = 40
# Nobody measures a wall that is seen more nearly edge on than this.
_LEAST_GLANCE = np.radians(10)


@dataclass(frozen=True)
class Surveyor:
    """Picks points that can be seen, and clicks them as a person would."""

    rng: np.random.Generator
    shot: Shot
    faces: dict[str, Face]

    def spots(self, name: str) -> np.ndarray:
        """(N, 2) in the face's own metres."""
        flat = self.rng.uniform(0, self.faces[name].size, (3000, 2))
        return flat[self.sees(self.faces[name].at(flat))]

    def sees(self, points: np.ndarray) -> np.ndarray:
        depths = (points - self.shot.place) @ self.shot.axes[2]
        rays = (points - self.shot.place) / depths[..., None]
        first = np.min([trace(self.shot, face, rays)[0] for face in self.faces.values()], axis=0)
        shares = self.shot.project(points) / self.shot.size
        is_framed = np.all(abs(shares - 0.5) < 0.48, axis=-1) & (np.linalg.norm(rays, axis=-1) < 2)
        return is_framed & (depths > 1) & (depths < np.minimum(first + 0.02, _MOST_DEPTH))

    def click(self, points: np.ndarray) -> list:
        pixels = self.shot.project(points)
        return (pixels + self.rng.normal(0, _CLICK, pixels.shape)).round(1).tolist()

    def span(self, name: str, ends: np.ndarray) -> tuple[list, float]:
        """The clicks and the true length, for ends (2, 2) that lie a little off the face."""
        face = self.faces[name]
        points = face.at(ends) + self.rng.normal(0, _RELIEF, (2, 1)) * face.normal
        return self.click(points), round(float(np.linalg.norm(points[1] - points[0])), 4)

    def place(self, shape: np.ndarray) -> np.ndarray:
        """A `shape` (N, 2), moved to where all of it is seen on the wall."""
        placed = self.spots("wall")[:, None] + shape
        is_on = np.all((placed > 0) & (placed < self.faces["wall"].size), axis=(1, 2))
        return placed[np.argmax(is_on & self.sees(self.faces["wall"].at(placed)).all(axis=1))]

    def edge(self, start: np.ndarray, end: np.ndarray) -> list:
        points = np.linspace(start, end, 200)
        seen = points[self.sees(points)]
        return self.click(seen[[0, -1]]) if len(seen) > _FEWEST_SPOTS else []


def write_facade(folder: Path, kind: str, seed: int, side: int = USUAL_SIDE) -> None:
    """`length.json`, `rectangle.json`, and `marker.json` or `parallels.json` where they suit."""
    rng = np.random.default_rng([seed, *kind.encode()])
    while True:
        shot, faces = set_up(rng, KINDS[kind], side)
        if len((surveyor := Surveyor(rng, shot, faces)).spots("wall")) > 6 * _FEWEST_SPOTS:
            break
    picture, depth = render(shot, list(faces.values()))
    folder.mkdir(parents=True, exist_ok=True)
    clutter = KINDS[kind].clutter
    Image.fromarray(develop(rng, picture, clutter)).save(folder / "photo.jpg", quality=92)
    np.save(folder / "depth.npy", depth)
    planes = _adjoining(surveyor) if KINDS[kind].measures_adjoining else []
    segments, truth = _segments(surveyor, ["wall", *(plane["name"] for plane in planes)])
    common = {"unit": "m", "focal_px": round(shot.focal, 1), "segments": segments}
    common |= {"planes": planes} if planes else {}
    specs = {name: common | own for name, own in _references(surveyor, kind).items()}
    for name, content in (specs | {"truth": truth}).items():
        (folder / f"{name}.json").write_text(json.dumps(content))


def _segments(surveyor: Surveyor, planes: list[str]) -> tuple[list[dict], dict[str, float]]:
    segments, truth = [], {}
    for number in range(_SEGMENTS):
        name, plane = f"s{number + 1}", planes[number % len(planes)]
        start, *others = surveyor.spots(plane)
        end = next((spot for spot in others if np.linalg.norm(spot - start) > 1.5), others[0])
        points, truth[name] = surveyor.span(plane, np.array([start, end]))
        segments.append({"name": name, "points": points})
        if plane != "wall":
            segments[-1]["plane"] = plane
    return segments, truth


def _references(surveyor: Surveyor, kind: str) -> dict[str, dict[str, Any]]:
    wall, turn = surveyor.faces["wall"], surveyor.rng.uniform(0, np.pi)
    ends = surveyor.place(_KNOWN_LENGTH * np.array([[0, 0], [np.cos(turn), np.sin(turn)]]))
    length = dict(zip(("points", "length"), surveyor.span("wall", ends), strict=True))
    box = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    corners = surveyor.click(wall.at(surveyor.place(box * _RECTANGLE)))
    rectangle = {"points": corners, "width": _RECTANGLE[0], "height": _RECTANGLE[1]}
    specs: dict[str, dict[str, Any]] = {
        "length": {"reference": length},
        "rectangle": {"reference": rectangle},
    }
    if "marker" in surveyor.faces:
        specs["marker"] = {"reference": {"marker": MARKER_SIDE}}
    if kind == "blank":
        sides = wall.at(surveyor.place(box * [6, 4]))[[[[0, 1], [3, 2]], [[0, 3], [1, 2]]], :]
        specs["parallels"] = {"reference": length, "parallels": surveyor.click(sides)}
    return specs


def _adjoining(surveyor: Surveyor) -> list[dict[str, Any]]:
    wall = surveyor.faces["wall"]
    top, foot, far = wall.at(np.array([[0, 0], [0, 1], [1, 1]]) * wall.size)
    planes = [
        {"name": "side", "kind": "wall", "edge": surveyor.edge(top, foot)},
        {"name": "ground", "kind": "ground", "edge": surveyor.edge(foot, far)},
    ]
    side, eye = surveyor.faces["side"], surveyor.shot.place
    if abs(side.normal @ eye) < np.sin(_LEAST_GLANCE) * np.linalg.norm(eye):
        del planes[0]
    return [p for p in planes if p["edge"] and len(surveyor.spots(str(p["name"]))) > _FEWEST_SPOTS]
