"""Small labels and photos for these tests."""

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import ExifTags, Image

from pipelines.exchange.label_set import LabelSet
from pipelines.files.labels import Labels
from pipelines.files.photos import open_photo

CLASSES = ("background", "body", "太阳翼", "=antenna: high gain")

# Noise holds every awkward shape: holes, islands in holes, and pixels that touch at a corner.
masks = arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=14), fill=st.nothing())


def scene():
    """A ring with an island in its hole, an object in two pieces, two that touch, and doubt."""
    classes, instances = np.zeros((30, 40), np.uint8), np.zeros((30, 40), np.uint16)
    for window, value, instance in [
        (np.s_[0:14, 0:14], 1, 1),
        (np.s_[3:11, 3:11], 0, 0),
        (np.s_[6:8, 6:9], 2, 2),
        (np.s_[20:30, 2:5], 2, 3),
        (np.s_[22:25, 36:40], 2, 3),
        (np.s_[2:9, 20:25], 3, 4),
        (np.s_[2:9, 25:31], 3, 300),
        (np.s_[15:18, 15:30], 1, 0),
        (np.s_[26:29, 10:20], 255, 0),
    ]:
        classes[window], instances[window] = value, instance
    return Labels(classes, instances)


def label_set(photos=(), **fields):
    named = {photo.name: scene() for photo in photos} or {"a.jpg": scene()}
    return LabelSet(CLASSES, named, pictures=photos, **fields)


def photo_in(folder, name="a.jpg", orientation=1, size=(40, 30)):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", size, "grey").save(folder / name, exif=exif)
    return open_photo(folder / name, name)


def save(path, pixels, palette=None, **options):
    image = Image.fromarray(np.asarray(pixels, np.uint8))
    if palette:
        image.putpalette(palette)
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path, **options)


def only(labels):
    [one] = labels.photos.values()
    return one
