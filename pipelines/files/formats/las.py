"""LAS and LAZ point clouds."""

import copy
import os
import struct
from pathlib import Path

import laspy
import lazrs
import numpy as np

from pipelines.core.errors import InputError
from pipelines.files.arrays import bounds, to_bytes
from pipelines.files.companions import Companions
from pipelines.files.geometry import Geometry
from pipelines.files.limits import check_geometry_size

_DAMAGED = "This LAS file is truncated or damaged."
_COLOUR = ("red", "green", "blue")
# Coordinates are stored as 32-bit counts of a step. This many steps span the cloud at most.
_MOST_STEPS = 2e9
# The header's minor version, and its counts of variable-length records and of extended ones.
_RECORD_COUNTS = struct.Struct("<25xB74xI139xI")
_SMALLEST_RECORD = 54
_OLDEST_VERSION = "1.0"


def read(path: Path, companions: Companions) -> Geometry:
    _check_record_counts(path)
    try:
        # The parallel decompressor trusts the sizes in a damaged file, and ends the process.
        with laspy.open(path, laz_backend=laspy.LazBackend.Lazrs) as reader:
            header = reader.header
            _check_header(header)
            check_geometry_size(path, points=header.point_count)
            if _stated_end(path, header) > path.stat().st_size:
                raise InputError(_DAMAGED)
            cloud = reader.read()
    except (laspy.LaspyException, lazrs.LazrsError) as error:
        raise InputError(_DAMAGED) from error
    colours = None
    if "red" in cloud.point_format.dimension_names:
        levels = np.column_stack([cloud[name] for name in _COLOUR])
        colours = to_bytes(levels) if levels.any() else None
    return Geometry(np.ascontiguousarray(cloud.xyz), colours=colours, las=cloud)


def write(path: Path, geometry: Geometry) -> None:
    write_records(path, to_records(geometry))


def to_records(geometry: Geometry) -> laspy.LasData:
    """The points, or a mesh's vertices. Those that came from LAS keep their records."""
    if geometry.las is not None:
        cloud = laspy.LasData(copy.deepcopy(geometry.las.header), geometry.las.points.copy())
        if cloud.header.version == _OLDEST_VERSION:  # laspy reads it, but does not write it.
            cloud.header.version = laspy.header.Version(1, 1)
    else:
        low, high = bounds(geometry.vertices)
        header = laspy.LasHeader(version="1.2", point_format=0 if geometry.colours is None else 2)
        header.offsets = np.floor(low)
        span = max((high - header.offsets).max(), 1.0)
        header.scales = np.full(3, 10 ** np.ceil(np.log10(span / _MOST_STEPS)))
        records = laspy.ScaleAwarePointRecord.zeros(len(geometry.vertices), header=header)
        cloud = laspy.LasData(header, records)
        if geometry.colours is not None:
            cloud.red, cloud.green, cloud.blue = geometry.colours.T * np.uint16(257)
    if len(geometry.vertices):
        cloud.x, cloud.y, cloud.z = geometry.vertices.T
    return cloud


def write_records(path: Path, cloud: laspy.LasData) -> None:
    # Some tools put text that is not ASCII into their headers.
    with laspy.open(path, "w", header=cloud.header, encoding_errors="ignore") as writer:
        writer.write_points(cloud.points)
        if cloud.evlrs:
            writer.write_evlrs(cloud.evlrs)


def _check_header(header: laspy.LasHeader) -> None:
    """laspy reads any version and any step, and fails only when they are written again."""
    is_known = str(header.version) in {_OLDEST_VERSION, *laspy.supported_versions()}
    if not (is_known and (header.scales > 0).all()):
        raise InputError(_DAMAGED)


def _stated_end(path: Path, header: laspy.LasHeader) -> int:
    """The least size of the file. For LAZ, a damaged count of chunks would end the process."""
    if not header.are_points_compressed:
        return header.offset_to_point_data + header.point_count * header.point_format.size
    with path.open("rb") as file:
        file.seek(header.offset_to_point_data)
        if (table := int.from_bytes(file.read(8), "little", signed=True)) < 0:
            file.seek(-8, os.SEEK_END)  # A streaming writer states the table's place last.
            table = int.from_bytes(file.read(8), "little")
        file.seek(min(table + 4, path.stat().st_size))
        return max(table + 8, int.from_bytes(file.read(4), "little"))


def _check_record_counts(path: Path) -> None:
    """laspy would go on reading billions of empty records past the end of a damaged file."""
    with path.open("rb") as file:
        header = file.read(_RECORD_COUNTS.size).ljust(_RECORD_COUNTS.size, b"\0")
    version, records, extended = _RECORD_COUNTS.unpack(header)
    if (records + extended * (version >= 4)) * _SMALLEST_RECORD > path.stat().st_size:
        raise InputError(_DAMAGED)
