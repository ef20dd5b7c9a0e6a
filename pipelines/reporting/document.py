"""What a report says. The page, the PDF and the spreadsheets each show this, and decide nothing.

All text is plain: no reader takes it for markup.
"""

from base64 import b64encode
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

Tone = Literal["", "success", "warning", "error"]


def legible(text: str) -> str:
    """A file's name need not be Unicode, and no format can hold one that is not."""
    return text.encode(errors="replace").decode()


Text = Annotated[str, AfterValidator(legible)]


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Cell(Part):
    """`cells` makes those that hold numbers. A string or an integer stands for its own cell."""

    text: Text
    # What a spreadsheet holds in place of the text, and how it shows it there.
    full_text: str = ""
    value: float | None = None
    number_format: str = "General"
    is_number: bool = False
    interval: tuple[float, float] | None = None
    # Small print below the text.
    detail: str = ""
    tone: Tone = ""
    # From 0 to 1: how strongly the cell is tinted, as in a confusion matrix.
    shade: float = 0
    # An address within the site; only the page shows it.
    link: str = ""


def as_cell(value: Any) -> Any:
    if isinstance(value, int):
        return Cell(text=f"{value:,}", value=value, number_format="#,##0", is_number=True)
    return Cell(text=value) if isinstance(value, str) else value


Content = Annotated[Cell, BeforeValidator(as_cell)]
Row = list[Cell | str | int]


class Paragraph(Part):
    kind: Literal["paragraph"] = "paragraph"
    text: Text
    is_quiet: bool = False


class Notice(Part):
    """A caution, or with `is_answer` the report's verdict in large type."""

    kind: Literal["notice"] = "notice"
    title: Text
    text: Text = ""
    tone: Tone = ""
    is_answer: bool = False


class Figures(Part):
    """Headline numbers side by side, each under its label."""

    kind: Literal["figures"] = "figures"
    items: list[tuple[Text, Content]]


class Facts(Part):
    kind: Literal["facts"] = "facts"
    items: list[tuple[Text, Content]]


class Table(Part):
    """Its title names its sheet and its CSV file."""

    kind: Literal["table"] = "table"
    title: Text
    columns: list[Text]
    rows: list[list[Content]]
    # Which columns hold numbers, and so are set to the right.
    numeric: list[int]
    note: Text = ""
    # How many rows the page and the PDF show. Spreadsheets always have them all.
    shown: int

    def abridged(self) -> "Table":
        if self.shown == len(self.rows):
            return self
        more = f"These are the first {self.shown} of {len(self.rows):,}; the spreadsheet has all."
        note = f"{self.note} {more}".strip()
        return self.model_copy(update={"rows": self.rows[: self.shown], "note": note})


def table(
    title: str, columns: list[str], rows: list[Row], note: str = "", most_shown: int | None = None
) -> Table:
    cells = [[as_cell(value) for value in row] for row in rows]
    numeric = [index for index in range(len(columns)) if any(row[index].is_number for row in cells)]
    shown = len(rows) if most_shown is None else min(most_shown, len(rows))
    return Table(title=title, columns=columns, rows=cells, numeric=numeric, note=note, shown=shown)


class Picture(Part):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    content: bytes
    format: Literal["jpeg", "svg"] = "jpeg"
    title: Text = ""
    caption: Text = ""
    link: str = ""
    # Whether it takes a whole row of its gallery.
    is_wide: bool = False

    @property
    def uri(self) -> str:
        kind = {"jpeg": "jpeg", "svg": "svg+xml"}[self.format]
        return f"data:image/{kind};base64,{b64encode(self.content).decode()}"


class Gallery(Part):
    """One that has a title is kept on one page."""

    kind: Literal["gallery"] = "gallery"
    title: Text = ""
    pictures: list[Picture]
    columns: int = 1
    # Names with their "#rrggbb".
    legend: list[tuple[str, str]] = []


Block = Paragraph | Notice | Figures | Facts | Table | Gallery


class Section(Part):
    title: Text
    blocks: list[Annotated[Block, Field(discriminator="kind")]]

    def abridged(self) -> "Section":
        blocks = [
            one.abridged() if isinstance(one, Table) else one
            for one in self.blocks
            if not isinstance(one, Table) or one.shown
        ]
        return Section(title=self.title, blocks=blocks)

    def first_pictures(self) -> Gallery | None:
        """The first row of its first gallery."""
        gallery = next((block for block in self.blocks if isinstance(block, Gallery)), None)
        if gallery is None:
            return None
        count = 1 if gallery.pictures[0].is_wide else gallery.columns
        return gallery.model_copy(update={"pictures": gallery.pictures[:count]})


class Document(Part):
    """The first section has the first page to itself, and should answer the reader's question."""

    title: Text
    # What kind of report it is, such as "Evaluation report".
    label: str
    # Who made it, of what, and when.
    byline: Text
    sections: list[Section]
    # The same findings for programs, where there are any.
    scores: bytes = Field(b"", exclude=True)

    def abridged(self) -> "Document":
        """As the page and the PDF show it, without the rows that only spreadsheets have."""
        return self.model_copy(update={"sections": [one.abridged() for one in self.sections]})

    @property
    def answer(self) -> Notice | None:
        notices = (block for block in self.sections[0].blocks if isinstance(block, Notice))
        return next((notice for notice in notices if notice.is_answer), None)

    @property
    def tables(self) -> list[Table]:
        blocks = (block for section in self.sections for block in section.blocks)
        return [block for block in blocks if isinstance(block, Table)]
