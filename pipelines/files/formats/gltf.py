"""GLB and glTF. Faces come depth first by node and then by primitive, in the scene's frame."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from pipelines.core.errors import InputError
from pipelines.files.arrays import bounds, check_indices, fan, fits_float32, split_seams
from pipelines.files.companions import Companions
from pipelines.files.formats import gltf_materials
from pipelines.files.formats.gltf_container import Reader, Writer
from pipelines.files.geometry import Geometry, Material, concatenate
from pipelines.files.limits import check_geometry_size
from pipelines.files.rotations import from_quaternion

_POINTS, _TRIANGLES, _STRIP, _FAN = 0, 4, 5, 6
_COMPRESSIONS = ("KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression")


def read(path: Path, companions: Companions) -> Geometry:
    reader = Reader(path, companions)
    if set(reader.document.get("extensionsRequired", ())).intersection(_COMPRESSIONS):
        raise InputError(
            "This model is compressed with Draco or meshopt.",
            mend="Export it without compression, or as OBJ or PLY.",
        )
    placed = list(_placed_primitives(reader.document))
    surfaces = [entry for entry in placed if entry[0].get("mode", _TRIANGLES) >= _TRIANGLES]
    placed = surfaces or [entry for entry in placed if entry[0].get("mode") == _POINTS]
    if not placed:
        return Geometry(np.empty((0, 3)))
    _check_size(path, reader.document, [primitive for primitive, _ in placed])
    pieces = [_read_primitive(reader, primitive, matrix) for primitive, matrix in placed]
    geometry = concatenate(pieces)
    uses = [primitive.get("material") for primitive, _ in surfaces]
    if all(use is None for use in uses):
        return geometry
    numbers = {use: number for number, use in enumerate(dict.fromkeys(uses))}
    counts = [piece.element_count for piece in pieces]
    return replace(
        geometry,
        face_materials=np.repeat(np.array([numbers[use] for use in uses], np.int32), counts),
        materials=tuple(
            Material("default") if use is None else gltf_materials.read_material(reader, use)
            for use in numbers
        ),
    )


def write(path: Path, geometry: Geometry) -> None:
    """Write one primitive for each material, so faces keep their order only within a material."""
    writer = Writer()
    # Positions are float32, but a node's translation is text, and holds a distant origin exactly.
    origin = np.zeros(3)
    if not fits_float32(geometry.vertices):
        origin = np.mean(bounds(geometry.vertices), axis=0)
    textures: dict[bytes, int] | None = None if geometry.uvs is None else {}
    primitives = [
        _write_primitive(writer, piece, origin)
        | {"material": gltf_materials.write_material(writer, material, textures)}
        for piece, material in _by_material(geometry)
    ]
    node: dict[str, Any] = {"name": path.stem, "translation": origin.tolist()}
    if primitives:
        node["mesh"] = writer.add("meshes", {"primitives": primitives})
    writer.document["scene"] = writer.add("scenes", {"nodes": [writer.add("nodes", node)]})
    writer.save(path)


def _placed_primitives(document: dict[str, Any]) -> Iterator[tuple[dict[str, Any], np.ndarray]]:
    """Each primitive in the scene, with its (4, 4) matrix."""
    nodes = document.get("nodes", [])
    if scenes := document.get("scenes"):
        roots = scenes[document.get("scene", 0)].get("nodes", [])
    else:
        children = {child for node in nodes for child in node.get("children", ())}
        roots = [index for index in range(len(nodes)) if index not in children]
    pending, seen = [(root, np.eye(4)) for root in reversed(roots)], set()
    while pending:
        index, parent = pending.pop()
        if index in seen:
            raise InputError("The nodes of this model do not form a tree.")
        seen.add(index)
        node = nodes[index]
        matrix = parent @ _node_matrix(node)
        if "mesh" in node:
            for primitive in document["meshes"][node["mesh"]]["primitives"]:
                yield primitive, matrix
        pending += [(child, matrix) for child in reversed(node.get("children", ()))]


def _node_matrix(node: dict[str, Any]) -> np.ndarray:
    if "matrix" in node:
        return np.reshape(node["matrix"], (4, 4)).T.astype(float)
    x, y, z, w = node.get("rotation", (0, 0, 0, 1))
    matrix = np.eye(4)
    matrix[:3, :3] = from_quaternion(w, x, y, z) * node.get("scale", 1)
    matrix[:3, 3] = node.get("translation", 0)
    return matrix


def _check_size(path: Path, document: dict[str, Any], primitives: list[dict[str, Any]]) -> None:
    """Count before reading, since a small file can place one mesh any number of times."""
    counts = [accessor["count"] for accessor in document["accessors"]]
    points = sum(counts[primitive["attributes"]["POSITION"]] for primitive in primitives)
    faces = sum(
        counts[primitive["indices"]]
        // (3 if primitive.get("mode", _TRIANGLES) == _TRIANGLES else 1)
        for primitive in primitives
        if "indices" in primitive
    )
    check_geometry_size(path, points=points, faces=faces)


def _read_primitive(reader: Reader, primitive: dict[str, Any], matrix: np.ndarray) -> Geometry:
    attributes, linear = primitive["attributes"], matrix[:3, :3]
    is_turned = not np.array_equal(linear, np.eye(3))
    vertices = reader.array(attributes["POSITION"]).astype(np.float64)
    vertices = (vertices @ linear.T if is_turned else vertices) + matrix[:3, 3]
    colours = normals = None
    if "COLOR_0" in attributes:
        srgb = gltf_materials.to_srgb(reader.array(attributes["COLOR_0"])[:, :3])
        colours = np.rint(srgb * 255).astype(np.uint8).reshape(vertices.shape)
    if "NORMAL" in attributes:
        normals = reader.array(attributes["NORMAL"]).astype(np.float32).reshape(vertices.shape)
        if is_turned:
            normals = _unit(normals @ np.linalg.pinv(linear).astype(np.float32))
    if (mode := primitive.get("mode", _TRIANGLES)) == _POINTS:
        return Geometry(vertices, None, colours, normals)
    indexed = "indices" in primitive
    indices = reader.array(primitive["indices"])[:, 0] if indexed else np.arange(len(vertices))
    check_indices(indices, len(vertices), "vertices")
    faces = _triangles(indices.astype(np.int32), mode)
    if np.linalg.det(linear) < 0:
        faces = faces[:, [0, 2, 1]]
    uvs = gltf_materials.read_uvs(reader, primitive)
    return Geometry(vertices, faces, colours, normals, None if uvs is None else uvs.take(faces, 0))


def _triangles(indices: np.ndarray, mode: int) -> np.ndarray:
    if mode == _FAN:
        return indices[fan(np.array([len(indices)]))[0]]
    if mode == _STRIP:
        faces = np.column_stack([indices[:-2], indices[1:-1], indices[2:]])
        faces[1::2] = faces[1::2][:, [0, 2, 1]]
        return faces
    return indices.reshape(-1, 3)


def _unit(vectors: np.ndarray) -> np.ndarray:
    """(N, 3) at length 1, as glTF demands; those without a direction point along z."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.divide(vectors, lengths, out=np.full_like(vectors, (0, 0, 1)), where=lengths > 0)


