from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from pipelines.core.errors import InputError
from pipelines.files.masks import find_masks, mask_names, read_mask, write_mask
from pipelines.files.photos import Photo, turn_upright

MASK = np.zeros((32, 48), bool)
MASK[8:24, 8:24] = True
GREY = MASK * np.uint8(255)
PHOTO = Photo("a.jpg", Path("a.jpg"), 48, 32)


def palette(colours):
    image = Image.fromarray(MASK.astype(np.uint8))
    image.putpalette(colours)
    return image


def lay_out(folder, photo_names, others):
    for name in (*(f"images/{name}" for name in photo_names), *others):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(GREY).save(folder / name)
    return [Photo(name, folder / "images" / name, 48, 32) for name in photo_names]


def test_a_written_mask_holds_0_and_255(tmp_path):
    write_mask(tmp_path / "蒙版" / "a.png", MASK[:, ::-1])
    np.testing.assert_array_equal(Image.open(tmp_path / "蒙版" / "a.png"), GREY[:, ::-1])


def test_mask_names_keep_the_extension_only_where_stems_clash():
    names = mask_names(["a/1.jpg", "b/1.jpg", "b/1.TIF"])
    assert list(names.values()) == ["a/1.png", "b/1.jpg.png", "b/1.TIF.png"]


@pytest.mark.parametrize(
    ("name", "image"),
    [
        ("ones.png", Image.fromarray(MASK.astype(np.uint8))),
        ("bits.png", Image.fromarray(MASK)),
        ("deep.png", Image.fromarray(MASK * np.uint16(65535))),
        ("lossy.JPG", Image.fromarray(GREY).convert("RGB")),
        ("palette.png", palette([0, 0, 0, 128, 0, 0])),
        ("opaque.png", Image.fromarray(GREY).convert("RGBA")),
        ("cut-out.png", Image.fromarray(np.dstack([~GREY, ~GREY, ~GREY, GREY]))),
        ("small.png", Image.fromarray(GREY[::2, ::2])),
        ("large.tif", Image.fromarray(GREY).resize((144, 96))),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_masks_are_read_as_people_have_them(tmp_path, name, image):
    image.save(tmp_path / name)
    np.testing.assert_array_equal(read_mask(tmp_path / name, PHOTO), MASK)


def test_a_mask_drawn_over_the_upright_photo_is_turned_back(tmp_path):
    write_mask(tmp_path / "a.png", turn_upright(MASK, 6))
    sideways = Photo("a.jpg", Path("a.jpg"), 48, 32, orientation=6)
    np.testing.assert_array_equal(read_mask(tmp_path / "a.png", sideways), MASK)
    with pytest.raises(InputError, match="32 x 48"):
        read_mask(tmp_path / "a.png", PHOTO)


@pytest.mark.parametrize(
    "habit",
    [
        "masks/{}/IMG_1.png",
        "masks/{}/IMG_1.jpg.png",
        "masks/{}/img_1_mask.JPG",
        "images/{}/IMG_1.jpg.mask.png",
        "images/{}/.mask/IMG_1.png",
        "images/{}/IMG_1.png",
        "drawn/{}/mask_IMG_1.tif",
    ],
)
def test_masks_are_found_under_each_tools_naming(tmp_path, habit):
    masks = {f"{folder}/IMG_1.jpg": habit.format(folder) for folder in "ab"}
    photos = lay_out(tmp_path, [*masks, "a/IMG_2.jpg"], [*masks.values(), "images_2/a/IMG_2.jpg"])
    expected = {name: tmp_path / mask for name, mask in masks.items()}
    assert find_masks(tmp_path, photos) == expected
    assert find_masks(tmp_path / habit.split("/")[0], photos) == expected


def test_a_mask_that_could_belong_to_two_photos_is_given_to_neither(tmp_path):
    photos = lay_out(tmp_path, ["a/IMG_1.jpg", "b/IMG_1.jpg"], ["masks/IMG_1.png"])
    assert find_masks(tmp_path / "masks", photos) == {}
