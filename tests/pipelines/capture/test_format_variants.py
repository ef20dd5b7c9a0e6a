"""The less usual forms of each camera format."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest

from pipelines.capture.inventory import inspect_capture
from pipelines.capture.lens import Lens
from tests.pipelines.capture import camera_writers as writers
from tests.pipelines.capture.staging import (
    LENS,
    NAMES,
    PLAIN_LENS,
    largest_error,
    orbit,
    write_pictures,
)

FISHEYE = Lens("OPENCV_FISHEYE", 96, 64, (*LENS.params[:6], 0.0, 0.0))


def rewrite(file, pattern, replacement):
    file.write_text(re.sub(pattern, replacement, file.read_text()))


def error(folder, cameras):
    write_pictures(folder, cameras)
    return largest_error(inspect_capture(folder), cameras)


@pytest.mark.parametrize(
    ("write", "pattern", "replacement"),
    [
        (writers.metashape, 'type="frame"', 'type="fisheye"'),
        (writers.transforms_json, '"frames"', '"camera_model": "OPENCV_FISHEYE", "frames"'),
        (writers.transforms_json, '"frames"', '"is_fisheye": true, "frames"'),
        (writers.opensfm, "brown", "fisheye_opencv"),
        (writers.meshroom, "brown", "fisheye"),
    ],
)
def test_fisheye_lenses_are_told_from_plain_ones(tmp_path, write, pattern, replacement):
    write(tmp_path, cameras := orbit(lens=FISHEYE))
    rewrite(next(tmp_path.rglob("*.*")), pattern, replacement)
    assert error(tmp_path, cameras) < 1e-6


def test_metashape_labels_that_repeat_go_by_the_order_of_the_folders(tmp_path):
    cameras = orbit([f"images/{folder}/IMG_{n}.jpg" for folder in "ab" for n in range(3)])
    writers.metashape(tmp_path, cameras)
    rewrite(tmp_path / "scan.xml", "</?group.*?>", "")
    assert error(tmp_path, cameras) < 1e-6
    assert "order of their folders" in inspect_capture(tmp_path).warnings[0]


def test_a_lone_coefficient_in_realityscans_table_is_the_division_model(tmp_path):
    pinhole = PLAIN_LENS.params[:4]
    writers.reality_csv(tmp_path, orbit(lens=replace(LENS, params=(*pinhole, -0.1, 0, 0, 0))))
    assert error(tmp_path, orbit(lens=Lens("DIVISION", 96, 64, (*pinhole, -0.1)))) < 1e-6


def test_a_nerf_data_set_states_only_an_angle_and_comes_in_parts(tmp_path):
    writers.transforms_json(tmp_path, cameras := orbit(lens=PLAIN_LENS))
    frames = json.loads((tmp_path / "transforms.json").read_text())["frames"]
    (tmp_path / "transforms.json").unlink()
    for part, own in (("train", frames[:4]), ("test", frames[4:])):
        scene = {"camera_angle_x": 2 * np.arctan(48 / 110), "frames": own}
        writers.write(tmp_path / f"transforms_{part}.json", json.dumps(scene))
    assert error(tmp_path, cameras) < 1e-6


def test_nvm_may_hold_matrices_fixed_intrinsics_and_several_models(tmp_path):
    cameras = orbit(lens=replace(LENS, params=(*LENS.params[:4], 0, 0, 0, 0)))
    rows = [f"{n} 1 {writers.words(c.rotation, c.translation)} 0 0" for n, c in cameras.items()]
    lines = ["NVM_V3_R9T FixedK 110 49.5 112 30.25", "2", *rows[:2], "0", "6", *rows, "0", "0"]
    writers.write(tmp_path / "model.nvm", "\n".join(lines))
    assert error(tmp_path, cameras) < 1e-6
    assert inspect_capture(tmp_path).camera_files == ["model.nvm#2", "model.nvm#1"]


def test_bundler_without_a_list_takes_the_photos_in_order(tmp_path):
    writers.bundler(tmp_path, cameras := orbit(lens=PLAIN_LENS))
    (tmp_path / "list.txt").unlink()
    assert error(tmp_path, cameras) < 1e-6
    (tmp_path / NAMES[0]).unlink()
    assert "no list.txt" in inspect_capture(tmp_path).problem.cause


def test_a_meshroom_rig_adds_each_cameras_own_pose(tmp_path):
    cameras = orbit()
    first, second, *_ = cameras.values()
    writers.meshroom(tmp_path, cameras)
    scene = json.loads((file := next(tmp_path.rglob("*.sfm"))).read_text())
    within = {
        "rotation": (second.rotation @ first.rotation.T).T.ravel().tolist(),
        "center": first.to_camera(second.centre).tolist(),
    }
    scene["rigs"] = [{"rigId": "9", "subPoses": [{"pose": within}]}]
    scene["views"][1] |= {
        "poseId": "0",
        "rigId": "9",
        "subPoseId": "0",
        "isPoseIndependant": "false",
    }
    file.write_text(json.dumps(scene))
    assert error(tmp_path, cameras) < 1e-6
