"""Ranking a capture's meshes and clouds, and finding their textures, without reading them whole."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from pipelines.files.companions import Companions
from pipelines.files.formats import mtl
from pipelines.files.kinds import GEOMETRY_SUFFIXES
from pipelines.files.paths import read_head, shared_length

# Materials and a glTF's list of images are short; longer files hold their textures inside them.
_MOST_BYTES = 16 << 20
_CLOUD_SUFFIXES = (".las", ".laz")
_SPARSE_NAME = re.compile(r"sparse|points3d|tie.?points|cloud_and_poses|reconstruction|cameras")


def rank_geometry_files(files: Sequence[Path], near: Path | None = None) -> list[Path]:
    """The likeliest first: meshes, then those nearest to `near`, textured ones, large ones."""

    def merit(file: Path) -> tuple:
        suffix, head = file.suffix.lower(), read_head(file)
        is_mesh = suffix not in _CLOUD_SUFFIXES and (
            suffix != ".ply" or bool(re.search(r"element\s+face\s+0*[1-9]", head))
        )
        is_textured = bool(re.search(r'mtllib|TextureFile|"TEXCOORD_0"', head))
        is_sparse = not is_mesh and is_named_as_sparse(file)
        nearness = shared_length(file.parent.parts, near.parts) if near else 0
        # STL takes several times the bytes for the same faces, and has no colours.
        return not is_sparse, is_mesh, nearness, is_textured, suffix != ".stl", file.stat().st_size

    found = [file for file in files if file.suffix.lower() in GEOMETRY_SUFFIXES]
    return sorted(found, key=merit, reverse=True)


def is_named_as_sparse(file: Path) -> bool:
    return bool(_SPARSE_NAME.search(file.stem.lower()))


def find_textures(files: Sequence[Path], companions: Companions) -> set[Path]:
    """The files that any model or material names as its textures."""
    found = (companions.find(name, file) for file in files for name in _texture_names(file))
    return {file for file in found if file}


def _texture_names(file: Path) -> list[str]:
    suffix = file.suffix.lower()
    if suffix == ".ply":
        return re.findall(r"(?i)comment\s+TextureFile\s+(.+)", read_head(file))
    if suffix == ".mtl":
        return mtl.texture_names(read_head(file, _MOST_BYTES))
    if suffix == ".gltf":
        with suppress(ValueError, KeyError, TypeError, RecursionError):  # Its reader reports it.
            images = json.loads(read_head(file, _MOST_BYTES))["images"]
            return [unquote(image["uri"][:1024]) for image in images if "uri" in image]
    return []
