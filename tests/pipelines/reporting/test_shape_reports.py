import json

import numpy as np
import pytest

from pipelines.core.errors import InputError
from pipelines.scoring.retrieval import Rankings
from tests.records import write_record

CLASSES = ["Nut", "Washer"]
# Query -> its best guess, whether it was called unknown, and the classes of its whole ranking.
ANSWERS = {
    "a.stl": ("Nut", False, [0, 0, 1, 1]),
    "more/b.stl": ("Washer", False, [1, 0, 0, 1]),
    "c.stl": ("Washer", True, [1, 1, 0, 0]),
    "d.stl": ("Nut", True, [0, 1, 0, 1]),
    "e.stl": ("Nut", False, [0, 1, 0, 1]),
}


@pytest.fixture
def searched(tmp_path):
    queries = {
        name: {"class": guess, "unknown": unknown, "matches": [f"{guess}/1.stl"]}
        for name, (guess, unknown, _) in ANSWERS.items()
    }
    inputs = {"Nut/1.stl": "0", "given/a.stl": "0"}
    folder = write_record(tmp_path / "out", "shapes", queries=queries, inputs=inputs)
    ranked = np.array([answer[2] for answer in ANSWERS.values()])
    Rankings(list(ANSWERS), CLASSES, np.array([2, 2]), ranked).write(folder)
    return folder


def confirmed(tmp_path, truth):
    (tmp_path / "truth.json").write_text(json.dumps(truth))
    return tmp_path


def test_classes_rankings_and_unknown_parts_are_scored(tmp_path, searched, evaluate, sheet):
    truth = {"a.stl": "Nut", "more\\b.stl": "nut", "c.stl": "Washer", "d.stl": None}
    scores = evaluate(searched, confirmed(tmp_path, truth | {"e.stl": "Gear", "f.stl": "Nut"}))
    [one] = scores["results"]
    expected = {
        "accuracy": 2 / 3,
        "nearest_neighbour": 2 / 3,
        "map": (2 + 7 / 12) / 3,
        "first_tier": 2.5 / 3,
        "second_tier": 1,
        "unknown_noticed": 1 / 2,
        "wrongly_unknown": 1 / 3,
    }
    assert one["values"] == pytest.approx(expected)
    assert sheet("Confusion")[1:] == [("Nut", 1, 1), ("Washer", 0, 1)]
    assert sheet("Queries")[1][1:4] == ("more/b.stl", "Nut", "Taken for Washer")
    assert sheet("Precision and recall")[-1][1:] == pytest.approx((1, (2 + 2 / 3) / 3))
    assert ["(f.stl)" in one["gaps"][0], "no class Gear" in one["gaps"][1]] == [True, True]
    assert scores["cautions"][0].startswith("The method was given some of the truth.")


def test_queries_that_are_all_of_no_class_have_only_an_unknown_rate(tmp_path, searched, evaluate):
    scores = evaluate(searched, confirmed(tmp_path, {"d.stl": None, "e.stl": None}))
    values = scores["results"][0]["values"]
    assert {key: one for key, one in values.items() if one is not None} == {"unknown_noticed": 0.5}
    assert scores["answer"].startswith("There is no standard to judge by")


def test_the_truth_of_other_queries_is_refused(tmp_path, searched, evaluate):
    with pytest.raises(InputError, match="none of the result's queries"):
        evaluate(searched, confirmed(tmp_path, {"z.stl": "Nut"}))
