import json

import numpy as np
import pytest
from PIL import ExifTags, Image

from pipelines.capture.choice import CaptureChoice
from pipelines.capture.inventory import inspect_capture
from pipelines.capture.lens import Lens
from pipelines.files import paths
from pipelines.files.photos import turn_upright
from tests.pipelines.capture import camera_writers as writers
from tests.pipelines.capture.staging import (
    NAMES,
    POINTS,
    largest_error,
    orbit,
    write_mesh,
    write_pictures,
)

BASE_NAMES = [name.removeprefix("images/") for name in NAMES]


@pytest.fixture
def folder(tmp_path):
    write_pictures(tmp_path, NAMES)
    write_mesh(tmp_path / "mesh.ply")
    writers.colmap_text(tmp_path, orbit())
    return tmp_path


def names(found):
    return [photo.name for photo in found.photos]


def moved(template):
    return [template.format(name.removesuffix(".jpg")) for name in BASE_NAMES]


def test_a_tidy_capture_gives_no_warning(folder):
    found = inspect_capture(folder)
    assert (found.warnings, found.problem, found.photos_alone) == ([], None, False)
    assert (found.camera_files, found.geometry_files) == (["sparse/0"], ["mesh.ply"])
    assert {file.name for file in found.capture().files} >= {"mesh.ply", "images.txt", *BASE_NAMES}


def test_other_pictures_are_not_taken_for_photos(folder):
    write_pictures(folder, moved("images_2/{}.jpg"), size=(48, 32))
    write_pictures(folder, moved("truth/masks/{}.png") + moved("depth/{}.png"))
    write_pictures(
        folder, ["preview.jpg", "images/skin.jpg", "images/._IMG_1.jpg", "__MACOSX/a.jpg"]
    )
    writers.write(folder / "old.mtl", "newmtl skin\nmap_Kd images/skin.jpg")
    writers.write(folder / "images/Thumbs.db", "")
    found = inspect_capture(folder)
    assert names(found) == BASE_NAMES
    assert largest_error(found, orbit()) < 1e-6
    assert found.masks["IMG_2.jpg"] == folder / "truth/masks/IMG_2.png"
    assert "reduced copy" in found.ignored["images_2/IMG_1.jpg"]
    assert "texture" in found.ignored["images/skin.jpg"]
    assert "preview.jpg" in found.ignored


@pytest.mark.parametrize("habit", ["images/{}_mask.JPG", "images/{}.jpg.png", "masks/{}.png"])
def test_a_mask_never_stands_in_for_a_lost_photo(folder, habit):
    write_pictures(folder, moved(habit))
    (folder / NAMES[0]).unlink()
    found = inspect_capture(folder)
    assert names(found) == list(found.masks) == BASE_NAMES[1:]
    assert "No photo was found for 1 camera: IMG_1.jpg." in found.warnings


def test_photos_of_a_mask_are_photos(tmp_path):
    write_pictures(tmp_path, moved("gold mask/mask_{}.jpg"))
    found = inspect_capture(tmp_path)
    assert (found.photos_alone, names(found)) == (True, moved("mask_{}.jpg"))


def test_unaligned_photos_are_kept_and_reported(folder):
    write_pictures(folder, ["images/IMG_9.HEIC.jpg"])
    found = inspect_capture(folder)
    assert (len(found.photos), len(found.views)) == (7, 6)
    assert found.warnings == ["There is no pose for 1 photo: IMG_9.HEIC.jpg."]


def test_a_photo_does_not_take_the_pose_of_its_namesake(tmp_path):
    cameras = orbit(["images/a/1.jpg", "images/a/2.jpg", "images/b/2.jpg"])
    write_pictures(tmp_path, ["images/b/1.jpg", "images/a/2.jpg", "images/b/2.jpg"])
    writers.colmap_text(tmp_path, cameras)
    del cameras["images/a/1.jpg"]
    assert largest_error(inspect_capture(tmp_path), cameras) < 1e-6


