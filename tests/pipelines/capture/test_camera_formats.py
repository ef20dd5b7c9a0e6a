import json
import zipfile
from dataclasses import replace
from functools import partial

import numpy as np
import pycolmap
import pytest

from pipelines.capture.formats import blocks_exchange
from pipelines.capture.inventory import inspect_capture
from pipelines.capture.lens import Lens
from pipelines.core.errors import InputError
from tests.pipelines.capture import camera_writers as writers
from tests.pipelines.capture.staging import (
    LENS,
    NAMES,
    PLAIN_LENS,
    POINTS,
    largest_error,
    orbit,
    write_mesh,
    write_pictures,
)
from tests.pipelines.files.damage import damaged

SQUARE_PIXELS = replace(LENS, params=(110.0, 110.0, *LENS.params[2:]))
RADIAL = replace(LENS, params=(110.0, 110.0, 48.0, 32.0, -0.11, 0.03, 0.0, 0.0))
PINHOLE = replace(LENS, params=(*LENS.params[:4], 0.0, 0.0, 0.0, 0.0))
# Each with the richest lens that it can hold.
FORMATS = {
    "colmap text": (writers.colmap_text, LENS),
    "colmap binary": (writers.colmap_binary, LENS),
    "metashape": (writers.metashape, LENS),
    "blocksexchange": (writers.blocks_exchange, LENS),
    "blocksexchange zipped": (writers.blocks_exchange_zipped, LENS),
    "realitycapture xmp": (writers.reality_xmp, LENS),
    "realitycapture csv": (writers.reality_csv, SQUARE_PIXELS),
    "meshroom 1.2.0": (partial(writers.meshroom, version=(1, 2, 0)), LENS),
    "meshroom 1.2.3": (partial(writers.meshroom, version=(1, 2, 3)), LENS),
    "meshroom 1.2.8": (partial(writers.meshroom, version=(1, 2, 8)), LENS),
    "meshroom 1.2.11": (writers.meshroom, LENS),
    "transforms-json": (writers.transforms_json, LENS),
    "opensfm": (writers.opensfm, LENS),
    "bundler": (partial(writers.bundler, points=3 * POINTS), RADIAL),
    "nvm": (partial(writers.nvm, points=3 * POINTS), PLAIN_LENS),
    "projection-matrices singly": (writers.matrix_files, PINHOLE),
    "projection-matrices listed": (writers.middlebury, PINHOLE),
}
AWKWARD_NAMES = [f"images/{side}/青铜 {n}.JPG" for side in ("pass 1", "反面") for n in range(3)]


def lay_out(folder, name, names=NAMES, size=(96, 64)):
    write, lens = FORMATS[name]
    cameras = orbit(names, lens)
    write_pictures(folder, names, size)
    write_mesh(folder / "mesh.ply")
    write(folder, cameras)
    return cameras


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_cameras(tmp_path, name):
    cameras = lay_out(tmp_path, name, AWKWARD_NAMES)
    found = inspect_capture(tmp_path)
    assert (found.problem, found.format) == (None, name.split()[0])
    assert found.format_title
    assert largest_error(found, cameras) < 1e-6


@pytest.mark.parametrize("name", FORMATS)
def test_photos_may_be_reduced_after_solving(tmp_path, name):
    cameras = lay_out(tmp_path, name, size=(24, 16))
    assert largest_error(inspect_capture(tmp_path), cameras, scale=0.25) < 1e-6


