"""A labelling as files and facts."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from pipelines.capture.capture import Capture, View
from pipelines.core.progress import Progress
from pipelines.exchange.formats import models
from pipelines.exchange.formats.pictures import MASKS, write_indexed
from pipelines.exchange.label_set import LabelSet
from pipelines.exchange.writing import write_labels
from pipelines.files.geometry_io import write_geometry
from pipelines.files.labels import Labels
from pipelines.files.masks import mask_names
from pipelines.parts.method import Labelling
from pipelines.parts.pieces import Part, find_parts
from pipelines.projection.threads import in_threads

_LONGEST_NAME = 40


def write_parts(folder: Path, capture: Capture, labelling: Labelling) -> list[dict[str, Any]]:
    """Write the labelled model, whole and part by part. Returns the parts' facts."""
    parts = find_parts(labelling.canvas, labelling.lifting.labels, labelling.surface)
    _write_model(folder, capture, labelling, parts)
    return [_write_part(folder, capture, part, labelling.classes[part.value]) for part in parts]


def _write_model(folder: Path, capture: Capture, labelling: Labelling, parts: list[Part]) -> None:
    labels = LabelSet(labelling.classes, surface=Labels(labelling.surface))
    write_labels(folder, labels, "indexed")
    uncertainty = np.rint(255 * labelling.lifting.uncertainty).astype(np.uint8)
    np.save(folder / "uncertainty.npy", labelling.canvas.site.proxy.to_full(uncertainty))
    numbers = np.zeros(len(labelling.surface), np.uint16)
    for number, part in enumerate(parts, 1):
        numbers[part.elements] = number
    numbered = replace(labels, surface=Labels(labelling.surface, numbers))
    for name in ("labelled.ply", "labelled.las"):
        models.write(folder / name, capture.geometry, numbered)


def _write_part(folder: Path, capture: Capture, part: Part, name: str) -> dict[str, Any]:
    words = "-".join(re.findall(r"[^\W_]+", name))[:_LONGEST_NAME] or "class"
    file = f"parts/{part.value:02}-{words}-{part.piece}{capture.geometry_suffix}"
    is_member = np.zeros(capture.geometry.element_count, bool)
    is_member[part.elements] = True
    (folder / file).parent.mkdir(exist_ok=True)
    write_geometry(folder / file, capture.geometry.select(is_member))
    return {
        "class": part.value,
        "name": name,
        "piece": part.piece,
        "file": file,
        "elements": len(part.elements),
        "area": part.area,
        **{key: value.tolist() for key, value in vars(part.box).items()},
    }


def write_masks(
    folder: Path, capture: Capture, labelling: Labelling, progress: Progress
) -> dict[str, float]:
    """Draw the model in each posed photo. Returns the share of all the doubt that each shows."""
    canvas, lifting = labelling.canvas, labelling.lifting
    names, views = mask_names(photo.name for photo in capture.photos), canvas.site.views
    silhouettes, areas = lifting.silhouettes(canvas), canvas.surface.areas
    # The same doubtful area matters more in a small class.
    doubt = (
        lifting.uncertainty * areas / np.sqrt(np.bincount(lifting.labels, areas)[lifting.labels])
    )
    doubt *= canvas.surface.graph.grown(silhouettes.part, 3)

    def write(view: View) -> float:
        picture, sight = silhouettes.draw(view.camera, lifting.labels)
        write_indexed(folder / MASKS / names[view.photo.name], picture)
        is_seen = np.zeros(len(doubt) + 1, bool)  # The last stands for the empty pixels.
        if sight:
            is_seen[sight.elements] = True
        return float(doubt @ is_seen[:-1] / (doubt.sum() or 1))

    shares = in_threads(write, views)
    return {view.photo.name: round(next(shares), 3) for view in progress.each(views)}
