"""Running the job, and judging its lengths."""

import json

import numpy as np

from pipelines.core.job import Order
from pipelines.core.result import execute
from pipelines.measure.spec import MEASURE
from pipelines.scoring.lengths import Lengths
from tests.facades import read


def measure(folder, photo, spec, **settings):
    (folder / "spec.json").write_text(json.dumps(spec))
    settings = MEASURE.parse_settings({"spec": folder / "spec.json"} | settings)
    return execute(MEASURE, Order(photo, folder / "out"), settings, overwrite=True)


def judged(result, case):
    truth, lengths = read(case, "truth"), result["lengths"]
    rows = [[truth[name], r["value"], r["low"], r["high"]] for name, r in lengths.items()]
    return Lengths(*np.array(rows).T)
