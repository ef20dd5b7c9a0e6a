"""The paper's baseline: a two-dimensional Otsu threshold, with a watershed to part the lumps."""

import cv2
import numpy as np
from scipy import ndimage
from skimage.morphology import h_maxima
from skimage.segmentation import watershed

# The side of the square whose mean is the histogram's second axis.
_NEIGHBOURHOOD = 5
# In pixels: how much narrower a neck must be than the lumps that it joins, and the least area.
_NECK_DEPTH = 2
_SMALLEST_AREA = 30


def find_by_otsu(picture: np.ndarray) -> np.ndarray:
    """A picture (H, W, 3) -> an instance map (H, W). Lumps are taken to be the brighter part."""
    grey = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    local = cv2.blur(grey, (_NEIGHBOURHOOD, _NEIGHBOURHOOD))
    grey_limit, local_limit = otsu_2d(grey, local)
    bright = ndimage.binary_fill_holes((grey > grey_limit) & (local > local_limit))
    depth = cv2.distanceTransform(bright.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    cores = ndimage.label(h_maxima(depth, _NECK_DEPTH), np.ones((3, 3)))[0]
    lumps = watershed(-depth, cores, mask=bright)
    return lumps * (np.bincount(lumps.ravel()) >= _SMALLEST_AREA)[lumps]


def otsu_2d(grey: np.ndarray, local: np.ndarray) -> tuple[int, int]:
    """Two uint8 pictures -> the pair of levels with the largest scatter between the classes."""
    counts = np.bincount(grey.ravel().astype(int) * 256 + local.ravel(), minlength=256**2)
    shares = counts.reshape(256, 256) / grey.size
    dark = shares.cumsum(0).cumsum(1)
    moments = (shares * np.indices(shares.shape)).cumsum(1).cumsum(2)
    scatter = ((moments[:, -1:, -1:] * dark - moments) ** 2).sum(axis=0)
    scatter /= np.maximum(dark * (1 - dark), 1 / grey.size)
    # A plain picture has no scatter, and nothing in it is bright.
    return divmod(int(scatter.argmax()), 256) if scatter.any() else (255, 255)
