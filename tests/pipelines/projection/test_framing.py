from pathlib import Path

import numpy as np
import pytest

from pipelines.capture.camera import Camera
from pipelines.capture.capture import View
from pipelines.capture.lens import Lens
from pipelines.files.photos import Photo
from pipelines.projection.framing import aim_point, spread_views, up_direction

TARGET = np.array([5e5, 4e6, 30.0])
UP = np.array([0.0, 0.0, 1.0])
# Pixels stored like this need a quarter turn to the right, which is EXIF orientation 6.
ROLLED = np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]])


def orbit(degrees, roll=None, orientation=1):
    views = []
    for angle in np.radians(degrees):
        forward = -np.array([np.cos(angle) * 0.8, np.sin(angle) * 0.8, 0.6])
        right = np.cross(forward, UP) / 0.8
        rotation = np.array([right, np.cross(forward, right), forward])
        rotation = rotation if roll is None else roll @ rotation
        camera = Camera(Lens.pinhole(40, 30, 40), rotation, -rotation @ (TARGET - 3 * forward))
        views.append(View(Photo("a.jpg", Path("a.jpg"), 40, 30, orientation), camera))
    return views


def test_the_aim_is_where_the_axes_meet():
    assert aim_point(orbit([0, 40, 90, 200])) == pytest.approx(TARGET, abs=1e-3)


def test_a_single_camera_aims_ahead_of_itself():
    (view,) = orbit([0])
    assert (aim_point([view]) - view.camera.centre) @ view.camera.forward > 0


@pytest.mark.parametrize(("roll", "orientation"), [(None, 1), (ROLLED, 6), (ROLLED, 1)])
def test_up_is_found_however_the_camera_was_held(roll, orientation):
    assert up_direction(orbit(range(0, 360, 30), roll, orientation)) @ UP > 0.999


def test_up_is_found_where_portrait_and_landscape_photos_are_mixed():
    assert up_direction(orbit(range(0, 360, 40), ROLLED) + orbit([10, 100, 200])) @ UP > 0.999


def test_exif_says_which_way_is_up_where_the_poses_cannot():
    assert up_direction(orbit([0], ROLLED, 6)) @ UP == pytest.approx(0.8)


def test_spread_views_skip_near_repeats():
    degrees = [0, 1, 2, 120, 121, 240, 241]
    chosen = spread_views(orbit(degrees), TARGET, 3)
    assert sorted(degrees[index] // 120 for index in chosen) == [0, 1, 2]
