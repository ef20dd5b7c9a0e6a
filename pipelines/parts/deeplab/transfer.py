"""From class probabilities in photos to labels on points, as published. It needs no torch.

There is no test of visibility: a hidden point takes the class of whatever is in front of it, and
only the CRF and the other views can put that right.
"""

from collections.abc import Iterable

import numpy as np
from scipy.ndimage import binary_erosion
from scipy.spatial import KDTree

from pipelines.capture.camera import Camera
from pipelines.files.labels import BACKGROUND
from pipelines.projection.crf import dense_crf
from pipelines.projection.voting import in_frame

# Every view has a CRF of its own, so a larger cloud is thinned to this many points.
_MOST_POINTS = 200_000
# An outlier is this many standard deviations further from its neighbours than the average point.
_OUTLIER_DEVIATIONS, _OUTLIER_NEIGHBOURS = 2.0, 8
# The kernels' widths, as shares of the cloud's radius, and their weights. The paper gives none.
_APPEARANCE_WIDTH, _DEPTH_WIDTH, _APPEARANCE_WEIGHT = 0.03, 0.03, 5.0
_SMOOTHNESS_WIDTH, _SMOOTHNESS_WEIGHT = 0.01, 1.0


def label_points(
    points: np.ndarray, pictures: Iterable[tuple[Camera, np.ndarray]], crf: bool = True
) -> np.ndarray:
    """Points (N, 3), and probabilities (h, w, C) of whole frames at any size -> (N,) uint8.

    Outliers, and points that are in no frame, take the label of the nearest point that has one.
    """
    cloud = without_outliers(_thinned(points))
    radius = np.linalg.norm(cloud - cloud.mean(axis=0), axis=1).max() or 1.0
    fused = np.zeros((len(cloud), 1), np.float32)
    for camera, picture in pictures:
        fused = fused + _one_view(cloud, camera, picture, radius, crf)
    is_labelled = fused.any(axis=1)
    if not is_labelled.any():
        return np.full(len(points), BACKGROUND, np.uint8)
    labels = fused[is_labelled].argmax(axis=1).astype(np.uint8)
    return labels[KDTree(cloud[is_labelled]).query(points, workers=-1)[1]]


def without_outliers(points: np.ndarray) -> np.ndarray:
    """Statistical outlier removal: (N, 3) -> (K, 3)."""
    if len(points) <= _OUTLIER_NEIGHBOURS:
        return points
    gaps = KDTree(points).query(points, _OUTLIER_NEIGHBOURS + 1, workers=-1)[0].mean(axis=1)
    return points[gaps <= gaps.mean() + _OUTLIER_DEVIATIONS * gaps.std()]


def nearest_labelled(is_labelled: np.ndarray, pixels: np.ndarray) -> np.ndarray:
    """For positions (N, 2) within (H, W) bool, the column and row (N, 2) of the nearest true."""
    nearest = pixels.astype(np.intp)
    astray = ~is_labelled[nearest[:, 1], nearest[:, 0]]
    # The nearest to a place outside is on the rim.
    labelled = np.argwhere(is_labelled & ~binary_erosion(is_labelled))[:, ::-1]
    nearest[astray] = labelled[KDTree(labelled + 0.5).query(pixels[astray])[1]]
    return nearest


def _thinned(points: np.ndarray) -> np.ndarray:
    if len(points) <= _MOST_POINTS:
        return points
    return np.random.default_rng(0).choice(points, _MOST_POINTS, replace=False)


def _one_view(
    cloud: np.ndarray, camera: Camera, picture: np.ndarray, radius: float, crf: bool
) -> np.ndarray:
    """(N, C) probabilities, which are all zero for points outside the frame."""
    height, width, classes = picture.shape
    camera = camera.resized(width, height)
    pixels, depths = camera.project(cloud)
    framed = in_frame(pixels / (width, height)) & (depths > 0)
    is_labelled = picture.argmax(axis=2) != BACKGROUND
    result = np.zeros((len(cloud), classes), np.float32)
    if not (framed.any() and is_labelled.any()):
        return result
    pixels, depths = pixels[framed], depths[framed]
    columns, rows = nearest_labelled(is_labelled, pixels).T
    parts = picture[rows, columns, 1:].astype(np.float32)
    parts /= parts.sum(axis=1, keepdims=True)
    if crf:
        radius_in_pixels = radius * camera.lens.matrix[0, 0] / np.median(depths)
        parts = _refined(parts, pixels / radius_in_pixels, depths / radius)
    result[framed, 1:] = parts
    return result


def _refined(probabilities: np.ndarray, places: np.ndarray, depths: np.ndarray) -> np.ndarray:
    """DenseCRF over points with `places` (N, 2) in the photo and `depths` (N,), both in radii."""
    appearance = np.column_stack([places / _APPEARANCE_WIDTH, depths / _DEPTH_WIDTH])
    smoothness = places / _SMOOTHNESS_WIDTH
    return dense_crf(
        probabilities, [(appearance, _APPEARANCE_WEIGHT), (smoothness, _SMOOTHNESS_WEIGHT)]
    )
