import base64
import json
import struct
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from pipelines.core.errors import InputError
from pipelines.files.companions import Companions
from pipelines.files.geometry import Geometry
from pipelines.files.geometry_io import read_geometry, write_geometry

POINTS = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 2, 1]]
POLYGONS = [[0, 1, 2, 3], [2, 3, 4], [4, 3, 2, 1, 0]]
FANNED = [[0, 1, 2], [0, 2, 3], [2, 3, 4], [4, 3, 2], [4, 2, 1], [4, 1, 0]]
OBJ_POINTS = "".join("v {} {} {}\n".format(*point) for point in POINTS)


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_geometry(tmp_path / name)

    return read


def ply(encoding, polygons=POLYGONS):
    header = (
        f"ply\nformat {encoding} 1.0\nelement vertex 5\n"
        "property float x\nproperty float32 y\nproperty double z\n"
        f"element face {len(polygons)}\nproperty uchar flags\n"
        "property list uchar int vertex_indices\nproperty float quality\nend_header\n"
    )
    rows = [("ffd", point) for point in POINTS]
    rows += [(f"BB{len(p)}if", [7, len(p), *p, 0.5]) for p in polygons]
    if encoding == "ascii":
        return (header + "".join(" ".join(map(str, row)) + "\n" for _, row in rows)).encode()
    order = ">" if "big" in encoding else "<"
    return header.encode() + b"".join(struct.pack(order + kinds, *row) for kinds, row in rows)


def gltf(nodes, **primitive):
    data = np.array(POINTS[:4], "<f4").tobytes() + np.array([0, 1, 2, 0, 2, 3], "<u2").tobytes()
    primitives = [{"attributes": {"POSITION": 0}, "indices": i, **primitive} for i in (1, 2)]
    indices = {"bufferView": 0, "componentType": 5123, "count": 3, "type": "SCALAR"}
    return {
        "scenes": [{"nodes": [0]}],
        "nodes": nodes,
        "meshes": [{"primitives": primitives}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
            indices | {"byteOffset": 48},
            indices | {"byteOffset": 54},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "buffers": [{"uri": "data:;base64," + base64.b64encode(data).decode()}],
    }


@pytest.mark.parametrize("encoding", ["ascii", "binary_little_endian", "binary_big_endian"])
@pytest.mark.parametrize(("polygons", "faces"), [(POLYGONS, FANNED), (POLYGONS[:1], FANNED[:2])])
def test_ply_polygons_are_fanned_in_file_order(read, encoding, polygons, faces):
    mesh = read("mesh.PLY", ply(encoding, polygons))
    assert (mesh.vertices.tolist(), mesh.faces.tolist()) == (POINTS, faces)


def test_text_ply_keeps_digits_that_its_declared_float_would_lose(read):
    text = ply("ascii").replace(b"\n0 0 0", b"\n5188159.123 0 0").replace(b"\n", b"\r\n")
    assert read("mesh.ply", text).vertices[0, 0] == 5188159.123


def test_obj_faces_keep_file_order_across_interleaved_materials(read, tmp_path):
    (tmp_path / "my model.mtl").write_text("newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1\n")
    mesh = read(
        "mesh.obj",
        f"mtllib my model.mtl\n{OBJ_POINTS}usemtl red\nf 1 2 3 4\ng other\nusemtl blue\nf 3 4 5\n"
        "usemtl red\nf 5 4 3 2 1",
    )
    assert mesh.faces.tolist() == FANNED
    assert [mesh.materials[i].name[0] for i in mesh.face_materials] == list("rrbrrr")
    assert mesh.materials[1].colour == pytest.approx((0, 0, 1, 1))


def test_obj_is_read_however_it_is_spelled(read):
    mesh = read(
        "mesh.obj",
        "\ufeffv 0 0 0 255 0 0\r\n  v\t1 0 0 1.0\r\nv 1 1 0 # corner\r\n"
        "vt 0.5 0.25 0\r\nvn 0 0 1\r\n"
        "f -3/1 -2/-1 -1/1\r\nv 0 1 0\r\nf 1//1 3//1 \\\r\n -1//1 \r\n\r\nf 1/1/1 2/1/1 4/1/1\r\n",
    )
    assert mesh.vertices.tolist() == POINTS[:4]
    assert mesh.faces.tolist() == [[0, 1, 2], [0, 2, 3], [0, 1, 3]]
    assert mesh.uvs[:, 0].tolist() == [[0.5, 0.25], [0, 0], [0.5, 0.25]]
    assert mesh.colours[:2].tolist() == [[255, 0, 0], [255, 255, 255]]


def test_gltf_faces_come_depth_first_in_the_scenes_frame(read):
    quarter_turn = [0, 0, 0.5**0.5, 0.5**0.5]
    nodes = [
        {"children": [3, 1], "translation": [0, 0, 10]},
        {"mesh": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 3, 1]},
        {"mesh": 0, "translation": [0, 0, 1], "scale": [2, 2, 2]},
        {"mesh": 0, "children": [2], "translation": [0, 0, 1], "rotation": quarter_turn},
    ]
    centres = read("scene.gltf", json.dumps(gltf(nodes))).element_centres()
    assert centres[:, 2].tolist() == pytest.approx([11, 11, 12, 12, 13, 13])
    assert (centres[:, 0] * 3).tolist() == pytest.approx([-1, -2, -2, -4, 2, 1])