def _by_material(geometry: Geometry) -> Iterator[tuple[Geometry, Material]]:
    if geometry.face_materials is None:
        if geometry.element_count:
            yield geometry, Material("surface")
        return
    for index in np.flatnonzero(np.bincount(geometry.face_materials)):
        yield geometry.select(geometry.face_materials == index), geometry.materials[index]


def _write_primitive(writer: Writer, piece: Geometry, origin: np.ndarray) -> dict[str, Any]:
    faces, rows = piece.faces, np.arange(len(piece.vertices))
    by_corner = {"TEXCOORD_0": piece.uvs, "NORMAL": piece.corner_normals}
    present = {name: values for name, values in by_corner.items() if values is not None}
    attributes = {}
    if faces is not None and present:
        # glTF has values only by vertex.
        together = np.concatenate(list(present.values()), axis=2, dtype=np.float32)
        corners, renumbered = split_seams(faces, together)
        rows, faces = faces.ravel()[corners], renumbered
        attributes = {name: v.reshape(faces.size, -1)[corners] for name, v in present.items()}
    if "TEXCOORD_0" in attributes:
        attributes["TEXCOORD_0"] = gltf_materials.flip_uvs(attributes["TEXCOORD_0"])
    if piece.normals is not None:
        attributes["NORMAL"] = _unit(attributes.get("NORMAL", piece.normals.take(rows, axis=0)))
    if piece.colours is not None:
        linear = gltf_materials.to_linear(np.arange(256) / 255).astype(np.float32)
        attributes["COLOR_0"] = linear[piece.colours.take(rows, axis=0)]

    positions = (piece.vertices.take(rows, axis=0) - origin).astype(np.float32)
    low, high = bounds(positions)
    accessors = {"POSITION": writer.add_array(positions, min=low.tolist(), max=high.tolist())}
    accessors |= {name: writer.add_array(values) for name, values in attributes.items()}
    if faces is None:
        return {"attributes": accessors, "mode": _POINTS}
    return {"attributes": accessors, "indices": writer.add_array(faces.ravel())}
