"""LAS and LAZ point clouds."""

import copy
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

_COLOUR = ("red", "green", "blue")
# Coordinates are stored as 32-bit counts of a step. This many steps span the cloud at most.
_MOST_STEPS = 2e9
# The header's minor version, and its counts of variable-length records and of extended ones.
_RECORD_COUNTS = struct.Struct("<25xB74xI139xI")
_SMALLEST_RECORD = 54


def read(path: Path, companions: Companions) -> Geometry:
    _check_record_counts(path)
    try:
        with laspy.open(path) as reader:
            header = reader.header
            check_geometry_size(path, points=header.point_count)
            end = header.offset_to_point_data + header.point_count * header.point_format.size
            if not header.are_points_compressed and end > path.stat().st_size:
                raise InputError(f"This file is truncated: it should hold {end:,} bytes.")
            cloud = reader.read()
    except (laspy.LaspyException, lazrs.LazrsError) as error:
        raise InputError("This LAS file is truncated or damaged.") from error
    colours = None
    if "red" in cloud.point_format.dimension_names:
        levels = np.column_stack([cloud[name] for name in _COLOUR])
        colours = to_bytes(levels) if levels.any() else None
    return Geometry(np.ascontiguousarray(cloud.xyz), colours=colours, las=cloud)


def write(path: Path, geometry: Geometry) -> None:
    """Write the points, or a mesh's vertices. Those that came from LAS keep their records."""
    if geometry.las is not None:
        cloud = laspy.LasData(copy.deepcopy(geometry.las.header), geometry.las.points.copy())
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
    cloud.write(path)


def _check_record_counts(path: Path) -> None:
    """laspy would go on reading billions of empty records past the end of a damaged file."""
    with path.open("rb") as file:
        header = file.read(_RECORD_COUNTS.size).ljust(_RECORD_COUNTS.size, b"\0")
    version, records, extended = _RECORD_COUNTS.unpack(header)
    if (records + extended * (version >= 4)) * _SMALLEST_RECORD > path.stat().st_size:
        raise InputError("This LAS file is truncated or damaged.")
