"""Placing a roughly known quadrilateral on a photo's edges."""

import cv2
import numpy as np

from pipelines.measure.geometry.lines import place_edges
from pipelines.measure.geometry.vanishing import equations_of

_MARGIN = 12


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
