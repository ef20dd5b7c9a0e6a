"""What the readers of text, XML and JSON share."""

import json
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np
from defusedxml import DefusedXmlException, ElementTree

from pipelines.core.errors import InputError
from pipelines.files.faults import detail, reading
from pipelines.files.limits import MAX_CAMERA_FILE_BYTES


def reading_cameras(path: Path, *, may_be_empty: bool = False) -> AbstractContextManager[None]:
    return reading(path, "camera file", MAX_CAMERA_FILE_BYTES, may_be_empty=may_be_empty)


def read_text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


def content_lines(text: str) -> list[tuple[int, str]]:
    """The lines that are neither blank nor comments, with their numbers."""
    lines = enumerate(map(str.strip, text.split("\n")), start=1)
    return [(number, line) for number, line in lines if line and not line.startswith("#")]


@contextmanager
def at_line(number: int, line: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, IndexError) as error:
        shown = line if len(line) <= 60 else f"{line[:60]}…"
        raise InputError(
            f"Line {number} is cut short or damaged{detail(error)}: “{shown}”."
        ) from error


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def parse_xml(data: bytes) -> Element:
    try:
        return ElementTree.fromstring(data.lstrip())
    except DefusedXmlException as error:
        raise InputError("This XML declares entities, which no camera export does.") from error


def floats(values: Any, *shape: int) -> np.ndarray:
    """An array of `shape` from words in a string, or from a list of numbers or of words."""
    return np.array(values.split() if isinstance(values, str) else values, float).reshape(shape)


def number_at(element: Element, path: str, default: float | None = None) -> float:
    text = (element.findtext(path) or "").strip()
    if text:
        return float(text)
    if default is None:
        raise KeyError(path)
    return default
