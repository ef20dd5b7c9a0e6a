"""The solves that a capture offers, and which of them to take."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pycolmap

from pipelines.capture.camera_files import FORMATS, Export
from pipelines.capture.formats.text import reading_cameras
from pipelines.capture.poses import Solve
from pipelines.capture.views import Binding, bind
from pipelines.core.errors import InputError
from pipelines.files.geometry import Geometry
from pipelines.files.geometry_io import check_geometry
from pipelines.files.paths import comparable, match_pictures
from pipelines.files.photos import Photo

# Two exports are of one solve if their cameras agree to this share of the cameras' spread.
_TWIN_TOLERANCE = 1e-3
_UNDISTORTED_FOLDER = re.compile(r"(^|/)(dense|undistorted|pmvs)[^/]*/", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Offer:
    # The export's path in the capture, with "#2" for the second of several solves in it.
    name: str
    export: Export
    solve: Solve
    binding: Binding

    def answers_to(self, choice: str, root: Path) -> bool:
        paths = (
            path.relative_to(root).as_posix() for path in (self.export.path, *self.export.files)
        )
        return comparable(choice) in map(comparable, (self.name, *paths))


def read_offers(
    root: Path, exports: Sequence[Export], files: Sequence[Path], photos: Sequence[Photo]
) -> tuple[list[Offer], dict[Export, InputError]]:
    """The solves, the best first, and what is wrong with the exports that gave none."""
    offers: list[Offer] = []
    faults = {}
    for export in exports:
        try:
            solves = export.read(files)
        except InputError as fault:
            faults[export] = fault
            continue
        for number, solve in enumerate(solves, start=1):
            name = export.path.relative_to(root).as_posix()
            if len(solves) > 1 or any(offer.name == name for offer in offers):
                name += f"#{number if len(solves) > 1 else export.format.name}"
            offers.append(Offer(name, export, solve, bind(solve, photos, export.path)))
    return sorted(offers, key=_merit, reverse=True), faults


def sparse_points(offers: Sequence[Offer]) -> tuple[Geometry, Offer] | None:
    """Points in the first offer's frame, and the offer that they came from.

    Metashape's XML has the better lenses but no points, and people export the same solve as
    Bundler too. Such a twin lends its points.
    """
    for offer in offers:
        matrix = np.eye(4) if offer is offers[0] else _between(offer.solve, offers[0].solve)
        if matrix is None or offer.solve.points is None:
            continue
        with reading_cameras(offer.export.path, may_be_empty=True):
            points = offer.solve.points()
        if points.element_count:
            check_geometry(points, offer.export.path)
            return replace(
                points, vertices=points.vertices @ matrix[:3, :3].T + matrix[:3, 3]
            ), offer
    return None


def _between(source: Solve, target: Solve) -> np.ndarray | None:
    """The similarity (4, 4) from one solve to another, if they have the same cameras."""
    pairs = match_pictures([s.name for s in source.shots], [s.name for s in target.shots])
    if not pairs and len(source.shots) == len(target.shots):
        pairs = {index: index for index in range(len(source.shots))}
    if len(pairs) < 3:
        return None
    these = np.array([source.shots[index].centre for index in pairs])
    those = np.array([target.shots[index].centre for index in pairs.values()])
    fit = pycolmap.estimate_sim3d(these, those)
    if fit is None:
        return None
    misfit = np.linalg.norm(fit * these - those, axis=1).max()
    is_twin = misfit < _TWIN_TOLERANCE * np.linalg.norm(those.std(axis=0))
    return np.vstack([fit.matrix(), (0, 0, 0, 1)]) if is_twin else None


def _merit(offer: Offer) -> tuple:
    """Most photos wins. Then the solve of the originals, since their masks are of more use."""
    views = offer.binding.views
    is_undistorted = bool(_UNDISTORTED_FOLDER.search(f"{offer.name}/"))
    own_photos = sum(
        bool(_UNDISTORTED_FOLDER.search(v.photo.name)) == is_undistorted for v in views
    )
    # A size that is not stated always seems to fit, so the format comes before the sizes.
    return (
        len(views),
        own_photos,
        -FORMATS.index(offer.export.format),
        offer.binding.exact,
        not is_undistorted,
        len(offer.solve.shots),
        -len(offer.name),
    )
