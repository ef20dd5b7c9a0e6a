import io
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import laspy
import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from pipelines.core.errors import InputError
from pipelines.files.arrays import distinct_rows, split_seams
from pipelines.files.geometry import Geometry, Material, TextureMap
from pipelines.files.geometry_io import read_geometry, write_geometry
from tests.pipelines.files.damage import damaged

UTM = np.array([576_684.0, 5_188_159.0, 198.0])


def picture(colour, kind="PNG"):
    buffer = io.BytesIO()
    Image.new("RGB", (4, 4), colour).save(buffer, kind)
    return buffer.getvalue()


def random_mesh(seed, vertices=12, faces=20):
    rng = np.random.default_rng(seed)
    normals = rng.normal(size=(vertices, 3))
    return Geometry(
        vertices=rng.normal(size=(vertices, 3)),
        faces=np.array([rng.permutation(vertices)[:3] for _ in range(faces)], np.int32),
        colours=rng.integers(256, size=(vertices, 3), dtype=np.uint8),
        normals=(normals / np.linalg.norm(normals, axis=1, keepdims=True)).astype(np.float32),
        uvs=rng.choice([0.125, 0.3, 0.75], (faces, 3, 2)).astype(np.float32),
        face_materials=(np.arange(faces) >= faces // 2).astype(np.int32),
        materials=(
            Material("clay", texture=picture("red"), texture_name="skin 0.png"),
            Material("clay", texture=picture("blue", "JPEG"), texture_name="skin 0.jpg"),
        ),
    )


def round_trip(geometry, suffix):
    with tempfile.TemporaryDirectory() as folder:
        write_geometry(Path(folder, f"object{suffix}"), geometry)
        return read_geometry(Path(folder, f"object{suffix}"))


def corners(mesh, name="vertices"):
    return getattr(mesh, name)[mesh.faces]


@pytest.mark.parametrize("suffix", [".ply", ".obj", ".glb", ".gltf"])
@given(seed=st.integers(0, 10_000), faces=st.integers(1, 30))
def test_a_mesh_keeps_everything_through_a_file(suffix, seed, faces):
    mesh = random_mesh(seed, faces=faces)
    again = round_trip(mesh, suffix)
    np.testing.assert_allclose(corners(again), corners(mesh), atol=1e-6)
    np.testing.assert_array_equal(corners(again, "colours"), corners(mesh, "colours"))
    np.testing.assert_allclose(corners(again, "normals"), corners(mesh, "normals"), atol=1e-6)
    np.testing.assert_allclose(again.uvs, mesh.uvs, atol=1e-6)
    assert [again.materials[i].texture for i in again.face_materials] == [
        mesh.materials[i].texture for i in mesh.face_materials
    ]


@pytest.mark.parametrize("suffix", [".ply", ".obj", ".glb", ".stl"])
def test_another_library_reads_the_same_triangles(tmp_path, suffix):
    mesh = random_mesh(1)
    mesh = replace(mesh, face_materials=np.zeros(20, np.int32))
    write_geometry(tmp_path / f"object{suffix}", mesh)
    theirs = trimesh.load_mesh(tmp_path / f"object{suffix}", process=False)
    np.testing.assert_allclose(theirs.triangles, corners(mesh), atol=1e-6)
    if suffix != ".stl":
        np.testing.assert_allclose(theirs.visual.uv[theirs.faces], mesh.uvs, atol=1e-6)


@pytest.mark.parametrize("suffix", [".ply", ".obj", ".glb", ".stl"])
def test_a_georeferenced_mesh_stays_exact_to_a_micrometre(suffix):
    mesh = random_mesh(2)
    mesh = replace(mesh, vertices=mesh.vertices + UTM)
    np.testing.assert_allclose(corners(round_trip(mesh, suffix)), corners(mesh), 0, 1e-6)


@pytest.mark.parametrize("suffix", [".ply", ".obj", ".glb", ".las", ".laz"])
def test_a_georeferenced_cloud_keeps_its_points_and_colours(suffix):
    mesh = random_mesh(3)
    again = round_trip(Geometry(mesh.vertices + UTM, colours=mesh.colours), suffix)
    assert again.faces is None
    np.testing.assert_allclose(again.vertices, mesh.vertices + UTM, 0, 1e-6)
    np.testing.assert_array_equal(again.colours, mesh.colours)


@pytest.mark.parametrize("suffix", [".obj", ".glb"])
def test_hard_edges_and_normal_maps_survive(suffix):
    mesh = random_mesh(4)
    hard = np.eye(3, dtype=np.float32)[np.arange(60).reshape(20, 3) // 3 % 3]
    bumpy = replace(mesh.materials[0], other_maps=(TextureMap("norm", "n.png", picture("navy")),))
    again = round_trip(replace(mesh, corner_normals=hard, materials=(bumpy, bumpy)), suffix)
    kept = corners(again, "normals") if again.corner_normals is None else again.corner_normals
    np.testing.assert_array_equal(kept, hard)
    assert again.materials[0].other_maps[0].image == picture("navy")


def test_a_tiff_texture_becomes_a_png_in_glb():
    tiff = Material("clay", texture=picture("red", "TIFF"), texture_name="skin.tif")
    again = round_trip(replace(random_mesh(5), materials=(tiff, tiff)), ".glb")
    texture = Image.open(io.BytesIO(again.materials[0].texture))
    assert (texture.format, texture.getpixel((0, 0))) == ("PNG", (255, 0, 0))


def test_part_of_a_las_cloud_keeps_its_records_and_coordinate_system(tmp_path):
    header = laspy.LasHeader(version="1.4", point_format=6)
    header.offsets, header.scales = UTM, np.full(3, 0.001)
    header.vlrs.append(laspy.vlrs.known.WktCoordinateSystemVlr('PROJCS["site grid"]'))
    cloud = laspy.LasData(header)
    cloud.x, cloud.y, cloud.z = (UTM + np.arange(15).reshape(5, 3) * 0.123).T
    cloud.intensity = [10, 20, 30, 40, 50]
    cloud.write(survey := tmp_path / "survey.laz")
    survey.write_bytes(survey.read_bytes().replace(b"OTHER", "测".encode() + b"OK"))
    part = read_geometry(tmp_path / "survey.laz").select(np.array([1, 0, 1, 0, 1], bool))
    write_geometry(tmp_path / "object.las", part)
    again = laspy.read(tmp_path / "object.las")
    assert list(again.intensity) == [10, 30, 50]
    assert list(again.X) == list(cloud.X[::2])
    assert again.header.vlrs[0].string == 'PROJCS["site grid"]'


def test_further_ply_properties_follow_their_points():
    scalars = np.array([(0.5,), (0.25,), (1.0,)], [("confidence", "f4")])
    part = Geometry(np.eye(3), scalars=scalars).select(np.array([False, True, True]))
    assert round_trip(part, ".ply").scalars["confidence"].tolist() == [0.25, 1.0]


@pytest.mark.parametrize("suffix", [".ply", ".obj", ".glb", ".stl", ".las"])
def test_an_empty_selection_can_be_written(suffix):
    with pytest.raises(InputError, match=r"no faces or points|empty"):
        round_trip(random_mesh(6).select(np.zeros(20, bool)), suffix)


@pytest.mark.parametrize("suffix", [".ply", ".obj", ".glb", ".gltf", ".stl", ".las"])
def test_a_damaged_file_is_refused_or_gives_sound_geometry(tmp_path, suffix):
    write_geometry(path := tmp_path / f"object{suffix}", random_mesh(7, faces=6))
    for data in damaged(path.read_bytes(), count=60):
        path.write_bytes(data)
        with suppress(InputError):
            assert np.isfinite(read_geometry(path).element_centres()).all()


@given(st.lists(st.tuples(st.integers(-2, 2), st.integers(-2, 2)), max_size=40))
def test_distinct_rows_finds_each_row_once(pairs):
    rows = np.array(pairs, dtype=float).reshape(-1, 2)
    chosen, places = distinct_rows(rows)
    assert len(chosen) == len(set(pairs))
    np.testing.assert_array_equal(rows[chosen][places], rows)


@given(st.integers(0, 10_000))
def test_splitting_seams_keeps_each_corner(seed):
    mesh = random_mesh(seed)
    chosen, faces = split_seams(mesh.faces, mesh.uvs)
    np.testing.assert_array_equal(mesh.faces.ravel()[chosen][faces], mesh.faces)
    np.testing.assert_array_equal(mesh.uvs.reshape(-1, 2)[chosen][faces], mesh.uvs)
