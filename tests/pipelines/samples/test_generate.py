import numpy as np
import pytest

from pipelines.capture.choice import CaptureChoice
from pipelines.capture.inventory import open_capture
from pipelines.core.progress import Progress
from pipelines.files.masks import read_mask
from pipelines.projection.visibility import Scene
from pipelines.samples.__main__ import main
from pipelines.samples.generate import write_sample
from pipelines.samples.kinds import KINDS
from pipelines.samples.options import DEGRADATIONS, Flaws, Size
from pipelines.scoring.overlap import overlap

SMALL = Size(photos=4, photo_side=160, faces=15_000)


def read(folder):
    capture = open_capture(folder / "capture", CaptureChoice(), Progress())
    return capture, np.load(folder / "truth" / "labels.npy")


def generate(folder, kind="bowl", seed=0, size=SMALL, flaws=None):
    write_sample(folder, kind, seed, size, flaws)
    return read(folder)


def mask_agreement(folder):
    """The least IoU between a true mask and the true faces, drawn through the written camera."""
    capture, labels = read(folder)
    # Rags of the other pass's table may hang in front of the object; neighbours really do.
    shown = labels > 0 if folder.name == "turned-over" else np.ones(len(labels), dtype=bool)
    scene = Scene(capture.geometry.select(shown))
    return min(
        overlap(
            scene.look(view.camera).paint(labels[shown] > 0),
            read_mask(folder / "truth" / "masks" / f"{view.photo.path.stem}.png"),
        ).iou
        for view in capture.views
    )


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.fixture(scope="module")
def bowl(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bowl")
    write_sample(folder, "bowl", 0, SMALL)
    return folder


@pytest.mark.parametrize("kind", KINDS)
def test_labels_masks_and_cameras_agree_in_every_kind(tmp_path, kind):
    capture, labels = generate(tmp_path / kind, kind)
    assert len(capture.views) == SMALL.photos
    assert len(labels) == capture.geometry.element_count
    assert (labels == 0).any() == (kind != "clean")
    assert (labels == 255).mean() < 0.05
    assert mask_agreement(tmp_path / kind) > 0.85


def test_the_demo_is_a_whole_capture(amphora):
    capture, labels = read(amphora)
    assert len(capture.views) == 12
    assert 0.2 < (labels == 1).mean() < 0.6
    assert mask_agreement(amphora) > 0.97
    assert (amphora / "truth" / "classes.txt").read_text().split() == ["background", "object"]


def test_only_unscored_faces_join_object_and_background(bowl):
    capture, labels = read(bowl)
    inside, line, outside = (set(capture.geometry.faces[labels == v].flat) for v in (1, 255, 0))
    assert not inside & outside
    assert line & inside
    assert line & outside


def test_a_seed_gives_the_same_files_and_another_gives_others(bowl, tmp_path):
    for seed in (0, 1):
        write_sample(tmp_path / str(seed), "bowl", seed, SMALL)
    assert contents(tmp_path / "0") == contents(bowl)
    assert contents(tmp_path / "1") != contents(bowl)


def test_a_large_capture_is_enlarged_and_subdivided(tmp_path):
    capture, _ = generate(tmp_path, size=Size(photos=3, photo_side=1500, faces=600_000))
    assert capture.geometry.element_count == pytest.approx(600_000, rel=0.01)
    assert max(capture.photos[0].width, capture.photos[0].height) == 1500
    assert mask_agreement(tmp_path) > 0.97


def test_pose_noise_moves_the_cameras_and_not_the_photos(bowl, tmp_path):
    generate(tmp_path, flaws=DEGRADATIONS["pose-noise"])
    assert contents(tmp_path / "capture" / "images") == contents(bowl / "capture" / "images")
    assert mask_agreement(tmp_path) < mask_agreement(bowl) - 0.02


@pytest.mark.parametrize("name", ["blur", "low-contrast"])
def test_a_degraded_photo_has_less_detail(bowl, tmp_path, name):
    def detail(capture):
        return np.abs(np.diff(capture.photos[0].read().astype(float), axis=0)).mean()

    degraded, _ = generate(tmp_path, flaws=DEGRADATIONS[name])
    assert detail(degraded) < 0.7 * detail(read(bowl)[0])


def test_holes_take_faces_away_and_floaters_add_background(bowl, tmp_path):
    _, whole = read(bowl)
    _, holed = generate(tmp_path / "holes", flaws=Flaws(holes=0.25))
    _, littered = generate(tmp_path / "floaters", flaws=Flaws(floaters=30))
    assert len(holed) == pytest.approx(0.75 * len(whole), rel=0.01)
    assert len(littered) > len(whole)
    assert not littered[len(whole) :].any()


def test_the_command_names_its_cases_and_overwrites_none(tmp_path, capsys):
    small = "--kinds box --photos 16 --photo-side 64 --faces 1000 --degradations none few-photos"
    main([str(tmp_path), *small.split()])
    photos = {case.name: len(list(case.glob("capture/images/*"))) for case in tmp_path.iterdir()}
    assert photos == {"box-0": 16, "box-0-few-photos": 4}
    with pytest.raises(SystemExit):
        main([str(tmp_path), *small.split()])
    assert "exists already" in capsys.readouterr().err


@pytest.mark.parametrize("option", ["--photos=1", "--seeds=-1", "--kinds=teapot"])
def test_the_command_refuses_what_it_cannot_make(tmp_path, option):
    with pytest.raises(SystemExit) as stop:
        main([str(tmp_path), option])
    assert stop.value.code == 2
