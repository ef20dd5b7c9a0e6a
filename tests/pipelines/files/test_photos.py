from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps

from pipelines.core.errors import InputError
from pipelines.files import photos
from pipelines.files.photos import open_photo, turn_back, turn_upright

# Six flat patches, which lossy formats keep and every turn or mirroring changes.
GREYS = np.kron([[20, 60, 100], [140, 180, 220]], np.ones((16, 16))).astype(np.uint8)
PIXELS = np.dstack([GREYS] * 3)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_pixels_come_as_stored_and_turn_as_exif_says(tmp_path, suffix, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    path = tmp_path / f"a{suffix}"
    Image.fromarray(PIXELS).save(path, exif=exif, lossless=True)
    photo = open_photo(path, path.name)
    assert (photo.width, photo.height, photo.orientation) == (48, 32, orientation)
    np.testing.assert_allclose(photo.read(), PIXELS, atol=3)
    assert photo.read(24).shape == (16, 24, 3)
    with path.open("rb") as file:
        upright = np.asarray(ImageOps.exif_transpose(Image.open(file)))
    np.testing.assert_array_equal(turn_upright(photo.read(), orientation), upright)
    np.testing.assert_array_equal(turn_back(upright, orientation), photo.read())


@pytest.mark.parametrize(
    ("name", "image"),
    [
        ("grey.JPG", Image.fromarray(GREYS)),
        ("cmyk.jpg", Image.fromarray(PIXELS).convert("CMYK")),
        ("alpha.png", Image.fromarray(PIXELS).convert("RGBA")),
        ("palette.png", Image.fromarray(PIXELS).quantize()),
        ("deep.tif", Image.fromarray(GREYS * np.uint16(257))),
        ("deep.png", Image.fromarray(GREYS * np.uint16(257))),
        ("float.tif", Image.fromarray(GREYS / np.float32(255))),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_colour_mode_reads_as_rgb(tmp_path, name, image):
    image.save(tmp_path / name)
    np.testing.assert_allclose(open_photo(tmp_path / name, name).read(), PIXELS, atol=3)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
def test_a_truncated_photo_is_noticed_on_opening(tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    Image.effect_noise((96, 64), 50).save(path)
    path.write_bytes(path.read_bytes()[:-500])
    with pytest.raises(InputError, match="truncated") as refusal:
        open_photo(path, path.name)
    assert refusal.value.file == path


def test_a_sideways_heic_comes_as_stored():
    # The same patches, encoded once: the library that Facetry uses can only decode.
    photo = open_photo(Path(__file__).with_name("sideways.heic"), "sideways.heic")
    assert (photo.width, photo.height, photo.orientation) == (48, 32, 6)
    np.testing.assert_allclose(photo.read(), PIXELS, atol=3)


def test_a_16_bit_colour_tiff_reads_as_8_bits(tmp_path):
    cv2.imwrite(path := tmp_path / "deep.TIFF", PIXELS * np.uint16(257))
    np.testing.assert_array_equal(open_photo(path, path.name).read(), PIXELS)


def test_data_after_the_end_of_a_jpeg_is_no_fault(tmp_path):
    Image.fromarray(PIXELS).save(path := tmp_path / "motion.jpg")
    path.write_bytes(path.read_bytes() + b"a phone's video clip")
    assert open_photo(path, path.name).read().shape == PIXELS.shape


def test_a_photo_past_the_pixel_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(photos, "MAX_PIXELS", 1000)
    Image.fromarray(PIXELS).save(path := tmp_path / "a.png")
    with pytest.raises(InputError, match="1,536 pixels"):
        open_photo(path, path.name)
