"""The one file that the viewer loads: safetensors, read by static/viewer/preview.ts.

Positions are float32 about `origin`, which stays float64, so that georeferenced models neither
shimmer nor lose precision when a spot is picked.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file, save

from pipelines.capture.camera import Camera
from pipelines.capture.capture import View
from pipelines.files.geometry import Geometry
from pipelines.preview.pictures import encode_jpeg
from pipelines.preview.reduction import read_texture
from pipelines.projection.framing import aim_point, up_direction
from pipelines.projection.surface import Surface, surface_of

# All textures together get the pixels of one picture of this side.
_TEXTURE_BUDGET_SIDE = 4096
# A photo is hung on a grid of its own rays, which bends it as its lens did.
_RAY_GRID = 13
# Rays further off the axis than this cosine are drawn in, to meet the photo's plane.
_LEAST_RAY_DEPTH = 0.2


def pack(geometry: Geometry, views: Sequence[View], root: Path) -> bytes:
    """`root` is the capture's folder; photos are named by their paths below it."""
    origin = aim_point(views)
    low, high = np.quantile(geometry.vertices, [0.01, 0.99], axis=0)
    origin = origin.clip(low, high)
    cameras = {
        "centres": np.array([view.camera.centre - origin for view in views], np.float32),
        "forwards": np.array([view.camera.forward for view in views], np.float32),
        "tops": np.array([up_direction([view]) for view in views], np.float32),
        "rays": np.array([_ray_grid(view.camera) for view in views], np.float32),
    }
    description = {
        "origin": origin.tolist(),
        "up": up_direction(views).tolist(),
        "photos": [
            {"name": view.photo.name, "path": view.photo.path.relative_to(root).as_posix()}
            for view in views
        ],
    }
    surface = surface_of(geometry) if geometry.faces is None else None
    return _save(geometry, surface, cameras, description)


def repack(
    preview: Path, geometry: Geometry, surface: Surface, more: Mapping[str, np.ndarray]
) -> bytes:
    """The cameras of `preview` around another copy of its geometry, with `more` arrays."""
    arrays, description = unpack(preview)
    cameras = {name: arrays[name] for name in ("centres", "forwards", "tops", "rays")}
    return _save(geometry, surface, {**cameras, **more}, description)


def unpack(preview: Path) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """Its arrays and its description."""
    with safe_open(preview, "numpy") as file:
        return load_file(preview), json.loads(file.metadata()["description"])


def _save(
    geometry: Geometry,
    surface: Surface | None,
    others: Mapping[str, np.ndarray],
    description: dict[str, Any],
) -> bytes:
    """Only a cloud needs its `surface`."""
    arrays = {
        "positions": (geometry.vertices - description["origin"]).astype(np.float32),
        "faces": geometry.faces,
        "colours": geometry.colours,
        **(_discs(surface) if surface and geometry.faces is None else _textures(geometry)),
        **others,
    }
    present = {name: np.ascontiguousarray(a) for name, a in arrays.items() if a is not None}
    materials = [material.colour[:3] for material in geometry.materials]
    return save(present, {"description": json.dumps(description | {"materials": materials})})


def _discs(surface: Surface) -> dict[str, np.ndarray | None]:
    """Points are drawn as lit discs that just close the gaps, so that a bare cloud has a shape."""
    return {
        "normals": np.round(surface.normals * 127).astype(np.int8),
        "spacings": np.sqrt(surface.areas).astype(np.float32),
    }


def _textures(geometry: Geometry) -> dict[str, np.ndarray | None]:
    count = sum(material.texture is not None for material in geometry.materials)
    side = int(_TEXTURE_BUDGET_SIDE / np.sqrt(max(count, 1)))
    return {"uvs": geometry.uvs, "materials": geometry.face_materials} | {
        f"texture{index}": np.frombuffer(encode_jpeg(texture), np.uint8)
        for index, material in enumerate(geometry.materials)
        if (texture := read_texture(material, side)) is not None
    }


def _ray_grid(camera: Camera) -> np.ndarray:
    """(rows, columns, 3) world rays over the stored photo, scaled to reach depth 1."""
    steps = np.linspace(0, 1, _RAY_GRID)
    pixels = np.stack(np.meshgrid(steps * camera.lens.width, steps * camera.lens.height), axis=-1)
    rays = camera.rays(pixels.reshape(-1, 2))
    rays = np.where(np.isfinite(rays), rays, camera.forward)
    rays /= np.maximum(rays @ camera.forward, _LEAST_RAY_DEPTH)[:, None]
    return rays.reshape(_RAY_GRID, _RAY_GRID, 3)
