"""Time the geometry readers and writers, and trimesh's on the same files.

python -m benchmarks.formats [--faces 5000000] [--points 10000000]
"""

import argparse
import io
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import trimesh
from PIL import Image

from pipelines.files.geometry import Geometry, Material
from pipelines.files.geometry_io import read_geometry, write_geometry


def terrain(faces: int) -> Geometry:
    """A coloured height field of about that many triangles."""
    side = round((faces / 2) ** 0.5) + 1
    rng = np.random.default_rng(0)
    grid = np.indices((side, side)).reshape(2, -1).T / side
    corners = np.arange(side * side, dtype=np.int32).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    triangles = corners + np.array([0, side, 1, 1, side, side + 1], np.int32)
    return Geometry(
        vertices=np.column_stack([grid, rng.random(len(grid)) / side]).round(6),
        faces=triangles.reshape(-1, 3),
        colours=rng.integers(256, size=(len(grid), 3), dtype=np.uint8),
    )


def textured(mesh: Geometry) -> Geometry:
    """With a seam after every twenty faces or so, as in a scan's atlas."""
    assert mesh.faces is not None
    Image.new("RGB", (64, 64)).save(png := io.BytesIO(), "PNG")
    charts = (np.arange(len(mesh.faces)) // 20 % 2)[:, None, None]
    return replace(
        mesh,
        colours=None,
        uvs=((mesh.vertices[mesh.faces, :2] + charts) / 2).astype(np.float32),
        face_materials=np.zeros(len(mesh.faces), np.int32),
        materials=(Material("atlas", texture=png.getvalue(), texture_name="atlas.png"),),
    )


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def compare(title: str, geometry: Geometry, suffix: str, with_trimesh: bool) -> str:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"model{suffix}")
        writing = cpu_seconds(partial(write_geometry, path, geometry))
        reading = cpu_seconds(partial(read_geometry, path))
        theirs = ["", ""]
        if with_trimesh and suffix not in (".las", ".laz"):
            start = time.process_time()
            loaded = trimesh.load(path, process=False)
            theirs[0] = f"{time.process_time() - start:.1f}"
            theirs[1] = f"{cpu_seconds(partial(loaded.export, path)):.1f}"
    cells = (title, suffix[1:].upper(), f"{reading:.1f}", theirs[0], f"{writing:.1f}", theirs[1])
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faces", type=int, default=5_000_000)
    parser.add_argument("--points", type=int, default=10_000_000)
    parser.add_argument("--trimesh", action=argparse.BooleanOptionalAction, default=True)
    arguments = parser.parse_args()
    mesh = terrain(arguments.faces)
    cases = [
        ("Coloured mesh", mesh, (".ply", ".obj", ".glb", ".stl")),
        ("Textured mesh", textured(mesh), (".ply", ".obj", ".glb")),
        ("Cloud", replace(terrain(2 * arguments.points), faces=None), (".ply", ".las", ".laz")),
    ]
    print("| Geometry | Format | Read | trimesh | Write | trimesh |\n|---|---|--:|--:|--:|--:|")
    for title, geometry, suffixes in cases:
        for suffix in suffixes:
            print(compare(title, geometry, suffix, arguments.trimesh), flush=True)


if __name__ == "__main__":
    main()
