"""Photographing and reconstructing a scene, and writing the capture with its truth."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from pipelines.core.progress import Progress
from pipelines.files.geometry import Geometry
from pipelines.files.geometry_io import write_geometry
from pipelines.files.masks import write_mask
from pipelines.samples import reconstruct
from pipelines.samples.cameras import misaimed, write_colmap
from pipelines.samples.meshing import Grid
from pipelines.samples.options import Flaws, Size
from pipelines.samples.paints import mix
from pipelines.samples.render import Frame, render
from pipelines.samples.scene import Part, Pass, Scene, Shot
from pipelines.samples.surface import Patch, Surface, gallery_lamps, room_patches

# Photos are rendered no larger than this, and enlarged from there.
_LARGEST_RENDER = 1280
_FADED_COLOUR = (176, 172, 165)


def write_capture(
    folder: Path,
    scene: Scene,
    rng: np.random.Generator,
    *,
    size: Size,
    flaws: Flaws,
    to_world: np.ndarray,
    progress: Progress,
) -> None:
    """Write `capture/` and `truth/`, in the frame that the similarity `to_world` (4, 4) gives."""
    parts = scene.parts
    with progress.stage("Modelling the scene"):
        grid = Grid(scene.focus, nodes=4 * int(np.clip(np.sqrt(size.faces) / 9, 22, 40)))
        fields = [grid.sample(part.solid) for part in parts]
        patches = {
            part: _patch(part, *grid.surface(field), flaws.fading)
            for part, field in zip(parts, fields, strict=True)
        }
        vertices, faces = grid.surface(np.minimum.reduce(fields))
        lamps = gallery_lamps(rng, _key_azimuth(scene.passes[0].shots))
        room = Surface(room_patches(scene.room), lamps, shadows=False)
        surfaces = [_lit(each, patches, lamps) for each in scene.passes]

    with progress.stage("Taking the photos"):
        cameras, sightings = {}, np.zeros(len(vertices), dtype=int)
        shots = [
            (shot, surface, each.parts)
            for each, surface in zip(scene.passes, surfaces, strict=True)
            for shot in each.shots
        ]
        for number, (shot, surface, shown) in enumerate(progress.each(shots), start=1):
            name, small = f"IMG_{number:04}.jpg", _at_render_size(shot)
            frame = render(surface, room, small)
            sightings += reconstruct.seen_in(frame, small.camera, vertices)
            _write_photo(folder, name, frame, shot, shown, flaws.blur)
            camera = misaimed(rng, shot.camera, flaws.pose_noise)
            cameras[name] = camera.in_frame(np.linalg.inv(to_world))
        write_colmap(folder / "capture" / "sparse", cameras)

    with progress.stage("Building the mesh"):
        keep = reconstruct.meshed(rng, scene, vertices, sightings)[faces].all(axis=1)
        mesh = reconstruct.roughened(rng, Geometry(vertices, faces).select(keep), grid.finest_cell)
        mesh = reconstruct.with_face_count(mesh, size.faces)
        whole = surfaces[0] if len(surfaces) == 1 else Surface(list(patches.values()), lamps)
        mesh, labels = reconstruct.coloured(mesh, whole), reconstruct.true_labels(scene, mesh)
        mesh, labels = reconstruct.damaged(rng, mesh, labels, parts, flaws)
        placed = mesh.vertices @ to_world[:3, :3].T + to_world[:3, 3]
        write_geometry(folder / "capture" / "mesh.ply", replace(mesh, vertices=placed))
        np.save(folder / "truth" / "labels.npy", labels)
        (folder / "truth" / "classes.txt").write_text("background\nobject\n", encoding="utf-8")


def _patch(part: Part, vertices: np.ndarray, faces: np.ndarray, fading: float) -> Patch:
    normals = part.solid.normals(vertices)
    # Coarse cells leave the vertices of a sharp edge a little off it, which would show as steps.
    vertices = (vertices - normals * part.solid.at(vertices)[:, None]).astype(np.float32)
    texture = mix(part.paint.texture, _FADED_COLOUR, np.array(fading, dtype=np.float32))
    return Patch(vertices, faces, normals.astype(np.float32), replace(part.paint, texture=texture))


def _key_azimuth(shots: list[Shot]) -> float:
    """Degrees: the key light stands a little to one side of where most photos were taken from."""
    x, y, _ = np.mean([shot.camera_in_room.centre for shot in shots], axis=0)
    return float(np.degrees(np.arctan2(y, x)) - 28)


def _lit(each: Pass, patches: dict[Part, Patch], lamps: np.ndarray) -> Surface:
    first = each.shots[0]
    turned_lamps = lamps @ first.camera_in_room.rotation.T @ first.camera.rotation
    return Surface([patches[part] for part in each.parts], turned_lamps)


def _at_render_size(shot: Shot) -> Shot:
    lens = shot.camera.lens
    factor = min(1, _LARGEST_RENDER / max(lens.width, lens.height))
    size = round(lens.width * factor), round(lens.height * factor)
    return Shot(shot.camera.resized(*size), shot.camera_in_room.resized(*size))


def _write_photo(
    folder: Path, name: str, frame: Frame, shot: Shot, parts: list[Part], blur: float
) -> None:
    size = shot.camera.lens.width, shot.camera.lens.height
    picture = frame.picture
    if blur:
        picture = cv2.GaussianBlur(picture, (0, 0), blur * max(picture.shape))
    path = folder / "capture" / "images" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(cv2.resize(picture, size)).save(path, quality=90)
    # The room's patch, -1, takes the last entry.
    levels = np.array([255 * part.is_object for part in parts] + [0], dtype=np.uint8)
    mask = cv2.resize(levels.take(frame.patch), size) > 127
    write_mask((folder / "truth" / "masks" / name).with_suffix(".png"), mask)