@pytest.mark.parametrize("name", FORMATS)
def test_a_truncated_or_empty_camera_file_is_named(tmp_path, name):
    lay_out(tmp_path, name)
    sources = inspect_capture(tmp_path).camera_sources
    file = max((f for f in sources if f.name != "list.txt"), key=lambda f: f.stat().st_size)
    data = file.read_bytes()
    for length in (len(data) * 2 // 3, len(data) // 2):
        file.write_bytes(data[:length])
        summary = inspect_capture(tmp_path).summary()
        assert any(file.name in warning for warning in summary["warnings"])
        assert summary["photos"] == len(NAMES)
        assert str(tmp_path) not in json.dumps(summary)
    file.write_bytes(b"")
    with pytest.raises(InputError, match="empty"):
        inspect_capture(file)


@pytest.mark.parametrize("name", FORMATS)
def test_no_damage_to_a_camera_file_raises(tmp_path, name):
    lay_out(tmp_path, name, NAMES[:3])
    (tmp_path / "mesh.ply").unlink()
    file = max(inspect_capture(tmp_path).camera_sources, key=lambda f: f.stat().st_size)
    for data in damaged(file.read_bytes(), count=12):
        file.write_bytes(data)
        assert inspect_capture(tmp_path).summary()["photos"] == 3


@pytest.mark.parametrize("write", [writers.colmap_text, writers.colmap_binary])
def test_colmap_is_read_with_every_lens_model(tmp_path, write):
    models = [name for name in pycolmap.CameraModelId.__members__ if name != "INVALID"]
    names = [f"images/{model}.jpg" for model in models]
    cameras = orbit(names)
    for name, model in zip(names, models, strict=True):
        lens = pycolmap.Camera.create_from_model_name(1, model, 110.0, 96, 64)
        lens.params[lens.extra_params_idxs()] += 0.01
        cameras[name] = replace(cameras[name], lens=Lens.from_colmap(lens))
    write_pictures(tmp_path, names)
    write(tmp_path, cameras)
    assert largest_error(inspect_capture(tmp_path), cameras) < 1e-6


def test_colmap_text_survives_an_editor(tmp_path):
    cameras = lay_out(tmp_path, "colmap text")
    (tmp_path / "sparse/0/points3D.txt").unlink()
    for file in (tmp_path / "sparse/0").iterdir():
        lines = filter(str.strip, file.read_text().splitlines())
        file.write_text("\r\n".join(lines), encoding="utf-8-sig")
    assert largest_error(inspect_capture(tmp_path), cameras) < 1e-6


def test_realityscans_columns_may_be_reordered_but_not_spoilt(tmp_path):
    cameras = lay_out(tmp_path, "realitycapture csv")
    table = tmp_path / "registration.csv"
    rows = [line.split(",")[::-1] for line in table.read_text().splitlines()]
    table.write_text("\n".join(map("\t".join, rows)))
    assert largest_error(inspect_capture(tmp_path), cameras) < 1e-6
    rows[2][8] = "n/a"
    table.write_text("\n".join(map("\t".join, rows)))
    with pytest.raises(InputError, match=r"Line 3 .*“n/a” is not a number"):
        inspect_capture(table)


def test_realityscans_table_survives_a_spreadsheet(tmp_path):
    cameras = lay_out(tmp_path, "realitycapture csv")
    table = tmp_path / "registration.csv"
    text = table.read_text().replace(",", ";").replace(".", ",").replace(",jpg", ".jpg")
    table.write_text(f"Vase 12;;\n\n{text.replace('heading', 'Yaw')};;;\n", encoding="utf-8-sig")
    assert largest_error(inspect_capture(tmp_path), cameras) < 1e-6


@pytest.mark.parametrize(
    "write",
    [
        writers.colmap_text,
        writers.colmap_binary,
        writers.bundler,
        writers.nvm,
        writers.blocks_exchange,
    ],
)
def test_sparse_points_serve_where_there_is_no_other_geometry(tmp_path, write):
    write_pictures(tmp_path, NAMES)
    write(tmp_path, orbit(lens=PLAIN_LENS), points=POINTS)
    capture = inspect_capture(tmp_path).capture()
    np.testing.assert_allclose(np.sort(capture.geometry.vertices, 0), np.sort(POINTS, 0))
    assert (capture.is_sparse, capture.geometry_suffix) == (True, ".ply")


def test_a_solve_without_points_borrows_them_from_its_twin(tmp_path):
    write_pictures(tmp_path, NAMES)
    writers.metashape(tmp_path, cameras := orbit())
    doubled = {name: c.in_frame(np.diag([0.5, 0.5, 0.5, 1])) for name, c in cameras.items()}
    writers.bundler(tmp_path, doubled, 2 * POINTS)
    (tmp_path / "list.txt").unlink()
    found = inspect_capture(tmp_path)
    assert found.format == "metashape"
    np.testing.assert_allclose(found.geometry.vertices, POINTS, atol=1e-9)


def test_one_impossible_camera_costs_only_its_photo(tmp_path):
    cameras = orbit()
    cameras[NAMES[2]] = replace(cameras[NAMES[2]], translation=np.full(3, np.nan))
    write_pictures(tmp_path, NAMES)
    writers.transforms_json(tmp_path, cameras)
    found = inspect_capture(tmp_path)
    assert (len(found.views), len(found.photos)) == (5, 6)
    assert "NaN or impossible values for IMG_3" in found.warnings[0]


def test_xml_entities_are_refused(tmp_path):
    text = '<!DOCTYPE d [<!ENTITY e SYSTEM "notes.txt">]><document><chunk>&e;</chunk></document>'
    (tmp_path / "scan.xml").write_text(text)
    with pytest.raises(InputError, match="entities"):
        inspect_capture(tmp_path / "scan.xml")


def test_zipped_xml_past_the_limit_is_not_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(blocks_exchange, "MAX_CAMERA_FILE_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / "block.xmlz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("block.xml", " " * 5000)
    with pytest.raises(InputError, match="5,000 bytes unpacked"):
        inspect_capture(tmp_path / "block.xmlz")
