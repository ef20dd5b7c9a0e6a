"""PLY meshes and clouds, with textures as MeshLab and Metashape write them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pipelines.core.errors import InputError
from pipelines.files.arrays import check_indices, fan, is_float32, to_bytes
from pipelines.files.companions import Companions, TextureWriter, base_name
from pipelines.files.formats.ply_tables import TYPE_NAMES, Lists, Table, read_header, read_tables
from pipelines.files.geometry import Geometry, Material
from pipelines.files.limits import check_geometry_size

_POSITION = ("x", "y", "z")
_NORMAL = ("nx", "ny", "nz")
_COLOUR = ("red", "green", "blue")
_COLOUR_SPELLINGS = (_COLOUR, ("diffuse_red", "diffuse_green", "diffuse_blue"), ("r", "g", "b"))
_UV_SPELLINGS = (("s", "t"), ("u", "v"), ("texture_u", "texture_v"))


def read(path: Path, companions: Companions) -> Geometry:
    with path.open("rb") as file:
        header = read_header(file)
        check_geometry_size(path, points=header.count("vertex"), faces=header.count("face"))
        tables = read_tables(file, header, {"vertex", "face"})
    if "vertex" not in tables:
        return Geometry(np.empty((0, 3)))
    columns = tables["vertex"].columns
    vertices = _take(columns, _POSITION, dtype=np.float64)
    if vertices is None:
        raise InputError("The vertices in this file have no x, y and z.")
    colours = _take(columns, *_COLOUR_SPELLINGS)
    colours = None if colours is None else to_bytes(colours)
    normals = _take(columns, _NORMAL, dtype=np.float32)
    if "face" not in tables:
        return Geometry(vertices, None, colours, normals, scalars=_scalars(columns))

    table = tables["face"]
    sides, indices = table.lists.get("vertex_index") or table.lists["vertex_indices"]
    check_indices(indices, len(vertices), "vertices")
    corners, polygons = fan(sides)
    faces = indices.astype(np.int32, copy=False)[corners]
    if colours is None and (painted := _take(table.columns, _COLOUR)) is not None:
        colours = np.full((len(vertices), 3), 255, np.uint8)
        colours[faces] = to_bytes(painted)[polygons, None]
    vertex_uvs = _take(columns, *_UV_SPELLINGS, dtype=np.float32)
    uvs = None if vertex_uvs is None else vertex_uvs[faces]
    if "texcoord" in table.lists:
        uvs = _corner_uvs(table.lists["texcoord"], sides)[corners]
    materials = tuple(
        Material(
            f"texture_{number}",
            texture=companions.texture(name, path),
            texture_name=base_name(name),
        )
        for number, name in enumerate(header.texture_names if uvs is not None else ())
    )
    face_materials, materials = _face_materials(table, polygons, materials)
    return Geometry(
        vertices, faces, colours, normals, uvs, face_materials, materials, scalars=_scalars(columns)
    )


def write(
    path: Path,
    geometry: Geometry,
    columns: dict[str, np.ndarray] | None = None,
    notes: Sequence[str] = (),
) -> None:
    """`columns` (N,) are further properties of the faces or points; `notes` become comments."""
    precision = np.float32 if is_float32(geometry.vertices) else np.float64
    vertex: dict[str, np.ndarray] = {}
    for names, values, dtype in (
        (_POSITION, geometry.vertices, precision),
        (_NORMAL, geometry.normals, np.float32),
        (_COLOUR, geometry.colours, np.uint8),
    ):
        if values is not None:
            vertex |= dict(zip(names, values.astype(dtype, copy=False).T, strict=True))
    if geometry.scalars is not None:
        vertex |= {name: geometry.scalars[name] for name in geometry.scalars.dtype.names or ()}
    elements, comments = {"vertex": vertex}, []
    if geometry.faces is not None:
        face = elements["face"] = {"vertex_indices": geometry.faces.astype(np.int32, copy=False)}
        if geometry.uvs is not None:
            face["texcoord"] = geometry.uvs.reshape(-1, 6).astype(np.float32, copy=False)
            textures, numbers = _write_textures(path, geometry)
            comments = [f"comment TextureFile {name}" for name in textures]
            if numbers is not None and textures and numbers.any():
                face["texnumber"] = numbers
    elements["vertex" if geometry.faces is None else "face"] |= columns or {}
    _write_elements(path, comments + [f"comment {note}" for note in notes], elements)


def _take(
    columns: dict[str, np.ndarray], *spellings: tuple[str, ...], dtype: type | None = None
) -> np.ndarray | None:
    """Remove the first set of columns that is there, and return it as (N, K)."""
    for names in spellings:
        if all(name in columns for name in names):
            return np.stack([columns.pop(name) for name in names], axis=1, dtype=dtype)
    return None


def _scalars(columns: dict[str, np.ndarray]) -> np.ndarray | None:
    fields = [(name, c.dtype) for name, c in columns.items() if c.dtype.str[1:] in TYPE_NAMES]
    if not fields:
        return None
    return np.asarray(np.rec.fromarrays([columns[name] for name, _ in fields], fields))


def _corner_uvs(texcoords: Lists, sides: np.ndarray) -> np.ndarray:
    """(corners, 2); zeros for the faces that have none."""
    pairs = texcoords.values.astype(np.float32, copy=False).reshape(-1, 2)
    textured = texcoords.lengths == 2 * sides
    if textured.all():
        return pairs
    uvs = np.zeros((sides.sum(), 2), np.float32)
    uvs[np.repeat(textured, sides)] = pairs
    return uvs


def _face_materials(
    table: Table, polygons: np.ndarray, materials: tuple[Material, ...]
) -> tuple[np.ndarray | None, tuple[Material, ...]]:
    if not materials:
        return None, ()
    if "texnumber" not in table.columns:
        return np.zeros(len(polygons), np.int32), materials
    numbers = table.columns["texnumber"][polygons].astype(np.int32)
    bare = (numbers < 0) | (numbers >= len(materials))
    numbers[bare] = len(materials)
    return numbers, (*materials, Material("untextured")) if bare.any() else materials


def _write_textures(path: Path, geometry: Geometry) -> tuple[list[str], np.ndarray | None]:
    """The textures' names, and each face's place (F,) among them, -1 for none."""
    if geometry.face_materials is None:
        return [], None
    writer = TextureWriter(path)
    names: list[str] = []
    numbers = np.full(len(geometry.materials), -1, np.int32)
    for index in np.flatnonzero(np.bincount(geometry.face_materials)):
        if (material := geometry.materials[index]).texture:
            numbers[index] = len(names)
            names.append(writer.write(material.texture_name, material.texture))
    return names, numbers[geometry.face_materials]


def _write_elements(
    path: Path, comments: list[str], elements: dict[str, dict[str, np.ndarray]]
) -> None:
    """Write columns (N,) and lists of one length (N, K)."""
    lines, bodies = ["ply", "format binary_little_endian 1.0", *comments], []
    for element, properties in elements.items():
        count = len(next(iter(properties.values())))
        lines.append(f"element {element} {count}")
        fields: list[tuple] = []
        for name, values in properties.items():
            code, is_list = values.dtype.str[1:], values.ndim == 2
            lines.append(f"property {'list uchar ' * is_list}{TYPE_NAMES[code]} {name}")
            fields += [(f"{name} length", "u1")] * is_list + [(name, f"<{code}", values.shape[1:])]
        bodies.append(rows := np.empty(count, fields))
        for name, values in properties.items():
            rows[name] = values
            if values.ndim == 2:
                rows[f"{name} length"] = values.shape[1]
    with path.open("wb") as file:
        file.write("\n".join([*lines, "end_header", ""]).encode())
        for rows in bodies:
            rows.tofile(file)
