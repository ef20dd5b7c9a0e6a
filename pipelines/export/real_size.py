"""Giving a model real units, from one known distance on it."""

import math
from dataclasses import replace

from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.core.units import Unit, convert, parse_length
from pipelines.export.spec import ExportSettings
from pipelines.files.geometry import Geometry

_ALWAYS_METRES = (".glb", ".gltf")


def at_real_size(
    geometry: Geometry, settings: ExportSettings, suffix: str, progress: Progress
) -> tuple[Geometry, Unit | None]:
    """The geometry scaled about its origin, and its unit. Without a known distance, it has none."""
    between, length = settings.between, settings.length
    if settings.unit == "model" or not (between or length or settings.unit):
        return geometry, None
    if not (between and length and (apart := math.dist(between[:3], between[3:]))):
        raise InputError(
            "Real units need a known distance between two different spots.",
            mend="Set the scale in the viewer, or give both “between” and “length”.",
        )
    unit: Unit = settings.unit or "m"
    factor = parse_length(length, unit) / apart
    if suffix in _ALWAYS_METRES:
        factor, unit = convert(factor, unit, "m"), "m"
    if geometry.las is not None:
        progress.warn("A scaled cloud keeps its colours, but not its other LAS records.")
    return replace(geometry, vertices=geometry.vertices * factor, las=None), unit
