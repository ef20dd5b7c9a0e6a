"""The fragment job: photos or videos in; outlines, sizes and the passing curve out."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import PurePosixPath

import numpy as np

from pipelines.capture.wording import counted, some
from pipelines.core.errors import InputError
from pipelines.core.job import Order, Outcome
from pipelines.core.progress import Progress
from pipelines.exchange.label_set import LabelSet
from pipelines.files.masks import mask_names
from pipelines.files.photos import Photo
from pipelines.files.videos import frame_origin
from pipelines.fragments.finding import Finder, load_finder
from pipelines.fragments.footage import open_footage, time_taken
from pipelines.fragments.given import given_outlines, read_given
from pipelines.fragments.lumps import Lumps
from pipelines.fragments.method import Sized, plane_for, size_photo
from pipelines.fragments.outputs import packed, write_instances, write_sizes
from pipelines.fragments.plane import FARTHEST
from pipelines.fragments.records import PhotoSizes, Sizes
from pipelines.fragments.spec import FragmentsSettings, Sizing
from pipelines.fragments.summary import summarise
from pipelines.reporting.document import legible


def run(order: Order, settings: FragmentsSettings) -> Outcome:
    progress, out = order.progress, order.out
    with progress.stage("Reading the photos"):
        footage = open_footage(order.source, settings.rate, out, progress)
        photos, overlays = footage.photos, _overlay_names(footage.photos)
        scale = _check_scale(photos, settings, progress)
        given = read_given(settings.labels, photos, progress) if settings.labels else LabelSet(())
    is_all_given = len(given.photos) == len(photos)
    finder = None if is_all_given else load_finder(settings.method, settings.model, progress)
    method = finder.method if finder else "labels"
    photos, outlines, lumps = [], [], []
    with progress.stage("Outlining and measuring the lumps"):
        for photo, sized in _size_each(footage.photos, finder, given, settings, progress):
            (out / overlays[photo]).parent.mkdir(parents=True, exist_ok=True)
            (out / overlays[photo]).write_bytes(sized.overlay)
            photos.append(photo)
            outlines.append(packed(sized.outlined))
            lumps.append(sized.lumps)
    with progress.stage("Saving the outlines and the sizes"):
        pooled = summarise(lumps, settings)
        sieves = [step.sieve for step in pooled.passing]
        described = [
            _describe(photo, overlays[photo], own, summarise([own], settings, sieves))
            for photo, own in zip(photos, lumps, strict=True)
        ]
        write_instances(out, photos, outlines)
        write_sizes(out, pooled, described, lumps)
    _remark(pooled, described, progress)
    if settings.report:
        from pipelines.fragments.report import size_report
        from pipelines.reporting.files import write_report

        with progress.stage("Writing the report"):
            title, warnings = order.source.resolve().name, progress.warnings
            write_report(out, size_report(title, out, settings, method, pooled, warnings))
    facts = {
        "method": method,
        "unit": settings.unit,
        "mm_per_px": scale,
        "photos": len(photos),
        "labelled_photos": sorted(given.photos),
        "sizes": pooled.model_dump(mode="json"),
    }
    inputs = [*footage.files, *given.files, *filter(None, [settings.model])]
    return Outcome(inputs, facts, finder.weights if finder else {})


def _size_each(
    photos: Sequence[Photo],
    finder: Finder | None,
    given: LabelSet,
    sizing: Sizing,
    progress: Progress,
) -> Iterator[tuple[Photo, Sized]]:
    """A photo whose pixels turn out to be damaged costs nothing but itself."""
    faults = 0
    for photo in progress.each(photos):
        try:
            yield photo, size_photo(photo, partial(_outline, finder, given, photo), sizing)
        except InputError as error:
            faults += 1
            if error.file != photo.path or faults == len(photos):
                raise
            progress.warn(f"{photo.name} was left out. {error.cause}")


def _outline(
    finder: Finder | None, given: LabelSet, photo: Photo, picture: np.ndarray
) -> np.ndarray:
    if finder and photo.name not in given.photos:
        return finder.find(picture)
    return given_outlines(given, photo)


def _overlay_names(photos: Sequence[Photo]) -> dict[Photo, str]:
    names = mask_names(legible(photo.name) for photo in photos)
    return {
        photo: str(PurePosixPath("overlays", names[legible(photo.name)]).with_suffix(".jpg"))
        for photo in photos
    }


def _check_scale(photos: Sequence[Photo], sizing: Sizing, progress: Progress) -> float | None:
    """Refuse photos that it does not fit, before the wait. Returns the one size of all pixels."""
    one_of_each = {photo.upright_size: photo for photo in photos}
    if len(one_of_each) > 1 and not sizing.photo_size and (sizing.unit == "mm" or sizing.region):
        progress.warn("The photos differ in size, yet all were given the same scale and region.")
    scales, reaches_horizon = set(), False
    for photo in one_of_each.values():
        plane = plane_for(photo, sizing)
        scales.add(plane.plain_scale)
        reaches_horizon |= plane.reaches_horizon
    if reaches_horizon:
        progress.warn(f"What is over {FARTHEST} times as far as the four points was left out.")
    return scales.pop() if sizing.unit == "mm" and len(scales) == 1 else None


def _describe(photo: Photo, overlay: str, lumps: Lumps, sizes: Sizes) -> PhotoSizes:
    origin, (width, height) = frame_origin(photo.name), photo.upright_size
    return PhotoSizes(
        photo=legible(photo.name),
        width=width,
        height=height,
        taken=time_taken(photo),
        seconds=origin[1] if origin else None,
        overlay=overlay,
        sizes=sizes,
        oversize=lumps.records(sizes.oversize),
    )


def _remark(pooled: Sizes, photos: Sequence[PhotoSizes], progress: Progress) -> None:
    if not pooled.lumps:
        progress.warn("No lump was found.")
    elif 2 * pooled.cut > pooled.lumps:
        progress.warn("Most lumps are cut by the edge, so the curve is unsure. Show a wider view.")
    progress.log(pooled.in_words())
    if flagged := [photo.photo for photo in photos if photo.oversize]:
        progress.log(f"{counted(pooled.oversize, 'oversize lump')}, in {some(flagged)}.")
