"""Writing a LabelSet into a folder, in any format."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.exchange.classes import CLASSES_FILE, LABELMAP_FILE, voc_colour, write_class_list
from pipelines.exchange.formats import coco, models, pictures, runs, yolo
from pipelines.exchange.label_set import LabelSet, transformed
from pipelines.exchange.offered import FormatName
from pipelines.exchange.surfaces import ARRAY_FILE, INSTANCES_FILE
from pipelines.files.geometry import Geometry
from pipelines.files.labels import BACKGROUND, UNSURE, Labels
from pipelines.files.masks import mask_names, write_mask
from pipelines.files.photos import turn_upright


@dataclass(frozen=True)
class _Order:
    folder: Path
    labels: LabelSet
    progress: Progress
    geometry: Geometry | None

    def photos(self, *, upright: bool = False) -> Iterator[tuple[str, Labels, int]]:
        """Each photo's name, its labels, and the EXIF orientation by which they were turned."""
        orientations = {photo.name: photo.orientation for photo in self.labels.pictures if upright}
        for name in self.progress.each(self.labels.photos):
            orientation = orientations.get(name, 1)
            turn = partial(turn_upright, orientation=orientation)
            yield name, transformed(self.labels.photos[name], turn), orientation

    def masks(self, *, upright: bool = False) -> Iterator[tuple[str, Labels]]:
        names = mask_names({*self.labels.photos, *(photo.name for photo in self.labels.pictures)})
        return ((names[name], labels) for name, labels, _ in self.photos(upright=upright))

    def without_gaps(self) -> "_Order":
        """For class lists that cannot skip a value."""
        return replace(self, labels=self.labels.with_classes(self.labels.classes[:1]))

    def write_arrays(self) -> None:
        if surface := self.labels.surface:
            np.save(self.folder / ARRAY_FILE, surface.classes.astype(np.uint8))
            if surface.instances is not None:
                np.save(self.folder / INSTANCES_FILE, surface.instances)


def write_labels(
    folder: Path,
    labels: LabelSet,
    format: FormatName = "facetry",
    progress: Progress | None = None,
    geometry: Geometry | None = None,
) -> None:
    """Formats that hold only photos' labels get the surface's beside them, as `labels.npy`."""
    folder.mkdir(parents=True, exist_ok=True)
    _WRITERS[format](_Order(folder, labels, progress or Progress(), geometry))


def _facetry(order: _Order) -> None:
    write_class_list(order.folder / CLASSES_FILE, order.labels.classes)
    for name, mask in order.masks():
        runs.write_runs((order.folder / pictures.MASKS / name).with_suffix(".npz"), mask)
    if order.labels.surface:
        runs.write_runs(order.folder / runs.SURFACE_FILE, order.labels.surface)


def _indexed(order: _Order) -> None:
    write_class_list(order.folder / CLASSES_FILE, order.labels.classes)
    order.write_arrays()
    for name, mask in order.masks():
        pictures.write_indexed(order.folder / pictures.MASKS / name, mask.classes)
        if mask.instances is not None:
            numbers = mask.instances.astype(np.min_scalar_type(mask.instances.max()))
            pictures.write_indexed(order.folder / pictures.INSTANCES / name, numbers)


def _binary(order: _Order) -> None:
    order = replace(order, labels=order.labels.as_one_class())
    write_class_list(order.folder / CLASSES_FILE, order.labels.classes)
    order.write_arrays()
    for name, mask in order.masks():
        write_mask(order.folder / pictures.MASKS / name, mask.classes == 1)


def _coloured(order: _Order) -> None:
    order = order.without_gaps()
    folder, palette, stems = order.folder, _distinct_colours(order.labels), []
    lines = [
        f"{name}:{colour >> 16},{colour >> 8 & 255},{colour & 255}::"
        for name, colour in zip(order.labels.classes, palette, strict=False)
    ]
    write_class_list(folder / LABELMAP_FILE, ["# label:color_rgb:parts:actions", *lines])
    order.write_arrays()
    for name, mask in order.masks(upright=True):
        stems.append(name.removesuffix(".png"))
        pictures.write_coloured(folder / pictures.VOC_MASKS / name, mask.classes, palette)
        if mask.instances is not None:
            colours = [*map(voc_colour, range(int(mask.instances.max()) + 1))]
            pictures.write_coloured(folder / pictures.VOC_INSTANCES / name, mask.instances, colours)
    (listing := folder / "ImageSets" / "Segmentation").mkdir(parents=True, exist_ok=True)
    (listing / "default.txt").write_text("".join(f"{stem}\n" for stem in stems), "utf-8")


def _distinct_colours(labels: LabelSet) -> list[int]:
    """0xRRGGBB for each of the 256 values. Classes that share a colour differ by a shade."""
    colours = [BACKGROUND]
    for value in range(1, UNSURE):
        colour = int(labels.colour(value)[1:], 16)
        while colour in (*colours, voc_colour(UNSURE)):
            colour = (colour & 0xFFFF00) | (colour - 1) & 0xFF
        colours.append(colour)
    return [*colours, voc_colour(UNSURE)]


def _coco(order: _Order, as_polygons: bool) -> None:
    coco.write(order.folder / coco.FILE, order.labels, order.photos(upright=True), as_polygons)
    if order.labels.surface:
        write_class_list(order.folder / CLASSES_FILE, order.labels.classes)
        order.write_arrays()


def _yolo(order: _Order) -> None:
    order = order.without_gaps()
    yolo.write_settings(order.folder, order.labels.classes[1:])
    order.write_arrays()
    for name, mask in order.masks(upright=True):
        yolo.write((order.folder / yolo.LABELS / name).with_suffix(".txt"), mask)


def _model(order: _Order, suffix: str) -> None:
    if not (order.geometry and order.labels.surface):
        raise InputError(
            "This format holds a model with the labels of its faces or points, and there is none.",
            mend="Choose another format, or give both the model and its labels.",
        )
    models.write(order.folder / f"labelled{suffix}", order.geometry, order.labels)


_WRITERS: dict[FormatName, Callable[[_Order], None]] = {
    "facetry": _facetry,
    "indexed": _indexed,
    "binary": _binary,
    "coloured": _coloured,
    "coco": partial(_coco, as_polygons=False),
    "coco-polygons": partial(_coco, as_polygons=True),
    "yolo": _yolo,
    "ply": partial(_model, suffix=".ply"),
    "las": partial(_model, suffix=".las"),
}
