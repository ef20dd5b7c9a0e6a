"""Wavefront OBJ. All the lines of one kind are parsed at once, so that no loop visits each."""

import codecs
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

from pipelines.core.errors import InputError
from pipelines.files.arrays import (
    check_indices,
    fan,
    format_rows,
    parse_numbers,
    run_positions,
    run_starts,
    split_seams,
    to_bytes,
)
from pipelines.files.companions import Companions
from pipelines.files.formats.mtl import read_materials, write_materials
from pipelines.files.geometry import Geometry, Material
from pipelines.files.limits import check_geometry_size

_SPACE = ord(" ")
_NOUNS = {b"v": "vertices", b"vt": "texture coordinates", b"vn": "normals"}


def read(path: Path, companions: Companions) -> Geometry:
    lines = _Lines(path.read_bytes())
    face_lines = lines.find(b"f")
    check_geometry_size(path, points=len(lines.find(b"v")), faces=len(face_lines))
    vertices, colours = _read_vertices(lines)
    normals = lines.rows(b"vn", 3).astype(np.float32)
    if not len(face_lines):
        return Geometry(vertices, None, colours, normals if len(normals) == len(vertices) else None)

    sides, indices = _read_corners(lines)
    corners, polygons = fan(sides)
    faces = indices[b"v"][corners]
    uvs = corner_normals = vertex_normals = None
    if b"vt" in indices:
        uvs = _look_up(lines.rows(b"vt", 2).astype(np.float32), indices[b"vt"][corners])
    if b"vn" in indices:
        corner_normals = _look_up(normals, indices[b"vn"][corners])
        vertex_normals = np.zeros((len(vertices), 3), np.float32)
        vertex_normals[faces] = corner_normals
        if np.array_equal(vertex_normals.take(faces, axis=0), corner_normals):
            corner_normals = None
    face_materials, materials = _assign_materials(lines, face_lines[polygons], path, companions)
    return Geometry(
        vertices, faces, colours, vertex_normals, uvs, face_materials, materials, corner_normals
    )


def write(path: Path, geometry: Geometry) -> None:
    names = _material_names(geometry)
    with path.open("wb") as file:
        if names:
            library = path.with_suffix(".mtl")
            write_materials(library, {name: geometry.materials[i] for i, name in names.items()})
            file.write(f"mtllib {library.name}\n".encode())
        rows = geometry.vertices
        if geometry.colours is not None:
            rows = np.hstack([rows, (geometry.colours / 255).round(4)])
        file.writelines(format_rows(rows, b"v "))
        if geometry.corner_normals is None and geometry.normals is not None:
            file.writelines(format_rows(geometry.normals, b"vn "))
        if geometry.faces is not None and len(geometry.faces):
            file.writelines(_face_lines(geometry, geometry.faces, names))


