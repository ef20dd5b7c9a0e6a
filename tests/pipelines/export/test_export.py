import json
import shutil

import laspy
import numpy as np
import pytest
import trimesh
from PIL import Image

from pipelines.capture.inventory import inspect_capture
from pipelines.core.errors import InputError
from pipelines.core.job import Order
from pipelines.core.result import execute, file_sha256
from pipelines.export.spec import EXPORT, ExportSettings
from pipelines.files.geometry import Geometry
from pipelines.files.geometry_io import read_geometry, write_geometry
from pipelines.files.masks import write_mask
from tests.pipelines.capture import camera_writers as writers
from tests.pipelines.capture.staging import POINTS, orbit, write_pictures

PHOTOS = ["images/a/IMG 1.JPG", "images/b/IMG 1.JPG", "images/b/鼎.jpg"]
BALL = trimesh.creation.icosphere(2)
UPPER = BALL.triangles_center[:, 2] > -0.4
MASK = np.arange(96) < np.arange(64)[:, None]


@pytest.fixture
def capture(tmp_path):
    folder = tmp_path / "capture"
    write_pictures(folder, PHOTOS)
    writers.colmap_text(folder, orbit(PHOTOS))
    write_geometry(folder / "mesh.ply", Geometry(BALL.vertices, BALL.faces))
    return folder


def isolated(capture, labels, **settings):
    """The folder that isolating `capture` would have given."""
    result = capture.parent / "result"
    for photo in inspect_capture(capture).photos:
        write_mask((result / "masks" / photo.name).with_suffix(".png"), MASK)
    np.save(result / "labels.npy", labels.astype(np.uint8))
    files = [file for file in capture.rglob("*") if file.is_file()]
    inputs = {file.relative_to(capture).as_posix(): file_sha256(file) for file in files}
    record = {"format_version": 1, "job": "isolate", "settings": settings, "inputs": inputs}
    (result / "result.json").write_text(json.dumps(record))
    return result


def export(capture, result, **settings):
    out = capture.parent / "out"
    order = Order(capture, out, parent=result)
    return out, execute(EXPORT, order, ExportSettings(**settings), overwrite=True)


@pytest.mark.parametrize("format", [None, "obj", "glb", "stl"])
@pytest.mark.parametrize("part", ["object", "background"])
def test_either_part_comes_in_any_format(capture, format, part):
    out, record = export(capture, isolated(capture, UPPER), format=format, part=part)
    assert record["outputs"] == [f"{part}.{format or 'ply'}"]
    written = trimesh.load_mesh(out / record["outputs"][0], process=False)
    np.testing.assert_allclose(
        written.triangles, BALL.triangles[(part == "object") == UPPER], atol=1e-6
    )


def test_a_closed_object_is_a_solid(capture):
    out, _ = export(capture, isolated(capture, UPPER), format="stl", close_cut=True)
    assert trimesh.load_mesh(out / "object.stl").is_volume


def test_the_geometry_that_was_chosen_for_the_result_is_exported(capture):
    write_geometry(capture / "cloud.ply", Geometry(POINTS))
    result = isolated(capture, POINTS[:, 0] > 0, geometry="cloud.ply")
    out, _ = export(capture, result, format="las")
    np.testing.assert_allclose(
        laspy.read(out / "object.las").xyz, POINTS[POINTS[:, 0] > 0], atol=1e-8
    )
    with pytest.raises(InputError, match="STL cannot hold a point cloud"):
        export(capture, result, format="stl")


def test_photos_alone_export_the_cloud_that_was_solved(capture):
    (capture / "mesh.ply").unlink()
    shutil.rmtree(capture / "sparse")
    result = isolated(capture, np.arange(60) < 25)
    writers.colmap_binary(result, orbit(PHOTOS), "sparse", POINTS)
    out, _ = export(capture, result, part="background")
    assert read_geometry(out / "background.ply").element_count == 35


@pytest.mark.parametrize(
    ("style", "name"),
    [
        ("colmap", "b/IMG 1.JPG.png"),
        ("metashape", "b/IMG 1_mask.png"),
        ("realityscan", "b/IMG 1.JPG.mask.png"),
    ],
)
@pytest.mark.parametrize("part", ["object", "background"])
def test_masks_are_named_as_each_tool_imports_them(capture, style, name, part):
    out, record = export(capture, isolated(capture, UPPER), masks=style, part=part)
    assert len(record["outputs"]) == 3
    np.testing.assert_array_equal(Image.open(out / name), 255 * (MASK ^ (part == "background")))


def test_a_format_that_is_asked_for_with_masks_is_not_dropped_in_silence(capture):
    _, record = export(capture, isolated(capture, UPPER), masks="colmap", format="stl")
    assert "Only the masks" in record["warnings"][0]


def test_a_cut_out_is_the_photo_with_the_mask_as_alpha(capture):
    Image.new("RGB", (96, 64), (200, 100, 0)).save(capture / PHOTOS[2])
    out, _ = export(capture, isolated(capture, UPPER), masks="cutouts")
    expected = MASK[..., None] * np.array([200, 100, 0, 255])
    np.testing.assert_allclose(Image.open(out / "b/鼎.png"), expected, atol=2)


def test_a_result_of_other_inputs_is_refused(capture):
    result = isolated(capture, UPPER)
    write_geometry(capture / "mesh.ply", Geometry(2 * BALL.vertices, BALL.faces))
    write_pictures(capture, PHOTOS[:1], mode="L")
    with pytest.raises(InputError, match=r"mesh\.ply has changed"):
        export(capture, result)
    with pytest.raises(InputError, match=r"IMG 1\.JPG has changed"):
        export(capture, result, masks="colmap")
    assert not (capture.parent / "out").exists()


@pytest.mark.parametrize("format", ["obj", "glb", "ply"])
def test_a_meshroom_model_keeps_its_uvs_and_texture(public_data, capture, format):
    shutil.copytree(public_data / "exports/meshroom-textured", capture / "model")
    original = trimesh.load_mesh(capture / "model/texturedMesh.obj", process=False)
    labels = original.triangles_center[:, 0] > 0
    out, _ = export(capture, isolated(capture, labels), format=format)
    written = trimesh.load_mesh(out / f"object.{format}", process=False)
    np.testing.assert_allclose(written.triangles, original.triangles[labels], atol=1e-6)
    uvs = original.visual.uv[original.faces[labels]]
    np.testing.assert_allclose(written.visual.uv[written.faces], uvs, atol=1e-6)
    texture = read_geometry(out / f"object.{format}").materials[0].texture
    assert texture == (capture / "model/texture_1001.png").read_bytes()


@pytest.mark.parametrize(
    ("settings", "radius"),
    [
        ({"length": "12,5 cm"}, 0.0625),
        ({"length": "125", "unit": "mm"}, 62.5),
        ({"length": "125", "unit": "mm", "format": "glb"}, 0.0625),
        ({"length": "125", "unit": "model"}, 1),
    ],
)
def test_one_known_distance_gives_the_export_real_units(capture, settings, radius):
    export(capture, isolated(capture, UPPER), between=[0, 0, -1, 0, 0, 1], **settings)
    written = read_geometry(next((capture.parent / "out").glob("object.*")))
    assert np.linalg.norm(written.vertices, axis=1) == pytest.approx(radius, rel=1e-5)


@pytest.mark.parametrize("settings", [{"unit": "mm"}, {"between": [1] * 6, "length": "2"}])
def test_real_units_are_refused_without_a_distance(capture, settings):
    with pytest.raises(InputError, match="known distance"):
        export(capture, isolated(capture, UPPER), **settings)
