import csv
import re
import zlib

import openpyxl
import pytest

from pipelines.registry import JOBS
from pipelines.reporting import cells, plots
from pipelines.reporting.document import Document, Gallery, Notice, Section, table
from pipelines.reporting.files import write_report
from pipelines.reporting.methods import method_title
from pipelines.scoring.intervals import Estimate

NAMES = ["青铜鼎", "Île-de-Bréhat Łódź", "=1+1", "+44", "@home", '#panic("x") $a$ <b> *c*', "007"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    rows = [[name, cells.score(Estimate(0.987654, 0.9, 1, 3))] for name in NAMES]
    blocks = [
        Notice(title=NAMES[2], text=NAMES[5], tone="warning"),
        table("Names", ["Name", "Score"], rows, most_shown=6),
        table("names?", ["Count", "Score"], [[1200, cells.score(float("nan"))]]),
        Gallery(pictures=[plots.scores({"$": dict.fromkeys(NAMES, 0.5), "_a": {"007": 1}})]),
    ]
    sections = [Section(title="Summary", blocks=blocks)]
    folder = tmp_path_factory.mktemp("report")
    write_report(folder, Document(title=NAMES[0], label="Test", byline="", sections=sections))
    return folder


def test_the_pdf_has_its_own_letters_for_chinese_and_accented_names(folder):
    pdf = (folder / "report.pdf").read_bytes()
    streams = re.findall(rb"stream\n(x.*?)\nendstream", pdf, re.DOTALL)
    text = pdf + b"".join(zlib.decompressobj().decompress(stream) for stream in streams)
    # Each font lists the letter that each of its glyphs stands for. Glyph 0 is the missing one.
    letters = {chr(int(code, 16)) for code in re.findall(rb"<(?!0000)\w{4}> <(\w{4})>", text)}
    assert letters >= set("".join(NAMES[:6]))


def test_the_workbook_keeps_text_as_text_and_numbers_whole(folder):
    book = openpyxl.load_workbook(folder / "report.xlsx")
    heading, *rows = book["Names"].rows
    assert [cell.value for cell in heading] == ["Name", "Score", "Score, low", "Score, high"]
    assert [(row[0].value, row[0].data_type) for row in rows] == [(name, "s") for name in NAMES]
    assert [cell.value for cell in rows[0][1:]] == [0.987654, 0.9, 1]
    assert list(book.worksheets[2].values)[1] == (1200, None)
    assert (book["Summary"]["A3"].value, book["Summary"]["A3"].data_type) == ("=1+1", "s")


def test_no_name_in_a_csv_file_can_run_as_a_formula(folder):
    with (folder / "tables/Names.csv").open(encoding="utf-8-sig") as file:
        names = [row["Name"] for row in csv.DictReader(file)]
    assert names == [*NAMES[:2], "'=1+1", "'+44", "'@home", *NAMES[5:]]


def test_a_method_is_named_by_its_job_its_model_and_its_changed_settings():
    def title(job, **settings):
        recorded = JOBS[job].parse_settings(settings).model_dump(mode="json")
        model = {"model": {"name": "craft"}} if "model" in settings else {}
        return method_title(JOBS[job], {"settings": recorded} | model)

    assert title("isolate", refine_masks=True) == "Automatic (refine the photo masks)"
    assert title("isolate", labels="given") == "Made from labels"
    assert title("parts", model="craft.safetensors") == "Default, craft"
    assert title("spread", labels="given") == "Spread to all views"


def test_only_a_flawless_score_is_shown_as_one():
    assert [cells.score(value).text for value in (0.99999, 1)] == ["0.9999", "1.0000"]
    assert cells.share(0.9999).text == "99.9%"
