"""The point cloud that multi-view stereo would leave: only what was seen, with noise and strays."""

import numpy as np

from pipelines.capture.camera import Camera
from pipelines.files.geometry import Geometry
from pipelines.files.labels import UNSURE
from pipelines.projection.surface import unit
from pipelines.samples.parts.sunlight import Light, Model

# Standard deviations, as shares of the object's radius: of every point, and of the strays.
_NOISE, _STRAY_NOISE = 0.002, 0.05
_STRAY_SHARE = 0.003
_FEWEST_SIGHTINGS = 2
# A class with a smaller share of the points is not scored: 200 points of 100,000.
_SMALLEST_CLASS = 0.002


def scan(
    rng: np.random.Generator, model: Model, cameras: list[Camera], light: Light, count: int
) -> tuple[Geometry, np.ndarray]:
    """A coloured cloud of `count` points, and their true classes (count,)."""
    batches: list[tuple[np.ndarray, ...]] = []
    while sum(len(points) for points, *_ in batches) < count:
        batches.append(_seen_points(rng, model, cameras, light, count))
    points, colours, labels = (np.concatenate(each)[:count] for each in zip(*batches, strict=True))
    is_stray = rng.random(count) < _STRAY_SHARE
    noise = model.radius * np.where(is_stray, _STRAY_NOISE, _NOISE)
    is_rare = np.bincount(labels) < _SMALLEST_CLASS * count
    labels[is_stray | is_rare[labels]] = UNSURE
    return Geometry(rng.normal(points, noise[:, None]), colours=colours.astype(np.uint8)), labels


def _seen_points(
    rng: np.random.Generator, model: Model, cameras: list[Camera], light: Light, tries: int
) -> tuple[np.ndarray, ...]:
    """Positions, colours and classes of those among `tries` evenly spread points that are seen."""
    first, second, third = model.corners.transpose(1, 0, 2).astype(float)
    areas = np.linalg.norm(np.cross(second - first, third - first), axis=1)
    faces = rng.choice(len(areas), tries, p=areas / areas.sum())
    weights = rng.dirichlet(np.ones(3), tries)
    points = np.einsum("nc,ncv->nv", weights, model.corners[faces])
    sightings, to_eye = np.zeros(tries, int), np.zeros((tries, 3))
    for index in rng.permutation(len(cameras)):
        wanting = np.flatnonzero(sightings < _FEWEST_SIGHTINGS)
        rays = unit(cameras[index].centre - points[wanting])
        clear = model.is_clear(points[wanting], rays)
        sightings[wanting[clear]] += 1
        to_eye[wanting[clear]] = rays[clear]
    seen = sightings == _FEWEST_SIGHTINGS
    colours = model.colours(faces[seen], weights[seen], to_eye[seen], light)
    return points[seen], colours, model.labels[faces[seen]]
