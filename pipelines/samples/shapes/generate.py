"""A library, its queries and their truth, written as `facetry shapes` and `evaluate` take them."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from pipelines.files.geometry import Geometry
from pipelines.files.geometry_io import write_geometry
from pipelines.samples.shapes.families import FAMILIES


def draw_part(family: str, draw: np.random.Generator) -> Geometry:
    """One of the family, at any size and turned any way."""
    corners = FAMILIES[family](draw).reshape(-1, 3) * np.exp(draw.uniform(1, 3))
    turned = Rotation.random(rng=draw).apply(corners)
    return Geometry(turned, np.arange(len(turned), dtype=np.int32).reshape(-1, 3))


def write_library(
    folder: Path,
    seed: int = 0,
    families: Sequence[str] = tuple(FAMILIES),
    *,
    parts: int = 10,
    queries: int = 6,
    unknown: int = 4,
) -> None:
    """`parts` and `queries` are for each family. `unknown` families stay out of the library."""
    draw = np.random.default_rng(seed)
    left_out = set(draw.permutation(families)[:unknown])
    truth: dict[str, str | None] = {}
    for family in families:
        is_known = family not in left_out
        paths = [f"library/{family}/{family}-{n + 1}.stl" for n in range(parts * is_known)]
        for _ in range(queries):
            truth[name := f"{draw.bytes(4).hex()}.stl"] = family if is_known else None
            paths.append(f"queries/{name}")
        for path in paths:
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            write_geometry(folder / path, draw_part(family, draw))
    (folder / "truth.json").write_text(json.dumps(truth, indent=2, sort_keys=True) + "\n")
