"""A job's declaration, from which its command, API schema, form and worker task all derive."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from pipelines.core.errors import InputError
from pipelines.core.progress import Progress


class Settings(BaseModel):
    """Base of every job's settings. Each field's title and description are shown to users."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


@dataclass(frozen=True)
class Job:
    name: str
    title: str
    summary: str
    settings: type[Settings]
    input_kind: Literal["capture"]
    output_kind: Literal["surface_labels", "files"]
    # "module:function", so that listing jobs imports nothing heavy.
    # It is called as run(order, settings) and returns an Outcome.
    run: str
    # The job whose result this one can start from, and whether it has to.
    parent: str | None = None
    needs_parent: bool = False

    def parse_settings(self, values: dict[str, Any]) -> Settings:
        try:
            return self.settings.model_validate(values)
        except ValidationError as error:
            raise InputError(" ".join(map(self._explain, error.errors()))) from error

    def _explain(self, fault: Mapping[str, Any]) -> str:
        name = ".".join(map(str, fault["loc"]))
        if fault["type"] != "extra_forbidden":
            return f"The setting “{name}” is not valid: {fault['msg']}."
        alike = get_close_matches(name, self.settings.model_fields, n=1)
        return f"There is no setting “{name}”." + "".join(f" Did you mean {a}?" for a in alike)


@dataclass(frozen=True)
class Order:
    """One execution of a job: what to read, where to write and whom to tell."""

    source: Path
    out: Path
    progress: Progress = field(default_factory=Progress)
    # The output folder of an earlier run on the same source.
    parent: Path | None = None


@dataclass(frozen=True)
class Outcome:
    """What a job adds to `result.json`."""

    # Every file that the result depends on; the runner records their hashes.
    inputs: list[Path]
    # Top-level keys that are particular to the job.
    facts: dict[str, Any] = field(default_factory=dict)
    # Network name -> the revision or hash of its weights.
    weights: dict[str, str] = field(default_factory=dict)
