"""Where to prompt: calm places, which are the faces of lumps, and spots, which are whole ones."""

import cv2
import numpy as np

# Lumps differ less in colour than in brightness, so colour counts for more.
_LAB_WEIGHTS = np.array([1, 2, 2], np.float32)
# In pixels: the blur against the sensor's noise, the radius of a spot, and the room around it.
_DENOISING, _SPOT, _SPOT_ROOM = 0.75, 2.2, 7
# A dark spot is more often a gap than a stone.
_DARK_WEIGHT = 0.5
# In levels of 255. Fainter spots are noise.
_FAINTEST_SPOT = 2


def colours_of(picture: np.ndarray) -> np.ndarray:
    """RGB (H, W, 3) uint8 -> float32, in which distances are differences of look."""
    return cv2.cvtColor(picture, cv2.COLOR_RGB2Lab) * _LAB_WEIGHTS


def edge_strength(colours: np.ndarray) -> np.ndarray:
    """(H, W): how fast the colour changes."""
    smooth = cv2.GaussianBlur(colours, (0, 0), _DENOISING)
    across, down = (cv2.Sobel(smooth, -1, x, y, scale=1 / 8) for x, y in ((1, 0), (0, 1)))
    return np.sqrt((across**2 + down**2).sum(axis=2))


def calm_places(edges: np.ndarray, spacing: int) -> np.ndarray:
    """x and y (N, 2) of the pixels that are the calmest in a square of that side around them."""
    return _peaks(-cv2.GaussianBlur(edges, (0, 0), spacing / 4), spacing, -np.inf)


def spots(colours: np.ndarray) -> np.ndarray:
    """x and y (N, 2) of what stands out from its surroundings, and is too small to be calm."""
    near, far = (cv2.GaussianBlur(colours, (0, 0), radius) for radius in (_SPOT, 2 * _SPOT))
    contrast = near - far
    contrast[..., 0] = np.maximum(contrast[..., 0], -_DARK_WEIGHT * contrast[..., 0])
    return _peaks(np.linalg.norm(contrast, axis=2), _SPOT_ROOM, _FAINTEST_SPOT)


def _peaks(heights: np.ndarray, room: int, lowest: float) -> np.ndarray:
    """The highest first."""
    is_peak = (heights >= cv2.dilate(heights, np.ones((room | 1,) * 2))) & (heights > lowest)
    peaks = np.argwhere(is_peak)
    # Where a picture is quite flat, every pixel is a peak.
    peaks = peaks[np.unique(peaks // (room // 2 + 1), axis=0, return_index=True)[1]]
    return peaks[np.argsort(-heights[peaks[:, 0], peaks[:, 1]], kind="stable"), ::-1] + 0.5
