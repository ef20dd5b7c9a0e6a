"""Other tools' calibrations as lenses. Pixels count from the picture's corner."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.polynomial.polynomial import polyval

from pipelines.capture.lens import TRUSTED_FIELD, Lens

_CURVE_SAMPLES = 200
# A fitted ratio is not used if its denominator comes this near a pole.
_LEAST_DENOMINATOR = 0.2


@dataclass(frozen=True)
class Calibration:
    """The pinhole part of a lens, to which each method adds one kind of distortion.

    Tangential terms are in OpenCV's order: the first multiplies 2xy in x.
    """

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    skew: float = 0.0  # as Lens.skew

    @classmethod
    def centred(
        cls, width: int, height: int, fx: float, fy: float, offset: Sequence[float] = (0, 0)
    ) -> "Calibration":
        return cls(width, height, fx, fy, width / 2 + offset[0], height / 2 + offset[1])

    def lens(self, model: str, *distortion: float) -> Lens:
        params = tuple(map(float, (self.fx, self.fy, self.cx, self.cy, *distortion)))
        return Lens(model, self.width, self.height, params, self.skew)

    def brown(self, radial: Sequence[float] = (), tangential: Sequence[float] = (0, 0)) -> Lens:
        """A radius r becomes r (1 + k1 r^2 + k2 r^4 + k3 r^6 + k4 r^8)."""
        k1, k2, k3, k4 = _padded(radial)
        if k4:
            radii = self._radii()
            return self._fitted(radii, radii * polyval(radii**2, (1, k1, k2, k3, k4)), tangential)
        if k3:
            return self.lens("FULL_OPENCV", k1, k2, *tangential, k3, 0, 0, 0)
        if k1 or k2 or any(tangential):
            return self.lens("OPENCV", k1, k2, *tangential)
        return self.lens("PINHOLE")

    def inverse_radial(self, k: float) -> Lens:
        """A measured radius r stands for r (1 + k r^2)."""
        measured = self._radii()
        return self._fitted(measured * (1 + k * measured**2), measured) if k else self.brown()

    def fisheye(self, radial: Sequence[float] = (), tangential: Sequence[float] = (0, 0)) -> Lens:
        """As `brown`, on the angle from the axis."""
        k1, k2, k3, k4 = _padded(radial)
        if any(tangential):
            return self.lens("THIN_PRISM_FISHEYE", k1, k2, *tangential, k3, k4, 0, 0)
        return self.lens("OPENCV_FISHEYE", k1, k2, k3, k4)

    def _radii(self) -> np.ndarray:
        """From the axis to well past the corners, in focal lengths."""
        x, y = max(self.cx, self.width - self.cx), max(self.cy, self.height - self.cy)
        corner = np.hypot(x / self.fx, y / self.fy)
        return np.linspace(0, TRUSTED_FIELD * corner, _CURVE_SAMPLES)[1:]

    def _fitted(
        self, ideal: np.ndarray, measured: np.ndarray, tangential: Sequence[float] = (0, 0)
    ) -> Lens:
        """OpenCV's ratio of cubics, fitted to a radial curve that COLMAP has no model for."""
        unfolded = np.logical_and.accumulate(np.diff(ideal, prepend=0) > 0)
        ideal, measured = ideal[unfolded], measured[unfolded]
        # Past the corners the fit has only to behave, and within them to be exact.
        weights = np.where(measured < self._radii()[-1] / TRUSTED_FIELD, 1, 1e-3) * ideal
        powers, factors = ideal[:, None] ** (2, 4, 6), measured / ideal
        fits = []
        for degree in range(4):
            terms = np.hstack([powers, -factors[:, None] * powers[:, :degree]])
            k = np.zeros(6)
            k[: 3 + degree] = np.linalg.lstsq(terms * weights[:, None], (factors - 1) * weights)[0]
            if (denominator := 1 + powers @ k[3:]).min() > _LEAST_DENOMINATOR:
                errors = ((1 + powers @ k[:3]) / denominator - factors) * weights
                fits.append((np.abs(errors).max(), k.tolist()))
        best = min(fits)[1]
        return self.lens("FULL_OPENCV", *best[:2], *tangential, *best[2:])


def panorama(width: int, height: int) -> Lens:
    return Lens("EQUIRECTANGULAR", width, height, (float(width), float(height)))


def _padded(radial: Sequence[float]) -> Sequence[float]:
    return (*radial, 0, 0, 0, 0)[:4]
