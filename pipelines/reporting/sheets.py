"""A document's tables as a workbook and as CSV files, with numbers at full precision."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain, count
from pathlib import Path

import xlsxwriter
from xlsxwriter.worksheet import Worksheet

from pipelines.reporting.cells import csv_bytes, csv_text
from pipelines.reporting.document import Cell, Document, Facts, Figures, Notice, Paragraph, Table

_SUMMARY = "Summary"
_TONES = {"": "#23262e", "success": "#17693f", "warning": "#8a5300", "error": "#b3261e"}
_LONGEST_SHEET_NAME, _LONGEST_FILE_NAME = 31, 60
_WIDEST_COLUMN = 70


def _named_tables(document: Document, longest: int) -> dict[str, Table]:
    """Each table by a name of its own, of which no sheet or file system minds a letter."""
    named: dict[str, Table] = {}
    taken = {_SUMMARY.casefold()}
    for table in document.tables:
        words = " ".join(re.findall(r"\w+", table.title)) or "Table"
        numbered = (f"{words[: longest - 4].strip()} {number}" for number in count(2))
        names = chain([words[:longest].strip()], numbered)
        name = next(name for name in names if name.casefold() not in taken)
        taken.add(name.casefold())
        named[name] = table
    return named


def write_csv_files(folder: Path, document: Document) -> None:
    folder.mkdir()
    for name, table in _named_tables(document, _LONGEST_FILE_NAME).items():
        rows = (map(_csv_value, row) for row in _grid(table))
        (folder / f"{name}.csv").write_bytes(csv_bytes(rows))


def write_workbook(path: Path, document: Document) -> None:
    tables = _named_tables(document, _LONGEST_SHEET_NAME)
    contents = [(f"Sheet “{n}”", Cell(text=f"{t.title}. {t.note}")) for n, t in tables.items()]
    with _Workbook(path) as book:
        book.set_properties({"title": document.title, "author": "Facetry"})
        sheet = book.add_worksheet(_SUMMARY)
        sheet.set_column(0, 0, 34)
        sheet.set_column(1, 1, 100)
        for index, (label, cell) in enumerate([*_summary(document), *contents]):
            book.put(sheet, index, 0, Cell(text=label), bold=True, text_wrap=True, valign="top")
            book.put(sheet, index, 1, cell, text_wrap=True, align="left", valign="top")
        for name, table in tables.items():
            book.add_table(name, _grid(table))


class _Workbook(xlsxwriter.Workbook):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._style = cache(lambda **properties: self.add_format(properties))

    def put(self, sheet: Worksheet, row: int, column: int, cell: Cell, **style: object) -> None:
        """Text is written as text, whatever it looks like."""
        look = self._style(font_color=_TONES[cell.tone], num_format=cell.number_format, **style)
        if cell.value is not None:
            sheet.write_number(row, column, cell.value, look)
        elif not cell.is_number:
            sheet.write_string(row, column, cell.full_text or cell.text, look)

    def add_table(self, name: str, grid: list[list[Cell]]) -> None:
        sheet = self.add_worksheet(name)
        for column, cells in enumerate(zip(*grid, strict=True)):
            self.put(sheet, 0, column, cells[0], bold=True, bottom=1)
            for row, cell in enumerate(cells[1:], 1):
                self.put(sheet, row, column, cell)
            width = max(len(cell.text) for cell in cells) + 4
            sheet.set_column(column, column, min(width, _WIDEST_COLUMN))
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, len(grid) - 1, len(grid[0]) - 1)


def _summary(document: Document) -> Iterator[tuple[str, Cell]]:
    """Everything that is neither a table nor a picture, so that no caution is left behind."""
    yield document.label, Cell(text=document.title)
    yield "", Cell(text=document.byline)
    for section in document.sections:
        for block in section.blocks:
            if isinstance(block, Notice):
                yield block.title, Cell(text=block.text, tone=block.tone)
            elif isinstance(block, Figures | Facts):
                for label, cell in block.items:
                    yield label, cell
                    if cell.detail:
                        yield "", Cell(text=cell.detail)
            elif isinstance(block, Paragraph):
                yield section.title, Cell(text=block.text)


def _grid(table: Table) -> list[list[Cell]]:
    """The heading and the rows, with each interval's ends in columns of their own."""
    columns = []
    for index, title in enumerate(table.columns):
        cells = [row[index] for row in table.rows]
        columns.append([Cell(text=title), *cells])
        if any(cell.interval for cell in cells):
            for end, word in enumerate(("low", "high")):
                columns.append([Cell(text=f"{title}, {word}"), *(_end(c, end) for c in cells)])
    return [list(row) for row in zip(*columns, strict=True)]


def _end(cell: Cell, end: int) -> Cell:
    return cell.model_copy(update={"value": cell.interval and cell.interval[end], "tone": ""})


def _csv_value(cell: Cell) -> str:
    if cell.is_number:
        return "" if cell.value is None else f"{cell.value:.15g}"
    return csv_text(cell.full_text or cell.text)
