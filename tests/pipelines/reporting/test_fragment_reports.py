"""`facetry evaluate` on discs, which Otsu's method outlines almost exactly."""

import pytest

from pipelines.core.errors import InputError
from pipelines.core.job import Order
from pipelines.core.result import execute
from pipelines.files.photos import turn_back
from pipelines.fragments.spec import FRAGMENTS
from tests import belts
from tests.outlines import coco

SHOWN = belts.DISCS[:5]
UNSEEN = (250, 100, 40)


@pytest.fixture
def split(tmp_path):
    """The truth has a large lump that a.jpg does not show, and lacks its smallest."""
    images = tmp_path / "belt/test/images"
    images.mkdir(parents=True)
    (images / "a.jpg").write_bytes(belts.jpeg(belts.belt(SHOWN)))
    (images / "b.jpg").write_bytes(belts.jpeg(turn_back(belts.belt(SHOWN), 6), orientation=6))
    truth = {"a.jpg": [*SHOWN[1:], UNSEEN], "b.jpg": SHOWN, "c.jpg": SHOWN}
    (images.parent / "annotations.json").write_text(coco(truth))
    return images.parent


def outlined(split, out, **settings):
    parsed = FRAGMENTS.parse_settings({"method": "otsu", **settings})
    execute(FRAGMENTS, Order(split / "images", out), parsed)
    return out


def test_lumps_are_counted_and_sized_against_a_coco_file(tmp_path, split, evaluate, sheet):
    scores = evaluate(outlined(split, tmp_path / "out", mm_per_px=2), split)
    [one] = scores["results"]
    assert (one["case"], one["method"]) == ("belt/test", "Baseline: two-dimensional Otsu")
    assert (one["values"]["f1"], one["values"]["large_found"]) == (0.9, 2 / 3)
    assert "in D80 error where at most 10% is allowed" in scores["answer"]
    assert "no outlines for 1 labelled photo (c.jpg)" in scores["cautions"][0]
    assert [row[1:5] for row in sheet("Photos")[1:]] == [("a.jpg", 4, 1, 1), ("b.jpg", 5, 0, 0)]
    assert sheet("Sizes")[4][2:] == pytest.approx((120, 160, -0.25), rel=0.05)
    assert not any("--input" in str(row) for row in sheet("Summary"))


def test_what_lies_outside_the_region_is_not_missed(tmp_path, split, evaluate):
    region = {"region": [0, 0, 400, 0, 400, 400, 0, 400], "photo_size": [640, 400]}
    out = outlined(split, tmp_path / "out", **region)
    elsewhere = (split / "annotations.json").rename(tmp_path / "truth.json")
    values = evaluate(out, elsewhere)["results"][0]["values"]
    assert (values["recall"], values["precision"]) == (1, 0.9)


@pytest.mark.parametrize(
    ("truth", "cause"),
    [({"other.jpg": SHOWN}, "no labels for any of the result's"), ({"a.jpg": []}, "has no lumps")],
)
def test_truth_that_gives_no_scores_is_refused(tmp_path, split, evaluate, truth, cause):
    (split / "annotations.json").write_text(coco(truth))
    with pytest.raises(InputError, match=cause):
        evaluate(outlined(split, tmp_path / "out"), split / "annotations.json")
