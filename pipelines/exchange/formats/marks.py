"""A mask file as runs of grey levels, palette indices or colours, before they mean anything."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from pipelines.files.photos import open_image

# A PNG text chunk on our own indexed masks, for those whose values alone would pass for binary.
INDEXED_NOTE = ("Labels", "class indices")
GREY = 0x010101

# A layer painted with classes has few colours; a photo cut out along its object has many.
_MOST_LAYER_COLOURS = 64
# Anti-aliasing changes its level every pixel or two, where a class fills an area.
_LONGEST_RIM_RUN = 2


@dataclass(frozen=True, eq=False)
class Marks:
    shape: tuple[int, int]
    lengths: np.ndarray  # (R,)
    colours: np.ndarray  # (R,) 0xRRGGBB
    values: np.ndarray | None  # (R,) levels or indices; None where there are only colours
    is_indexed: bool = False  # whether the file says so itself
    is_matte: bool = False  # whether it can only say "object" or "not": a JPEG, or a cut-out

    def expand(self, of_runs: np.ndarray) -> np.ndarray:
        return np.repeat(of_runs, self.lengths).reshape(self.shape)

    def is_rim(self, chosen: np.ndarray) -> bool:
        """Whether the `chosen` runs (R,) are no more than soft edges."""
        return bool(chosen.any() and np.median(self.lengths[chosen]) <= _LONGEST_RIM_RUN)

    def brightness(self) -> np.ndarray:
        """(R,), as the brightest channel."""
        return np.maximum.reduce([self.colours >> shift & 255 for shift in (0, 8, 16)])


def read_marks(path: Path) -> Marks:
    with open_image(path) as image:
        if image.mode == "P" and "transparency" not in image.info:
            return _of_palette(image)
        is_lossy = image.format in ("JPEG", "MPO")
        if image.mode[0] in "IF":
            return _of_levels(np.asarray(image).astype(np.int64))
        if image.mode in ("1", "L") or is_lossy:
            key, note = INDEXED_NOTE
            return _of_levels(np.asarray(image.convert("L")), image.info.get(key) == note, is_lossy)
        layer = image.convert("RGBA")
    pixels = np.asarray(layer)
    lengths, packed = _runs(pixels.view(">u4")[..., 0])
    colours, is_opaque = (packed >> 8).astype(np.int64), (packed & 255) >= 128
    if not is_opaque.all():
        painted = np.unique(colours[is_opaque])
        if not painted.any() or len(painted) > _MOST_LAYER_COLOURS:
            return _of_levels(pixels[..., 3], is_matte=True)
        colours[~is_opaque] = 0
    return Marks(pixels.shape[:2], lengths, colours, _greys(colours))


def _of_levels(levels: np.ndarray, is_indexed: bool = False, is_matte: bool = False) -> Marks:
    lengths, values = _runs(levels)
    values = values.astype(np.int64)
    colours = np.clip(values, 0, 255) * GREY
    return Marks(levels.shape, lengths, colours, values, is_indexed, is_matte)


def _of_palette(image: Image.Image) -> Marks:
    lengths, indices = _runs(np.asarray(image))
    palette = np.reshape(image.getpalette() or [0, 0, 0], (-1, 3)) @ [1 << 16, 1 << 8, 1]
    colours = palette.take(indices, mode="clip")
    values: np.ndarray | None = indices.astype(np.int64)
    # Optimisers turn any picture with few colours into a palette, in an order of their own.
    if _greys(palette) is not None or (palette[0] and not colours.all()):
        values = _greys(colours)
    return Marks((image.height, image.width), lengths, colours, values)


def _greys(colours: np.ndarray) -> np.ndarray | None:
    levels = colours & 255
    return levels if np.array_equal(levels * GREY, colours) else None


def _runs(picture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    flat = picture.ravel()
    starts = np.append(0, np.flatnonzero(flat[1:] != flat[:-1]) + 1)
    return np.diff(starts, append=flat.size), flat[starts]
