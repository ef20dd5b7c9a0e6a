"""The isolation job: a capture's folder in, the object's labels, geometry and masks out."""

from dataclasses import replace
from pathlib import Path

from pipelines.capture.capture import Capture
from pipelines.capture.inventory import inspect_capture
from pipelines.core.errors import InputError
from pipelines.core.job import Order, Outcome
from pipelines.core.result import read_result
from pipelines.files.masks import find_masks
from pipelines.isolate.evidence_file import read_evidence, write_evidence
from pipelines.isolate.method import decide, gather
from pipelines.isolate.outputs import facts, write_masks, write_object
from pipelines.isolate.photos_alone import isolate_photos
from pipelines.isolate.spec import IsolateSettings
from pipelines.networks.loading import Network
from pipelines.projection.alignment import Fit, align, measure_fit, trusted


def run(order: Order, settings: IsolateSettings) -> Outcome:
    with order.progress.stage("Reading the capture"):
        found = inspect_capture(order.source, settings)
        found.check(order.progress)
    if found.photos_alone:
        return isolate_photos(found.photos, order, settings, isolate)
    capture = found.capture()
    if not settings.check_poses:
        return isolate(trusted(capture), order, settings)
    with order.progress.stage("Checking the poses"):
        fit = measure_fit(capture.views, capture.geometry, capture.frames)
    outcome = isolate(align(capture, order.progress, fit), order, settings, _pose_doubt(fit))
    poses = {"verdict": fit.verdict, "agreement": fit.agreement, "frame": fit.frame.name}
    return replace(outcome, facts=outcome.facts | {"poses": poses})


def isolate(
    capture: Capture, order: Order, settings: IsolateSettings, pose_doubt: float = 0.0
) -> Outcome:
    """Isolate a capture that is already in memory, and write the outputs into `order.out`."""
    progress, network = order.progress, Network(order.progress)
    masks: dict[str, Path] = {}
    if order.parent:
        site, evidence = read_evidence(order.parent, capture)
        network.weights.update(read_result(order.parent)["weights"])
    else:
        masks = _own_masks(settings.masks, capture)
        site, evidence = gather(capture, settings, masks, network, progress)
    isolation = decide(site, evidence, settings, progress, pose_doubt)
    with progress.stage("Saving the object"):
        write_object(order.out, capture, isolation)
        write_evidence(order.out, capture, site, evidence)
    refiner = network.segmenter() if settings.refine_masks else None
    with progress.stage("Making the photo masks"):
        write_masks(order.out, capture, isolation, refiner, progress)
    for doubt in isolation.assessment.doubts:
        progress.log(doubt)
    return Outcome([*capture.files, *masks.values()], facts(isolation), network.weights)


def _pose_doubt(fit: Fit) -> float:
    """Noisy poses rarely spoil a cut. A model that may have been moved always needs a look."""
    return 1.2 if fit.may_be_moved else 0.9 * (fit.verdict == "loose")


def _own_masks(folder: Path | None, capture: Capture) -> dict[str, Path]:
    if folder is None:
        return {}
    masks = find_masks(folder, capture.photos)
    posed = {view.photo.name for view in capture.views}
    if not posed & masks.keys():
        raise InputError(
            "No mask here is named after one of the posed photos.",
            file=folder,
            mend="Name each mask like its photo, as IMG_1.png for IMG_1.jpg.",
        )
    return {name: path for name, path in masks.items() if name in posed}
