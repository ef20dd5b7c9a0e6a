"""Where the photographer stood, and the COLMAP model that records it."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pycolmap
from scipy.spatial.transform import Rotation

from pipelines.capture.camera import Camera
from pipelines.capture.frames import similarity
from pipelines.capture.lens import Lens
from pipelines.samples.scene import Shot
from pipelines.samples.surface import direction


def look_at(lens: Lens, eye: np.ndarray, target: np.ndarray, roll: float = 0.0) -> Camera:
    """A camera with z up in its photo, then rolled by `roll` degrees."""
    forward = (target - eye) / np.linalg.norm(target - eye)
    right = np.cross(forward, (0, 0, 1))
    right /= np.linalg.norm(right)
    level = np.stack([right, np.cross(forward, right), forward])
    rotation = Rotation.from_euler("z", roll, degrees=True).as_matrix() @ level
    return Camera(lens, rotation, -rotation @ eye)


def walk_around(
    rng: np.random.Generator,
    lens: Lens,
    count: int,
    target: np.ndarray,
    distance: float,
    elevations: tuple[float, ...],
    arc: tuple[float, float] = (0, 360),
) -> list[Shot]:
    """Hand-held photos along an arc, once at each elevation. Angles are in degrees."""
    [rng] = rng.spawn(1)  # The caller's later draws must not depend on `count`.
    azimuth, elevation = _rings(count, elevations, arc) + rng.normal(0, 0.04, (2, count))
    eyes = target + direction(azimuth, elevation) * distance * rng.uniform(0.93, 1.07, (count, 1))
    aims = target + rng.normal(0, 0.012 * distance, (count, 3))
    rolls = rng.normal(0, 1.5, count)
    cameras = [look_at(lens, *stance) for stance in zip(eyes, aims, rolls, strict=True)]
    return [Shot(camera, camera) for camera in cameras]


def turn_table(
    rng: np.random.Generator,
    lens: Lens,
    count: int,
    target: np.ndarray,
    distance: float,
    elevations: tuple[float, ...],
) -> list[Shot]:
    """Photos from a tripod of an object that turns about z, while the room stands still."""
    spins, elevation = _rings(count, elevations, (0, 360))
    aim = target + rng.normal(0, 0.015 * distance, 3)
    eyes = target + direction(np.zeros(count), elevation) * distance
    tripods = [look_at(lens, eye, aim) for eye in eyes]
    return [
        Shot(tripod.in_frame(similarity(Rotation.from_euler("z", -spin).as_matrix())), tripod)
        for tripod, spin in zip(tripods, spins, strict=True)
    ]


def misaimed(rng: np.random.Generator, camera: Camera, error: float) -> Camera:
    """Turned about its centre, so that its photo moves by about `error` of the longer side."""
    lens = camera.lens
    angle = error * max(lens.width, lens.height) / lens.matrix[0, 0]
    turn = Rotation.from_rotvec(rng.normal(0, angle, 3)).as_matrix()
    return replace(camera, rotation=turn @ camera.rotation, translation=turn @ camera.translation)


def write_colmap(folder: Path, cameras: dict[str, Camera]) -> None:
    """Write a text model without points, from photo name -> camera."""
    model = pycolmap.Reconstruction()
    for number, (name, camera) in enumerate(cameras.items(), start=1):
        intrinsics = camera.lens.to_colmap()
        intrinsics.camera_id = number
        model.add_camera_with_trivial_rig(intrinsics)
        model.add_image_with_trivial_frame(
            pycolmap.Image(name=name, camera_id=number, image_id=number),
            pycolmap.Rigid3d(np.column_stack([camera.rotation, camera.translation])),
        )
    folder.mkdir(parents=True, exist_ok=True)
    model.write_text(folder)
    # Every camera stands alone, so these say nothing that the three classic files do not.
    for name in ("rigs.txt", "frames.txt"):
        (folder / name).unlink()


def _rings(count: int, elevations: tuple[float, ...], arc: tuple[float, float]) -> np.ndarray:
    """(2, count) azimuths and elevations in radians, ring by ring, each ring between the others."""
    azimuths = arc[0] + (np.arange(count) + 0.5) / count * (arc[1] - arc[0])
    ring = np.arange(count) % len(elevations)
    order = np.argsort(ring, kind="stable")
    return np.radians([azimuths[order], np.take(elevations, ring[order])])
