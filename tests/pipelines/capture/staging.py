"""A small capture to lay out in different ways."""

import numpy as np
from PIL import Image

from pipelines.capture.lens import Lens
from pipelines.files.geometry import Geometry
from pipelines.files.geometry_io import write_geometry
from pipelines.samples.cameras import look_at

LENS = Lens("OPENCV", 96, 64, (110.0, 112.0, 49.5, 30.25, -0.11, 0.03, 0.004, -0.007))
# What every format can hold.
PLAIN_LENS = Lens("OPENCV", 96, 64, (110.0, 110.0, 48.0, 32.0, 0.0, 0.0, 0.0, 0.0))
POINTS = np.random.default_rng(0).uniform(-0.7, 0.7, (60, 3))
NAMES = [f"images/IMG_{number}.jpg" for number in range(1, 7)]


def orbit(names=NAMES, lens=LENS):
    """Photo path -> camera."""
    angles = np.linspace(0.3, 5.5, len(names))
    eyes = np.column_stack([4 * np.cos(angles), 4 * np.sin(angles), 1 + angles / 4])
    return {
        name: look_at(lens, eye, np.zeros(3), 0.1) for name, eye in zip(names, eyes, strict=True)
    }


def write_pictures(folder, names, size=(96, 64), mode="RGB", **options):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new(mode, size, "grey").save(folder / name, **options)


def write_mesh(path, points=POINTS):
    path.parent.mkdir(parents=True, exist_ok=True)
    write_geometry(path, Geometry(points, np.arange(len(points), dtype=np.int32).reshape(-1, 3)))


def largest_error(found, cameras, points=POINTS, scale=1):
    """In pixels, over all `cameras`, each of which must have been found with its own photo."""
    views = {view.photo.path.relative_to(found.root).as_posix(): view for view in found.views}
    assert views.keys() == cameras.keys()
    return max(
        np.abs(views[name].camera.project(points)[0] - camera.project(points)[0] * scale).max()
        for name, camera in cameras.items()
    )
