"""Isolation with no camera file: solve the poses, isolate the sparse cloud, mask every photo."""

import shutil
from collections.abc import Callable
from dataclasses import replace

from pipelines.capture.capture import Capture
from pipelines.capture.solve import MODEL_FOLDER, solve_poses, solved_capture
from pipelines.core.job import Order, Outcome
from pipelines.files.photos import Photo
from pipelines.isolate.photos_alone_unaligned import mask_unaligned
from pipelines.isolate.spec import IsolateSettings
from pipelines.networks.loading import Network

# With a larger share of the photos unaligned, too many masks are guesses.
_MOST_UNALIGNED = 0.1
_NAMES_IN_A_WARNING = 5


def isolate_photos(
    photos: list[Photo],
    order: Order,
    settings: IsolateSettings,
    isolate: Callable[[Capture, Order, IsolateSettings], Outcome],
) -> Outcome:
    """`isolate` is the job on a capture in memory."""
    progress, network = order.progress, Network(order.progress)
    if not settings.model:
        network.prepare()  # Missing weights should stop the job before the slow part, not after it.
    if order.parent:
        capture = solved_capture(photos, order.parent)
        shutil.copytree(order.parent / MODEL_FOLDER, order.out / MODEL_FOLDER)
    else:
        solve_poses(photos, order.out, progress)
        capture = solved_capture(photos, order.out)
    # A sparse cloud has no outline to draw masks from.
    outcome = isolate(capture, order, settings.model_copy(update={"refine_masks": True}))

    aligned = {view.photo for view in capture.views}
    unaligned = [photo for photo in photos if photo not in aligned]
    facts = outcome.facts | {"unaligned_photos": [photo.name for photo in unaligned]}
    if unaligned and not settings.model:  # A trained model masks every photo by itself.
        with progress.stage("Masking the photos that did not align"):
            mask_unaligned(photos, aligned, order.out / "masks", network.segmenter(), progress)
        progress.warn(warning := _warning(unaligned, len(photos)))
        if len(unaligned) > _MOST_UNALIGNED * len(photos):
            facts |= {"needs_look": True, "doubts": [warning, *facts["doubts"]]}
    return replace(outcome, facts=facts)


def _warning(unaligned: list[Photo], total: int) -> str:
    names = ", ".join(photo.name for photo in unaligned[:_NAMES_IN_A_WARNING])
    more = len(unaligned) - _NAMES_IN_A_WARNING
    return (
        f"{len(unaligned)} of {total} photos did not align, so their masks are less certain: "
        f"{names}{f' and {more} more' if more > 0 else ''}."
    )
