"""The isolation job: a capture's folder in, the object's labels, geometry and masks out."""

from dataclasses import replace
from pathlib import Path

from pipelines.capture.capture import Capture
from pipelines.capture.inventory import inspect_capture
from pipelines.core.card import read_card
from pipelines.core.errors import InputError
from pipelines.core.job import Order, Outcome
from pipelines.core.result import read_result
from pipelines.files.masks import find_masks
from pipelines.isolate.evidence_file import read_evidence, write_evidence
from pipelines.isolate.maskrcnn_onecut.method import isolate_by_model
from pipelines.isolate.method import decide, gather
from pipelines.isolate.outputs import facts, write_masks, write_object
from pipelines.isolate.own_labels import isolate_by_labels
from pipelines.isolate.photos_alone import isolate_photos
from pipelines.isolate.spec import ISOLATE, NOT_MENDABLE, IsolateSettings
from pipelines.networks.loading import Network
from pipelines.projection.alignment import Fit, align, measure_fit, trusted


def run(order: Order, settings: IsolateSettings) -> Outcome:
    _check_before_the_wait(order, settings)
    with order.progress.stage("Reading the capture"):
        found = inspect_capture(order.source, settings)
        found.check(order.progress)
    if found.photos_alone and settings.labels:
        raise InputError(
            "Labels need the model that they were made for, and its cameras.",
            file=order.source,
            mend="Add the camera file to the capture.",
        )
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
    if settings.labels:
        return isolate_by_labels(capture, order, settings.labels, settings.refine_masks)
    if settings.model:
        return isolate_by_model(capture, order, settings.model, settings.guards, pose_doubt)
    return _isolate_automatically(capture, order, settings, pose_doubt)


def _isolate_automatically(
    capture: Capture, order: Order, settings: IsolateSettings, pose_doubt: float
) -> Outcome:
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
        uncertainty = site.proxy.to_full(isolation.assessment.uncertainty)
        write_object(order.out, capture, isolation.labels, uncertainty)
        write_evidence(order.out, capture, site, evidence)
    refiner = network.segmenter() if settings.refine_masks else None
    with progress.stage("Making the photo masks"):
        write_masks(order.out, capture, site.views, isolation.silhouettes(), refiner, progress)
    for doubt in isolation.assessment.doubts:
        progress.log(doubt)
    told = facts(isolation.labels, isolation.assessment, isolation.up, mendable=True)
    return Outcome([*capture.files, *masks.values()], told, network.weights)


def _check_before_the_wait(order: Order, settings: IsolateSettings) -> None:
    if settings.model:
        read_card(settings.model, ISOLATE.name)
    if order.parent and not read_result(order.parent).get("mendable", True):
        raise InputError(NOT_MENDABLE, file=order.parent)
    if order.parent and (settings.model or settings.labels):
        raise InputError("A model or labels make a result afresh.", mend="Leave out --from.")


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
