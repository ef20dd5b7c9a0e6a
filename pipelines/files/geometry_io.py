"""Reading and writing geometry, by the file's extension."""

from importlib import import_module
from pathlib import Path
from types import ModuleType

import numpy as np

from pipelines.core.errors import InputError
from pipelines.files.companions import Companions
from pipelines.files.faults import reading
from pipelines.files.geometry import Geometry
from pipelines.files.kinds import GEOMETRY_SUFFIXES, PART_SUFFIXES
from pipelines.files.limits import MAX_GEOMETRY_BYTES, check_geometry_size

__all__ = ["GEOMETRY_SUFFIXES", "check_geometry", "read_geometry", "write_geometry"]

_SHARED_MODULES = {".glb": "gltf", ".laz": "las", ".stp": "step"}


def read_geometry(path: Path, companions: Companions | None = None) -> Geometry:
    """Read `path`. Its materials and textures come from `companions`, or from its own folder."""
    with reading(path, f"{path.suffix[1:].upper()} file", MAX_GEOMETRY_BYTES):
        geometry = _format(path).read(path, companions or Companions(path.parent))
        check_geometry(geometry, path)
    return geometry


def write_geometry(path: Path, geometry: Geometry) -> None:
    """Write `path`, and beside it any material and texture files that its format needs."""
    _format(path).write(path, geometry)


def check_geometry(geometry: Geometry, path: Path) -> None:
    if not geometry.element_count:
        raise InputError("This file holds no faces or points.", file=path)
    faces = 0 if geometry.faces is None else len(geometry.faces)
    check_geometry_size(path, points=len(geometry.vertices), faces=faces)
    if not np.isfinite(geometry.vertices).all():
        bad = np.flatnonzero(~np.isfinite(geometry.vertices).all(axis=1))
        raise InputError(
            f"The coordinates are NaN or infinite in {len(bad):,} of {len(geometry.vertices):,} "
            f"vertices, first in vertex {bad[0] + 1:,}.",
            file=path,
            mend="Delete those vertices in a mesh editor, or export the model again.",
        )


def _format(path: Path) -> ModuleType:
    """Formats load on first use, so that none pays for another's libraries."""
    suffix = path.suffix.lower()
    if suffix not in PART_SUFFIXES:
        raise InputError(
            "This is not a kind of mesh or cloud that Facetry knows.",
            file=path,
            mend="Use PLY, OBJ, GLB, glTF, STL, LAS or LAZ.",
        )
    return import_module(f"pipelines.files.formats.{_SHARED_MODULES.get(suffix, suffix[1:])}")
