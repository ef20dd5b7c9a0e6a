"""The export job: a capture and a result of isolating it in, a model or masks out."""

from pipelines.core.job import Order, Outcome
from pipelines.export.capping import close_cut
from pipelines.export.isolated import Isolated
from pipelines.export.photo_masks import write_photo_masks
from pipelines.export.real_size import at_real_size
from pipelines.export.spec import ExportSettings
from pipelines.files.geometry_io import write_geometry

# The background's outer edge may touch the cut, and is no opening.
_LEAST_CUT_SHARE = {"object": 0.0, "background": 0.5}


def run(order: Order, settings: ExportSettings) -> Outcome:
    assert order.parent
    with order.progress.stage("Reading the capture"):
        isolated = Isolated(order.source, order.parent)
    if settings.masks is None:
        return _export_model(isolated, order, settings)
    if settings.format or settings.close_cut:
        order.progress.warn("Only the masks were written. Export again without them for the model.")
    with order.progress.stage("Writing the masks"):
        masks = isolated.masks(order.progress)
        inverted = settings.part == "background"
        write_photo_masks(order.out, masks, settings.masks, inverted, order.progress)
    return Outcome(isolated.inputs, {"masks": len(masks)})


def _export_model(isolated: Isolated, order: Order, settings: ExportSettings) -> Outcome:
    progress = order.progress
    geometry, is_object = isolated.labelled_geometry(progress)
    keep = is_object if settings.part == "object" else ~is_object
    part = geometry.select(keep)
    if not part.element_count:
        progress.warn(f"The {settings.part} is empty.")
    if settings.close_cut and geometry.faces is None:
        progress.warn("A point cloud has no cut to close.")
    elif settings.close_cut:
        with progress.stage("Closing the cut"):
            part = close_cut(geometry, keep, _LEAST_CUT_SHARE[settings.part])
        if part.element_count == keep.sum():
            progress.warn("The cut left no opening to close. Holes in the scan itself stay open.")
    suffix = f".{settings.format}" if settings.format else isolated.suffix
    part, unit = at_real_size(part, settings, suffix, progress)
    with progress.stage(f"Writing the {settings.part}"):
        write_geometry(order.out / f"{settings.part}{suffix}", part)
    facts = {"kept": int(keep.sum()), "elements": part.element_count, "unit": unit}
    return Outcome(isolated.inputs, facts)
