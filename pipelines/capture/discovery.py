"""Working out what a folder holds."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pipelines.capture.camera_files import find_exports, find_unreadable
from pipelines.capture.choice import CaptureChoice
from pipelines.capture.findings import Inventory
from pipelines.capture.frames import AS_IT_IS, given_frame
from pipelines.capture.geometry_files import find_textures, rank_geometry_files
from pipelines.capture.georeference import known_frames
from pipelines.capture.layout import FEWEST_PHOTOS, split_captures
from pipelines.capture.offers import Offer, read_offers, sparse_points
from pipelines.capture.pictures import Pictures, photo_set, photo_set_alone, renamed, sort_pictures
from pipelines.capture.wording import (
    ARCHIVE_SUFFIXES,
    OTHER_MODEL_SUFFIXES,
    counted,
    export_advice,
    some,
)
from pipelines.core.errors import InputError
from pipelines.files.companions import Companions, base_name
from pipelines.files.geometry_io import read_geometry
from pipelines.files.kinds import PROJECT_SUFFIXES, RAW_SUFFIXES
from pipelines.files.masks import pair_masks
from pipelines.files.paths import comparable


class Discovery:
    """Sorts `files` into an Inventory. A bad file costs nothing but itself."""

    def __init__(self, root: Path, files: Sequence[Path], choice: CaptureChoice) -> None:
        self.found = Inventory(root)
        self._root, self._files, self._choice = root, files, choice
        self._reasons: dict[Path, str] = {}
        # What is wrong with each part of a capture, where it cannot be had.
        self.camera_problem: InputError | None = None
        self.geometry_problem: InputError | None = None
        self._photo_problem: InputError | None = None

    def run(self) -> Inventory:
        textures = find_textures(self._files, Companions(self._root, self._files))
        self._reasons |= dict.fromkeys(textures, "This is the texture of a model that is not used.")
        pictures = sort_pictures(self._root, self._files, textures)
        offers = self._take_cameras(pictures)
        self._take_photos(pictures, offers[0] if offers else None)
        self._take_geometry(offers)
        if offers and not self.geometry_problem:
            try:
                self._place_geometry(offers)
            except InputError as fault:
                self.geometry_problem = fault
        self._list_ignored()
        self._warn_of_many_captures()
        problems = (self.camera_problem, self._photo_problem, self.geometry_problem)
        found = self.found
        found.problem = next(filter(None, problems), None)
        if found.photos_alone and found.geometry_files:
            found.warnings.append(
                f"There is no camera file, so {found.geometry_files[0]} cannot be cut; the photos "
                "are aligned and masked on their own. To cut the model, export its cameras too."
            )
        return found

    def _take_cameras(self, pictures: Pictures) -> list[Offer]:
        """Return the solves, with the one that is taken first."""
        exports = find_exports(self._files)
        offers, broken = read_offers(self._root, exports, self._files, pictures.photos)
        recognised = {file for export in exports for file in export.files}
        self._reasons |= dict.fromkeys(recognised, "Another solve was taken.")
        for export, fault in broken.items():
            self._reasons |= dict.fromkeys(export.files, f"{fault.cause} {fault.mend}")
        faults = [
            *broken.values(),
            *find_unreadable([f for f in self._files if f not in recognised]),
        ]
        self._report(faults)
        if not offers:
            self.found.format = exports[0].format.name if exports else None
            self.camera_problem = next(iter(faults), None) or self._advice(*PROJECT_SUFFIXES)
        if wanted := self._choice.cameras:
            offers.sort(key=lambda offer: not offer.answers_to(wanted, self._root))
            if not (offers and offers[0].answers_to(wanted, self._root)):
                self.camera_problem = self._not_on_offer(wanted, "solve", [o.name for o in offers])
        if not offers:
            return []
        taken, found = offers[0], self.found
        found.camera_files = [offer.name for offer in offers]
        found.format, found.camera_count = taken.export.format.name, len(taken.solve.shots)
        self._report(taken.solve.faults)
        bad = {fault.file for fault in taken.solve.faults}
        found.camera_sources = [
            f for f in taken.export.files + taken.solve.extra_files if f not in bad
        ]
        found.warnings += taken.solve.warnings
        if not wanted:
            self._say_which("solve", found.camera_files, "camera")
        return offers

    def _take_photos(self, pictures: Pictures, offer: Offer | None) -> None:
        found, candidates = self.found, pictures.photos
        self._report(pictures.faults)
        self._reasons |= pictures.others
        self._reasons |= dict.fromkeys(pictures.masks, "This mask belongs to none of the photos.")
        reason = "This picture lies apart from the photos, or is a copy of one."
        self._reasons |= dict.fromkeys((photo.path for photo in candidates), reason)
        if not candidates:
            self._photo_problem = (
                next(iter(pictures.faults), None)
                or self._advice(*RAW_SUFFIXES, *ARCHIVE_SUFFIXES)
                or self._lack("no photos", "Add the photos that the model was made from.")
            )
            return
        views = offer.binding.views if offer else []
        if offer and views:
            photos = renamed(photo_set([v.photo for v in views], offer.binding.listed, candidates))
        else:
            photos = renamed(photo_set_alone(candidates))
        found.photos = list(photos.values())
        found.views = [replace(view, photo=photos[view.photo]) for view in views]
        found.masks = pair_masks(found.photos, pictures.masks, self._root)
        if offer and views:
            posed = {view.photo for view in found.views}
            found.warnings += offer.binding.warnings
            if unposed := [photo.name for photo in found.photos if photo not in posed]:
                count = counted(len(unposed), "photo")
                found.warnings.append(f"There is no pose for {count}: {some(unposed)}.")
        elif offer:
            self._photo_problem = self._advice(*RAW_SUFFIXES) or _no_views(offer)
        elif len(photos) < FEWEST_PHOTOS:
            self._photo_problem = self._advice(*RAW_SUFFIXES) or self._lack(
                f"no camera file and only {counted(len(photos), 'photo')}",
                "Add photos from all round the object.",
            )

    def _take_geometry(self, offers: Sequence[Offer]) -> None:
        """Read the likeliest file that can be read, or only the chosen one."""
        found, wanted = self.found, self._choice.geometry
        # Each of several solves may have a model of its own beside it, in its own frame.
        near = offers[0].export.path if len(offers) > 1 else None
        files = {self._name(file): file for file in rank_geometry_files(self._files, near)}
        self._reasons |= dict.fromkeys(files.values(), "Another mesh or cloud was taken.")
        tried = [name for name in files if not wanted or comparable(name) == comparable(wanted)]
        if wanted and not tried:
            self.geometry_problem = self._not_on_offer(wanted, "mesh or cloud", list(files))
        for name in tried:
            file, companions = files.pop(name), Companions(self._root, self._files)
            try:
                found.geometry = read_geometry(file, companions)
            except InputError as fault:
                self._report([fault])
                self.geometry_problem = self.geometry_problem or fault
                continue
            self.geometry_problem = None
            found.geometry_files, found.geometry_sources = [name], [file, *companions.used]
            found.geometry_warnings = companions.warnings
            found.warnings += companions.warnings
            break
        found.geometry_files += files
        if not wanted:
            self._say_which("model", found.geometry_files, "geometry")

    def _place_geometry(self, offers: Sequence[Offer]) -> None:
        """Fall back on the sparse points, and list the frames that the geometry may be in."""
        found, offer = self.found, offers[0]
        if found.geometry is not None:
            vertices, file = found.geometry.vertices, found.geometry_sources[0]
            found.frames, used = known_frames(offer.solve, vertices, file, self._files)
            found.camera_sources += used
        elif sparse := sparse_points(offers):
            found.geometry, lender = sparse
            found.frames, found.geometry_sources = [AS_IT_IS], list(lender.export.files)
            if found.photos:
                found.warnings.append(
                    f"There is no mesh or cloud, so the sparse points of {lender.name} are used."
                )
        else:
            raise self._advice(*OTHER_MODEL_SUFFIXES) or self._lack(
                f"no mesh or point cloud, and its cameras ({offer.name}) come without points",
                "Export the model as PLY, OBJ, GLB, STL or LAS, and add it.",
            )
        if self._choice.transform:
            found.frames = [given_frame(self._choice.transform)]

    def _list_ignored(self) -> None:
        found = self.found
        used = {*found.camera_sources, *found.geometry_sources, *found.masks.values()}
        used.update(photo.path for photo in found.photos)
        for file in self._files:
            if file not in used:
                advice = export_advice(file)
                found.ignored[self._name(file)] = self._reasons.get(file) or (
                    f"{advice.cause} {advice.mend}"
                    if advice
                    else "Facetry has no use for this file."
                )

    def _warn_of_many_captures(self) -> None:
        if len(folders := list(split_captures(map(self._name, self._files)))) > 1:
            self.found.warnings.insert(
                0,
                f"This folder seems to hold {len(folders):,} captures ({some(folders)}), and is "
                "read as one. If they are different objects, give each folder on its own.",
            )

    def _report(self, faults: Sequence[InputError]) -> None:
        for fault in faults:
            self._reasons[Path(fault.file or "")] = f"{fault.cause} {fault.mend}"
            self.found.warnings.append(fault.describe(self._root))

    def _say_which(self, noun: str, names: Sequence[str], setting: str) -> None:
        if len(names) > 1:
            self.found.warnings.append(
                f"Of {counted(len(names), noun)}, {names[0]} was taken, and not {some(names[1:])}. "
                f"You can choose another as the {setting} file."
            )

    def _not_on_offer(self, wanted: str, noun: str, names: Sequence[str]) -> InputError:
        mend = f"Choose among {some(names)}." if names else "It has none."
        return InputError(f"This capture has no usable {noun} called “{wanted}”.", mend=mend)

    def _advice(self, *suffixes: str) -> InputError | None:
        return next((export_advice(f) for f in self._files if f.suffix.lower() in suffixes), None)

    def _lack(self, what: str, mend: str) -> InputError:
        return InputError(f"This capture has {what}.", file=self._root, mend=mend)

    def _name(self, file: Path) -> str:
        return file.relative_to(self._root).as_posix()


def _no_views(offer: Offer) -> InputError:
    names = some([base_name(shot.name) for shot in offer.solve.shots])
    notes = " ".join(
        offer.solve.warnings + offer.binding.warnings[-1:] * bool(offer.binding.listed)
    )
    return InputError(
        f"None of the photos fits this camera file, which names {names}. {notes}".strip(),
        file=offer.export.path,
        mend="Add the photos that were solved, under the names that they had then.",
    )
