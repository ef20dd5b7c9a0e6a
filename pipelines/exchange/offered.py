"""The formats in which labels can be written. Keep this module light: the web app imports it."""

from typing import Literal, NamedTuple

# Beside `capture/`, this holds its ground truth.
TRUTH_FOLDER = "truth"

# How labels lie on a photo with an EXIF rotation: on its pixels as stored, or as people see it.
Frame = Literal["stored", "upright"]
FormatName = Literal[
    "indexed", "binary", "coloured", "coco", "coco-polygons", "yolo", "ply", "las", "facetry"
]


class Format(NamedTuple):
    title: str
    note: str
    needs_model: bool = False


FORMATS: dict[FormatName, Format] = {
    "indexed": Format("PNG, class numbers", "A truth folder. Keeps everything."),
    "binary": Format("PNG, black and white", "For photogrammetry tools. All classes become white."),
    "coloured": Format("PNG, coloured", "For CVAT and PASCAL VOC tools. Keeps everything."),
    "coco": Format("COCO, masks", "Run-length masks. Keeps everything."),
    "coco-polygons": Format("COCO, polygons", "Outlines along the pixels. Keeps everything."),
    "yolo": Format("YOLO segmentation", "Unsure pixels become background."),
    "ply": Format("PLY", "The model, with a label on each face or point.", needs_model=True),
    "las": Format("LAS", "The points, or a mesh's face centres, with labels.", needs_model=True),
    "facetry": Format("Facetry", "The smallest and quickest. Keeps everything."),
}