def test_the_larger_solve_is_taken_and_the_other_can_be_chosen(folder):
    writers.colmap_text(folder, dict([*orbit().items()][:2]))
    writers.colmap_binary(folder, orbit(), "sparse/1")
    found = inspect_capture(folder)
    assert found.camera_files == ["sparse/1", "sparse/0"]
    assert "sparse/1 was taken" in found.warnings[0]
    assert len(inspect_capture(folder, CaptureChoice(cameras="sparse\\0\\")).views) == 2
    assert "sparse/1" in inspect_capture(folder, CaptureChoice(cameras="../other")).problem.mend


def test_each_metashape_chunk_is_a_solve(tmp_path):
    cameras, few = orbit(), orbit(NAMES[:3])
    write_pictures(tmp_path, NAMES)
    writers.metashape(tmp_path, None, *map(writers.metashape_chunk, (few, cameras)))
    assert inspect_capture(tmp_path).camera_files == ["scan.xml#2", "scan.xml#1"]
    assert largest_error(inspect_capture(tmp_path, CaptureChoice(cameras="scan.xml#1")), few) < 1e-6


def test_a_dense_workspace_keeps_each_solve_with_its_own_photos(folder):
    undistorted = orbit(lens=Lens.pinhole(97, 65, 100.0))
    write_pictures(folder / "dense", NAMES, size=(97, 65))
    writers.colmap_binary(folder, undistorted, "dense/sparse")
    expected = {f"dense/{name}": camera for name, camera in undistorted.items()}
    assert largest_error(inspect_capture(folder), orbit()) < 1e-6
    chosen = inspect_capture(folder, CaptureChoice(cameras="dense/sparse"))
    assert (largest_error(chosen, expected) < 1e-6, names(chosen)) == (True, BASE_NAMES)
    for name in NAMES:
        (folder / name).unlink()
    assert largest_error(inspect_capture(folder), expected) < 1e-6


def test_the_fuller_mesh_is_taken_and_the_other_can_be_chosen(folder):
    write_mesh(folder / "dense/coarse.ply", POINTS[:9])
    write_mesh(folder / "dense/fused.las", np.tile(POINTS, (9, 1)))
    found = inspect_capture(folder)
    assert found.geometry_files == ["mesh.ply", "dense/coarse.ply", "dense/fused.las"]
    assert "mesh.ply was taken" in found.warnings[0]
    chosen = inspect_capture(folder, CaptureChoice(geometry="dense/fused.las")).capture()
    assert (chosen.geometry.element_count, chosen.geometry_suffix) == (540, ".las")


@pytest.mark.parametrize("chosen", ["first", "second"])
def test_each_solve_comes_with_the_model_beside_it(tmp_path, chosen):
    write_pictures(tmp_path, NAMES)
    for size, name in enumerate(("first", "second"), start=1):
        write_mesh(tmp_path / name / "mesh.ply", np.tile(POINTS, (size, 1)))
        writers.colmap_text(tmp_path / name, orbit())
    [solve] = [name for name in inspect_capture(tmp_path).camera_files if name.startswith(chosen)]
    found = inspect_capture(tmp_path, CaptureChoice(cameras=solve))
    assert found.geometry_files[0] == f"{chosen}/mesh.ply"


def test_a_folder_of_many_captures_gets_a_warning(tmp_path):
    for name in ("bowl", "vase"):
        write_pictures(tmp_path / name, NAMES)
        write_mesh(tmp_path / name / "mesh.ply")
        writers.colmap_text(tmp_path / name, orbit())
    assert "2 captures (bowl and vase)" in inspect_capture(tmp_path).warnings[0]
    assert inspect_capture(tmp_path / "vase").warnings == []


def test_an_earlier_result_in_the_folder_is_no_input(folder):
    write_mesh(folder / "out/object.obj", np.tile(POINTS, (9, 1)))
    writers.write(folder / "out/result.json", '{"format_version": 1, "outputs": ["object.obj"]}')
    assert inspect_capture(folder).geometry_files == ["mesh.ply"]


