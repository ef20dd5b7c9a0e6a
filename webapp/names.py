"""Users' names for things, as names for files."""

import re

# Room for a suffix within the 255 bytes that file systems allow.
LONGEST_BYTES = 200


def safe_name(name: str) -> str:
    """A file name that every system takes."""
    plain = re.sub(r'[\x00-\x1f\\/:*?"<>|]', "_", name)
    return plain.encode()[:LONGEST_BYTES].decode(errors="ignore").strip(". ") or "_"
