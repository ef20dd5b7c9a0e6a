import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.capture.camera import Camera
from pipelines.capture.lens import Lens
from pipelines.files.geometry import Geometry
from pipelines.projection.visibility import NOTHING, Scene, cropped

PINHOLE = Lens.pinhole(64, 48, 50.0)
BARREL = Lens("OPENCV", 320, 240, (250.0, 250.0, 160.0, 120.0, -0.2, 0.05, 0.002, 0.001))
FISHEYE = Lens("OPENCV_FISHEYE", 320, 240, (180.0, 180.0, 160.0, 120.0, 0.02, 0.0, 0.0, 0.0))


def element_map(geometry, camera):
    return Scene(geometry).look(camera).elements


def at_origin(lens):
    return Camera(lens, np.eye(3), np.zeros(3))


def scattered_triangles(seed):
    vertices = np.random.default_rng(seed).uniform([-3, -3, -1], [3, 3, 5], (24, 3))
    return Geometry(vertices, np.arange(24, dtype=np.int32).reshape(-1, 3))


def traced(mesh, camera):
    """The nearest face along each pixel's ray, by brute force."""
    lens = camera.lens
    pixels = np.stack(np.meshgrid(np.arange(lens.width), np.arange(lens.height)), axis=-1) + 0.5
    rays = camera.rays(pixels.reshape(-1, 2))
    shares = np.einsum("fij,rj->rfi", np.linalg.inv(mesh.vertices[mesh.faces].mT), rays)
    nearness = np.where((shares >= 0).all(axis=2), shares.sum(axis=2), 0)
    hits = np.where(nearness.any(axis=1), nearness.argmax(axis=1), NOTHING)
    return hits.reshape(lens.height, lens.width)


@given(st.integers(0, 10_000))
def test_each_pixel_holds_the_nearest_face_even_where_faces_pass_behind_the_camera(seed):
    mesh, camera = scattered_triangles(seed), at_origin(PINHOLE)
    assert (element_map(mesh, camera) == traced(mesh, camera)).all()


@pytest.mark.parametrize("lens", [BARREL, FISHEYE])
def test_distorted_lenses_see_what_their_rays_meet(lens):
    mesh, camera = scattered_triangles(1), at_origin(lens)
    assert (element_map(mesh, camera) == traced(mesh, camera)).mean() > 0.99


def test_georeferenced_coordinates_draw_the_same_picture():
    mesh, shift = scattered_triangles(2), np.array([5e5, 4e6, 100.0])
    far = element_map(
        Geometry(mesh.vertices + shift, mesh.faces), Camera(PINHOLE, np.eye(3), -shift)
    )
    assert (far == element_map(mesh, at_origin(PINHOLE))).all()


def test_a_cropped_camera_sees_that_part_of_the_frame():
    scene, camera = Scene(scattered_triangles(3)), at_origin(PINHOLE)
    part = scene.look(cropped(camera, (10, 5, 40, 30))).elements
    assert (part == scene.look(camera).elements[5:30, 10:40]).all()


def test_a_sheet_of_points_hides_the_sheet_behind_it():
    sheet = np.random.default_rng(0).uniform([-1, -1, 1], [1, 1, 1], (3000, 3))
    seen = element_map(Geometry(np.vstack([sheet * 2, sheet])), at_origin(PINHOLE))
    assert (seen >= len(sheet)).mean() > 0.97