class _Lines:
    """A file's lines, found by their keywords."""

    def __init__(self, text: bytes) -> None:
        text = text.removeprefix(codecs.BOM_UTF8)
        if b"\\" in text:
            text = re.sub(rb"\\\r?\n", b" ", text)
        self._index(text)
        if (self._bytes[self._starts] == _SPACE).any():
            self._index(re.sub(rb"(?m)^[ \t]+", b"", text))

    def _index(self, text: bytes) -> None:
        # The padding lets a keyword be compared at the start of even the last line.
        text = text.translate(bytes.maketrans(b"\r\t", b"\n ")) + b"\n" * 8
        self._bytes = np.frombuffer(text, np.uint8)
        self._ends = np.flatnonzero(self._bytes[:-7] == ord("\n")) + 1
        self._starts = np.concatenate([[0], self._ends[:-1]])
        self._initials = self._bytes[self._starts]

    def find(self, keyword: bytes) -> np.ndarray:
        """The numbers of the lines that start with `keyword`."""
        found = np.flatnonzero(self._initials == keyword[0])
        for place, letter in enumerate(keyword[1:] + b" ", start=1):
            found = found[self._bytes[self._starts[found] + place] == letter]
        return found

    def names(self, keyword: bytes) -> list[str]:
        """What follows `keyword` on each of its lines."""
        lines = self._gather(keyword).tobytes().decode(errors="replace").split("\n")
        return [line.strip() for line in lines[:-1]]

    def text(self, keyword: bytes) -> bytes:
        """The lines of `keyword`, without it and without comments."""
        text = self._gather(keyword).tobytes()
        return re.sub(rb"#.*", b"", text) if b"#" in text else text

    def numbers(self, keyword: bytes, least: int) -> tuple[np.ndarray, np.ndarray]:
        """All the numbers on the lines of `keyword`, and how many each line has."""
        text = self.text(keyword)
        counts = _per_line(text)[0]
        if (short := np.flatnonzero(counts < least)).size:
            line = b" ".join([keyword, *text.split(b"\n", short[0] + 1)[short[0]].split()])
            raise InputError(f"The line “{line.decode(errors='replace')}” is cut short.")
        return parse_numbers(text), counts

    def rows(self, keyword: bytes, width: int) -> np.ndarray:
        """(N, width): the first numbers on each line of `keyword`."""
        return _leading(*self.numbers(keyword, width), width)

    def _gather(self, keyword: bytes) -> np.ndarray:
        found = self.find(keyword)
        if not found.size:
            return np.empty(0, np.uint8)
        span = slice(found[0], found[-1] + 1)
        lengths = self._ends[span] - self._starts[span]
        wanted = np.zeros(len(lengths), dtype=bool)
        wanted[found - found[0]] = True
        stretch = self._bytes[self._starts[found[0]] : self._ends[found[-1]]]
        gathered = stretch.copy() if wanted.all() else stretch[np.repeat(wanted, lengths)]
        starts = run_starts(lengths[wanted])
        for place in range(len(keyword)):
            gathered[starts + place] = _SPACE
        return gathered


def _per_line(text: bytes, *letters: bytes) -> list[np.ndarray]:
    """How many words each line has, and then how many of each letter. Lines start with a space."""
    codes = np.frombuffer(text, np.uint8)
    ends = np.flatnonzero(codes == ord("\n"))
    is_ink = codes > _SPACE
    marks = [is_ink[1:] > is_ink[:-1], *(codes == ord(letter) for letter in letters)]
    return [np.diff(np.flatnonzero(mark).searchsorted(ends), prepend=0) for mark in marks]


def _leading(numbers: np.ndarray, counts: np.ndarray, width: int) -> np.ndarray:
    if counts.size and (counts == counts[0]).all():
        return np.ascontiguousarray(numbers.reshape(len(counts), -1)[:, :width])
    return numbers[run_starts(counts)[:, None] + np.arange(width)]


def _read_vertices(lines: _Lines) -> tuple[np.ndarray, np.ndarray | None]:
    numbers, counts = lines.numbers(b"v", 3)
    vertices, coloured = _leading(numbers, counts, 3), counts >= 6
    if not coloured.any():
        return vertices, None
    colours = np.full((len(counts), 3), 255, np.uint8)
    colours[coloured] = to_bytes(numbers[run_starts(counts)[coloured, None] + np.arange(3, 6)])
    return vertices, colours


def _read_corners(lines: _Lines) -> tuple[np.ndarray, dict[bytes, np.ndarray]]:
    """Each polygon's sides (P,), and for v, vt and vn each corner's index, -1 where it has none."""
    text = lines.text(b"f")
    sides, slashes = _per_line(text, b"/")
    if (sides < 1).any() or (slashes % sides).any() or (sides[-1] < 3):
        raise InputError("A face in this file is cut short.")
    widths = 1 + slashes // sides
    if slashes.any():
        # OBJ counts from 1, so 0 can stand for an index that is left out.
        text = text.replace(b"//", b"/0/").replace(b"/ ", b"/0 ").replace(b"/\n", b"/0\n")
    numbers = parse_numbers(text.replace(b"/", b" "), np.int64)
    if (widths == widths[0]).all():
        table = numbers.reshape(sides.sum(), widths[0])
    else:
        widths = np.repeat(widths, sides)
        table = np.zeros((len(widths), widths.max()), np.int64)
        table[np.repeat(np.arange(len(widths)), widths), run_positions(widths)] = numbers

    indices = {}
    for (keyword, noun), column in zip(_NOUNS.items(), table.T, strict=False):
        defined = lines.find(keyword)
        if keyword != b"v" and not (defined.size and column.any()):
            continue
        index = column - 1
        if (relative := column < 0).any():
            so_far = np.repeat(defined.searchsorted(lines.find(b"f")), sides)
            index[relative] = (so_far + column)[relative]
        check_indices(index if keyword == b"v" else index[column != 0], len(defined), noun, first=1)
        indices[keyword] = index.astype(np.int32)
    return sides, indices


