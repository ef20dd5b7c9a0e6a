"""Geometry far coarser than any reconstruction still gives an answer or a plain refusal."""

import numpy as np
import pytest
import trimesh
from PIL import Image

from pipelines.capture.camera import Camera
from pipelines.capture.capture import Capture, View
from pipelines.capture.lens import Lens
from pipelines.core.errors import InputError
from pipelines.core.job import Order
from pipelines.files.geometry import Geometry
from pipelines.files.masks import write_mask
from pipelines.files.photos import open_photo
from pipelines.isolate.run import isolate
from pipelines.isolate.spec import IsolateSettings
from pipelines.projection.visibility import Scene

CUBE = trimesh.creation.box()
FLOOR = np.array([[-9, -9, -0.5], [9, -9, -0.5], [9, 9, -0.5], [-9, 9, -0.5]])
CUBE_ON_FLOOR = Geometry(
    np.vstack([CUBE.vertices, FLOOR]), np.vstack([CUBE.faces, [[8, 9, 10], [8, 10, 11]]])
)
IS_CUBE = np.arange(14) < 12


def labels_of(geometry, folder, degrees=(20, 140, 260)):
    """Isolate `geometry` with masks of the cube."""
    views = []
    for number, angle in enumerate(np.radians(degrees)):
        forward = -np.array([0.8 * np.cos(angle), 0.8 * np.sin(angle), 0.6])
        right = np.cross(forward, (0, 0, 1.25))
        rotation = np.array([right, np.cross(forward, right), forward])
        camera = Camera(Lens.pinhole(96, 64, 100), rotation, np.array([0, 0, 4.0]))
        Image.new("RGB", (96, 64)).save(path := folder / f"{number}.jpg")
        views.append(View(open_photo(path, path.name), camera))
        mask = Scene(CUBE_ON_FLOOR).look(camera).paint(IS_CUBE)
        write_mask(folder / "own" / f"{number}.png", mask)
    capture = Capture(views, [view.photo for view in views], geometry, ".ply", [])
    isolate(capture, Order(folder, folder), IsolateSettings(masks=folder / "own"))
    return np.load(folder / "labels.npy")


@pytest.mark.parametrize("degrees", [(20, 140, 260), (20,)])
def test_a_cube_of_twelve_faces_leaves_a_floor_of_two(tmp_path, degrees):
    assert (labels_of(CUBE_ON_FLOOR, tmp_path, degrees) == IS_CUBE).all()


def test_faces_without_area_do_no_harm(tmp_path):
    mesh = Geometry(
        CUBE_ON_FLOOR.vertices, np.vstack([CUBE_ON_FLOOR.faces, [[0, 0, 0], [0, 1, 1]]])
    )
    assert (labels_of(mesh, tmp_path)[:14] == IS_CUBE).all()


@pytest.mark.parametrize("copies", [1, 20])
@pytest.mark.parametrize("count", [1, 5])
def test_a_handful_of_points_on_the_object_are_kept(tmp_path, count, copies):
    points = np.random.default_rng(0).uniform((-0.3, -0.3, 0.5), (0.3, 0.3, 0.5), (count, 3))
    assert labels_of(Geometry(np.tile(points, (copies, 1))), tmp_path).all()


def test_geometry_that_no_camera_sees_is_refused(tmp_path):
    with pytest.raises(InputError, match="No camera sees"):
        labels_of(Geometry(CUBE.vertices + np.array([0, 0, 50]), CUBE.faces), tmp_path)
