import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from pipelines.capture.capture import View
from pipelines.capture.choice import CaptureChoice
from pipelines.capture.inventory import open_capture
from pipelines.core.errors import InputError
from pipelines.core.job import Order
from pipelines.core.progress import Progress
from pipelines.core.result import execute, read_result
from pipelines.files.geometry_io import read_geometry, write_geometry
from pipelines.files.masks import read_mask, write_mask
from pipelines.isolate.evidence_file import EVIDENCE_FILE
from pipelines.isolate.run import isolate
from pipelines.isolate.spec import ISOLATE, IsolateSettings
from pipelines.projection import site
from pipelines.samples.generate import write_sample
from pipelines.samples.options import Size
from pipelines.scoring.overlap import overlap


@pytest.fixture(scope="module")
def statue(tmp_path_factory):
    folder = tmp_path_factory.mktemp("statue")
    write_sample(folder, "carved-base", 2, Size(photos=6, photo_side=400, faces=40_000))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FACETRY_CACHE", str(folder / "cache"))
        yield folder


@pytest.fixture(scope="module")
def first(statue):
    run(statue, statue / "first")
    return statue / "first"


def run(case, out, parent=None, **settings):
    return execute(
        ISOLATE, Order(case / "capture", out, parent=parent), IsolateSettings(**settings)
    )


def iou(out, case):
    return overlap(np.load(out / "labels.npy"), np.load(case / "truth" / "labels.npy")).iou


def worst_mask(out, case):
    truths = (case / "truth" / "masks").iterdir()
    return min(overlap(read_mask(out / "masks" / t.name), read_mask(t)).iou for t in truths)


def test_a_capture_gives_its_object_labels_and_masks(statue, first):
    result, labels = read_result(first), np.load(first / "labels.npy")
    assert iou(first, statue) > 0.99
    assert worst_mask(first, statue) > 0.93
    assert read_geometry(first / "object.ply").element_count == labels.sum() == result["kept"]
    uncertainty = np.load(first / "uncertainty.npy")
    assert (uncertainty.shape, uncertainty.dtype, labels.dtype) == (labels.shape, "u1", "u1")
    assert not result["needs_look"]
    assert list(result["weights"]) == ["facebook/sam2.1-hiera-tiny"]


def test_solving_again_gives_the_same_labels_without_torch(statue, first, tmp_path):
    script = "import sys, webapp.cli; webapp.cli.main(); assert 'torch' not in sys.modules"
    arguments = ["isolate", statue / "capture", "--from", first, "--out", tmp_path]
    subprocess.run([sys.executable, "-c", script, *arguments], check=True)
    assert (tmp_path / "labels.npy").read_bytes() == (first / "labels.npy").read_bytes()


def test_hints_are_the_complete_list(statue, first, tmp_path):
    kept = read_result(first)["kept"]
    assert run(statue, tmp_path / "a", first, base="without")["kept"] < 0.9 * kept
    assert run(statue, tmp_path / "b", tmp_path / "a")["kept"] == kept


def test_a_spot_off_the_model_is_refused(statue, first, tmp_path):
    with pytest.raises(InputError, match="not on the model"):
        run(statue, tmp_path, first, keep=[[1e6, 0, 0]])


def test_evidence_of_another_geometry_is_refused(statue, first, tmp_path):
    shutil.copytree(statue / "capture", tmp_path / "capture")
    mesh = read_geometry(tmp_path / "capture" / "mesh.ply")
    write_geometry(tmp_path / "capture" / "mesh.ply", replace(mesh, faces=mesh.faces[::-1]))
    with pytest.raises(InputError, match="another mesh"):
        run(tmp_path, tmp_path / "out", first)


@pytest.mark.parametrize("size", [0, 5000])
def test_damaged_evidence_is_refused(statue, first, tmp_path, size):
    parent = shutil.copytree(first, tmp_path / "parent")
    (parent / EVIDENCE_FILE).write_bytes((first / EVIDENCE_FILE).read_bytes()[:size])
    with pytest.raises(InputError, match="damaged"):
        run(statue, tmp_path / "out", parent)


def test_masks_for_every_photo_need_no_network(statue, tmp_path):
    assert run(statue, tmp_path, masks=statue / "truth" / "masks")["weights"] == {}
    assert iou(tmp_path, statue) > 0.99


def test_the_network_completes_masks_for_a_few_photos(statue, tmp_path):
    masks = shutil.copytree(statue / "truth" / "masks", tmp_path / "masks")
    for mask in sorted(masks.iterdir())[2:]:
        mask.unlink()
    assert run(statue, tmp_path / "out", masks=masks)["weights"]
    assert iou(tmp_path / "out", statue) > 0.98


def test_a_folder_without_matching_masks_is_refused(statue, tmp_path):
    write_mask(tmp_path / "masks" / "other.png", np.ones((4, 4), bool))
    with pytest.raises(InputError, match="mask"):
        run(statue, tmp_path / "out", masks=tmp_path / "masks")


def test_empty_masks_are_refused(statue, tmp_path):
    for truth in (statue / "truth" / "masks").iterdir():
        write_mask(tmp_path / "masks" / truth.name, read_mask(truth) & False)
    with pytest.raises(InputError, match="No object"):
        run(statue, tmp_path / "out", masks=tmp_path / "masks")


def test_refined_masks_follow_the_photos(statue, first, tmp_path):
    run(statue, tmp_path, first, refine_masks=True)
    assert worst_mask(tmp_path, statue) > 0.95


def test_a_large_mesh_is_cut_on_a_proxy_and_solved_again(statue, tmp_path, monkeypatch):
    monkeypatch.setattr(site, "PROXY_ELEMENTS", 10_000)
    run(statue, tmp_path / "a", masks=statue / "truth" / "masks")
    assert iou(tmp_path / "a", statue) > 0.99
    run(statue, tmp_path / "b", tmp_path / "a")
    assert iou(tmp_path / "b", statue) == iou(tmp_path / "a", statue)


def test_georeferenced_coordinates_lose_nothing(statue, tmp_path):
    capture = open_capture(statue / "capture", CaptureChoice(), Progress())
    shift, to_world = np.array([5e5, 4e6, 100]), np.eye(4)
    to_world[:3, 3] = -shift
    capture = replace(
        capture,
        geometry=replace(capture.geometry, vertices=capture.geometry.vertices + shift),
        views=[View(view.photo, view.camera.in_frame(to_world)) for view in capture.views],
    )
    isolate(capture, Order(statue, tmp_path), IsolateSettings(masks=statue / "truth" / "masks"))
    assert iou(tmp_path, statue) > 0.99


def test_a_real_capture_loses_its_plinth(public_data, statue, tmp_path):
    case = public_data / "captures" / "real" / "marble-head"
    run(case, tmp_path)
    assert iou(tmp_path, case) > 0.995
