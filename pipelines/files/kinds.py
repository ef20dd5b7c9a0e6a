"""What a file is, going by its name alone. Keep this module light."""

import re
from pathlib import PurePosixPath

PHOTO_SUFFIXES = (
    ".jpg",
    ".jpeg",
    ".png",
    ".tif",
    ".tiff",
    ".heic",
    ".heif",
    ".webp",
    ".bmp",
    ".ppm",
)
RAW_SUFFIXES = (
    *(".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dng", ".fff", ".iiq", ".nef", ".nrw"),
    *(".orf", ".pef", ".raf", ".rw2", ".rwl", ".srw", ".x3f"),
)
GEOMETRY_SUFFIXES = (".ply", ".obj", ".glb", ".gltf", ".stl", ".las", ".laz")
# What a library of parts takes. OFF and STEP are only read, so a capture cannot have them.
PART_SUFFIXES = (*GEOMETRY_SUFFIXES, ".off", ".step", ".stp")
# Extension -> the tool whose project it is.
PROJECT_SUFFIXES = {
    ".psx": "Metashape",
    ".psz": "Metashape",
    ".rsproj": "RealityScan",
    ".rcproj": "RealityScan",
    ".mg": "Meshroom",
    ".ccm": "ContextCapture",
}

_LITTER = {
    "__macosx",
    "thumbs.db",
    "ehthumbs.db",
    "desktop.ini",
    "icon\r",
    "@eadir",
    "$recycle.bin",
    "system volume information",
}
# RealityScan keeps layers of its photos in folders whose names start with a dot.
_LAYER_FOLDER = re.compile(r"\.(geometry|mask|texture\d*)")
_TEXTURE_STEM = re.compile(
    r"(^|[ ._-])(textures?|tex|atlas|diffuse|albedo|basecolou?r|normals?|occlusion)([ ._-]?\d+)?$"
    r"|_u\d+_v\d+|_map_kd$"
)
_MASK_FOLDER = re.compile(
    r"(.*[ ._-])?(masks?|mattes?|silhouettes?|cut-?outs)([ _-]\w+)?|蒙版|掩膜"
)


def is_litter(path: str) -> bool:
    """Whether an operating system or a sync tool left this relative POSIX path behind."""
    return any(
        part in _LITTER or (part.startswith((".", "~$")) and not _LAYER_FOLDER.fullmatch(part))
        for part in PurePosixPath(path.lower()).parts
    )


def is_texture_name(path: PurePosixPath) -> bool:
    return bool(_TEXTURE_STEM.search(path.stem.lower())) or path.parent.name.lower() == "textures"


def is_mask_folder(name: str) -> bool:
    return bool(_MASK_FOLDER.fullmatch(name.lower()))
