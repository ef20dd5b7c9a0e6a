"""The spreading job: some labels in; a mask for every other photo, and surface labels, out."""

from dataclasses import replace
from typing import Any

from pipelines.annotate.spec import SpreadSettings
from pipelines.annotate.spreading import lift_with_scouts
from pipelines.annotate.tracing import Proposal, Proposer
from pipelines.capture.capture import Capture
from pipelines.capture.inventory import open_capture
from pipelines.core.job import Order, Outcome
from pipelines.exchange.label_set import LabelSet, LazyLabels
from pipelines.exchange.writing import write_labels
from pipelines.files.labels import Labels
from pipelines.networks.loading import Network
from pipelines.projection.canvas import study
from pipelines.projection.given import Given, read_given


def run(order: Order, settings: SpreadSettings) -> Outcome:
    progress, network = order.progress, Network(order.progress)
    with progress.stage("Reading the capture"):
        capture = open_capture(order.source, settings, progress)
    labels = read_given(settings.labels, capture, progress, settings.classes)
    is_refining = settings.refine_masks and any(
        view.photo.name not in labels.photos for view in capture.views
    )
    if is_refining:
        network.prepare()
    canvas = study(capture, settings.check_poses, progress)
    with progress.stage("Labelling the surface"):
        given = Given(canvas, labels, progress)
        lifting = given.lift()
    proposer = Proposer(canvas, network.segmenter() if is_refining else None)
    if is_refining:
        with progress.stage("Looking at the other sides"):
            lifting = lift_with_scouts(given, lifting, proposer)
    with progress.stage("Proposing the masks"):
        views = [view for view in canvas.site.views if view.photo.name not in labels.photos]
        made = proposer.propose(lifting, views)
        proposals = [next(made) for _ in progress.each(views)]
    with progress.stage("Saving the labels"):
        masks = LazyLabels({each.view.photo.name: each.runs.expand for each in proposals})
        spread = replace(labels, photos=masks, surface=Labels(given.to_full(lifting)))
        write_labels(order.out, spread, settings.format, progress)
    return Outcome(
        [*capture.files, *labels.files], _facts(capture, labels, proposals), network.weights
    )


def _facts(capture: Capture, labels: LabelSet, proposals: list[Proposal]) -> dict[str, Any]:
    # A photo without a pose gets no proposal, so it needs a person most.
    doubts = {photo.name: 1.0 for photo in capture.photos if photo.name not in labels.photos}
    doubts |= {each.view.photo.name: round(each.doubt, 3) for each in proposals}
    return {
        "classes": labels.classes,
        "labelled_photos": sorted(labels.photos),
        "doubts": dict(sorted(doubts.items(), key=lambda doubt: -doubt[1])),
    }
