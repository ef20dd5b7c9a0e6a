"""Reading and writing geometry, by the file's extension."""

from pathlib import Path

import numpy as np
import trimesh

from pipelines.files.geometry import Geometry

GEOMETRY_SUFFIXES = (".ply",)


def read_geometry(path: Path) -> Geometry:
    loaded = trimesh.load(path, process=False)
    faces = getattr(loaded, "faces", None)
    coloured = loaded.visual.kind == "vertex"
    return Geometry(
        vertices=np.array(loaded.vertices),
        faces=None if faces is None else np.array(faces, dtype=np.int32),
        colours=np.array(loaded.visual.vertex_colors[:, :3]) if coloured else None,
    )


def write_geometry(path: Path, geometry: Geometry) -> None:
    """Write `path`, and beside it any material and texture files that its format needs."""
    if geometry.faces is None:
        trimesh.PointCloud(geometry.vertices, geometry.colours).export(path)
    else:
        trimesh.Trimesh(
            geometry.vertices, geometry.faces, vertex_colors=geometry.colours, process=False
        ).export(path)
