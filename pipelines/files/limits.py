"""How much input Facetry takes. Each limit lies well above real use, and docs/formats.md states it.

Keep this module light: the web application imports it.
"""

from pathlib import PurePath

from pipelines.core.errors import InputError

GIB = 1 << 30

MAX_FILE_BYTES = 64 * GIB
# The sum of a capture's files, and so also what one archive may unpack to.
MAX_CAPTURE_BYTES = 512 * GIB
MAX_UNPACKED_BYTES = MAX_CAPTURE_BYTES
# In one capture or one archive.
MAX_FILES = 200_000
# These two kinds of file are held in memory whole. A zipped camera file counts as unpacked.
MAX_GEOMETRY_BYTES = 16 * GIB
MAX_CAMERA_FILE_BYTES = 4 * GIB
# In one photo, mask or texture.
MAX_PIXELS = 400_000_000
MAX_FACES = 100_000_000
# Points of a cloud, or vertices of a mesh.
MAX_POINTS = 200_000_000


def check_limit(count: int, limit: int, unit: str, file: PurePath | str | None, mend: str) -> None:
    """Refuse `count` of `unit`, a plural such as "faces", where it is past `limit`."""
    if count > limit:
        raise InputError(
            f"This has {count:,} {unit}, and the limit is {limit:,}.", file=file, mend=mend
        )


def check_geometry_size(file: PurePath, *, points: int = 0, faces: int = 0) -> None:
    check_limit(points, MAX_POINTS, "points", file, "Export a thinned copy.")
    check_limit(faces, MAX_FACES, "faces", file, "Export a decimated copy.")
