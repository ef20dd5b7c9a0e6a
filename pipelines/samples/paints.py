"""Materials: a texture that tiles, and a chart that lays it on a surface."""

import colorsys
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike
from scipy import fft

TEXTURE_SIDE = 512

# Corners (F, C, 3) and normals (F, 3) of faces -> (F, C, 2), in widths of the texture.
Chart = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class Paint:
    texture: np.ndarray  # (TEXTURE_SIDE, TEXTURE_SIDE, 3) float32 RGB in 0..255
    chart: Chart
    gloss: float = 0.0


def boxed(size: float) -> Chart:
    """Lay a texture `size` wide on each face along the axis nearest to its normal."""

    def chart(corners: np.ndarray, normals: np.ndarray) -> np.ndarray:
        axis = np.abs(normals).argmax(axis=1)
        others = np.array([[1, 2], [0, 2], [0, 1]])[axis]
        shift = np.sign(normals.sum(axis=1, where=np.eye(3, dtype=bool)[axis])) * (axis + 1) / 7
        return np.take_along_axis(corners, others[:, None], axis=2) / size + shift[:, None, None]

    return chart


def wrapped(height: float, repeats: int) -> Chart:
    """Wrap a texture around the z axis, with its top row at `height` and its last at zero."""

    def chart(corners: np.ndarray, normals: np.ndarray) -> np.ndarray:
        turns = np.arctan2(corners[..., 1], corners[..., 0]) / (2 * np.pi)
        turns -= np.round(turns - turns[:, :1])  # A face on the seam stays in one piece.
        return np.stack([turns * repeats, (1 - corners[..., 2] / height).clip(0.01, 0.99)], axis=2)

    return chart


def printed(origin: ArrayLike, across: ArrayLike, down: ArrayLike) -> Chart:
    """Stretch a texture once over the parallelogram with this corner and these sides."""
    to_texture = np.linalg.pinv(np.array([across, down], dtype=float))
    return lambda corners, _: ((corners - np.asarray(origin)) @ to_texture).clip(0.005, 0.995)


def noise(rng: np.random.Generator, roughness: float, stretch: float = 1.0) -> np.ndarray:
    """(S, S, 1) noise that tiles, of unit variance. `roughness` 0 is cloud and 1 is sand."""
    across = fft.rfftfreq(TEXTURE_SIDE).astype(np.float32) * np.float32(stretch)
    frequency = np.hypot(across, fft.fftfreq(TEXTURE_SIDE).astype(np.float32)[:, None])
    # The finest detail is left out, since it would alias in the photos.
    spectrum = (frequency + 0.008) ** (1.5 * roughness - 2) * np.exp(-((frequency / 0.22) ** 2))
    spectrum[0, 0] = 0
    phases = 2 * np.pi * rng.random(spectrum.shape, dtype=np.float32)
    field = fft.irfft2(spectrum * (np.cos(phases) + 1j * np.sin(phases)))
    return (field / field.std())[..., None].astype(np.float32)


def mix(first: ArrayLike, second: ArrayLike, share: np.ndarray) -> np.ndarray:
    share = share.clip(0, 1)
    return np.asarray(first, np.float32) * (1 - share) + np.asarray(second, np.float32) * share


def any_colour(
    rng: np.random.Generator,
    saturation: tuple[float, float] = (0.1, 0.6),
    value: tuple[float, float] = (0.35, 0.9),
) -> np.ndarray:
    """(3,) RGB. Half of all hues are the earthy ones that fill museums."""
    hue = rng.uniform(0.02, 0.13) if rng.random() < 0.5 else rng.random()
    rgb = colorsys.hsv_to_rgb(hue, rng.uniform(*saturation), rng.uniform(*value))
    return np.array(rgb, dtype=np.float32) * 255


def plain(
    rng: np.random.Generator, colour: ArrayLike, grain: float = 0.03, size: float = 2.0
) -> Paint:
    """Plaster, paper or cloth."""
    return Paint(np.asarray(colour, np.float32) * (1 + grain * noise(rng, 0.7)), boxed(size))


def stone(rng: np.random.Generator, colour: ArrayLike, size: float = 1.3) -> Paint:
    speckled = plain(rng, colour, grain=0.06).texture
    veins = np.exp(-((noise(rng, 0.1) * 7) ** 2))
    return Paint(speckled * (1 - 0.2 * veins), boxed(size), gloss=0.08)


