"""A confusion matrix as a table."""

import math
from collections.abc import Sequence

import numpy as np

from pipelines.reporting.document import Block, Cell, Paragraph, Row, as_cell, table

# A wider matrix does not fit a page, and is left to the spreadsheet.
_MOST_CLASSES_SHOWN = 14


def confusion_blocks(
    title: str, names: Sequence[str], matrix: np.ndarray, counted: str
) -> list[Block]:
    """`matrix` (K, K) has a row for each true class. `counted` is what it counts, in the plural."""
    totals = matrix.sum(axis=1)
    present, used = (np.flatnonzero(n).tolist() for n in (totals, totals + matrix.sum(axis=0)))

    def cell(true: int, given: int) -> Cell:
        count = round(float(matrix[true, given]))
        # The root keeps rare mistakes visible.
        return as_cell(count).model_copy(update={"shade": math.sqrt(count / totals[true])})

    rows: list[Row] = [[names[true], *(cell(true, given) for given in used)] for true in present]
    columns = ["True class", *(names[value] for value in used)]
    note = f"Each row is a true class, and says how many of its {counted} were given each class."
    if len(used) <= _MOST_CLASSES_SHOWN:
        return [table(title, columns, rows, note)]
    words = "With so many classes, the confusion matrix is only in the spreadsheet."
    return [table(title, columns, rows, note, 0), Paragraph(text=words, is_quiet=True)]
