"""Printed ArUco markers: finding them, and drawing one to print."""

from dataclasses import dataclass

import cv2
import numpy as np

from pipelines.measure.corners import sharpen_corners
from pipelines.measure.upright import Upright

# Each holds the smaller dictionaries of its grid.
_DICTIONARIES = ("4X4_1000", "5X5_1000", "6X6_1000", "7X7_1000", "ARUCO_ORIGINAL", "APRILTAG_36h11")
# Window panes can spell a code. A real marker also correlates this well with its pattern.
_LEAST_LIKENESS = 0.8
_CELL_PIXELS = 6
# Of the photo's longer side.
_LEAST_PERIMETER = 0.025
_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)


@dataclass(frozen=True)
class Marker:
    id: int
    corners: np.ndarray  # (4, 2) of its black square


def find_markers(photo: Upright) -> list[Marker]:
    grey = cv2.cvtColor(photo.picture, cv2.COLOR_RGB2GRAY)
    dictionaries = [_dictionary(name) for name in _DICTIONARIES]
    parameters = cv2.aruco.DetectorParameters()
    parameters.minMarkerPerimeterRate = _LEAST_PERIMETER
    parameters.cornerRefinementMethod = cv2.aruco.CORNER_REFINE_SUBPIX
    quads, ids, _, kinds = cv2.aruco.ArucoDetector(dictionaries, parameters).detectMarkersMultiDict(
        grey
    )
    if ids is None:
        return []
    found = zip(
        (quad.reshape(4, 2) for quad in quads), ids.ravel().tolist(), kinds.ravel(), strict=True
    )
    return [
        Marker(number, sharpen_corners(grey, quad + 0.5) / photo.zoom)
        for quad, number, kind in found
        if _likeness(grey, quad, dictionaries[kind], number) > _LEAST_LIKENESS
    ]


def marker_sheet(number: int, side_mm: int) -> str:
    """An SVG page, at true size, with a marker from the dictionary 4x4_50."""
    cells = _dictionary("4X4_50").generateImageMarker(number, 6)
    path = "".join(f"M{x} {y}h1v1h-1z" for y, x in np.argwhere(cells == 0))
    page = side_mm * 7.5 / 6
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{page}mm" height="{page}mm" '
        f'viewBox="-0.75 -0.75 7.5 7.5"><path fill="#fff" d="M-1-1h8v8h-8z"/><path d="{path}"/>'
        f'<text y="6.65" font-size="0.16" font-family="sans-serif" fill="#888">Marker {number}. '
        f"Printed at 100%, its black square is {side_mm} mm wide.</text></svg>"
    )


def _dictionary(name: str) -> cv2.aruco.Dictionary:
    return cv2.aruco.getPredefinedDictionary(getattr(cv2.aruco, f"DICT_{name}"))


def _likeness(
    grey: np.ndarray, quad: np.ndarray, dictionary: cv2.aruco.Dictionary, number: int
) -> float:
    side = (dictionary.markerSize + 2) * _CELL_PIXELS
    seen = cv2.warpPerspective(
        grey, cv2.getPerspectiveTransform(quad, _SQUARE * side - 0.5), (side, side)
    )
    pattern = cv2.GaussianBlur(dictionary.generateImageMarker(number, side), (0, 0), 1)
    return cv2.matchTemplate(seen, pattern, cv2.TM_CCOEFF_NORMED).item()
