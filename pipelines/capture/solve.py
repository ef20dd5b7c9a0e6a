"""Solving poses from photos alone, by structure from motion."""

import os
import tempfile
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import compress, count
from pathlib import Path
from typing import TypeVar

import numpy as np
import pycolmap
from PIL import ExifTags
from scipy.spatial import KDTree

from pipelines.capture.capture import Capture, View
from pipelines.capture.formats import colmap
from pipelines.capture.inventory import inspect_capture
from pipelines.capture.solve_features import Features, Pair, detect, match, promising_pairs
from pipelines.capture.solve_turntable import pairs_of_the_object, without_still_room
from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.files.photos import Photo, open_image

T = TypeVar("T")
R = TypeVar("R")

MODEL_FOLDER = "sparse"

_RUN_AFRESH = "Run the isolation afresh, without starting from this result."
_FEWEST_PHOTOS = 3
_FEWEST_MATCHES = 15
# A thinner cloud shows no object, and its poses are mostly chance.
_FEWEST_POINTS = 300
# How many look-alikes each photo is matched with, and each one that did not align with those.
_ALIKE, _ALIKE_ON_RETRY = 5, 20
# Without EXIF, the search for the focal length starts at this many photo sides, as in COLMAP.
_USUAL_FOCAL = 1.2
# A point may lie this many times farther from its neighbours than they lie from theirs.
_NEIGHBOURS, _LONELIEST = 12, (2.5, 1.4)
# Each thread holds a photo's scale space, so their number bounds the memory.
_THREADS = min(os.cpu_count() or 1, 8)


def read_solved_capture(source: Path, result: Path) -> Capture:
    """The photos in `source`, with the poses and points that a run solved into `result`."""
    return solved_capture(inspect_capture(source).photos, result)


def solved_capture(photos: list[Photo], result: Path) -> Capture:
    files = sorted((result / MODEL_FOLDER).glob("*.bin"))
    solve = colmap.read(files, [])[0] if files else None
    if not (solve and solve.points):
        raise InputError(
            "This result holds no camera poses.",
            file=result,
            mend=_RUN_AFRESH,
        )
    shots = {shot.name: shot for shot in solve.shots}
    views = [
        View(photo, shots[photo.name].camera(photo.width, photo.height))
        for photo in photos
        if photo.name in shots
    ]
    if not views or any(_is_resized(view) for view in views):
        raise InputError(
            "This result was made from other photos.",
            file=result,
            mend=_RUN_AFRESH,
        )
    paths = [photo.path for photo in photos]
    return Capture(views, photos, solve.points(), ".ply", paths, is_sparse=True)


def solve_poses(photos: Sequence[Photo], result: Path, progress: Progress) -> None:
    """Write the largest set of photos that align into `result`, as a binary COLMAP model."""
    pycolmap.logging.minloglevel = pycolmap.logging.Level.FATAL.value

    def each(work: Callable[[T], R], items: Collection[T]) -> Iterator[R]:
        with ThreadPoolExecutor(_THREADS) as pool:
            for done, result in enumerate(pool.map(work, items), start=1):
                progress.advance(done, len(items))
                yield result

    with progress.stage("Finding features in the photos"):
        features = without_still_room(list(each(detect, photos)), each)
    with tempfile.TemporaryDirectory() as scratch:
        solver = _Solver(Path(scratch), photos, features)
        model, unaligned = pycolmap.Reconstruction(), set(range(len(photos)))
        for alike in (_ALIKE, _ALIKE_ON_RETRY):
            pairs = promising_pairs(features, unaligned, alike) - solver.matched.keys()
            if not pairs:
                break
            with progress.stage("Matching the photos"):
                solver.add_matches(sorted(pairs), each)
            with progress.stage("Solving the camera poses"):
                model = max([model, *solver.models(progress)], key=_size)
            unaligned = set(range(len(photos))) - {
                image_id - 1 for image_id in model.reg_image_ids()
            }
    if _size(model) < _FEWEST_PHOTOS or model.num_points3D() < _FEWEST_POINTS:
        raise InputError(
            "There is no camera file, and the photos could not be aligned with each other.",
            mend="Add the camera file from your photogrammetry tool, or take sharp photos at most "
            "20 degrees apart.",
        )
    _drop_strays(model)
    _colour_points(model, features)
    _enlarge_to_photos(model, photos)
    (result / MODEL_FOLDER).mkdir(parents=True)
    model.write_binary(result / MODEL_FOLDER)


