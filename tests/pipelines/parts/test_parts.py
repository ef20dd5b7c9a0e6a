import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from pipelines.core.errors import InputError
from pipelines.core.job import Order
from pipelines.core.result import execute, read_result
from pipelines.exchange.reading import read_labels
from pipelines.files.geometry_io import read_geometry, write_geometry
from pipelines.parts.spec import PARTS
from pipelines.projection import site
from pipelines.samples.parts.generate import Recording, write_sequence
from pipelines.scoring.overlap import confusion

FRAMES = ("frame_000", "frame_002", "frame_004", "frame_007")


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    folder = tmp_path_factory.mktemp("aircraft")
    write_sequence(folder, "aircraft", 2, Recording(8, 400, 20_000))
    (folder / "masks").mkdir()
    for frame in FRAMES:
        shutil.copy(folder / "truth" / "masks" / f"{frame}.png", folder / "masks")
    return folder


@pytest.fixture(scope="module")
def out(case):
    """Through the command, which must manage without torch."""
    code = "import sys, webapp.cli; webapp.cli.main(); sys.exit('torch' in sys.modules)"
    options = ["--masks", "masks", "--classes", "truth/classes.txt", "--out", "out"]
    subprocess.run([sys.executable, "-c", code, "parts", "capture", *options], cwd=case, check=True)
    return case / "out"


def run(case, out, capture=None, **settings):
    defaults = {"masks": case / "masks", "classes": case / "truth" / "classes.txt"}
    settings = PARTS.parse_settings(defaults | {"check_poses": False} | settings)
    return execute(PARTS, Order(capture or case / "capture", out), settings)


def score(case, out):
    return confusion(np.load(out / "labels.npy"), np.load(case / "truth" / "labels.npy"))


def test_four_masks_label_the_cloud_and_every_photo(case, out):
    assert score(case, out).accuracy > 0.98
    assert score(case, out).macro_f1 > 0.96
    for truth in (case / "truth" / "masks").iterdir():
        ours, true = (np.asarray(Image.open(file)) for file in (out / "masks" / truth.name, truth))
        assert confusion(ours, true).accuracy > 0.97
        assert confusion(ours, true).foreground.iou > 0.65  # The wings are a few pixels thick.


@pytest.mark.parametrize("name", ["labelled.ply", "labelled.las"])
def test_the_labelled_model_carries_its_labels_and_classes(out, name):
    read = read_labels(out / name)
    assert list(read.classes) == read_result(out)["classes"]
    assert np.array_equal(read.surface.classes, np.load(out / "labels.npy"))


def test_each_part_has_its_own_file_and_a_box_around_it(out):
    parts = read_result(out)["parts"]
    assert sum(part["elements"] for part in parts) == np.count_nonzero(np.load(out / "labels.npy"))
    assert [part["name"] for part in parts].count("wing") == 2
    for part in parts:
        points = read_geometry(out / part["file"]).vertices
        offsets = np.abs((points - part["centre"]) @ np.transpose(part["axes"]))
        assert len(points) == part["elements"]
        assert (offsets <= np.divide(part["size"], 2)).all(axis=1).mean() > 0.9


def test_the_suggested_photo_looks_from_another_side(case, tmp_path):
    (tmp_path / "one").mkdir()
    shutil.copy(case / "masks" / "frame_000.png", tmp_path / "one")
    result = run(case, tmp_path / "out", masks=tmp_path / "one")
    assert result["labelled_photos"] == ["frame_000.jpg"]
    assert result["next_photos"][0]["photo"] not in {f"frame_00{n}.jpg" for n in (7, 0, 1)}


def test_a_large_cloud_without_colours_is_labelled_through_a_proxy(case, tmp_path, monkeypatch):
    monkeypatch.setattr(site, "PROXY_ELEMENTS", 8000)
    capture = shutil.copytree(case / "capture", tmp_path / "capture")
    cloud = read_geometry(capture / "cloud.ply")
    write_geometry(capture / "cloud.ply", replace(cloud, colours=None))
    run(case, tmp_path / "out", capture)
    assert score(case, tmp_path / "out").accuracy > 0.96


def test_the_published_transfer_takes_masks_too(case, tmp_path):
    run(case, tmp_path / "out", method="deeplab-crf")
    assert score(case, tmp_path / "out").accuracy > 0.8


def test_painted_labels_become_the_result_whatever_the_classes_are_called(case, out, tmp_path):
    (tmp_path / "given").mkdir()
    painted = np.minimum(np.load(out / "labels.npy"), 2)
    np.save(tmp_path / "given" / "labels.npy", painted)
    (tmp_path / "given" / "classes.txt").write_text("background\n../../机身\n?\n", "utf-8")
    result = run(case, tmp_path / "out", masks=tmp_path / "given", classes=None)
    assert np.array_equal(np.load(tmp_path / "out" / "labels.npy"), painted)
    assert {"parts/01-机身-1.ply", "parts/02-class-1.ply"} <= set(result["outputs"])


def test_a_mesh_keeps_its_background_out_of_the_parts(masked_vase, tmp_path):
    result = run(tmp_path, tmp_path / "out", masked_vase, masks=masked_vase / "masks", classes=None)
    assert score(masked_vase.parent, tmp_path / "out").of(1).iou > 0.98
    assert [part["name"] for part in result["parts"]] == ["object"]
    assert result["next_photos"] == []


@pytest.mark.parametrize(
    ("settings", "words"),
    [({}, "Give “masks”"), ({"masks": "a", "model": "b"}, "one or the other")],
)
def test_there_must_be_one_source_of_labels(settings, words):
    with pytest.raises(InputError, match=words):
        PARTS.parse_settings(settings)
