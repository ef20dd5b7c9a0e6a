"""The frames that a geometry file may be in, going by its solve and the small files beside it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from pipelines.capture import geodesy
from pipelines.capture.formats.text import floats, parse_xml, reading_cameras
from pipelines.capture.frames import Frame, candidate_frames, similarity
from pipelines.capture.poses import Solve
from pipelines.core.errors import InputError
from pipelines.files.paths import find_named, read_head

# Geometry that lies this many times farther off than the cameras spread cannot be their subject.
_FARTHEST = 100
_SAMPLED_VERTICES = 1000


def known_frames(
    solve: Solve, vertices: np.ndarray, geometry_file: Path, files: Sequence[Path]
) -> tuple[list[Frame], list[Path]]:
    """The candidates, the most likely first, and the files that they were read from."""
    centres = np.array([shot.centre for shot in solve.shots])
    middle = np.median(centres, axis=0)
    stated, used = [], []
    for name, read in (("metadata.xml", _from_metadata), ("coords.txt", _from_odm)):
        if file := find_named(name, geometry_file, files):
            # These names are common enough to be something else altogether.
            with suppress(InputError), reading_cameras(file):
                stated += list(read(file, solve, middle, files))
                used.append(file)
    known = [*stated, *solve.frames, *_from_systems(solve, middle)]
    frames = candidate_frames([frame for frame in known if np.isfinite(frame.matrix).all()])

    subject = np.median(vertices[:: len(vertices) // _SAMPLED_VERTICES + 1], axis=0)
    reach = _FARTHEST * np.linalg.norm(centres - middle, axis=1).max()
    frames.sort(key=lambda f: bool(np.linalg.norm(f.matrix[:3] @ (*subject, 1) - middle) > reach))
    return frames, used


def _from_systems(solve: Solve, middle: np.ndarray) -> Iterator[Frame]:
    if geodesy.is_known(solve.crs):
        for crs in (*solve.other_crs, geodesy.utm_zone(solve.crs, middle)):
            if (matrix := _from_system(crs, solve, middle)) is not None:
                yield Frame(f"in {crs}", matrix)


def _from_system(crs: str, solve: Solve, middle: np.ndarray) -> np.ndarray | None:
    if crs == solve.crs or not (geodesy.is_known(crs) and geodesy.is_known(solve.crs)):
        return None
    return None if geodesy.is_in_degrees(crs) else geodesy.local_similarity(crs, solve.crs, middle)


def _from_metadata(
    file: Path, solve: Solve, middle: np.ndarray, files: Sequence[Path]
) -> Iterator[Frame]:
    """ContextCapture and DJI Terra write vertices relative to an origin in a system of choice."""
    model = parse_xml(file.read_bytes())
    origin = floats((model.findtext("SRSOrigin") or "0,0,0").split(","), 3)
    to_cameras = _from_system((model.findtext("SRS") or "").strip(), solve, middle)
    if to_cameras is not None or origin.any():
        to_cameras = similarity() if to_cameras is None else to_cameras
        yield Frame("relative to its SRSOrigin", to_cameras @ similarity(shift=origin))


def _from_odm(
    file: Path, solve: Solve, middle: np.ndarray, files: Sequence[Path]
) -> Iterator[Frame]:
    """OpenDroneMap writes clouds in UTM, and meshes in UTM less an offset.

    Its cameras share the mesh's frame, or in older versions come with a matrix to UTM.
    """
    offset = np.append(floats(read_head(file).splitlines()[1], 2), 0)
    if older := find_named("geocoords_transformation.txt", file, files):
        from_utm = np.linalg.inv(floats(read_head(older), 4, 4))
        left, scales, right = np.linalg.svd(from_utm[:3, :3])
        # The matrix scales heights and distances a little differently, so it is evened out.
        linear, near = left @ right * np.median(scales), np.linalg.solve(from_utm, (*middle, 1))[:3]
        from_utm = similarity(linear, middle - linear @ near)
        yield Frame("in UTM", from_utm)
        yield Frame("in UTM less OpenDroneMap's offset", from_utm @ similarity(shift=offset))
    else:
        yield Frame("in UTM", similarity(shift=-offset))
