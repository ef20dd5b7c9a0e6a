"""A document as a PDF. It reaches the template as data, so no text can act as markup."""

import json
import shutil
import tempfile
from pathlib import Path

import typst

from pipelines.reporting import fonts
from pipelines.reporting.document import Block, Document, Gallery

_TEMPLATE = Path(__file__).with_name("report.typ")


def write_pdf(path: Path, document: Document) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        sections = [
            {"title": section.title, "blocks": [_data(block, folder) for block in section.blocks]}
            for section in document.abridged().sections
        ]
        data = document.model_dump(exclude={"sections"}) | {
            "sections": sections,
            "fonts": fonts.FAMILIES,
        }
        (folder / "document.json").write_text(json.dumps(data))
        typst.compile(
            Path(shutil.copy(_TEMPLATE, folder)),
            path,
            font_paths=[fonts.LATIN.parent, fonts.CJK.parent],
            ignore_system_fonts=True,
        )


def _data(block: Block, folder: Path) -> dict:
    """A block with its pictures as files in `folder`."""
    data = block.model_dump()
    if isinstance(block, Gallery):
        for picture in data["pictures"]:
            picture["file"] = f"{len(list(folder.iterdir()))}.{picture['format']}"
            (folder / picture["file"]).write_bytes(picture.pop("content"))
    return data
