"""Labelling a canvas from masks or from a network, by either method."""

import pkgutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pipelines.capture.camera import Camera
from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.exchange.label_set import LabelSet, resized
from pipelines.files.labels import BACKGROUND, UNSURE
from pipelines.files.photos import Photo
from pipelines.parts.deeplab.transfer import label_points
from pipelines.projection.canvas import Canvas
from pipelines.projection.given import Given
from pipelines.projection.lifting import Lifting, lift
from pipelines.projection.sightings import sighting_of
from pipelines.projection.threads import in_threads
from pipelines.projection.visibility import reduced

# The size at which the published method sees photos.
_PUBLISHED_SIDE = 1024


@dataclass(frozen=True, eq=False)
class Labelling:
    canvas: Canvas
    lifting: Lifting
    surface: np.ndarray  # the class of each element of the full model
    classes: tuple[str, ...]  # names by value


def from_masks(canvas: Canvas, masks: LabelSet, method: str, progress: Progress) -> Labelling:
    if method == "auto":
        given = Given(canvas, masks, progress)
        lifting = given.lift()
        full = given.to_full(lifting)
    else:
        views = [view for view in canvas.site.views if view.photo.name in masks.photos]
        pictures = (
            (view.camera, _one_hot(masks, view.photo.name, view.camera))
            for view in progress.each(views)
        )
        lifting = _as_published(canvas, pictures)
        full = canvas.to_full(lifting.labels)
    return Labelling(canvas, lifting, full, masks.classes)


def from_model(canvas: Canvas, model: Path, method: str, progress: Progress) -> Labelling:
    # By name, so that a run from masks never imports torch.
    network = pkgutil.resolve_name("pipelines.parts.deeplab.predict:PartNetwork").load(model)
    predict: Callable[[Photo], np.ndarray] = network.probabilities
    pictures = ((view.camera, predict(view.photo)) for view in progress.each(canvas.site.views))
    if method == "auto":
        lifting = lift(canvas, in_threads(lambda pair: sighting_of(canvas, *pair), pictures))
    else:
        lifting = _as_published(canvas, pictures)
    return Labelling(canvas, lifting, canvas.to_full(lifting.labels), tuple(network.classes))


def _as_published(canvas: Canvas, pictures: Iterable[tuple[Camera, np.ndarray]]) -> Lifting:
    """The method has no measure of doubt, so only its borders are called uncertain."""
    labels = label_points(canvas.surface.centres, pictures)
    if (labels == BACKGROUND).all():
        raise InputError("No photo shows any class on the model.", mend="Label some photos.")
    border = canvas.surface.graph.border(labels).astype(np.float32)
    return Lifting(labels, border, 1 - border, claimed=np.zeros_like(border))


def _one_hot(masks: LabelSet, name: str, camera: Camera) -> np.ndarray:
    lens = reduced(camera, _PUBLISHED_SIDE).lens
    classes = resized(masks.photos[name], (lens.width, lens.height)).classes
    return np.eye(UNSURE + 1, len(masks.classes), dtype=np.float32)[classes]
