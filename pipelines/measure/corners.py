"""Corners, to a fraction of a pixel: for clicks to snap to, and of a roughly known shape."""

import cv2
import numpy as np

from pipelines.measure.geometry.lines import place_edges
from pipelines.measure.geometry.vanishing import equations_of
from pipelines.measure.upright import Upright

_MARGIN = 12
# The weakest as a share of the strongest, and the least gap between two in pixels.
_MOST_CORNERS, _WEAKEST, _GAP = 5000, 0.01, 8
_REFINING = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 20, 0.02)
_WINDOW = 4


def find_corners(photo: Upright) -> np.ndarray:
    """(N, 2), the strongest first."""
    grey = cv2.cvtColor(photo.picture, cv2.COLOR_RGB2GRAY)
    corners = cv2.goodFeaturesToTrack(grey, _MOST_CORNERS, _WEAKEST, _GAP, blockSize=5)
    if corners is None or min(grey.shape) < 2 * _WINDOW + 5:
        return np.empty((0, 2))
    corners = cv2.cornerSubPix(grey, corners, (_WINDOW, _WINDOW), (-1, -1), _REFINING)
    return (corners.reshape(-1, 2) + 0.5) / photo.zoom


def sharpen_corners(grey: np.ndarray, quad: np.ndarray) -> np.ndarray:
    """(4, 2): where its sides cross, since blur rounds the corners and draws them inwards.

    A side that has no edge within two pixels stays where it is.
    """
    left, top = start = np.maximum(quad.min(axis=0) - _MARGIN, 0).astype(int)
    right, bottom = (quad.max(axis=0) + _MARGIN).astype(int)
    patch = cv2.GaussianBlur(np.float32(grey[top:bottom, left:right]), (0, 0), 0.6)
    rough = np.stack([quad, np.roll(quad, -1, axis=0)], axis=1) - start - 0.5
    placed, errors = place_edges(patch, rough)
    sides = equations_of(np.where(np.isfinite(errors)[:, None, None], placed, rough))
    crossings = np.cross(np.roll(sides, 1, axis=0), sides)
    return crossings[:, :2] / crossings[:, 2:] + start + 0.5
