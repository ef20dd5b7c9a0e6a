"""How alike two people's labels of one photo or surface are."""

import numpy as np

from pipelines.files.labels import UNSURE, Runs
from pipelines.scoring.overlap import Confusion, confusion


def agreement(first: Runs, second: Runs) -> Confusion:
    """Where both were sure. It is counted run by run, so the photo's size does not matter."""
    ends = [np.cumsum(runs.lengths, dtype=np.int64) for runs in (first, second)]
    shared_ends = np.union1d(*ends)
    ours = first.classes[np.searchsorted(ends[0], shared_ends)]
    theirs = second.classes[np.searchsorted(ends[1], shared_ends)]
    lengths = np.diff(shared_ends, prepend=0)
    return confusion(ours, np.where(ours == UNSURE, UNSURE, theirs), lengths)
