import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps

from pipelines.capture.camera import Camera
from pipelines.capture.capture import View
from pipelines.capture.lens import Lens
from pipelines.files.geometry import Geometry
from pipelines.files.photos import open_photo
from pipelines.projection.shots import box_around, take_shot
from pipelines.projection.visibility import Scene
from pipelines.scoring.overlap import overlap

TRIANGLE = Geometry(
    np.array([[-0.5, -0.3, 2], [0.2, -0.2, 2], [-0.4, 0.1, 2]]), np.array([[0, 1, 2]])
)
CAMERA = Camera(Lens("SIMPLE_RADIAL", 600, 400, (700, 300, 200, -0.1)), np.eye(3), np.zeros(3))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_the_network_sees_an_upright_crop_that_matches_the_geometry(tmp_path, orientation):
    scene, exif = Scene(TRIANGLE), Image.Exif()
    stored = Image.fromarray(scene.look(CAMERA).paint(np.array([255], np.uint8)))
    exif[ExifTags.Base.Orientation] = orientation
    stored.save(path := tmp_path / "photo.jpg", exif=exif)
    view = View(open_photo(path, path.name), CAMERA)

    shot = take_shot(scene.look, view, box_around(view, TRIANGLE.vertices), side=224)

    shown, crop = shot.picture[..., 0] > 127, stored.crop(shot.box).resize((224, 224))
    assert overlap(shot.paint(np.ones(1), 224), shown).iou > 0.97
    assert overlap(shot.to_stored(shown), np.asarray(crop) > 127).iou > 0.97
    crop.getexif()[ExifTags.Base.Orientation] = orientation
    assert overlap(shown, np.asarray(ImageOps.exif_transpose(crop)) > 127).iou > 0.97
