"""Bright discs on a dark belt, which Otsu's method outlines almost exactly."""

import io

import cv2
import numpy as np
from PIL import ExifTags, Image

# x, y and radius. The last is the largest, and the right edge cuts it.
DISCS = [(40, 40, 12), (100, 50, 20), (170, 45, 16), (60, 130, 30), (150, 140, 24), (305, 110, 50)]
SIZE = (320, 200)


def belt(discs=DISCS, size=SIZE):
    picture = np.full((*size[::-1], 3), 30, np.uint8)
    for x, y, radius in discs:
        cv2.circle(picture, (x, y), radius, (205, 200, 190), -1)
    return picture


def jpeg(picture=None, taken=None, orientation=1):
    exif, file = Image.Exif(), io.BytesIO()
    exif[ExifTags.Base.Orientation] = orientation
    if taken:
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = taken
    Image.fromarray(belt() if picture is None else picture).save(
        file, "JPEG", quality=95, exif=exif
    )
    return file.getvalue()


def write_video(path, seconds=3, codec="mp4v"):
    """Ten frames a second, in which one disc grows by a pixel with each."""
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter_fourcc(*codec), 10, SIZE)
    for frame in range(10 * seconds):
        writer.write(belt([(160, 100, 20 + frame)]))
    writer.release()
    return path