def _look_up(rows: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """`rows[indices]`, with zeros for -1."""
    return np.vstack([rows, np.zeros_like(rows[:1])]).take(indices, axis=0)


def _assign_materials(
    lines: _Lines, face_lines: np.ndarray, path: Path, companions: Companions
) -> tuple[np.ndarray | None, tuple[Material, ...]]:
    library = _read_libraries(lines, path, companions)
    switches = lines.find(b"usemtl")
    if not switches.size and len(library) != 1:
        return None, ()
    # The first stands for the faces before any switch.
    used = ["default" if switches.size else next(iter(library)), *lines.names(b"usemtl")]
    stretches = switches.searchsorted(face_lines)
    names = dict.fromkeys(used[stretch] for stretch in np.flatnonzero(np.bincount(stretches)))
    numbers = {name: number for number, name in enumerate(names)}
    face_materials = np.array([numbers.get(name, 0) for name in used], np.int32)[stretches]
    return face_materials, tuple(library.get(name) or Material(name) for name in names)


def _read_libraries(lines: _Lines, path: Path, companions: Companions) -> dict[str, Material]:
    library: dict[str, Material] = {}
    for line in dict.fromkeys(lines.names(b"mtllib")):
        # A line may name several files, and a name may hold spaces.
        for name in re.split(r"(?<=\.mtl)\s+", line, flags=re.IGNORECASE):
            # A model is often renamed together with its library, but not on the inside.
            file = companions.find(name, path) or companions.find(f"{path.stem}.mtl", path)
            if file and companions.read(file):
                library |= read_materials(file, companions)
            else:
                companions.report_missing(name, path)
    return library


def _material_names(geometry: Geometry) -> dict[int, str]:
    """Index -> a distinct name of one word, for each material in use."""
    names: dict[int, str] = {}
    if geometry.face_materials is not None:
        for index in np.flatnonzero(np.bincount(geometry.face_materials)).tolist():
            name = "_".join(geometry.materials[index].name.split()) or "material"
            names[index] = f"{name}_{index}" if name in names.values() else name
    return names


def _face_lines(geometry: Geometry, faces: np.ndarray, names: dict[int, str]) -> Iterator[bytes]:
    """The lines of the faces, after those of the values that their corners have."""
    columns = {b"v": faces, b"vt": None, b"vn": None if geometry.normals is None else faces}
    for keyword, values in ((b"vt", geometry.uvs), (b"vn", geometry.corner_normals)):
        if values is not None:
            values = values.astype(np.float32, copy=False)
            corners, columns[keyword] = split_seams(faces, values)
            yield from format_rows(values.reshape(faces.size, -1)[corners], keyword + b" ")
    table = np.stack([column for column in columns.values() if column is not None], axis=2) + 1
    skips_uvs = columns[b"vt"] is None and columns[b"vn"] is not None
    materials = np.zeros(len(faces)) if geometry.face_materials is None else geometry.face_materials
    for start, end in pairwise([0, *np.flatnonzero(np.diff(materials)) + 1, len(faces)]):
        if names:
            yield f"usemtl {names[materials[start]]}\n".encode()
        rows = table[start:end, :, 0] if table.shape[2] == 1 else table[start:end]
        for chunk in format_rows(rows, b"f "):
            yield chunk.replace(b"/", b"//") if skips_uvs else chunk
