"""One generated capture, written in every camera format and isolated from each."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from pipelines.capture.frames import similarity
from pipelines.capture.inventory import inspect_capture
from pipelines.capture.lens import Lens
from pipelines.core.job import Order
from pipelines.core.progress import Progress
from pipelines.core.result import execute
from pipelines.files.geometry_io import write_geometry
from pipelines.files.rotations import about
from pipelines.isolate.spec import ISOLATE, IsolateSettings
from pipelines.samples.kinds import KINDS
from pipelines.samples.options import Flaws, Size
from pipelines.samples.shoot import write_capture
from pipelines.scoring.overlap import overlap
from tests.pipelines.capture import camera_writers as writers

# Each writer, the format of the mesh that goes with it, and how the tool turns that mesh.
EXPORTS = [
    (writers.colmap_binary, ".ply", np.eye(3)),
    (writers.metashape, ".obj", np.eye(3)),
    (writers.blocks_exchange, ".obj", np.eye(3)),
    (writers.reality_xmp, ".glb", np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])),
    (writers.reality_csv, ".stl", np.eye(3)),
    (writers.meshroom, ".obj", np.diag([1, -1, -1])),
    (writers.transforms_json, ".gltf", np.eye(3)),
    (writers.opensfm, ".ply", np.eye(3)),
    (writers.bundler, ".ply", np.eye(3)),
    (writers.nvm, ".ply", np.eye(3)),
    (writers.matrix_files, ".ply", np.eye(3)),
]


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sample")
    rng, size = np.random.default_rng(1), Size(photos=6, photo_side=240, faces=6000)
    scene = KINDS["handles"](rng, size)
    shots = scene.passes[0].shots
    # Not every format can hold distortion or a principal point.
    lens = Lens.pinhole(240, 180, 0.9 * shots[0].camera.lens.matrix[0, 0])
    shots[:] = [replace(shot, camera=replace(shot.camera, lens=lens)) for shot in shots]
    frame = similarity(3 * about("x", 40), (5, -2, 1))
    write_capture(folder, scene, rng, size=size, flaws=Flaws(), to_world=frame, progress=Progress())
    return folder


def labels(capture, sample):
    """The true masks stand in for the network, which has no part in reading cameras."""
    out = capture.with_name("out")
    execute(ISOLATE, Order(capture, out), IsolateSettings(masks=sample / "truth/masks"))
    return np.load(out / "labels.npy")


@pytest.fixture(scope="module")
def expected(sample):
    found = labels(sample / "capture", sample)
    assert overlap(found, np.load(sample / "truth/labels.npy")).iou > 0.95
    return found


@pytest.mark.parametrize(("write", "suffix", "axes"), EXPORTS)
def test_every_format_gives_the_same_labels(sample, expected, tmp_path, write, suffix, axes):
    original, capture = inspect_capture(sample / "capture"), tmp_path / "capture"
    shutil.copytree(sample / "capture/images", capture / "images")
    mesh = original.geometry
    write_geometry(capture / f"mesh{suffix}", replace(mesh, vertices=mesh.vertices @ axes.T))
    lens = original.views[0].camera.lens
    lens = replace(lens, model="OPENCV", params=(*lens.params, 0, 0, 0, 0))
    write(capture, {f"images/{v.photo.name}": replace(v.camera, lens=lens) for v in original.views})
    np.testing.assert_array_equal(labels(capture, sample), expected)
