"""Moment invariants of the outline of a part's isometric view."""

import cv2
import numpy as np

from pipelines.shapes.describing import Describer
from pipelines.shapes.part import Part
from pipelines.shapes.views import look

# Where each lies among a part's features.
HU, AFFINE, ECCENTRICITY = [0, 1, 2, 3, 4, 5, 6], [7, 8, 9], [10]
_SIDE = 256


class MomentDescriber(Describer):
    name = "moments-1"

    def study(self, part: Part) -> tuple[np.ndarray, np.ndarray]:
        view = look(part.vertices, part.faces, (1, 1, 1), _SIDE)
        return invariants(outer_contour(view.covered)), np.empty(0)


def outer_contour(silhouette: np.ndarray) -> np.ndarray:
    """(N, 2) float32 pixels: the outside of the largest closed edge that Sobel's filter finds."""
    picture = np.pad(silhouette, 2).astype(np.float32)
    edges = np.hypot(cv2.Sobel(picture, -1, 1, 0), cv2.Sobel(picture, -1, 0, 1)) > 0
    contours, _ = cv2.findContours(edges.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    # A part that is thinner than a pixel all over has the outline of one.
    pixel = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.int32)
    return max(contours, key=cv2.contourArea, default=pixel).reshape(-1, 2).astype(np.float32)


def invariants(contour: np.ndarray) -> np.ndarray:
    """(11,) of the region inside `contour` (N, 2): Hu's seven, three affine ones, eccentricity."""
    moments = cv2.moments(contour)
    # These are divided by the powers of the area that Flusser and Suk's formulas have.
    n20, n11, n02, n30, n21, n12, n03 = (
        moments[f"nu{orders}"] for orders in ("20", "11", "02", "30", "21", "12", "03")
    )
    first = n20 * n02 - n11**2
    second = (
        (n30 * n03) ** 2
        - 6 * n30 * n21 * n12 * n03
        + 4 * n30 * n12**3
        + 4 * n03 * n21**3
        - 3 * (n21 * n12) ** 2
    )
    third = n20 * (n21 * n03 - n12**2) - n11 * (n30 * n03 - n21 * n12) + n02 * (n30 * n12 - n21**2)
    least, most = np.linalg.eigvalsh([[n20, n11], [n11, n02]])
    return np.array([*cv2.HuMoments(moments).ravel(), first, second, third, np.sqrt(most / least)])
