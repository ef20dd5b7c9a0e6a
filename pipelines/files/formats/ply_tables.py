"""PLY's container: a header, and for each element a table of numbers and lists of numbers."""

import os
import struct
from dataclasses import dataclass, field
from typing import BinaryIO, NamedTuple

import numpy as np

from pipelines.core.errors import InputError
from pipelines.files.arrays import parse_numbers, run_positions

TYPE_NAMES = {
    "i1": "char",
    "u1": "uchar",
    "i2": "short",
    "u2": "ushort",
    "i4": "int",
    "u4": "uint",
    "f4": "float",
    "f8": "double",
}
_TYPE_CODES = {name: code for code, name in TYPE_NAMES.items()}
_BYTE_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
_LONGEST_HEADER = 1 << 20


class Property(NamedTuple):
    name: str
    dtype: np.dtype
    length_dtype: np.dtype | None = None  # set for a list


class Lists(NamedTuple):
    lengths: np.ndarray  # (N,)
    values: np.ndarray  # one list after another


@dataclass
class Element:
    name: str
    count: int
    properties: list[Property] = field(default_factory=list)


@dataclass
class Header:
    is_text: bool = False
    elements: list[Element] = field(default_factory=list)
    texture_names: list[str] = field(default_factory=list)

    def count(self, name: str) -> int:
        return sum(element.count for element in self.elements if element.name == name)


@dataclass
class Table:
    columns: dict[str, np.ndarray] = field(default_factory=dict)
    lists: dict[str, Lists] = field(default_factory=dict)


def read_header(file: BinaryIO) -> Header:
    header, order = Header(), "="

    def dtype(name: str) -> np.dtype:
        return np.dtype(_TYPE_CODES.get(name, name)).newbyteorder(order)  # type: ignore[arg-type]

    while file.tell() < _LONGEST_HEADER and (raw := file.readline(_LONGEST_HEADER)):
        line = raw.decode("utf-8-sig", errors="replace")
        match line.split():
            case ["format", encoding, *_]:
                header.is_text, order = encoding == "ascii", _BYTE_ORDERS[encoding]
            case ["comment", key, _, *_] if key.lower() == "texturefile":
                header.texture_names.append(line.split(maxsplit=2)[2].strip())
            case ["element", name, count] if count.isdecimal():
                header.elements.append(Element(name, int(count)))
            case ["property", "list", length, item, name]:
                header.elements[-1].properties.append(Property(name, dtype(item), dtype(length)))
            case ["property", item, name]:
                header.elements[-1].properties.append(Property(name, dtype(item)))
            case ["end_header"]:
                return header
    raise InputError("This is not a PLY file, or it is truncated within its header.")


def read_tables(file: BinaryIO, header: Header, wanted: set[str]) -> dict[str, Table]:
    """Read on from the header until every `wanted` element that has rows is there."""
    elements = [element for element in header.elements if element.count]
    while elements and elements[-1].name not in wanted:
        elements.pop()
    tables = {}
    if header.is_text:
        while elements and not any(p.length_dtype for p in elements[0].properties):
            element = elements.pop(0)
            tables[element.name] = _read_text_rows(file, element)
        body, elements = _text_as_binary(file, elements)
    else:
        body = np.fromfile(file, np.uint8)
    for element in elements:
        try:
            tables[element.name], size = _read_even_rows(body, element) or _read_rows(body, element)
        except (struct.error, IndexError) as error:
            raise _truncated(element) from error
        body = body[size:]
    return tables


def _truncated(element: Element) -> InputError:
    return InputError(
        f"This file is truncated: it ends before the last of its {element.count:,} "
        f"{element.name} entries."
    )


def _read_text_rows(file: BinaryIO, element: Element) -> Table:
    if element.count > os.fstat(file.fileno()).st_size:
        raise _truncated(element)
    # Text may hold more digits than its declared float does.
    dtype = [(p.name, "f8" if p.dtype.kind == "f" else p.dtype) for p in element.properties]
    rows = np.loadtxt(file, dtype, max_rows=element.count, ndmin=1)
    if len(rows) < element.count:
        raise _truncated(element)
    return Table({name: rows[name] for name, _ in dtype})


def _text_as_binary(file: BinaryIO, elements: list[Element]) -> tuple[np.ndarray, list[Element]]:
    """The rest of a text file as a binary body in which every number has the same type."""
    whole = all(p.dtype.kind != "f" for element in elements for p in element.properties)
    numbers = parse_numbers(file.read() if elements else b"", np.int64 if whole else np.float64)
    same = numbers.dtype
    return numbers.view(np.uint8), [
        Element(
            element.name,
            element.count,
            [Property(p.name, same, p.length_dtype and same) for p in element.properties],
        )
        for element in elements
    ]


def _read_even_rows(body: np.ndarray, element: Element) -> tuple[Table, int] | None:
    """The table and its size in bytes, without a copy, if all rows are shaped like the first."""
    fields: list[tuple] = []
    for name, dtype, length_dtype in element.properties:
        if length_dtype:
            length = body[np.dtype(fields).itemsize :][: length_dtype.itemsize].view(length_dtype)[
                0
            ]
            fields += [(f"{name} length", length_dtype), (name, dtype, (int(length),))]
        else:
            fields.append((name, dtype))
    size = np.dtype(fields).itemsize * element.count
    if size > len(body):
        return None
    rows, table = body[:size].view(fields), Table()
    for name, _, length_dtype in element.properties:
        if not length_dtype:
            table.columns[name] = rows[name]
        elif ((lengths := rows[f"{name} length"]) == lengths[0]).all():
            table.lists[name] = Lists(lengths.astype(np.intp), rows[name].ravel())
        else:
            return None
    return table, size


def _read_rows(body: np.ndarray, element: Element) -> tuple[Table, int]:
    """The table and its size in bytes, where only a walk along the rows can find each one."""
    if not any(p.length_dtype for p in element.properties):
        raise _truncated(element)
    steps = [
        (p.dtype.itemsize, p.length_dtype and _length_format(p.length_dtype))
        for p in element.properties
    ]
    offsets, position, memory = [], 0, body.data
    for _ in range(element.count):
        for size, length in steps:
            offsets.append(position)
            if length:
                position += length.size + size * abs(int(length.unpack_from(memory, position)[0]))
            else:
                position += size

    def gather(at: np.ndarray, dtype: np.dtype) -> np.ndarray:
        return np.ndarray(len(body) - dtype.itemsize + 1, dtype, body, strides=1)[at]

    table = Table()
    columns = np.reshape(offsets, (element.count, -1)).T
    for (name, dtype, length_dtype), starts in zip(element.properties, columns, strict=True):
        if length_dtype:
            lengths = gather(starts, length_dtype).astype(np.intp)
            firsts = np.repeat(starts + length_dtype.itemsize, lengths)
            values = gather(firsts + run_positions(lengths) * dtype.itemsize, dtype)
            table.lists[name] = Lists(lengths, values)
        else:
            table.columns[name] = gather(starts, dtype)
    return table, position


def _length_format(dtype: np.dtype) -> struct.Struct:
    return struct.Struct((">" if dtype.byteorder == ">" else "<") + dtype.char.replace("l", "q"))
