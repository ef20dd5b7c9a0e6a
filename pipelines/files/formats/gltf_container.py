"""glTF's container: the JSON document, and the buffers and images that it points into."""

import base64
import json
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from pipelines.core.errors import InputError
from pipelines.files.companions import Companions, base_name
from pipelines.files.limits import MAX_FACES, check_limit

_MAGIC, _JSON_CHUNK, _BINARY_CHUNK = b"glTF", b"JSON", b"BIN\0"
_FILE_HEADER, _CHUNK_HEADER = struct.Struct("<4sII"), struct.Struct("<I4s")
_COMPONENTS = {5120: "|i1", 5121: "|u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}
_LARGEST_GLB = (1 << 32) - 1


class Reader:
    def __init__(self, path: Path, companions: Companions) -> None:
        self._path, self._companions = path, companions
        self._buffers: dict[int, memoryview] = {}
        data = memoryview(path.read_bytes())
        if data[:4] == _MAGIC:
            if _FILE_HEADER.unpack_from(data)[2] > len(data):
                raise InputError("This file is truncated: it is shorter than its header says.")
            start = _FILE_HEADER.size + _CHUNK_HEADER.size
            end = start + _CHUNK_HEADER.unpack_from(data, _FILE_HEADER.size)[0]
            data, self._embedded = data[start:end], data[end + _CHUNK_HEADER.size :]
        self.document: dict[str, Any] = json.loads(bytes(data))

    def array(self, index: int) -> np.ndarray:
        """An accessor's values (N, K), those marked as normalised on a scale to 1."""
        accessor = self.document["accessors"][index]
        dtype = np.dtype(_COMPONENTS[accessor["componentType"]])
        shape = (accessor["count"], _WIDTHS[accessor["type"]])
        check_limit(shape[0], 3 * MAX_FACES, "values in one list", None, "Export a smaller copy.")
        stored = "bufferView" in accessor
        values = self._strided(accessor, shape, dtype) if stored else np.zeros(shape, dtype)
        if sparse := accessor.get("sparse"):
            index_type = np.dtype(_COMPONENTS[sparse["indices"]["componentType"]])
            rows = self._strided(sparse["indices"], (sparse["count"], 1), index_type)[:, 0]
            values = values.copy()
            values[rows] = self._strided(sparse["values"], (len(rows), shape[1]), dtype)
        if accessor.get("normalized"):
            return np.maximum(values / np.float32(np.iinfo(dtype).max), -1)
        return values

    def image(self, index: int) -> tuple[str, bytes | None]:
        """An image's name, and its encoded bytes unless they are missing."""
        image = self.document["images"][index]
        name, uri = image.get("name") or f"texture_{index}", image.get("uri")
        if uri is None:
            return name, bytes(self._view(image["bufferView"]))
        if uri.startswith("data:"):
            return name, _decode(uri)
        return base_name(unquote(uri)), self._companions.texture(unquote(uri), self._path)

    def _strided(self, source: dict, shape: tuple[int, int], dtype: np.dtype) -> np.ndarray:
        stride = self.document["bufferViews"][source["bufferView"]].get("byteStride")
        strides = (stride or dtype.itemsize * shape[1], dtype.itemsize)
        view = np.frombuffer(self._view(source["bufferView"]), np.uint8)
        start = source.get("byteOffset", 0)
        end = start + (shape[0] - 1) * strides[0] + dtype.itemsize * shape[1]
        if min(start, *strides) < 0 or end > len(view):
            raise InputError("This model's data is truncated.")
        return np.ndarray(shape, dtype, view, start, strides)

    def _view(self, index: int) -> memoryview:
        view = self.document["bufferViews"][index]
        if (number := view["buffer"]) not in self._buffers:
            self._buffers[number] = self._load(self.document["buffers"][number].get("uri"))
        return self._buffers[number][view.get("byteOffset", 0) :][: view["byteLength"]]

    def _load(self, uri: str | None) -> memoryview:
        if uri is None:
            return self._embedded
        if uri.startswith("data:"):
            return memoryview(_decode(uri))
        if file := self._companions.find(unquote(uri), self._path):
            return memoryview(self._companions.read(file))
        raise InputError(
            f"This model's data is in {base_name(unquote(uri))}, which is not in the capture.",
            mend="Add that file, or export the model as GLB.",
        )


class Writer:
    def __init__(self) -> None:
        self.document: dict[str, Any] = {"asset": {"version": "2.0", "generator": "Facetry"}}
        self._chunks: list[bytes | memoryview] = []
        self._size = 0

    def add(self, kind: str, entry: dict[str, Any]) -> int:
        """Append to one of the document's lists, and return the entry's index."""
        self.document.setdefault(kind, []).append(entry)
        return len(self.document[kind]) - 1

    def add_view(self, data: bytes | memoryview, **fields: int) -> int:
        view = {"buffer": 0, "byteOffset": self._size, "byteLength": len(data), **fields}
        padding = bytes(-len(data) % 4)
        self._chunks += [data, padding]
        self._size += len(data) + len(padding)
        return self.add("bufferViews", view)

    def add_array(self, values: np.ndarray, **fields: Any) -> int:
        """Add an accessor for indices (N,) or for attributes (N, K)."""
        is_index = values.ndim == 1
        values = np.ascontiguousarray(values, "<u4" if is_index else "<f4")
        accessor = {
            "bufferView": self.add_view(values.data.cast("B"), target=34963 if is_index else 34962),
            "componentType": 5125 if is_index else 5126,
            "count": len(values),
            "type": "SCALAR" if is_index else f"VEC{values.shape[1]}",
        }
        return self.add("accessors", accessor | fields)

    def save(self, path: Path) -> None:
        """Write GLB, or for a .gltf path the document and a .bin file beside it."""
        is_glb, buffer = path.suffix.lower() == ".glb", path.with_suffix(".bin")
        if self._size:
            self.add(
                "buffers", {"byteLength": self._size} | ({} if is_glb else {"uri": buffer.name})
            )
        text = json.dumps(self.document, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        chunks = self._chunks
        if is_glb:
            binary = [_CHUNK_HEADER.pack(self._size, _BINARY_CHUNK), *chunks] if self._size else []
            chunks = [_CHUNK_HEADER.pack(len(text), _JSON_CHUNK), text, *binary]
            size = _FILE_HEADER.size + sum(map(len, chunks))
            check_limit(size, _LARGEST_GLB, "bytes", path.name, "Export it as PLY or OBJ.")
            chunks = [_FILE_HEADER.pack(_MAGIC, 2, size), *chunks]
        else:
            path.write_bytes(text)
        with (path if is_glb else buffer).open("wb") as file:
            file.writelines(chunks)


def _decode(data_uri: str) -> bytes:
    return base64.b64decode(data_uri.partition(",")[2])
