"""The frames that a mesh may have been exported in, other than that of its cameras."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pipelines.core.errors import InputError

# How far a typed rotation may be from orthogonal: three decimals pass.
_SIMILARITY_TOLERANCE = 5e-3


@dataclass(frozen=True, eq=False)
class Frame:
    # Completes "The geometry was taken ...".
    name: str
    # (4, 4), a similarity from the geometry's coordinates to the cameras'.
    matrix: np.ndarray


def similarity(
    linear: np.ndarray | Sequence | None = None, shift: np.ndarray | Sequence[float] = (0, 0, 0)
) -> np.ndarray:
    """(4, 4) from a scaled rotation (3, 3) and a translation (3,)."""
    matrix = np.eye(4)
    if linear is not None:
        matrix[:3, :3] = linear
    matrix[:3, 3] = shift
    return matrix


AS_IT_IS = Frame("as it is", similarity())
MESHROOM_FLIP = Frame("with Y and Z negated", similarity(np.diag([1, -1, -1])))
_OTHER_AXES = (
    Frame("turned from Y-up to Z-up", similarity([[1, 0, 0], [0, 0, -1], [0, 1, 0]])),
    Frame("turned from Z-up to Y-up", similarity([[1, 0, 0], [0, 0, 1], [0, -1, 0]])),
    MESHROOM_FLIP,
)


def candidate_frames(known: Sequence[Frame]) -> list[Frame]:
    """The `known` frames, then each of them with other axes, without repeats."""
    turned = [
        Frame(
            axes.name if frame is AS_IT_IS else f"{axes.name}, {frame.name}",
            frame.matrix @ axes.matrix,
        )
        for frame in sorted(known, key=lambda frame: frame is not AS_IT_IS)
        for axes in _OTHER_AXES
    ]
    frames: list[Frame] = []
    for frame in (*known, *turned):
        if not any(np.allclose(frame.matrix, other.matrix, rtol=1e-12) for other in frames):
            frames.append(frame)
    return frames


def given_frame(values: Sequence[float]) -> Frame:
    """The user's own transform, from 16 numbers."""
    matrix = np.reshape(values, (4, 4)).astype(float)
    determinant = np.linalg.det(matrix[:3, :3])
    rotation = matrix[:3, :3] / np.cbrt(determinant) if determinant > 0 else np.zeros((3, 3))
    if not (
        np.allclose(rotation @ rotation.T, np.eye(3), atol=_SIMILARITY_TOLERANCE)
        and np.allclose(matrix[3], (0, 0, 0, 1))
    ):
        raise InputError(
            "The geometry transform is not a rotation, an even scale and a shift.",
            mend="Give its 16 numbers row by row, ending in 0 0 0 1, with no mirroring.",
        )
    return Frame("through the given transform", matrix)
