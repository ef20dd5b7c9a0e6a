import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from pipelines.capture.choice import CaptureChoice
from pipelines.capture.inventory import open_capture
from pipelines.capture.lens import Lens
from pipelines.core.progress import Progress
from pipelines.projection.visibility import NOTHING, Scene
from pipelines.samples.cameras import look_at
from pipelines.samples.parts.__main__ import main
from pipelines.samples.parts.finishes import SIDE, Finish
from pipelines.samples.parts.generate import KINDS, Recording, write_sequence
from pipelines.samples.parts.pieces import Assembly, block, revolved, rod
from pipelines.samples.parts.spacecraft import CLASSES, spacecraft
from pipelines.samples.parts.sunlight import Light, Model

SMALL = Recording(photos=4, photo_side=160, points=15_000)
points = st.tuples(*[st.integers(-5, 5)] * 3)


def generate(folder, kind="spacecraft", seed=0):
    write_sequence(folder, kind, seed, SMALL)
    capture = open_capture(folder / "capture", CaptureChoice(), Progress())
    return capture, np.load(folder / "truth" / "labels.npy")


@pytest.mark.parametrize("kind", KINDS)
def test_cloud_masks_and_cameras_agree_in_every_kind(tmp_path, kind):
    capture, labels = generate(tmp_path, kind)
    assert len(labels) == capture.geometry.element_count == SMALL.points
    assert 0 not in labels
    assert 0 < (labels == 255).mean() < 0.02
    scene = Scene(capture.geometry.select(labels != 255))
    for view in capture.views:
        mask = np.asarray(Image.open(tmp_path / "truth/masks" / f"{view.photo.path.stem}.png"))
        sight = scene.look(view.camera)
        both = (mask > 0) & (sight.elements != NOTHING)
        assert (sight.paint(labels[labels != 255]) == mask)[both].mean() > 0.8


def test_every_spacecraft_has_all_five_parts_and_a_shape_of_its_own():
    models = [Model(spacecraft(np.random.default_rng(seed))) for seed in range(12)]
    assert all(set(model.labels) == set(range(1, len(CLASSES))) for model in models)
    assert len({model.radius for model in models}) == len(models)


def test_even_seeds_fly_around_and_odd_ones_approach(tmp_path):
    def closing(seed):
        first, *_, last = generate(tmp_path / str(seed), seed=seed)[0].views
        return np.linalg.norm(first.camera.centre) / np.linalg.norm(last.camera.centre)

    assert closing(2) == pytest.approx(1)
    assert closing(3) == pytest.approx(2)


def test_a_part_casts_a_hard_shadow_on_another():
    assembly = Assembly(("background", "floor", "roof"))
    grey = Finish(np.full((SIDE, SIDE, 3), 200), 1, 0)
    assembly.add("floor", block(4, 4, 0.1), grey)
    assembly.add("roof", block(1, 1, 0.1).moved((1, 0, 1)), grey)
    sun = np.array([1, 0, 1]) / np.sqrt(2)
    camera = look_at(Lens.pinhole(100, 100, 2000), np.array([0, -0.1, 100]), np.zeros(3))
    rng = np.random.default_rng(0)
    photo, mask = Model(assembly).photograph(rng, camera, Light(sun, sun, 0.03, 1))
    assert mask[50, [5, 30, 50, 70]].tolist() == [0, 1, 1, 2]
    space, sunlit, shaded = photo[50, [5, 30, 50], 0]
    assert space == 0 < shaded < sunlit / 3


@settings(max_examples=20)
@given(points, points.filter(any))
def test_a_rod_runs_from_its_start_to_its_end(start, span):
    corners = rod(start, np.add(start, span), 0.1).corners.reshape(-1, 3) - start
    along = corners @ span / np.dot(span, span)
    assert (along.min(), along.max()) == pytest.approx((0, 1))
    assert np.linalg.norm(corners - np.outer(along, span), axis=1).max() < 0.12


@pytest.mark.parametrize("sides", [4, 6, 8])
def test_a_flat_side_has_its_own_normal_when_stretched(sides):
    shape = revolved([(1, 0), (2, 1), (0.5, 3)], sides, (1, 3))
    edges = shape.corners - np.roll(shape.corners, 1, axis=1)
    assert np.abs((edges * shape.normals).sum(axis=2)).max() < 1e-9


def test_the_command_repeats_itself_and_can_leave_the_cloud_out(tmp_path):
    def written(name):
        options = "--kinds spacecraft --seeds 5 --photos 3 --photo-side 64 --points 0"
        main([str(tmp_path / name), *options.split()])
        return {file.name: file.read_bytes() for file in (tmp_path / name).rglob("*.*")}

    files = written("first")
    assert files == written("second")
    assert {"frame_002.jpg", "frame_002.png", "classes.txt"} <= files.keys()
    assert "cloud.ply" not in files
