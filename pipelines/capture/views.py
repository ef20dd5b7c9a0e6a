"""Bringing a solve together with the photos that are there."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pipelines.capture.camera import Camera
from pipelines.capture.capture import View
from pipelines.capture.lens import Lens
from pipelines.capture.poses import Shot, Solve
from pipelines.capture.wording import counted, some
from pipelines.files.companions import base_name
from pipelines.files.masks import same_proportions
from pipelines.files.paths import match_pictures, shared_length
from pipelines.files.photos import Photo
from pipelines.files.rotations import about

# EXIF orientation -> the quarter turns to the left that take the upright picture to the stored one.
_TURNS_BACK = {6: 1, 8: 3}


@dataclass(eq=False)
class Binding:
    views: list[View] = field(default_factory=list)
    # Photos that the solve names, but that have no usable pose.
    listed: list[Photo] = field(default_factory=list)
    # How many of the views' photos have just the size that was solved.
    exact: int = 0
    warnings: list[str] = field(default_factory=list)


def bind(solve: Solve, photos: Sequence[Photo], camera_file: Path) -> Binding:
    names = [shot.name for shot in solve.shots] + solve.unaligned

    def prefer(name: int, candidate: int) -> tuple:
        """Among copies of a photo: the one beside the cameras, of the solved size, higher up."""
        photo, lens = photos[candidate], solve.shots[name].lens if name < len(solve.shots) else None
        fits = not isinstance(lens, Lens) or (lens.width, lens.height) == (
            photo.width,
            photo.height,
        )
        folder = photo.path.parent.parts
        return shared_length(folder, camera_file.parts), fits, -len(folder)

    pairs = match_pictures(names, [photo.path.as_posix() for photo in photos], prefer)
    binding = Binding(listed=[photos[p] for name, p in pairs.items() if name >= len(solve.shots)])
    missing, resized, misfits = [], [], []
    for index, shot in enumerate(solve.shots):
        if index not in pairs:
            missing.append(base_name(shot.name))
            continue
        photo = photos[pairs[index]]
        camera = _in_stored_frame(shot.camera(photo.width, photo.height), photo)
        solved, size = (camera.lens.width, camera.lens.height), (photo.width, photo.height)
        if not same_proportions(solved, size):
            misfits.append((shot, photo, solved))
            binding.listed.append(photo)
        elif solved != size:
            resized.append((shot, photo, solved))
            binding.views.append(View(photo, camera.resized(*size)))
        else:
            binding.views.append(View(photo, camera))
    binding.views.sort(key=lambda view: view.photo.name)
    binding.exact = len(binding.views) - len(resized)
    binding.warnings = _warnings(solve, missing, resized, misfits)
    return binding


def _in_stored_frame(camera: Camera, photo: Photo) -> Camera:
    """Undo the turn of a tool that solved the upright picture, which the proportions give away."""
    solved, size = (camera.lens.width, camera.lens.height), (photo.width, photo.height)
    if not same_proportions(solved, size) and not camera.lens.to_colmap().is_spherical():
        turn = about("z", -90)
        for _ in range(_TURNS_BACK.get(photo.orientation, 0)):
            camera = Camera(
                camera.lens.turned_left(), turn @ camera.rotation, turn @ camera.translation
            )
    return camera


_Mismatch = tuple[Shot, Photo, tuple[int, int]]


def _warnings(
    solve: Solve, missing: list[str], resized: list[_Mismatch], misfits: list[_Mismatch]
) -> list[str]:
    def sizes(mismatches: list[_Mismatch]) -> str:
        _, photo, (width, height) = mismatches[0]
        return (
            f"The size of {counted(len(mismatches), 'photo')} is not the solved size: "
            f"{photo.name} is {photo.width} x {photo.height} pixels, not {width} x {height}."
        )

    warnings = []
    if missing:
        warnings.append(
            f"No photo was found for {counted(len(missing), 'camera')}: {some(missing)}."
        )
    if misfits:
        warnings.append(
            f"{sizes(misfits)} Photos that were cropped or turned after solving are left out; "
            "use the ones that were solved."
        )
    if resized:
        guess = " The camera file states no size, so that is an estimate; the originals are safer."
        is_guess = not isinstance(resized[0][0].lens, Lens)
        warnings.append(f"{sizes(resized)} The cameras were scaled to fit.{guess * is_guess}")
    uses = Counter(shot.name for shot in solve.shots)
    if repeated := [base_name(name) for name in uses if uses[name] > 1]:
        warnings.append(
            f"The camera file has one name for several photos ({some(repeated)}), "
            "so they were taken in the order of their folders."
        )
    return warnings
