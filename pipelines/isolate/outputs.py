"""An isolation as files and facts."""

from pathlib import Path
from typing import Any

import numpy as np

from pipelines.capture.capture import Capture, View
from pipelines.core.progress import Progress
from pipelines.files.geometry_io import write_geometry
from pipelines.files.masks import mask_names, write_mask
from pipelines.isolate.confidence import Assessment
from pipelines.networks.prompts import Segmenter
from pipelines.projection.refine import refined_masks
from pipelines.projection.silhouettes import Silhouettes
from pipelines.projection.threads import in_threads


def write_object(
    folder: Path, capture: Capture, labels: np.ndarray, uncertainty: np.ndarray
) -> None:
    """`labels` (N,) bool, and their `uncertainty` (N,) from 0 to 1."""
    np.save(folder / "labels.npy", labels.astype(np.uint8))
    np.save(folder / "uncertainty.npy", np.rint(255 * uncertainty).astype(np.uint8))
    kept = capture.geometry.select(labels)
    write_geometry(folder / f"object{capture.geometry_suffix}", kept)


def write_masks(
    folder: Path,
    capture: Capture,
    views: list[View],
    silhouettes: Silhouettes,
    refiner: Segmenter | None,
    progress: Progress,
) -> None:
    """One mask for each posed photo: the object's silhouette, or the `refiner`'s tracing of it."""
    names = mask_names(photo.name for photo in capture.photos)
    traced = refined_masks(refiner, silhouettes, views) if refiner else [None] * len(views)

    def write(job: tuple[View, np.ndarray | None]) -> None:
        view, mask = job
        path = folder / "masks" / names[view.photo.name]
        write_mask(path, silhouettes.mask(view.camera) if mask is None else mask)

    for done, _ in enumerate(in_threads(write, zip(views, traced, strict=True)), 1):
        progress.advance(done, len(views))


def facts(
    labels: np.ndarray, assessment: Assessment, up: np.ndarray, *, mendable: bool
) -> dict[str, Any]:
    return {
        "confidence": round(assessment.confidence, 3),
        "needs_look": assessment.needs_look,
        "doubts": assessment.doubts,
        "disagreeing_photos": [
            {"photo": photo, "agreement": round(agreement, 3)}
            for photo, agreement in assessment.disagreeing
        ],
        "up": up.tolist(),
        "kept": int(labels.sum()),
        "elements": len(labels),
        "mendable": mendable,
    }
