"""The one photo reader.

Pixels come as they are stored, because poses and masks refer to that frame. EXIF rotation is
applied only for people and networks, through `turn_upright` and `turn_back`.
"""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pi_heif
from PIL import ExifTags, Image, UnidentifiedImageError

from pipelines.core.errors import InputError
from pipelines.files.kinds import PHOTO_SUFFIXES
from pipelines.files.limits import MAX_PIXELS, check_limit

__all__ = ["PHOTO_SUFFIXES", "Photo", "open_image", "open_photo", "turn_back", "turn_upright"]

pi_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = MAX_PIXELS

# Pillow goes by content, and some of its other decoders start programs.
_DECODERS = ("JPEG", "PNG", "HEIF", "BMP", "PPM", "TIFF", "WEBP")
# These decoders hand over upright pixels, whatever is stored.
_TURNING_DECODERS = ("TIFF", "HEIF")
_END_MARKS = {"JPEG": b"\xff\xd9", "MPO": b"\xff\xd9", "PNG": b"IEND\xaeB`\x82"}

# EXIF orientation -> whether to mirror the stored pixels, then how many quarter turns to the left.
_MIRROR_AND_TURNS = {
    1: (False, 0),
    2: (True, 0),
    3: (False, 2),
    4: (True, 2),
    5: (True, 1),
    6: (False, 3),
    7: (True, 3),
    8: (False, 1),
}


@dataclass(frozen=True)
class Photo:
    name: str  # its path below the photos' common folder
    path: Path
    width: int
    height: int
    orientation: int = 1  # EXIF, 1 to 8

    @property
    def is_sideways(self) -> bool:
        """Whether width and height change places when the photo is turned upright."""
        return self.orientation > 4

    @property
    def upright_size(self) -> tuple[int, int]:
        return (self.height, self.width) if self.is_sideways else (self.width, self.height)

    def read(self, longest_side: int | None = None) -> np.ndarray:
        """(H, W, 3) uint8 RGB as stored, reduced to `longest_side` where it is larger."""
        with open_image(self.path) as stored:
            image = stored if stored.mode in ("RGB", "L", "CMYK") else _as_rgb(stored)
            if longest_side:
                # A gap of 1 lets the JPEG decoder skip all the detail that it can.
                image.thumbnail((longest_side, longest_side), reducing_gap=1.0)
            pixels = np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
            if stored.format in _TURNING_DECODERS:
                return np.ascontiguousarray(turn_back(pixels, self.orientation))
            return pixels


@contextmanager
def open_image(source: Path | bytes, name: str = "") -> Iterator[Image.Image]:
    """Open a picture within the limits; a failure to decode it becomes an InputError."""
    file = source if isinstance(source, Path) else name
    smaller = "Save a smaller copy."
    try:
        # Given a path, Pillow maps uncompressed TIFFs into memory and garbles the sideways ones.
        stream = source.open("rb") if isinstance(source, Path) else io.BytesIO(source)
        with stream, Image.open(stream, formats=_DECODERS) as image:
            check_limit(image.width * image.height, MAX_PIXELS, "pixels", file, smaller)
            yield image
    except Image.DecompressionBombError as error:
        cause = f"This has far more pixels than the limit of {MAX_PIXELS:,}."
        raise InputError(cause, file=file, mend=smaller) from error
    except UnidentifiedImageError as error:
        empty = isinstance(source, Path) and not source.stat().st_size
        cause = "This file is empty." if empty else "This is not a picture that can be read."
        raise InputError(cause, file=file, mend="Copy it again from the original.") from error
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        cause = "This picture is truncated or damaged."
        raise InputError(cause, file=file, mend="Copy it again from the original.") from error


def open_photo(path: Path, name: str) -> Photo:
    """Read the header, and check that the file is all there."""
    with open_image(path) as image:
        orientation = _orientation(image)
        width, height = image.size
        if image.format in _TURNING_DECODERS and orientation > 4:
            width, height = height, width
        if not _looks_whole(image, path):
            image.draft(None, (1, 1))
            image.load()
    return Photo(name, path, width, height, orientation)


def turn_upright(stored: np.ndarray, orientation: int) -> np.ndarray:
    mirror, turns = _MIRROR_AND_TURNS[orientation]
    return np.rot90(stored[:, ::-1] if mirror else stored, turns)


def turn_back(upright: np.ndarray, orientation: int) -> np.ndarray:
    mirror, turns = _MIRROR_AND_TURNS[orientation]
    stored = np.rot90(upright, -turns)
    return stored[:, ::-1] if mirror else stored


def _orientation(image: Image.Image) -> int:
    if image.format == "PNG" and "exif" not in image.info:
        return 1  # Asking would decode the whole picture.
    stated = image.info.get("original_orientation") or image.getexif().get(
        ExifTags.Base.Orientation
    )
    return stated if stated in _MIRROR_AND_TURNS else 1


def _looks_whole(image: Image.Image, path: Path) -> bool:
    """A quick test that spares most photos a decoding. Phones append data, so it may say no."""
    size = path.stat().st_size
    if image.format == "TIFF":
        tags, tag = image.getexif(), ExifTags.Base
        starts = tags.get(tag.StripOffsets) or tags.get(tag.TileOffsets, 0)
        lengths = tags.get(tag.StripByteCounts) or tags.get(tag.TileByteCounts, 0)
        return np.max(np.add(starts, lengths)) <= size
    with path.open("rb") as file:
        if image.format == "HEIF":
            end = 0  # Each box of the file starts with its length; 0 and 1 stand for the rest.
            while (length := int.from_bytes(file.read(4))) > 1:
                end = file.seek(end + length)
            return end <= size
        file.seek(max(size - 64, 0))
        return file.read().rstrip(b"\0").endswith(_END_MARKS.get(image.format or "", b""))


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode[0] not in "IF":
        return image.convert("RGBA" if "transparency" in image.info else "RGB").convert("RGB")
    # Pillow would clip deep greys to white. Floats run from 0 to 1, and integers have 16 bits.
    grey = np.asarray(image) * np.float32(255 if image.mode == "F" else 1 / 257)
    return Image.fromarray(np.nan_to_num(grey).round().clip(0, 255).astype(np.uint8))
