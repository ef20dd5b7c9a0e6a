"""A photo's straight edges, to a fraction of a pixel."""

from dataclasses import dataclass

import cv2
import numpy as np

from pipelines.measure.upright import Upright

# Edges are found in a small copy, which is quick, and then placed exactly in a larger one.
_FINDING_SIDE = 1280
_SHORTEST = 10  # In pixels of the small copy.
_MOST_LINES = 2500
# Dull photos are brought up to this standard deviation, since the detector's threshold is fixed.
_CONTRAST = 64
_SAMPLES, _REACH = 24, 3
# Past this many pixels of the larger copy, what strays from a line is a curve or a texture.
_MOST_SCATTER = 0.8
_MOST_ERROR = np.radians(2)
# No edge of a building is truer than this, in radians.
_WORKMANSHIP = np.radians(0.12)


@dataclass(frozen=True)
class Lines:
    ends: np.ndarray  # (N, 2, 2) pixels
    errors: np.ndarray  # (N,) the standard deviation of each direction, in radians

    def __len__(self) -> int:
        return len(self.ends)

    def __getitem__(self, which: np.ndarray | slice) -> "Lines":
        return Lines(self.ends[which], self.errors[which])

    @property
    def middles(self) -> np.ndarray:
        return self.ends.mean(axis=1)

    @property
    def lengths(self) -> np.ndarray:
        return np.linalg.norm(self.ends[:, 1] - self.ends[:, 0], axis=1)


def find_lines(photo: Upright) -> Lines:
    """The truest first."""
    grey = cv2.cvtColor(photo.picture, cv2.COLOR_RGB2GRAY)
    shrink = min(0.8, _FINDING_SIDE / max(grey.shape))
    if min(grey.shape) * shrink < _SHORTEST:
        return Lines(np.empty((0, 2, 2)), np.empty(0))
    rough = _detect(grey, shrink)
    ends, errors = place_edges(cv2.GaussianBlur(np.float32(grey), (0, 0), 0.4 / shrink), rough)
    order = np.argsort(errors)[: min(_MOST_LINES, np.sum(errors < _MOST_ERROR))]
    return Lines((ends + 0.5) / photo.zoom, np.hypot(errors, _WORKMANSHIP))[order]


def _detect(grey: np.ndarray, shrink: float) -> np.ndarray:
    """(N, 2, 2), with the first pixel's centre at 0. The brighter side is to the left of each."""
    small = cv2.resize(grey, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    small = cv2.GaussianBlur(np.float32(small), (0, 0), 0.6)
    mean, deviation = (value.item() for value in cv2.meanStdDev(small))
    gain = np.clip(_CONTRAST / (deviation + 1), 1, 4)
    small = np.clip((small - mean) * gain + (mean + 128) / 2, 0, 255).astype(np.uint8)
    found = cv2.createLineSegmentDetector(cv2.LSD_REFINE_STD, 1.0).detect(small)[0]
    ends = np.empty((0, 2, 2)) if found is None else found.reshape(-1, 2, 2).astype(float)
    lengths = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1)
    longest = np.argsort(-lengths)[: min(2 * _MOST_LINES, np.sum(lengths >= _SHORTEST))]
    return (ends[longest] + 0.5) / shrink - 0.5


def place_edges(grey: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fit lines (N, 2, 2) to the steepest points across them, with the first pixel's centre at 0.

    Also gives their directions' errors (N,), which are infinite where there is no line.
    """
    if not len(ends):
        return ends, np.empty(0)
    along = ends[:, 1] - ends[:, 0]
    lengths = np.linalg.norm(along, axis=1)
    across = along[:, ::-1] * [-1, 1] / lengths[:, None]
    shares = np.linspace(-0.44, 0.44, _SAMPLES)  # The very ends bend into corners.
    spots = ends.mean(axis=1)[:, None] + shares[:, None] * along[:, None]
    offsets = _steepest_offsets(grey, spots, across)
    weights = np.ones_like(offsets)
    basis = np.stack([np.ones(_SAMPLES), shares], axis=1)
    for _ in range(3):
        normal = np.einsum("ns,si,sj->nij", weights, basis, basis)
        fits = np.linalg.solve(normal, ((weights * offsets) @ basis)[..., None])[..., 0]
        strays = offsets - fits @ basis.T
        scatter = 1.48 * np.median(np.abs(strays), axis=1) + 0.05
        weights = 1 / (1 + (strays / (2 * scatter[:, None])) ** 2)
    # Neighbouring pixels share their errors, so a line has one independent point in every 20.
    errors = scatter * np.sqrt(12 / np.minimum(lengths / 20, _SAMPLES)) / (0.88 * lengths)
    placed = ends + (fits @ [[1, 1], [-0.5, 0.5]])[..., None] * across[:, None]
    return placed, np.where(scatter < _MOST_SCATTER, errors, np.inf)


def _steepest_offsets(grey: np.ndarray, spots: np.ndarray, across: np.ndarray) -> np.ndarray:
    """(N, S): how far along `across` (N, 2) from each of `spots` (N, S, 2) the edge lies."""
    steps = np.arange(-_REACH - 1, _REACH + 2)
    probes = np.float32(spots[:, :, None] + steps[:, None] * across[:, None, None])
    profiles = cv2.remap(
        grey, probes.reshape(len(spots), -1, 2), None, cv2.INTER_CUBIC, None, cv2.BORDER_REPLICATE
    ).reshape(probes.shape[:3])
    slopes = profiles[..., 2:] - profiles[..., :-2]
    slopes *= np.sign(slopes[..., _REACH].sum(axis=1))[:, None, None]
    peaks = slopes[..., 1:-1].argmax(axis=2)[..., None]
    before, at, after = (np.take_along_axis(slopes, peaks + i, 2)[..., 0] for i in range(3))
    vertex = (after - before) / np.maximum(2 * (2 * at - before - after), 1e-6)
    return peaks[..., 0] + 1 - _REACH + np.clip(vertex, -1, 1)
