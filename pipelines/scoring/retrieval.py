"""Scores of a ranked search, as the Princeton Shape Benchmark defines them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from pipelines.core.errors import InputError

RANKINGS_FILE = "rankings.npz"
# Stands in a ranking for a part without a class, and for each that a filter left out.
NO_CLASS = -1
RECALL_LEVELS = np.linspace(0, 1, 21)


@dataclass(frozen=True, eq=False)
class Retrieval:
    """One query's scores, or the mean of several. R parts of the library are of its class."""

    # Whether the first match is of its class.
    nearest_neighbour: float
    # The share of the R that are among the first R matches, and among the first 2R.
    first_tier: float
    second_tier: float
    average_precision: float
    # The best precision at or beyond each of RECALL_LEVELS.
    precisions: np.ndarray


def score_ranking(is_relevant: np.ndarray, relevant: int) -> Retrieval:
    """`is_relevant` (N,) runs from the best match down. It may lack some of the `relevant`."""
    ranks = np.flatnonzero(is_relevant) + 1
    found = np.arange(1, len(ranks) + 1)
    precisions = found / ranks
    best_beyond = np.maximum.accumulate(np.append(precisions, 0)[::-1])[::-1]
    return Retrieval(
        nearest_neighbour=float(is_relevant[:1].any()),
        first_tier=float(np.sum(ranks <= relevant) / relevant),
        second_tier=float(np.sum(ranks <= 2 * relevant) / relevant),
        average_precision=float(precisions.sum() / relevant),
        precisions=best_beyond[np.searchsorted(found, (RECALL_LEVELS * relevant).round(9))],
    )


def mean_retrieval(scores: Sequence[Retrieval]) -> Retrieval:
    """Over one query or more. Its `average_precision` is the mAP."""
    return Retrieval(
        **{name: np.mean([vars(one)[name] for one in scores], axis=0) for name in vars(scores[0])}
    )


@dataclass(frozen=True, eq=False)
class Rankings:
    """Each query's whole ranking, as classes: all that scoring needs, however few were listed."""

    queries: list[str]
    classes: list[str]
    counts: np.ndarray  # (C,) parts of each class in the library
    ranked: np.ndarray  # (Q, N) indices into `classes`, or NO_CLASS; the best match first

    def score(self, query: str, true_class: str | None) -> Retrieval | None:
        """None where the library has no part of that class, so that there is nothing to find."""
        if true_class not in self.classes:
            return None
        wanted = self.classes.index(true_class)
        return score_ranking(self.ranked[self.queries.index(query)] == wanted, self.counts[wanted])

    def write(self, folder: Path) -> None:
        np.savez_compressed(folder / RANKINGS_FILE, **vars(self))

    @classmethod
    def read(cls, folder: Path) -> "Rankings":
        path = folder / RANKINGS_FILE
        try:
            with np.load(path) as file:
                names = file["queries"].tolist(), file["classes"].tolist()
                return cls(*names, file["counts"], file["ranked"])
        except (OSError, ValueError, KeyError, EOFError, BadZipFile) as error:
            raise InputError(
                "The rankings are missing or damaged.", file=path, mend="Run the search again."
            ) from error
