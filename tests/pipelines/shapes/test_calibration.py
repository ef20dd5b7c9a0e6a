"""The default method on made-up rows, whose classes differ less than their parts do."""

import numpy as np
import pytest

from pipelines.shapes import calibration
from pipelines.shapes.layout import FEATURES, FINGERPRINT
from pipelines.shapes.library import Library
from pipelines.shapes.method import Searcher

WIDTH = 594


def rows_of(kinds, seed=0):
    draw = np.random.default_rng(seed)
    rows = np.ones((len(kinds), WIDTH), np.float32)
    rows[:, FINGERPRINT] = draw.normal(size=(len(kinds), 10))
    rows[:, FEATURES] = 0.002 * draw.normal(size=(len(kinds), WIDTH - 13))
    rows[:, 13:16] += draw.normal(size=(len(kinds), 3))
    rows[np.arange(len(kinds)), 300 + np.array(kinds)] += 0.15
    return rows


def searcher_of(kinds, names=None, earlier=None):
    return Searcher(Library.of(rows_of(kinds), names or [f"kind {k}" for k in kinds]), earlier)


def test_classes_teach_which_differences_matter():
    kinds = np.repeat(range(5), 10)
    taught, untaught = searcher_of(kinds), searcher_of(kinds, [""] * 50)
    for searcher, is_good in ((taught, True), (untaught, False)):
        tiers = [np.argsort(-searcher.answer(row).scores)[:10] for row in rows_of(range(5), 1)]
        assert (kinds[tiers] == np.arange(5)[:, None]).all() == is_good


def test_a_stranger_is_unknown_and_still_gets_a_guess():
    searcher = searcher_of(np.repeat(range(5), 12))
    known = [searcher.answer(row) for row in rows_of([2] * 40, 1)]
    strange = [searcher.answer(row) for row in rows_of([9] * 40, 2)]
    assert {answer.class_name for answer in known} == {"kind 2"}
    assert sum(answer.is_unknown for answer in known) <= 2
    assert all(answer.is_unknown and answer.class_name for answer in strange)


def test_folders_that_mean_nothing_do_not_bend_the_ranking():
    assert searcher_of([0] * 60, ["2025", "2026", "2027"] * 20).calibration.sharpness == 0


def test_a_library_of_pairs_of_copies_does_not_call_everything_unknown():
    kinds = np.repeat(range(4), 8)
    library = Library.of(rows_of(kinds).repeat(2, axis=0), [str(k) for k in kinds.repeat(2)])
    answers = map(Searcher(library).answer, rows_of([1] * 20, 1))
    assert sum(answer.is_unknown for answer in answers) <= 2


@pytest.mark.parametrize(
    "names",
    [["a"], [""], ["a"] * 15, [""] * 15, list("abcdefghijklm"), ["a"] * 12 + ["b", ""]],
    ids=["one part", "one loose part", "one class", "no class", "one part a class", "lopsided"],
)
def test_any_library_finds_its_own_parts_first(names):
    searcher = searcher_of([ord(name or "z") for name in names], names)
    for number, row in enumerate(searcher.library.rows):
        answer = searcher.answer(row)
        assert (answer.scores.argmax(), answer.scores.max()) == (number, pytest.approx(1))
        assert answer.class_name == names[number] or not names[number]
        assert (answer.class_name is None) == (not any(names))


def test_a_large_library_keeps_its_calibration_through_most_additions(monkeypatch):
    monkeypatch.setattr(calibration, "_MOST_SAMPLED", 30)
    kinds = np.tile(range(3), 200)
    rows, names = rows_of(kinds), [str(kind) for kind in kinds]
    before, grown = Searcher(Library.of(rows[1:], names[1:])), Library.of(rows, names)
    after = Searcher(grown, before)
    assert after.calibration is before.calibration
    assert after.places == pytest.approx(Searcher(grown).places, abs=1e-5)
