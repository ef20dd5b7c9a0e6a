import io
import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from safetensors.numpy import load

from pipelines.capture.inventory import inspect_capture
from pipelines.files.geometry import Geometry, Material
from pipelines.preview.packing import pack
from pipelines.preview.pictures import tinted
from pipelines.preview.portrait import portrait
from pipelines.preview.reduction import reduce

SIDE = 60


def sheet():
    """A unit square whose faces share no vertices, as at texture seams."""
    rows, columns = np.mgrid[:SIDE, :SIDE].reshape(2, -1, 1)
    steps = np.array([[0, 0], [1, 0], [1, 1], [0, 0], [1, 1], [0, 1]])
    flat = np.stack([columns + steps[:, 0], rows + steps[:, 1]], axis=-1).reshape(-1, 2) / SIDE
    faces = np.arange(len(flat), dtype=np.int32).reshape(-1, 3)
    return Geometry(np.pad(flat, ((0, 0), (0, 1))), faces, uvs=flat.reshape(-1, 3, 2))


def area(mesh):
    first, second, third = mesh.vertices[mesh.faces.T]
    return np.linalg.norm(np.cross(second - first, third - first), axis=1).sum() / 2


@given(st.integers(800, 4000))
def test_a_reduced_mesh_covers_the_surface_and_knows_its_sources(most):
    mesh = sheet()
    copy, sources = reduce(mesh, most_faces=most)
    assert len(sources) == copy.element_count <= most
    assert area(copy) == pytest.approx(1, abs=0.12)
    apart = np.linalg.norm(copy.element_centres() - mesh.element_centres()[sources], axis=1)
    assert apart.max() < 6 / np.sqrt(most)


def test_a_reduced_cloud_is_some_of_its_own_points():
    cloud = Geometry(sheet().vertices)
    copy, sources = reduce(cloud, most_points=500)
    assert np.array_equal(copy.vertices, cloud.vertices[sources])
    assert len(set(sources)) == 500


def test_a_reduced_mesh_takes_its_colours_from_its_texture():
    white_on_top = np.repeat(np.uint8([[255], [0]]), 32, axis=0).repeat(64, axis=1)
    Image.fromarray(white_on_top).save(texture := io.BytesIO(), "PNG")
    mesh = sheet()
    painted = replace(
        mesh,
        face_materials=np.zeros(mesh.element_count, np.int32),
        materials=(Material("paint", texture=texture.getvalue()),),
    )
    copy, _ = reduce(painted, most_faces=1000)
    heights = copy.vertices[:, 1]
    assert (copy.colours[(heights > 0.55) & (heights < 0.99)] == 255).all()
    assert (copy.colours[heights < 0.45] == 0).all()


def test_a_georeferenced_preview_keeps_its_precision(masked_vase):
    capture = inspect_capture(masked_vase).capture()
    to_local = np.eye(4)
    to_local[:3, 3] = -(far := np.array([4.1e6, 5.4e6, 3.0e6]))
    views = [replace(view, camera=view.camera.in_frame(to_local)) for view in capture.views]
    vertices = capture.geometry.vertices + far
    packed = pack(replace(capture.geometry, vertices=vertices), views, masked_vase)
    header = json.loads(packed[8 : 8 + int.from_bytes(packed[:8], "little")])
    origin = np.array(json.loads(header["__metadata__"]["description"])["origin"])
    assert np.abs(load(packed)["positions"] + origin - vertices).max() < 1e-6 * np.ptp(
        vertices - far
    )


def test_a_portrait_shows_what_was_kept_upright_and_the_rest_faintly():
    mesh = sheet()
    red_on_top = np.where(
        mesh.vertices[:, 1:2] > 0.75, np.uint8([255, 0, 0]), np.uint8([0, 255, 0])
    )
    preview = {
        "positions": mesh.vertices,
        "faces": mesh.faces,
        "colours": red_on_top,
        "centres": np.array([[0.5, 0.5, 3.0]]),
    }
    front = portrait(preview, mesh.element_centres()[:, 1] > 0.5, np.array([0, 1.0, 0]))[:, :320]
    column = front[:, 160].astype(int)
    red, green = (np.flatnonzero(column[:, channel] > 200) for channel in (0, 1))
    assert red.max() < green.min()
    assert 60 < column[green.max() + 20, 2] < 100


def test_labels_tint_a_photo_whose_own_hues_are_taken_away():
    green = np.full((4, 6, 3), (0, 200, 0), np.uint8)
    picture = tinted(green, np.uint8([[0, 7]]), {7: "#ff0000"}).astype(int)
    assert np.ptp(picture[:, :3], axis=2).max() < 10
    assert (picture[:, 3:, 0] - picture[:, 3:, 1] > 150).all()
