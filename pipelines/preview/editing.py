"""What the 3D editor loads: the geometry as whole as a browser can hold it, and its links."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from safetensors.numpy import save
from scipy.spatial import KDTree

from pipelines.files.geometry import Geometry
from pipelines.files.limits import check_limit
from pipelines.preview.creases import crease_angles
from pipelines.preview.packing import repack
from pipelines.preview.reduction import reduce
from pipelines.projection.surface import Surface, surface_of

# Faces or points. Up to the first the editor draws them all; past it, a reduced copy.
MOST_DRAWN = 2_000_000
MOST_EDITED = 50_000_000


@dataclass(frozen=True)
class EditingCopy:
    """Two safetensors files."""

    # A preview. Where it is reduced, it also lists the members of each of its elements.
    arrays: bytes
    # Each drawn element's neighbours, and the crease on the way to each.
    links: bytes


def editing_copy(geometry: Geometry, preview: Path, most_drawn: int = MOST_DRAWN) -> EditingCopy:
    """The cameras and the origin are those of `preview`."""
    mend = "Label the photos and spread them, or upload a reduced copy."
    check_limit(geometry.element_count, MOST_EDITED, "faces or points", None, mend)
    drawn, sources = reduce(geometry, most_drawn, most_drawn)
    surface = surface_of(drawn)
    members = {} if drawn is geometry else _members(geometry.element_centres(), sources)
    return EditingCopy(
        repack(preview, drawn, surface, members),
        save(_links(surface, is_cloud=drawn.faces is None)),
    )


def _members(centres: np.ndarray, sources: np.ndarray) -> dict[str, np.ndarray]:
    """Every element (N,) grouped under the nearest of `sources` (M,), which heads its group."""
    _, groups = KDTree(centres[sources]).query(centres, workers=-1)
    groups[sources] = np.arange(len(sources))
    ranks = 2 * groups + 1
    ranks[sources] -= 1
    return {
        "members": np.argsort(ranks).astype(np.int32),
        "memberStarts": np.cumsum(np.r_[0, np.bincount(groups)], dtype=np.int32),
    }


def _links(surface: Surface, *, is_cloud: bool) -> dict[str, np.ndarray]:
    # A sparse matrix has no place for an angle of 0.
    raised = crease_angles(surface, is_cloud=is_cloud) + np.int32(1)
    matrix = replace(surface.graph, costs=raised).matrix()
    return {
        "starts": matrix.indptr.astype(np.int32),
        "neighbours": matrix.indices.astype(np.int32),
        "angles": (matrix.data - 1).astype(np.uint8),
    }
