"""Array work that the geometry formats share."""

import re
from collections.abc import Iterator

import numpy as np
from pydantic_core import to_json

from pipelines.core.errors import InputError

# float32 is good enough for coordinates while its rounding stays below this share of their extent.
_FLOAT32_TOLERANCE = 1e-6
_ROWS_PER_CHUNK = 10_000
_NOT_A_NUMBER = re.compile(
    rb"(?<!\S)(?![-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf)(?!\S))\S+", re.IGNORECASE
)


def parse_numbers(text: bytes, dtype: type = np.float64) -> np.ndarray:
    """The numbers (N,) in `text`, which white space separates."""
    try:
        return np.empty(0, dtype) if text.isspace() else np.fromstring(text, dtype, sep=" ")
    except ValueError as error:
        word = _NOT_A_NUMBER.search(text)
        found = f"“{word[0][:40].decode(errors='replace')}”" if word else "a fraction"
        raise InputError(f"This file has {found} where a number or an index belongs.") from error


def format_rows(values: np.ndarray, prefix: bytes) -> Iterator[bytes]:
    """Lines of `prefix` and a row of `values`: (N, K) as "1 2", (N, K, J) as "1/2 3/4".

    A JSON encoder writes the shortest exact digits several times faster than Python's formatting.
    """
    if values.dtype == np.float32:
        values = values.astype(np.float64).round(7)
    separators = np.full(values.shape[1:], ord("/"), np.uint8)
    separators.reshape(len(separators), -1)[:, -1] = ord(" ")
    separators.flat[-1] = ord("\n")
    for start in range(0, len(values), _ROWS_PER_CHUNK):
        rows = values[start : start + _ROWS_PER_CHUNK]
        text = np.frombuffer(to_json(rows.ravel().tolist()), np.uint8)[1:-1].copy()
        text[np.flatnonzero(text == ord(","))] = np.tile(separators.ravel(), len(rows))[:-1]
        yield prefix + text.tobytes().replace(b"\n", b"\n" + prefix) + b"\n"


def run_starts(lengths: np.ndarray) -> np.ndarray:
    """Where each of some consecutive runs (N,) begins."""
    return np.cumsum(lengths) - lengths


def run_positions(lengths: np.ndarray) -> np.ndarray:
    """0, 1, 2, ... within each of some consecutive runs (N,), all in one array."""
    return np.arange(lengths.sum()) - np.repeat(run_starts(lengths), lengths)


def fan(sides: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Polygons with `sides` (P,) -> their triangles' corners (F, 3) and polygons (F,).

    Corners are numbered through all the polygons. Those with under three sides give nothing.
    """
    if (sides == 3).all():
        return np.arange(3 * len(sides)).reshape(-1, 3), np.arange(len(sides))
    triangles = np.maximum(sides - 2, 0)
    polygons = np.repeat(np.arange(len(sides)), triangles)
    first = run_starts(sides)[polygons]
    second = first + run_positions(triangles) + 1
    return np.column_stack([first, second, second + 1]), polygons


def check_indices(indices: np.ndarray, count: int, what: str, first: int = 0) -> None:
    """Refuse `indices` outside `count` of `what`. The file itself counts from `first`."""
    for extreme in (indices.min(), indices.max()) if indices.size else ():
        if not 0 <= extreme < count:
            raise InputError(
                f"An index is out of range: a face uses number {extreme + first:.0f} "
                f"of only {count} {what}."
            )


def distinct_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Like np.unique on rows (N, K) of 4- or 8-byte items, by their bits and much faster.

    Returns one index (D,) for each distinct row, ascending, and each row's place (N,) in those.
    """
    words = np.ascontiguousarray(rows).view(np.uint32)
    factors = np.random.default_rng(0).integers(1 << 63, size=words.shape[1:], dtype=np.uint64)
    hashes = np.zeros(len(words), np.uint64)
    for column, factor in zip(words.T, factors, strict=True):
        hashes += column * factor
    order = np.argsort(hashes)
    ordered = words.take(order, axis=0)
    is_new = np.ones(len(words), dtype=bool)
    is_new[1:] = (ordered[1:] != ordered[:-1]).any(axis=1)
    is_chosen = np.zeros(len(words), dtype=bool)
    is_chosen[order[is_new]] = True
    places = np.empty(len(words), np.int32)
    places[order] = (np.cumsum(is_chosen) - 1)[order[is_new]][np.cumsum(is_new) - 1]
    return np.flatnonzero(is_chosen), places


def split_seams(faces: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give a vertex one copy for each of the float32 `values` (F, 3, K) that its corners have.

    Returns one of the 3F corners for each new vertex (V,), and the new faces (F, 3).
    """
    vertices, values = faces.ravel(), values.reshape(faces.size, -1)
    usual = np.zeros(vertices.max() + 1, dtype=np.intp)
    usual[vertices] = np.arange(faces.size)
    odd = np.flatnonzero((values != values.take(usual[vertices], axis=0)).any(axis=1))
    chosen, places = distinct_rows(
        np.column_stack([vertices[odd].astype(np.int32), values[odd].view(np.int32)])
    )
    renumbered = vertices.copy()
    renumbered[odd] = len(usual) + places
    return np.concatenate([usual, odd[chosen]]), renumbered.reshape(-1, 3)


def bounds(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The least and the greatest (3,) of points (N, 3); zeros for none."""
    # By column, which numpy does several times faster than along the first axis.
    columns = points.T if len(points) else np.zeros((3, 1))
    return np.array([c.min() for c in columns]), np.array([c.max() for c in columns])


def fits_float32(points: np.ndarray) -> bool:
    """Whether points (N, 3) lie near enough the origin for float32; georeferenced ones do not."""
    low, high = bounds(points)
    rounding = np.abs([low, high]).max() * np.finfo(np.float32).eps
    return bool(rounding <= _FLOAT32_TOLERANCE * (high - low).max()) or is_float32(points)


def is_float32(values: np.ndarray) -> bool:
    return np.array_equal(values.astype(np.float32), values)


def to_bytes(levels: np.ndarray) -> np.ndarray:
    """Colours on a scale to 1, to 255 or to 65,535, as the values show -> uint8."""
    if levels.dtype == np.uint8:
        return levels
    brightest = levels.max(initial=0)
    is_unit = levels.dtype.kind == "f" and brightest < 2
    scale = 255 if is_unit else 1 / 257 if brightest > 255 else 1
    return np.rint(levels * np.float32(scale)).clip(0, 255).astype(np.uint8)
