"""A trained model's card. It is kept in the header of the model's safetensors file."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from safetensors import SafetensorError, safe_open

from pipelines import __version__
from pipelines.core.errors import InputError

CARD_KEY = "facetry.card"
FORMAT_VERSION = 1
# Of a photo's SHA-256. It tells billions of photos apart, and keeps the card small.
HASH_DIGITS = 16
LARGEST_FIGURE = 1e30

Text = Annotated[str, Field(max_length=1000, pattern=r"^[^\x00]*$")]
Figure = Annotated[float, Field(ge=-LARGEST_FIGURE, le=LARGEST_FIGURE)]
Figures = Annotated[dict[Text, Figure], Field(max_length=32)]
Count = Annotated[int, Field(ge=0, lt=2**53)]


class _Record(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class CaptureUsed(_Record):
    name: Text
    use: Literal["training", "validation"]
    photos: list[Text] = Field(description="The first 16 digits of each photo's SHA-256.")


class Point(_Record):
    step: Count
    seconds: float
    phase: Text
    values: Figures


class Curves(_Record):
    losses: list[Point] = Field(
        [], max_length=1000, description="Means over the steps since the point before."
    )
    checks: list[Point] = Field([], max_length=1000, description="Scores on the validation photos.")


class Ancestor(_Record):
    """A model whose weights a training started from."""

    name: Text
    sha256: Text
    created: datetime
    data: list[CaptureUsed]
    steps: Count
    seconds: float


class Card(_Record):
    format_version: int = FORMAT_VERSION
    facetry: Text = __version__
    name: Text
    job: Text
    method: Text
    created: datetime
    classes: list[Text] = Field(
        min_length=2, max_length=255, description="By label value; the first is background."
    )
    settings: dict[Text, Any]
    started_from: dict[Text, Text] = Field(description="Pretrained weights, and their revision.")
    lineage: list[Ancestor] = Field([], description="The models before it, the oldest first.")
    data: list[CaptureUsed]
    steps: Count
    seconds: float
    device: Text
    scores: Figures = Field(description="Of the final weights; empty without validation captures.")
    scored_photos: int
    curves: Curves

    def uses(self) -> dict[str, str]:
        """How it or its ancestors met each photo, by hash. Training outweighs validation."""
        captures = [*self.data, *(each for ancestor in self.lineage for each in ancestor.data)]
        captures.sort(key=lambda capture: capture.use == "training")
        return {photo: capture.use for capture in captures for photo in capture.photos}

    def has_seen(self, hashes: Iterable[str]) -> dict[str, int]:
        """How many of the files with these SHA-256 are photos that it was trained or checked on."""
        uses = self.uses()
        counts = Counter(uses.get(sha256[:HASH_DIGITS]) for sha256 in set(hashes))
        return {"trained_on": counts["training"], "validated_on": counts["validation"]}


def read_card(path: Path, job: str | None = None) -> Card:
    """Only the header is read. With `job`, a model for any other job is refused."""
    if not path.is_file():
        raise InputError("There is no such file.", file=path, mend="Give a model's file.")
    try:
        with safe_open(path, "numpy") as file:
            card = Card.model_validate_json((file.metadata() or {})[CARD_KEY])
    except (SafetensorError, KeyError, ValidationError) as error:
        raise InputError(
            "This is not a whole Facetry model.",
            file=path,
            mend="Give a .safetensors file that Facetry trained.",
        ) from error
    if card.format_version > FORMAT_VERSION:
        raise InputError("A newer Facetry wrote this model.", file=path, mend="Upgrade Facetry.")
    if job not in (None, card.job):
        raise InputError(
            f"This model is for `facetry {card.job}`.", file=path, mend=f"Train one for {job}."
        )
    return card
