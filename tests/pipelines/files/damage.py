"""Seeded damage to a file's bytes."""

import random
import re

WORDS = [
    b"",
    b"-1",
    b"0",
    b"nan",
    b"1e999",
    b"99999999999",
    b"x",
    b"null",
    b"[]",
    b"\xff\xff\xff\x7f",
]


def damaged(data, count):
    """Copies of `data` with a stretch lost, a byte changed or a number replaced."""
    rng = random.Random(0)
    numbers = [found.span() for found in re.finditer(rb"-?\d[\d.e-]*", data)] or [(0, 1)]
    for _ in range(count):
        at = rng.randrange(len(data))
        start, end = rng.choice(numbers)
        yield rng.choice(
            [
                data[:at] + data[at + rng.randrange(1, 40) :],
                data[:at] + rng.randbytes(1) + data[at + 1 :],
                data[:start] + rng.choice(WORDS) + data[end:],
            ]
        )