def wood(rng: np.random.Generator, colour: ArrayLike, size: float = 2.0) -> Paint:
    grain = 1 + 0.1 * noise(rng, 0.6, stretch=10) + 0.03 * noise(rng, 0.9)
    return Paint(np.asarray(colour, np.float32) * grain, boxed(size), gloss=0.1)


def patina(rng: np.random.Generator, colour: ArrayLike, size: float = 1.1) -> Paint:
    """Metal or clay under blotches of another colour."""
    blotched = mix(colour, any_colour(rng, value=(0.3, 0.7)), noise(rng, 0.4) * 0.6 + 0.1)
    return Paint(blotched * (1 + 0.08 * noise(rng, 0.9)), boxed(size), rng.uniform(0.05, 0.5))


def tiles(rng: np.random.Generator, colour: ArrayLike, size: float = 3.0) -> Paint:
    count = int(rng.choice([4, 8]))
    side = TEXTURE_SIDE // count
    tile = np.pad(np.ones((side - 2, side - 2)), 1, constant_values=0.6)
    shades = np.kron(rng.uniform(0.85, 1.1, (count, count)), tile).astype(np.float32)
    return Paint(plain(rng, colour, 0.06).texture * shades[..., None], boxed(size))


def patches(colours: np.ndarray, chart: Chart) -> Paint:
    """A grid (rows, columns, 3) of flat colours."""
    size = (TEXTURE_SIDE, TEXTURE_SIDE)
    return Paint(cv2.resize(colours.astype(np.float32), size, interpolation=0), chart)


def glaze(
    rng: np.random.Generator, ground: ArrayLike, ink: ArrayLike, trim: ArrayLike, height: float
) -> Paint:
    """Painted pottery: bands of petals, scrolls and dots, between rings of `trim`."""
    down, around = np.indices((TEXTURE_SIDE, TEXTURE_SIDE, 1), dtype=np.float32)[:2] / TEXTURE_SIDE
    down = down + 0.0008 * noise(rng, 0.1)  # No painter's hand is quite steady.
    texture = mix(ground, ink, 0.05 + 0.03 * noise(rng, 0.4))
    bands = [
        (0.0, 0.07, _solid_band, 1),
        (0.07, 0.22, _petals, 3),
        (0.22, 0.28, _dots, 8),
        (0.28, 0.37, _scrolls, 4),
        (0.37, 0.64, _rosettes, 2),
        (0.64, 0.70, _dots, 10),
        (0.70, 0.90, _petals, 4),
        (0.90, 1.0, _solid_band, 1),
    ]
    for top, bottom, motif, count in bands:
        rows = slice(int(top * TEXTURE_SIDE), int(bottom * TEXTURE_SIDE))
        x, y = (around[rows] * count) % 1 * 2 - 1, (down[rows] - top) / (bottom - top) * 2 - 1
        texture[rows] = mix(texture[rows], ink, 0.5 + 6 * motif(x, y))
    rings = np.min([np.abs(down - top) for top, *_ in bands[1:]], axis=0)
    texture = mix(texture, trim, (0.007 - rings) * TEXTURE_SIDE)
    return Paint(texture * (1 + 0.035 * noise(rng, 0.8)), wrapped(height, 3), gloss=0.55)


# A motif is positive where there is ink, on a cell that runs from -1 to 1 in x and y.


def _solid_band(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.ones_like(x)


def _dots(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.hypot(x, 0.8 * y) - 0.4


def _petals(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    inside = 0.85 * (1 - y**2) - np.abs(x)
    return np.minimum(inside, np.abs(inside - 0.35) - 0.1)


def _scrolls(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    radius = np.hypot(x, y)
    return np.minimum(0.3 * np.sin(11 * radius - np.arctan2(y, x)), 1 - radius)


def _rosettes(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    radius, angle = np.hypot(x, 1.1 * y), np.arctan2(1.1 * y, x)
    lobes = np.abs(np.cos(6 * angle))
    flower = np.minimum.reduce([0.5 + 0.25 * lobes - radius, radius - 0.2, (lobes - 0.3) / 8])
    ring, heart = 0.025 - np.abs(radius - 0.87), 0.13 - radius
    return 4 * np.maximum.reduce([flower, ring, heart, radius - 1.05])
