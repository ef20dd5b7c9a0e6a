"""The evaluation's declaration. Keep it light: `facetry --help` imports it."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, field_validator

from pipelines.core.job import Job, Settings
from pipelines.reporting.scheme import MOST_METHODS


class EvaluateSettings(Settings):
    truth: Path = Field(
        title="Ground truth",
        description="A truth/ folder, a COCO file or a truth.json, or the folder that holds it. "
        "Where RESULT holds a folder for each case, so does this.",
    )
    input: Path | None = Field(
        None,
        title="Input",
        description="The capture or photos that the job ran on, for pictures and scores by area. "
        "By default, the capture/ or images/ folder beside the truth.",
    )
    against: list[Path] = Field(
        [],
        max_length=MOST_METHODS - 1,
        title="Other results",
        description="Results of other methods or models, to compare.",
    )
    thresholds: dict[str, Annotated[float, Field(ge=0)]] | None = Field(
        None,
        title="Thresholds",
        description="The least score or the most error for each case, as in f1=0.8,d80_error=0.05.",
    )
    title: str | None = Field(
        None, max_length=200, title="Title", description="The report's title."
    )
    colours: Literal["default", "published"] = Field(
        "default",
        title="Colours",
        description="Colour-blind people can tell the default's apart. The published ones are red "
        "for missed and green for excess.",
    )

    @field_validator("thresholds", mode="before")
    @classmethod
    def _from_text(cls, value: object) -> object:
        if not isinstance(value, str):
            return value
        terms = (term.partition("=") for term in value.split(","))
        return {key.strip(): value for key, _, value in terms}


EVALUATE = Job(
    name="evaluate",
    title="Evaluate",
    summary="Score results against ground truth, and write a report.",
    settings=EvaluateSettings,
    input_kind="result",
    output_kind="files",
    run="pipelines.evaluate.run:run",
    positional=("truth",),
)
