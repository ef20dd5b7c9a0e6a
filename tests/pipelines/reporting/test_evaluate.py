"""`facetry evaluate`, on results that are written here so that their scores are known."""

import os
import sys

import numpy as np
import pytest

from pipelines.core.errors import InputError
from pipelines.core.result import file_sha256
from pipelines.exchange.label_set import LabelSet
from pipelines.exchange.writing import write_labels
from pipelines.files.geometry_io import read_geometry
from pipelines.files.labels import UNSURE, Labels
from tests.records import write_record

OBJECT = ("background", "object")


def labelled(folder, surface, photos=None, classes=OBJECT):
    arrays = {name: Labels(np.array(mask, np.uint8)) for name, mask in (photos or {}).items()}
    labels = LabelSet(classes, arrays, Labels(np.array(surface, np.uint8)))
    folder.mkdir(parents=True)
    write_labels(folder, labels, "binary" if classes == OBJECT else "indexed")
    return folder


def result(folder, *labels, job="isolate", settings=None, **facts):
    labelled(folder, *labels)
    if job == "isolate":
        (folder / "classes.txt").unlink()
    return write_record(folder, job, settings, **facts)


def bar(length):
    return np.tile(np.arange(20) < length, (10, 1))


def test_empty_masks_and_missing_ones_are_left_out_and_said_to_be(tmp_path, evaluate):
    true_masks = {"a.jpg": bar(10), "b.jpg": bar(0), "c.jpg": bar(10), "d.jpg": bar(10)}
    truth = labelled(tmp_path / "axe/truth", [1, 1, 1, 0, UNSURE], true_masks)
    masks = {"a.jpg": bar(8), "b.jpg": bar(0), "c.jpg": bar(10)}
    scores = evaluate(result(tmp_path / "out", [1, 1, 0, 0, 1], masks), truth)
    [one] = scores["results"]
    assert (one["case"], one["meets"]) == ("axe", False)
    assert (one["values"]["iou"], one["values"]["photo_iou"]) == pytest.approx((2 / 3, 0.9))
    assert one["details"]["photos"]["b.png"]["photo_iou"] is None
    assert "no mask for 1 labelled photo (d.png)" in scores["cautions"][0]
    assert scores["answer"].endswith("0.6667 in Surface IoU where at least 0.95 is needed.")


def test_faces_are_weighed_by_area_where_the_capture_is_at_hand(tmp_path, evaluate, masked_vase):
    mesh = masked_vase / "mesh.ply"
    geometry = read_geometry(mesh)
    first, second, third = geometry.vertices[geometry.faces.T]
    areas = np.linalg.norm(np.cross(second - first, third - first), axis=1)
    large = areas > np.median(areas)
    truth = labelled(tmp_path / "truth", np.ones(len(areas)))
    out = result(tmp_path / "out", large, inputs={"mesh.ply": file_sha256(mesh)})
    values = evaluate(out, truth, input=masked_vase)["results"][0]["values"]
    assert values["recall"] == pytest.approx(large.mean())
    assert values["area_recall"] == pytest.approx(areas[large].sum() / areas.sum())
    assert b"/DCTDecode" in (tmp_path / "report/report.pdf").read_bytes()


def test_methods_are_compared_on_the_captures_that_both_have(tmp_path, evaluate):
    model = {"name": "relics", "sha256": "0" * 64, "trained_on": 0}
    published = {"method": "maskrcnn-onecut", "model": "relics.safetensors"}
    for name, ours, theirs in (("a", 100, 90), ("b", 98, 89), ("c", 96, 85), ("d", 97, None)):
        labelled(tmp_path / "cases" / name / "truth", np.ones(100))
        result(tmp_path / "ours" / name, np.arange(100) < ours)
        if theirs:
            seen = model | {"trained_on": int(name == "b")}
            result(
                tmp_path / "theirs" / name, np.arange(100) < theirs, settings=published, model=seen
            )
    result(tmp_path / "ours/e", [1])
    scores = evaluate(tmp_path / "ours", tmp_path / "cases", against=[tmp_path / "theirs"])
    assert scores["answer"].startswith("Yes, with Automatic.")
    assert "by 0.1000 in Surface IoU over 3 captures, more than chance" in scores["answer"]
    assert scores["means"]["Automatic"]["iou"]["value"] == pytest.approx(0.9775)
    assert "trained on the data being scored" in scores["cautions"][0]
    assert "relics on b do not show" in scores["cautions"][0]
    assert scores["left_out"] == {"e": "There is no ground truth."}


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS has no such names.")
def test_names_that_are_not_unicode_do_not_stop_a_report(tmp_path, evaluate):
    name = os.fsdecode("青铜".encode("gbk"))
    for capture in (name, "b"):
        labelled(tmp_path / "cases" / capture, [1, 0], {f"{name}.jpg": bar(5)})
        result(tmp_path / "out" / capture, [1, 1], {f"{name}.jpg": bar(4)}, inputs={name: "0"})
    assert evaluate(tmp_path / "out", tmp_path / "cases")["results"][1]["case"] == name


def test_a_result_that_started_from_its_truth_says_so(tmp_path, evaluate):
    truth = labelled(tmp_path / "truth", [1, 0], {"a.jpg": bar(5)})
    inputs = {"given/a.png": file_sha256(truth / "masks/a.png")}
    out = result(tmp_path / "out", [1, 0], {"a.jpg": bar(5)}, inputs=inputs)
    scores = evaluate(out, truth, thresholds="recall=1, photo_recall=0.5")
    assert scores["thresholds"] == {"recall": 1, "photo_recall": 0.5}
    assert scores["answer"].startswith("Yes")
    assert scores["cautions"][0].startswith("The method was given some of the truth.")


@pytest.mark.parametrize(
    ("surface", "settings", "cause"),
    [
        ([1, 0, 1], {}, "There are 3 labels here"),
        ([UNSURE, UNSURE], {}, "no labels for the result's surface"),
        ([1, 0], {"thresholds": "speed=1"}, "no threshold for “speed”"),
        ([1, 0], {"thresholds": "iou=95"}, "more than 1"),
        ([1, 0], {"input": "."}, "not the capture that"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(tmp_path, evaluate, surface, settings, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(
            result(tmp_path / "out", [1, 0]), labelled(tmp_path / "truth", surface), **settings
        )
    assert not (tmp_path / "report").exists()


def test_parts_are_scored_class_by_class_and_matched_by_name(tmp_path, evaluate, sheet):
    truth = labelled(tmp_path / "truth", [1, 1, 1, 2, 2], None, ("background", "body", "panel"))
    classes = ("background", "dish", "Panel", "body")
    out = result(tmp_path / "out", [3, 3, 2, 2, 1], None, classes, job="parts")
    values = evaluate(out, truth)["results"][0]["values"]
    assert (values["accuracy"], values["macro_f1"]) == pytest.approx((0.6, (0.8 + 0.5) / 2))
    assert sheet("Confusion") == [
        ("True class", "body", "panel", "dish"),
        ("body", 2, 1, 0),
        ("panel", 0, 1, 1),
    ]
    assert sheet("Each class")[3] == ("dish", 0, 0, None, 0, 0)