class _Solver:
    """COLMAP's database and mapper. The photo at index i is image i + 1."""

    def __init__(self, scratch: Path, photos: Sequence[Photo], features: list[Features]) -> None:
        self.matched: dict[Pair, pycolmap.TwoViewGeometry] = {}
        self._path, self._features = scratch / "database.db", features
        self._cameras: list[pycolmap.Camera] = []
        shared: dict[tuple, pycolmap.Camera] = {}
        with closing(pycolmap.Database.open(self._path)) as database:
            for photo, found in zip(photos, features, strict=True):
                lens, focal = _lens_of(photo)
                if lens not in shared:
                    shared[lens] = pycolmap.Camera.create_from_model_name(
                        len(shared) + 1, "SIMPLE_RADIAL", focal * max(found.size), *found.size
                    )
                    database.write_camera(shared[lens])
                self._cameras.append(shared[lens])
                image = pycolmap.Image(name=photo.name, camera_id=shared[lens].camera_id)
                database.write_keypoints(database.write_image(image), found.pixels)

    def add_matches(self, pairs: list[Pair], each: Callable[..., Iterator]) -> None:
        self.matched.update(zip(pairs, each(self._verified, pairs), strict=True))
        inliers = {pair: geometry.inlier_matches for pair, geometry in self.matched.items()}
        with closing(pycolmap.Database.open(self._path)) as database:
            database.clear_two_view_geometries()
            for a, b in pairs_of_the_object(self._features, inliers):
                database.write_two_view_geometry(a + 1, b + 1, self.matched[a, b])

    def models(self, progress: Progress) -> list[pycolmap.Reconstruction]:
        steps, total = count(1), len(self._features)
        models = pycolmap.incremental_mapping(
            self._path,
            self._path.parent,
            self._path.parent,
            _mapper_options(),
            next_image_callback=lambda: progress.advance(min(next(steps), total), total),
        )
        return list(models.values())

    def _verified(self, pair: Pair) -> pycolmap.TwoViewGeometry:
        """The pair's matches that one relative pose explains."""
        first, second = (self._features[index] for index in pair)
        matches = match(first, second)
        options = pycolmap.TwoViewGeometryOptions(
            min_num_inliers=_FEWEST_MATCHES,
            filter_stationary_matches=True,
            detect_watermark=False,
            # Pairs that share nothing use up every trial, so this number sets the time.
            ransac={"max_error": 3, "max_num_trials": 600, "min_num_trials": 30, "random_seed": 0},
        )
        ours, theirs = (self._cameras[index] for index in pair)
        return pycolmap.estimate_two_view_geometry(
            ours, first.pixels, theirs, second.pixels, matches, options
        )


def _mapper_options() -> pycolmap.IncrementalPipelineOptions:
    """Far less bundle adjustment than COLMAP's default, which polishes long past a pixel."""
    return pycolmap.IncrementalPipelineOptions(
        random_seed=0,
        num_threads=1,  # More would sum in another order each time, and so give another cloud.
        extract_colors=False,
        min_model_size=_FEWEST_PHOTOS,
        ba_local_max_refinements=1,
        ba_local_max_num_iterations=10,
        ba_local_function_tolerance=1e-3,
        ba_global_frames_ratio=1.5,
        ba_global_points_ratio=1.5,
        ba_global_max_refinements=2,
        ba_global_max_num_iterations=25,
        ba_global_function_tolerance=1e-4,
        mapper={"init_min_num_inliers": 50, "abs_pose_min_num_inliers": 20},
        triangulation={"ignore_two_view_tracks": False},
    )


def _lens_of(photo: Photo) -> tuple[tuple, float]:
    """What photos that share a lens and its zoom have in common, and its focal length in sides."""
    with open_image(photo.path) as image:
        exif = image.getexif()
        details = exif.get_ifd(ExifTags.IFD.Exif)
    tag = ExifTags.Base
    lens = photo.width, photo.height, exif.get(tag.Model), str(details.get(tag.FocalLength))
    equivalent = details.get(tag.FocalLengthIn35mmFilm)
    return lens, equivalent / 36 if equivalent and isinstance(equivalent, int) else _USUAL_FOCAL


def _is_resized(view: View) -> bool:
    return (view.camera.lens.width, view.camera.lens.height) != (
        view.photo.width,
        view.photo.height,
    )


def _size(model: pycolmap.Reconstruction) -> int:
    return model.num_reg_images()


def _drop_strays(model: pycolmap.Reconstruction) -> None:
    """Glints and repeated patterns give false points, which lie off the surface on their own."""
    ids, points = zip(*model.points3D.items(), strict=True)
    positions = np.array([point.xyz for point in points])
    distances, neighbours = KDTree(positions).query(positions, min(_NEIGHBOURS, len(ids)))
    spacing = distances.mean(axis=1)
    # No third photo has confirmed a point that only two saw.
    limits = np.where([point.track.length() > 2 for point in points], *_LONELIEST)
    for point_id in compress(ids, spacing > limits * np.median(spacing[neighbours], axis=1)):
        model.delete_point3D(point_id)


def _colour_points(model: pycolmap.Reconstruction, features: list[Features]) -> None:
    for point in model.points3D.values():
        seen = point.track.element(0)
        point.color = features[seen.image_id - 1].colours[seen.point2D_idx]


def _enlarge_to_photos(model: pycolmap.Reconstruction, photos: Sequence[Photo]) -> None:
    """From the pixels of the working copies to those of the photos."""
    sizes = {}
    for image_id, image in model.images.items():
        photo = photos[image_id - 1]
        sizes[image.camera_id] = photo.width, photo.height
        scale = np.divide(sizes[image.camera_id], (image.camera.width, image.camera.height))
        for point in image.points2D:
            point.xy = point.xy * scale
    for camera_id, size in sizes.items():
        model.camera(camera_id).rescale(*size)
