import numpy as np

from pipelines.scoring.instances import match_instances
from pipelines.scoring.lumps import Tally, large_and_small


def rows(*lengths):
    """A lump on each row."""
    return (np.arange(100) < np.c_[list(lengths)]) * np.c_[1 : len(lengths) + 1]


def test_lumps_are_tallied_by_their_size_and_by_how_much_of_them_is_covered():
    true = rows(100, 100, 20, 20, 20, 20, 20, 20, 20, 20, 0)
    found = rows(95, 40, 20, 18, 15, 13, 11, 9, 0, 0, 5)
    large, small = large_and_small(match_instances(found, true))
    assert large == Tally(true=2, covered=(1, 0, 0, 0, 0), outlined=2, false=1)
    assert small == Tally(true=8, covered=(1, 1, 1, 1, 1), outlined=7, false=2)
    assert (large.found_share, small.false_share) == (0.5, 2 / 7)
