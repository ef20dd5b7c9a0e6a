"""The files that every report has."""

from pathlib import Path

from pipelines.reporting.document import Document

PDF, WORKBOOK, TABLES, SCORES = "report.pdf", "report.xlsx", "tables", "scores.json"


def write_report(folder: Path, document: Document) -> None:
    from pipelines.reporting.pdf import write_pdf
    from pipelines.reporting.sheets import write_csv_files, write_workbook

    write_pdf(folder / PDF, document)
    write_workbook(folder / WORKBOOK, document)
    write_csv_files(folder / TABLES, document)
    if document.scores:
        (folder / SCORES).write_bytes(document.scores)
