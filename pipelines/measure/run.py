"""The measuring job: a photo and a spec in; lengths with their intervals, and pictures out."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pipelines.capture.photo_sets import inspect_photos
from pipelines.capture.wording import some
from pipelines.core.errors import InputError
from pipelines.core.job import Order, Outcome
from pipelines.core.progress import Progress
from pipelines.files.photos import Photo
from pipelines.measure import outputs
from pipelines.measure.depth import method as depth_reference
from pipelines.measure.depth.maps import read_depth
from pipelines.measure.finding import place_references
from pipelines.measure.geometry import method as geometry
from pipelines.measure.geometry.charting import Chart, charts_of
from pipelines.measure.geometry.lines import find_lines
from pipelines.measure.markup import Markup, read_markup
from pipelines.measure.optics import Optics, read_optics
from pipelines.measure.spec import MeasureSettings
from pipelines.measure.upright import Upright


@dataclass(frozen=True)
class Measured:
    readings: outputs.Readings
    facts: dict[str, Any]
    charts: list[Chart] = field(default_factory=list)
    without_k: dict[str, float] = field(default_factory=dict)
    weights: dict[str, str] = field(default_factory=dict)


def run(order: Order, settings: MeasureSettings) -> Outcome:
    progress, markup = order.progress, read_markup(settings.spec)
    with progress.stage("Reading the photo"):
        file = _choose_photo(order.source, settings.photo)
        photo = Upright.read(file)
    try:
        markup.check_within(*file.upright_size)
        if not (markup.references or settings.k):
            raise geometry.NoScaleError
        markup = place_references(markup, photo, settings.model, progress)
        method = _by_depth if settings.uses_depth else _by_geometry
        measured = method(photo, markup, read_optics(file, markup), settings, progress)
    except InputError as error:
        error.file = error.file or settings.spec
        raise
    with progress.stage("Drawing the pictures"):
        rectified = _write_files(order.out, photo, markup, measured)
    for mark in markup.wanted:
        progress.log(f"{mark.name}: {measured.readings[mark.name].text(markup.unit, mark.is_area)}")
    lengths = outputs.describe(markup.segments, measured.readings)
    for name, value in measured.without_k.items():
        lengths[name]["without_k"] = value
    facts = {
        "photo": file.name,
        "unit": markup.unit,
        "lengths": lengths,
        "areas": outputs.describe(markup.areas, measured.readings),
        "references": [r.model_dump(exclude_defaults=True) for r in markup.references],
        "rectified": rectified,
    }
    inputs = filter(None, [file.path, settings.spec, settings.depth, settings.model])
    return Outcome(list(inputs), measured.facts | facts, measured.weights)


def _by_geometry(
    photo: Upright, markup: Markup, optics: Optics, _: MeasureSettings, progress: Progress
) -> Measured:
    with progress.stage("Finding the lines"):
        lines = find_lines(photo)
    with progress.stage("Solving the planes"):
        solution = geometry.solve(markup, optics, lines)
        readings = {mark.name: solution.measure(mark) for mark in markup.wanted}
    for warning in solution.warnings:
        progress.warn(warning)
    facts = {"method": "auto", "plane_source": solution.source, "camera": solution.camera_facts()}
    return Measured(readings, facts, charts_of(solution, (photo.width, photo.height)))


def _by_depth(
    photo: Upright, markup: Markup, optics: Optics, settings: MeasureSettings, progress: Progress
) -> Measured:
    if settings.depth:
        depth = read_depth(settings.depth, settings.depth_kind == "inverse", photo)
    else:
        from pipelines.measure.depth.network import estimate_depth

        depth = estimate_depth(photo, settings.depth_model, settings.depth_weights, progress)
    with progress.stage("Measuring"):
        solution = depth_reference.solve(markup, optics, depth, settings)
        readings = {mark.name: solution.measure(mark) for mark in markup.wanted}
        without_k = {mark.name: solution.without_k(mark) for mark in markup.segments}
    if on_edges := solution.points_on_edges():
        progress.warn(f"The depth jumps at an end of {some(on_edges)}. Move it a little inwards.")
    if depth.is_inverse and settings.k:
        progress.warn("Relative depth has its own scale in each photo, so k carries over roughly.")
    facts = {"method": "depth-reference", "k": solution.k, "depth_shift": solution.shift}
    facts["camera"] = solution.camera_facts()
    return Measured(readings, facts, without_k=without_k, weights=depth.weights)


def _choose_photo(source: Path, chosen: Path | None) -> Photo:
    found = inspect_photos(source)
    if chosen:
        own = (photo for photo in found.photos if photo.path == found.root / chosen)
        return next(own, None) or _choose_photo(found.root / chosen, None)
    if len(found.photos) > 1:
        raise InputError("This holds several photos.", file=source, mend="Name one as “photo”.")
    if not found.photos:
        raise found.lack
    return found.photos[0]


def _write_files(out: Path, photo: Upright, markup: Markup, measured: Measured) -> dict[str, Any]:
    """Returns each plane's picture, with the length that a pixel of it covers."""
    rectified = {}
    with ThreadPoolExecutor(1) as pool:
        marked = pool.submit(
            outputs.measured_png, photo, markup, measured.readings, measured.charts
        )
        for number, chart in enumerate(measured.charts, 1):
            file = "rectified.jpg" if number == 1 else f"rectified-{number}.jpg"
            picture, pitch = outputs.rectified_jpeg(photo, chart)
            (out / file).write_bytes(picture)
            rectified[chart.name] = {"file": file, "pixel_size": pitch}
    (out / "measured.png").write_bytes(marked.result())
    (out / "lengths.csv").write_bytes(outputs.lengths_csv(markup, measured.readings))
    return rectified
