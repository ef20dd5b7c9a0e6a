"""Labels as a property of a model's faces or points, in PLY and LAS."""

import json
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from pipelines.core.errors import InputError
from pipelines.exchange.classes import BACKGROUND_NAME, ClassList, voc_colour
from pipelines.exchange.label_set import LabelSet
from pipelines.files.arrays import check_indices, fan
from pipelines.files.faults import reading
from pipelines.files.formats import ply
from pipelines.files.formats.ply_tables import read_header, read_tables
from pipelines.files.geometry import Geometry
from pipelines.files.geometry_io import read_geometry
from pipelines.files.labels import UNSURE
from pipelines.files.limits import MAX_GEOMETRY_BYTES, check_geometry_size

SUFFIXES = (".ply", ".las", ".laz")
LABEL, INSTANCE = "label", "instance"

# CloudCompare puts `scalar_` before a property's name.
_LABEL_PROPERTY = re.compile(r"(scalar_)?(labels?|class|classification)", re.IGNORECASE)
_CLASS_NOTE = re.compile(rb'class (\d{1,3}) (#[0-9a-f]{6}) (".*")')
_NOTES_RECORD = ("Facetry", 1, "Classes of the label dimension")
_BACKGROUND_GREY = 0xA0A0A0

Columns = dict[str, np.ndarray]


def read(path: Path) -> tuple[Columns, ClassList] | None:
    """The labels and perhaps the instances, (N,) of any type; None where the model has none."""
    with reading(path, f"{path.suffix[1:].upper()} file", MAX_GEOMETRY_BYTES):
        columns, notes = _read_ply(path) if path.suffix.lower() == ".ply" else _read_las(path)
        noted = {int(value): rest for value, *rest in _CLASS_NOTE.findall(notes)}
        names = {0: BACKGROUND_NAME} | {v: str(json.loads(name)) for v, (_, name) in noted.items()}
    if not columns:
        return None
    table = tuple(names.get(value, "") for value in range(min(max(names) + 1, UNSURE)))
    colours = {value: colour.decode() for value, (colour, _) in noted.items() if value < UNSURE}
    return columns, ClassList(table if noted else (), colours)


def write(path: Path, geometry: Geometry, labels: LabelSet, *, paint: bool = False) -> None:
    """Write PLY, LAS or LAZ. `paint` replaces the model's own colours by those of the classes.

    LAS holds no faces, so it gets the centres of a mesh's.
    """
    if labels.surface is None or path.suffix.lower() not in SUFFIXES:
        raise InputError(
            "Only labels of faces or points fit into a model, and only as PLY, LAS or LAZ.",
            file=path,
        )
    labels.check_surface(geometry.element_count)
    columns = {LABEL: labels.surface.classes.astype(np.uint8, copy=False)}
    if labels.surface.instances is not None:
        columns[INSTANCE] = labels.surface.instances
    notes = [
        f"class {value} {labels.colour(value)} {json.dumps(name)}"
        for value, name in enumerate(labels.classes)
        if value and name
    ]
    colours = _palette(labels)[columns[LABEL]] if paint else None
    if path.suffix.lower() != ".ply":
        _write_las(path, geometry, columns, colours, notes)
        return
    if colours is not None:
        geometry = replace(geometry, colours=None, uvs=None)
        columns = dict(zip(("red", "green", "blue"), colours.T, strict=True)) | columns
    ply.write(path, geometry, columns, notes)


def _palette(labels: LabelSet) -> np.ndarray:
    """(256, 3) uint8."""
    colours = [int(labels.colour(value)[1:], 16) for value in range(1, UNSURE)]
    packed = np.array([_BACKGROUND_GREY, *colours, voc_colour(UNSURE)], ">u4")
    return packed.view(np.uint8).reshape(-1, 4)[:, 1:]


def _label_name(names: Iterable[str]) -> str | None:
    return min(filter(_LABEL_PROPERTY.fullmatch, names), key=LABEL.__ne__, default=None)


def _labelled(columns: Columns) -> Columns:
    if not (name := _label_name(columns)):
        return {}
    return {LABEL: columns[name]} | ({INSTANCE: columns[INSTANCE]} if INSTANCE in columns else {})


def _read_ply(path: Path) -> tuple[Columns, bytes]:
    with path.open("rb") as file:
        header = read_header(file)
        if not _label_name(p.name for element in header.elements for p in element.properties):
            return {}, b""
        check_geometry_size(path, points=header.count("vertex"), faces=header.count("face"))
        header_size = file.tell()
        tables = read_tables(file, header, {"vertex", "face"})
        file.seek(0)
        notes = file.read(header_size)
    of_vertices = _labelled(tables["vertex"].columns)
    if not (faces := tables.get("face")):
        return of_vertices, notes
    sides, indices = faces.lists.get("vertex_index") or faces.lists["vertex_indices"]
    corners, polygons = fan(sides)
    if of_faces := _labelled(faces.columns):
        return {name: column[polygons] for name, column in of_faces.items()}, notes
    # A face takes the label that two of its corners share, and is unsure where all differ.
    check_indices(indices, header.count("vertex"), "vertices")
    first, second, third = of_vertices[LABEL][indices.astype(np.intp)[corners]].T
    fallback = np.where(second == third, second, np.int16(UNSURE))
    return {LABEL: np.where((first == second) | (first == third), first, fallback)}, notes


def _read_las(path: Path) -> tuple[Columns, bytes]:
    cloud = read_geometry(path).las
    extra = {name: np.asarray(cloud[name]) for name in cloud.point_format.extra_dimension_names}
    notes = b"".join(r.record_data for r in cloud.vlrs if r.user_id == _NOTES_RECORD[0])
    return _labelled(extra), notes


def _write_las(
    path: Path, geometry: Geometry, columns: Columns, colours: np.ndarray | None, notes: list[str]
) -> None:
    import laspy

    from pipelines.files.formats import las

    if geometry.faces is not None:
        geometry = Geometry(geometry.element_centres())
    if colours is not None and geometry.las is None:
        geometry = replace(geometry, colours=colours)
    cloud = las.to_records(geometry)
    if colours is not None and "red" in cloud.point_format.dimension_names:
        cloud.red, cloud.green, cloud.blue = colours.T * np.uint16(257)
    if earlier := sorted({LABEL, INSTANCE}.intersection(cloud.point_format.extra_dimension_names)):
        cloud.remove_extra_dims(earlier)
    cloud.add_extra_dims([laspy.ExtraBytesParams(name, c.dtype) for name, c in columns.items()])
    for name, column in columns.items():
        cloud[name] = column
    others = [record for record in cloud.vlrs if record.user_id != _NOTES_RECORD[0]]
    cloud.vlrs[:] = [*others, laspy.VLR(*_NOTES_RECORD, "\n".join(notes).encode())]
    las.write_records(path, cloud)
