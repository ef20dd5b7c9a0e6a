"""Least squares over named unknowns, each with a normal prior around zero.

SciPy's solvers would do, but importing them takes longer than all of the solving.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from pipelines.measure.sizes import NUDGE

Values = dict[str, np.ndarray]

_MOST_STEPS = 40
_DIFFERENCE = 1e-7
# A gain in the sum of squares that is far below what the noise does to it.
_SETTLED = 0.02


@dataclass(frozen=True)
class Estimate:
    values: Values
    # The values, nudged along each independent direction of their error.
    variants: list[Values]
    # The log of the chance of the data, by Laplace's approximation, up to a constant.
    evidence: float


def estimate(
    residuals: Callable[[Values], np.ndarray], priors: Mapping[str, list[float]], start: Values
) -> Estimate:
    """Levenberg-Marquardt. `residuals` are in standard deviations, and so are the `priors`."""
    deviations = np.concatenate(list(priors.values()))
    stops = np.cumsum([len(prior) for prior in priors.values()])
    places = {n: slice(stop - len(priors[n]), stop) for n, stop in zip(priors, stops, strict=True)}

    def named(vector: np.ndarray) -> Values:
        return {name: vector[place] for name, place in places.items()}

    def misfit(vector: np.ndarray) -> np.ndarray:
        return np.concatenate([residuals(named(vector)), vector / deviations])

    at = np.concatenate([start.get(name, np.zeros(len(priors[name]))) for name in priors])
    now, steps = misfit(at), _DIFFERENCE * np.eye(len(at))
    for _ in range(_MOST_STEPS):
        slopes = np.array([misfit(at + step) - now for step in steps]) / _DIFFERENCE
        curvature, pull = slopes @ slopes.T, -slopes @ now
        for damping in (0, *np.logspace(-6, 2, 9)):
            step = np.linalg.solve(curvature + damping * np.diag(np.diag(curvature)), pull)
            trial = misfit(at + step)
            if (gain := now @ now - trial @ trial) > 0:
                at, now = at + step, trial
                break
        if not gain > _SETTLED:
            break
    root = np.linalg.cholesky(curvature)
    evidence = -now @ now / 2 - np.log(np.diag(root) * deviations).sum()
    return Estimate(named(at), [named(at + NUDGE * row) for row in np.linalg.inv(root)], evidence)