@pytest.mark.parametrize("orientation", [6, 8])
def test_a_solve_of_the_upright_photos_is_brought_to_the_stored_ones(folder, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    write_pictures(folder, NAMES, size=(64, 96), exif=exif)
    view = inspect_capture(folder).views[0]
    stored_centres = turn_upright(np.dstack(np.meshgrid(range(64), range(96))) + 0.5, orientation)
    upright = np.array([[0, 0], [90, 7], [40, 60]])
    rays = view.camera.rays(stored_centres[upright[:, 1], upright[:, 0]])
    np.testing.assert_allclose(rays, orbit()[NAMES[0]].rays(upright + 0.5), atol=1e-7)


def test_a_cropped_or_broken_photo_costs_only_itself(folder):
    write_pictures(folder, NAMES[:1], size=(64, 64))
    (folder / NAMES[1]).write_bytes((folder / NAMES[1]).read_bytes()[:-30])
    (folder / NAMES[2]).write_bytes(b"")
    found = inspect_capture(folder)
    assert (found.problem, len(found.views)) == (None, 3)
    assert "truncated" in found.ignored[NAMES[1]]
    assert "empty" in found.ignored[NAMES[2]]
    assert any("IMG_1.jpg is 64 x 64 pixels, not 96 x 64" in warning for warning in found.warnings)
    assert str(folder) not in json.dumps([found.ignored, found.warnings])


def test_a_broken_mesh_is_not_replaced_by_the_sparse_points(folder):
    writers.colmap_text(folder, orbit(), points=POINTS)
    (folder / "mesh.ply").write_bytes((folder / "mesh.ply").read_bytes()[:-30])
    found = inspect_capture(folder)
    assert found.problem.describe(folder).startswith("mesh.ply: This file is truncated")
    assert len(found.views) == 6


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ([], "no photos"),
        (["scan.psx"], "Export Cameras"),
        (["scan.rsproj", *NAMES], "Internal/External"),
        (["scan.mg", *NAMES], "cameras.sfm"),
        (moved("{}.CR2"), "RAW developer"),
        (["cameras.xml", *NAMES], "cameras.xml: This file is empty"),
        (NAMES[:2], "only 2 photos"),
    ],
)
def test_the_problem_says_what_is_missing(tmp_path, files, words):
    for name in files:
        writers.write(tmp_path / name, "")
    write_pictures(tmp_path, [name for name in files if name in NAMES])
    found = inspect_capture(tmp_path)
    assert words in found.problem.describe(tmp_path)
    assert not found.photos_alone


def test_a_project_or_raw_file_beside_its_exports_is_no_problem(folder):
    for name in ("scan.psx", "images/IMG_1.NEF"):
        writers.write(folder / name, "")
    found = inspect_capture(folder)
    assert found.problem is None
    assert "Metashape project" in found.ignored["scan.psx"]


def test_a_mesh_without_cameras_is_reported(tmp_path):
    write_pictures(tmp_path, [*NAMES, "overview.jpg"])
    write_mesh(tmp_path / "mesh.ply")
    found = inspect_capture(tmp_path)
    assert (found.photos_alone, names(found)) == (True, BASE_NAMES)
    assert "mesh.ply cannot be cut" in found.warnings[0]


@pytest.mark.parametrize("prefix", ["../", "{outside}/"])
def test_no_name_in_a_camera_file_reaches_outside_the_folder(tmp_path, prefix):
    write_pictures(tmp_path, NAMES)
    write_pictures(capture := tmp_path / "capture", ["other.jpg"])
    cameras = orbit([prefix.format(outside=tmp_path) + name for name in NAMES])
    writers.transforms_json(capture, cameras)
    found = inspect_capture(capture)
    assert found.views == []
    assert "None of the photos fits" in found.problem.cause


def test_a_folder_of_too_many_files_is_refused(folder, monkeypatch):
    monkeypatch.setattr(paths, "MAX_FILES", 5)
    assert "more than 5 files" in inspect_capture(folder).problem.cause


def test_linked_folders_are_followed_once(folder, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("disk") / "photos"
    (folder / "images").rename(elsewhere)
    (folder / "images").symlink_to(elsewhere)
    (elsewhere / "loop").symlink_to(elsewhere)
    assert names(inspect_capture(folder)) == BASE_NAMES
