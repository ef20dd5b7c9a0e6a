"""A whole result from labels that the user already has."""

from pathlib import Path

import numpy as np

from pipelines.capture.capture import Capture
from pipelines.core.errors import InputError
from pipelines.core.job import Order, Outcome
from pipelines.exchange.reading import read_labels
from pipelines.files.labels import BACKGROUND, UNSURE
from pipelines.isolate.confidence import Assessment
from pipelines.isolate.nearest import fill_from_nearest, nearest
from pipelines.isolate.outputs import facts, write_masks, write_object
from pipelines.networks.loading import Network
from pipelines.projection.framing import up_direction
from pipelines.projection.silhouettes import Silhouettes
from pipelines.projection.site import Frame, Site
from pipelines.projection.survey import survey


def isolate_by_labels(capture: Capture, order: Order, path: Path, refine_masks: bool) -> Outcome:
    progress, network = order.progress, Network(order.progress)
    with progress.stage("Reading your labels"):
        classes, files = _read(path, capture, order)
        is_unsure = classes == UNSURE
        labels = fill_from_nearest(capture.geometry.element_centres(), classes > 0, ~is_unsure)
    with progress.stage("Saving the object"):
        write_object(order.out, capture, labels, is_unsure)
    refiner = network.segmenter() if refine_masks else None
    with progress.stage("Making the photo masks"):
        site = Site.of(capture, Frame.of(capture))
        silhouettes = Silhouettes(site.scene, survey(site).surface, _on_proxy(site, labels))
        write_masks(order.out, capture, site.views, silhouettes, refiner, progress)
    as_given = Assessment(confidence=1.0, doubts=[], disagreeing=[], uncertainty=is_unsure)
    told = facts(labels, as_given, up_direction(capture.views), mendable=False)
    return Outcome([*capture.files, *files], told, network.weights)


def _read(path: Path, capture: Capture, order: Order) -> tuple[np.ndarray, list[Path]]:
    """The class of each face or point, and the files that said so."""
    given = read_labels(path, capture.photos)
    if given.surface is None:
        raise InputError(
            "There are no labels of faces or points here.",
            file=path,
            mend="Give labels.npy or a labelled PLY. Photo masks go to --masks.",
        )
    given.check_surface(capture.geometry.element_count)
    classes = given.surface.classes
    if np.isin(classes, (BACKGROUND, UNSURE)).all():
        raise InputError("Nothing is labelled as object.", file=path, mend="Label the object.")
    for warning in given.warnings:
        order.progress.warn(warning)
    return classes, list(given.files)


def _on_proxy(site: Site, labels: np.ndarray) -> np.ndarray:
    """Each proxy element takes the label of the full element nearest to it."""
    if site.proxy.stand_ins is None:
        return labels
    return labels[nearest(site.geometry.element_centres(), site.proxy.geometry.element_centres())]
