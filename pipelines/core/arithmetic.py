"""Plain arithmetic that light modules share."""

import math
from collections.abc import Sequence
from itertools import pairwise

# The sine of about a degree.
_LEAST_TURN = 0.02


def round_up(value: float) -> float:
    """To 1, 2 or 5 times a power of ten."""
    power = 10.0 ** math.floor(math.log10(value))
    return next(digit * power for digit in (1, 2, 5, 10) if digit * power >= value)


def sides_of(corners: Sequence[complex]) -> list[complex]:
    """The steps around a polygon."""
    return [end - start for start, end in pairwise([*corners, corners[0]])]


def is_convex(corners: Sequence[complex]) -> bool:
    """Whether every corner clearly turns, and all the same way."""
    directions = [side / (abs(side) or 1) for side in sides_of(corners)]
    turns = pairwise([*directions, directions[0]])
    sines = [(after * before.conjugate()).imag for before, after in turns]
    return min(sines) > _LEAST_TURN or max(sines) < -_LEAST_TURN