def test_text_stl_is_welded(read):
    facets = "".join(
        "facet normal 0 0 1\n outer loop\n"
        + "".join("  vertex {} {} {}\n".format(*POINTS[corner]) for corner in face)
        + " endloop\nendfacet\n"
        for face in FANNED[:2]
    )
    mesh = read("mesh.stl", f"solid vertex test\n{facets}endsolid\n")
    assert len(mesh.vertices) == 4
    assert mesh.vertices[mesh.faces].tolist() == np.array(POINTS)[FANNED[:2]].tolist()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.ply", b"", "empty"),
        ("a.ply", b"<html>Not found</html>", "not a PLY file"),
        ("a.ply", ply("binary_little_endian")[:-9], "truncated"),
        ("a.ply", ply("ascii")[:-9], "truncated"),
        ("a.ply", ply("ascii", [[0, 1, 5]]), "out of range"),
        ("a.ply", ply("ascii").replace(b"\n1 1 0", b"\n1 nan 0"), "NaN"),
        ("a.ply", ply("ascii").replace(b"face 3", b"face 9000000000"), "limit"),
        ("a.obj", OBJ_POINTS + "f 1 2 6\n", "number 6 of only 5"),
        ("a.obj", OBJ_POINTS + "f 1 2 -6\n", "out of range"),
        ("a.obj", OBJ_POINTS + "f 1 2", "cut short"),
        ("a.obj", OBJ_POINTS + "v 1 2", "cut short"),
        ("a.obj", OBJ_POINTS + "v 1,5 2 3", "1,5"),
        ("a.obj", "# nothing\n", "no faces or points"),
        ("a.gltf", json.dumps(gltf([{"mesh": 0, "children": [0]}])), "tree"),
        ("a.gltf", '{"extensionsRequired": ["KHR_draco_mesh_compression"]}', "Draco"),
        ("a.las", b"LASF", "truncated"),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_a_bad_file_is_named_with_its_cause(read, name, content, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        read(name, content)
    assert refusal.value.file.name == name


@pytest.mark.parametrize("suffix", [".ply", ".glb", ".stl", ".las", ".laz"])
def test_a_file_that_is_cut_anywhere_is_refused(read, tmp_path, suffix):
    whole = tmp_path / f"whole{suffix}"
    write_geometry(whole, Geometry(np.array(POINTS, float), np.array(FANNED, np.int32)))
    data = whole.read_bytes()
    for length in range(1, len(data) - 20, 13):
        with pytest.raises(InputError):
            read(f"cut{suffix}", data[:length])


@pytest.fixture
def las(tmp_path):
    write_geometry(tmp_path / "whole.las", Geometry(np.array(POINTS, float)))
    return bytearray((tmp_path / "whole.las").read_bytes())


@pytest.mark.parametrize(
    ("place", "damage"),
    [(24, b"\x07"), (131, struct.pack("<d", -0.01)), (139, struct.pack("<d", 0))],
    ids=["version", "negative step", "no step"],
)
def test_a_las_header_that_could_not_be_written_again_is_refused(read, las, place, damage):
    las[place : place + len(damage)] = damage
    with pytest.raises(InputError, match="damaged"):
        read("a.las", las)


def test_las_of_the_first_version_can_be_written_again(read, las, tmp_path):
    las[25] = 0
    write_geometry(tmp_path / "b.las", read("a.las", las))
    assert np.allclose(read_geometry(tmp_path / "b.las").vertices, POINTS)


@pytest.mark.parametrize(
    "name", ["../secret.png", "{outside}/secret.png", "file://{outside}/secret.png"]
)
def test_no_texture_or_buffer_comes_from_outside_the_folder(tmp_path, name):
    name = name.format(outside=tmp_path)
    Image.new("RGB", (2, 2)).save(tmp_path / "secret.png")
    (folder := tmp_path / "capture").mkdir()
    (folder / "a.mtl").write_text(f"newmtl skin\nmap_Kd {name}\n")
    (folder / "a.obj").write_text(f"mtllib a.mtl\n{OBJ_POINTS}usemtl skin\nf 1 2 3\n")
    companions = Companions(folder)
    assert read_geometry(folder / "a.obj", companions).materials[0].texture is None
    assert "secret.png, which is missing" in companions.warnings[0]
    (folder / "a.gltf").write_text(json.dumps(gltf([{"mesh": 0}]) | {"buffers": [{"uri": name}]}))
    with pytest.raises(InputError, match="not in the capture"):
        read_geometry(folder / "a.gltf")


def test_a_texture_is_found_under_a_path_from_another_computer(read, tmp_path):
    (tmp_path / "maps").mkdir()
    Image.new("RGB", (2, 2)).save(tmp_path / "maps" / "青铜 1.PNG")
    library = "newmtl skin\nmap_Kd -s 1 1 1 -clamp on C:\\scans\\maps\\青铜 1.png\n"
    (tmp_path / "a.mtl").write_text(library, encoding="utf-8")
    mesh = read("a.obj", f"mtllib old name.mtl\n{OBJ_POINTS}usemtl skin\nf 1 2 3\n")
    assert mesh.materials[0].texture == (tmp_path / "maps" / "青铜 1.PNG").read_bytes()


def test_reading_ply_loads_no_heavy_library(tmp_path):
    (tmp_path / "a.ply").write_bytes(ply("binary_little_endian"))
    script = (
        "import pathlib, sys; from pipelines.files.geometry_io import read_geometry;"
        "read_geometry(pathlib.Path(sys.argv[1])); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script, tmp_path / "a.ply"], text=True)
    assert not {"trimesh", "scipy", "laspy", "numba"}.intersection(loaded.split())
