"""Painting walls and ground, as pictures to scale."""

import cv2
import numpy as np

PIXELS_A_METRE = 80
# Courses of masonry and paving: a unit's length and height, in metres.
BONDS = {"brick": (0.45, 0.15), "ashlar": (1.0, 0.45), "slabs": (0.9, 0.9)}
# How far a window or a joint is out of true, in radians.
_WORKMANSHIP = np.radians(0.15)
_SHIFT = 4  # Bits of a pixel's fraction, for OpenCV's drawing.
_MARKER_MARGIN = 0.15


def paint_face(rng: np.random.Generator, size: tuple[float, float], finish: str) -> np.ndarray:
    """(H, W, 3) uint8. `finish` is a bond, "plaster", or "blank", which has no windows either."""
    width, height = (round(PIXELS_A_METRE * side) for side in size)
    colour = rng.uniform(110, 200) * rng.uniform(0.85, 1.1, 3)
    face = np.full((height, width, 3), colour, np.uint8)
    if finish in BONDS:
        _lay_courses(rng, face, size, colour, *BONDS[finish])
    if finish not in ("blank", "slabs"):
        _set_windows(rng, face, size)
    stains = rng.normal(128, 5, (height // 30 + 2, width // 30 + 2, 3)).astype(np.uint8)
    stains = cv2.resize(stains, (width, height), interpolation=cv2.INTER_CUBIC)
    return cv2.addWeighted(face, 1, stains, 1, -128)


def paint_marker(number: int, side: int = 60) -> tuple[np.ndarray, float]:
    """An ArUco marker on white paper, and the paper's side over the black square's."""
    dictionary = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
    margin = round(4 * side * _MARKER_MARGIN)
    paper = np.pad(dictionary.generateImageMarker(number, 4 * side), margin, constant_values=255)
    return cv2.cvtColor(paper // 8 * 7 + 20, cv2.COLOR_GRAY2RGB), len(paper) / (4 * side)


def _lay_courses(
    rng: np.random.Generator,
    face: np.ndarray,
    size: tuple[float, float],
    colour: np.ndarray,
    length: float,
    course: float,
) -> None:
    face[:] = colour * 0.65
    for top in np.arange(0, size[1], course):
        for left in np.arange(-rng.uniform(0, length), size[0], length):
            box = left, top, length - 0.025, course - 0.025
            _fill(face, box, colour * rng.uniform(0.85, 1.15), rng.normal(0, 2 * _WORKMANSHIP))


def _set_windows(rng: np.random.Generator, face: np.ndarray, size: tuple[float, float]) -> None:
    width, height = rng.uniform(0.9, 1.4), rng.uniform(1.4, 2.1)
    surround, bay = rng.uniform(190, 245, 3), rng.uniform(2.6, 4.2)
    for top in np.arange(size[1] - 1 - height, 0.3, -rng.uniform(3, 3.8)):
        for left in np.arange(rng.uniform(0.6, 1.5), size[0] - width - 0.5, bay):
            lean = rng.normal(0, _WORKMANSHIP)
            _fill(face, (left - 0.12, top - 0.12, width + 0.24, height + 0.24), surround, lean)
            for across, down in np.ndindex(2, 2):
                corner = left + across * (width + 0.06) / 2, top + down * (height + 0.06) / 2
                pane = *corner, (width - 0.06) / 2, (height - 0.06) / 2
                _fill(face, pane, np.array([35, 45, 60]) * rng.uniform(0.6, 1.6), lean)


def _fill(face: np.ndarray, box: tuple, colour: np.ndarray, lean: float) -> None:
    left, top, width, height = box
    spokes = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j])
    spokes = (spokes.real * width + 1j * spokes.imag * height) / 2 * np.exp(1j * lean)
    corners = (spokes + left + width / 2 + 1j * (top + height / 2)).view(float).reshape(4, 2)
    fixed = np.rint(corners * PIXELS_A_METRE * 2**_SHIFT).astype(np.int32)
    cv2.fillConvexPoly(face, fixed, colour.tolist(), cv2.LINE_AA, _SHIFT)
