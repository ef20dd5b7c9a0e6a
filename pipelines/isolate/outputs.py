"""An isolation as files and facts."""

from pathlib import Path
from typing import Any

import numpy as np

from pipelines.capture.capture import Capture, View
from pipelines.core.progress import Progress
from pipelines.files.geometry_io import write_geometry
from pipelines.files.masks import mask_names, write_mask
from pipelines.isolate.method import Isolation
from pipelines.networks.prompts import Segmenter
from pipelines.projection.refine import refined_masks
from pipelines.projection.threads import in_threads


def write_object(folder: Path, capture: Capture, isolation: Isolation) -> None:
    uncertainty = np.rint(255 * isolation.assessment.uncertainty).astype(np.uint8)
    np.save(folder / "labels.npy", isolation.labels.astype(np.uint8))
    np.save(folder / "uncertainty.npy", isolation.site.proxy.to_full(uncertainty))
    kept = capture.geometry.select(isolation.labels)
    write_geometry(folder / f"object{capture.geometry_suffix}", kept)


def write_masks(
    folder: Path,
    capture: Capture,
    isolation: Isolation,
    refiner: Segmenter | None,
    progress: Progress,
) -> None:
    """One mask for each posed photo: the object's silhouette, or the `refiner`'s tracing of it."""
    names, views = mask_names(photo.name for photo in capture.photos), isolation.site.views
    silhouettes = isolation.silhouettes()
    traced = refined_masks(refiner, silhouettes, views) if refiner else [None] * len(views)

    def write(job: tuple[View, np.ndarray | None]) -> None:
        view, mask = job
        path = folder / "masks" / names[view.photo.name]
        write_mask(path, silhouettes.mask(view.camera) if mask is None else mask)

    for done, _ in enumerate(in_threads(write, zip(views, traced, strict=True)), 1):
        progress.advance(done, len(views))


def facts(isolation: Isolation) -> dict[str, Any]:
    assessment = isolation.assessment
    return {
        "confidence": round(assessment.confidence, 3),
        "needs_look": assessment.needs_look,
        "doubts": assessment.doubts,
        "disagreeing_photos": [
            {"photo": photo, "agreement": round(agreement, 3)}
            for photo, agreement in assessment.disagreeing
        ],
        "up": isolation.up.tolist(),
        "kept": int(isolation.labels.sum()),
        "elements": len(isolation.labels),
    }
