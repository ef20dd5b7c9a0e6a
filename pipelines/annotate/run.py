"""The spreading job: some labels in; a mask for every other photo, and surface labels, out."""

from dataclasses import replace

import numpy as np

from pipelines.annotate.spec import SpreadSettings
from pipelines.annotate.spreading import lift_with_scouts, read_painting
from pipelines.annotate.tracing import propose
from pipelines.core.job import Order, Outcome
from pipelines.exchange.label_set import LazyLabels
from pipelines.exchange.writing import write_labels
from pipelines.files.labels import UNSURE, Labels
from pipelines.networks.loading import Network
from pipelines.projection.alignment import open_aligned
from pipelines.projection.canvas import Canvas
from pipelines.projection.given import read_given, sightings_of
from pipelines.projection.lifting import lift


def run(order: Order, settings: SpreadSettings) -> Outcome:
    progress, network = order.progress, Network(order.progress)
    capture = open_aligned(order.source, settings, progress)
    given = read_given(settings.labels, capture, progress, settings.classes)
    is_refining = settings.refine_masks and any(
        view.photo.name not in given.photos for view in capture.views
    )
    if is_refining:
        network.prepare()
    with progress.stage("Studying the model"):
        canvas = Canvas.of(capture)
    with progress.stage("Reading the labels"):
        sightings = list(sightings_of(canvas, given, progress))
        painting = (
            read_painting(canvas, given.surface.classes, sightings) if given.surface else None
        )
        painted = None if painting is None else canvas.from_full(painting)
    with progress.stage("Labelling the surface"):
        lifting = lift(canvas, sightings, painted)
    segmenter = network.segmenter() if is_refining else None
    if segmenter:
        with progress.stage("Looking at the other sides"):
            lifting = lift_with_scouts(
                canvas, lifting, sightings, painted, given.photos, segmenter, progress
            )
    with progress.stage("Proposing the masks"):
        views = [view for view in canvas.site.views if view.photo.name not in given.photos]
        made = propose(canvas, lifting, views, segmenter)
        proposals = [next(made) for _ in progress.each(views)]
    with progress.stage("Saving the labels"):
        surface = canvas.to_full(lifting.labels)
        if painting is not None:
            surface = np.where(painting == UNSURE, surface, painting)
        masks = LazyLabels({each.view.photo.name: each.runs.expand for each in proposals})
        spread = replace(given, photos=masks, surface=Labels(surface))
        write_labels(order.out, spread, settings.format, progress)
    # A photo without a pose gets no proposal, so it needs a person most.
    doubts = {photo.name: 1.0 for photo in capture.photos if photo.name not in given.photos}
    doubts |= {each.view.photo.name: round(each.doubt, 3) for each in proposals}
    facts = {
        "classes": given.classes,
        "labelled_photos": sorted(given.photos),
        "doubts": dict(sorted(doubts.items(), key=lambda doubt: -doubt[1])),
    }
    return Outcome([*capture.files, *given.files], facts, network.weights)
