import json

import pytest
from PIL import Image

from pipelines.core.errors import InputError
from tests.records import write_record


def measured(folder, door, wall, unit="cm", method="auto"):
    def length(value):
        more = {"without_k": value / 2} if method == "depth-reference" else {}
        return {"value": value, "low": 0.99 * value, "high": 1.01 * value} | more

    lengths = {"door": length(door), "=wall": length(wall)}
    write_record(folder, "measure", unit=unit, method=method, lengths=lengths)
    Image.new("RGB", (20, 60)).save(folder / "measured.png")
    return folder


def taped(folder, truth):
    folder.mkdir(parents=True)
    (folder / "truth.json").write_text(json.dumps(truth), "utf-8-sig")
    return folder


def test_lengths_are_scored_in_metres_however_their_truth_is_typed(tmp_path, evaluate, sheet):
    truth = taped(tmp_path / "church", {"door": 200, "=wall": "12,5 m", "roof": 3, "sill": None})
    scores = evaluate(measured(tmp_path / "out", 201, 1200), truth / "truth.json")
    [one] = scores["results"]
    expected = {"median_error": 0.0225, "squared_error": 0.12505, "intervals_hold": 0.5}
    assert {key: one["values"][key] for key in expected} == pytest.approx(expected)
    assert (one["case"], one["values"]["mean_error_without_k"]) == ("church", None)
    assert scores["answer"].endswith("2.25% in Median error where at most 1% is allowed.")
    assert "no value for 1 true length (roof)" in scores["cautions"][0]
    assert [row[:2] for row in sheet("By length")[1:]] == [("0 to 5 m", 1), ("10 to 20 m", 1)]
    assert sheet("Lengths")[1][1:4] == ("=wall", 1250, 1200)


def test_the_method_with_the_smaller_errors_leads(tmp_path, evaluate, sheet):
    for name, error in (("a", 0.1), ("b", 0.11), ("c", 0.12)):
        taped(tmp_path / "cases" / name, {"door": 1, "=wall": 10})
        measured(tmp_path / "ours" / name, 1, 10, "m")
        measured(tmp_path / "theirs" / name, 1 + error, 10 + 10 * error, "m", "depth-reference")
    scores = evaluate(tmp_path / "theirs", tmp_path / "cases", against=[tmp_path / "ours"])
    lead = "Default leads Published (depth-reference) by 11.00 percentage points in Median error"
    assert f"{lead} over 3 photos, more than chance" in scores["answer"]
    assert sheet("Photos")[1][:3] == ("c", "Published (depth-reference)", "Falls short")
    assert sheet("With and without k")[1][2:4] == pytest.approx((0.45, 0.1))


@pytest.mark.parametrize(
    ("truth", "cause"),
    [
        ({"s1": 2}, "none of the result's lengths"),
        ({"door": 0}, "“0” is not a length"),
        ({"unit": "m", "segments": []}, "not the truth of such a result"),
    ],
)
def test_truth_that_gives_no_scores_is_refused(tmp_path, evaluate, truth, cause):
    with pytest.raises(InputError, match=f"truth.json: .*{cause}"):
        evaluate(measured(tmp_path / "out", 1, 2), taped(tmp_path / "church", truth))
