import json

import openpyxl
import pytest

from pipelines.core.job import Order
from pipelines.core.result import execute
from pipelines.evaluate.spec import EVALUATE


@pytest.fixture
def evaluate(tmp_path):
    def evaluate(results, truth, **settings):
        parsed = EVALUATE.parse_settings({"truth": truth, **settings})
        execute(EVALUATE, Order(results, tmp_path / "report"), parsed, overwrite=True)
        return json.loads((tmp_path / "report/scores.json").read_text())

    return evaluate


@pytest.fixture
def sheet(tmp_path):
    """The rows of one sheet of the latest report."""
    return lambda name: list(openpyxl.load_workbook(tmp_path / "report/report.xlsx")[name].values)
