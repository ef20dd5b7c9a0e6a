"""A job's declaration, from which its command, API schema, form and worker task all derive."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from pipelines.core.errors import InputError
from pipelines.core.progress import Progress


class Settings(BaseModel):
    """Base of every job's settings. Each field's title and description are shown to users."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @classmethod
    def parse(cls, values: dict[str, Any]) -> Self:
        """From what a user gave. Every fault is explained in one InputError."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise InputError(" ".join(map(cls._explain, error.errors()))) from error

    @classmethod
    def input_paths(cls) -> list[str]:
        """The settings that name a file or a folder, but for a model, which has its own record."""
        fields = cls.model_fields.items()
        return [n for n, one in fields if one.annotation in (Path, Path | None) and n != "model"]

    @property
    def wants_gpu(self) -> bool:
        """Whether a slow job is likely to run a network with these settings."""
        return True

    @classmethod
    def _explain(cls, fault: Mapping[str, Any]) -> str:
        name = ".".join(map(str, fault["loc"]))
        if not name:  # A rule about several settings, which has its own words.
            return fault["msg"].removeprefix("Value error, ")
        if fault["type"] != "extra_forbidden":
            return f"The setting “{name}” is not valid: {fault['msg']}."
        alike = get_close_matches(name, cls.model_fields, n=1)
        return f"There is no setting “{name}”." + "".join(f" Did you mean {a}?" for a in alike)


class TrainingSettings(Settings):
    """What the training loop asks. A method adds its own, and may change these defaults."""

    minutes: float = Field(
        30,
        gt=0,
        le=7 * 24 * 60,
        title="Time budget in minutes",
        description="How long to train for, with the checks on the way.",
    )
    steps: int | None = Field(
        None,
        ge=1,
        title="Steps",
        description="Train on exactly this many batches, however long that takes. On a CPU, the "
        "same steps and seed give the same weights.",
    )
    picture_size: int = Field(
        640,
        ge=32,
        le=4096,
        title="Picture size",
        description="The longer side, in pixels, at which the network sees photos.",
    )
    batch_size: int = Field(2, ge=1, le=256, title="Batch size", description="Photos in a step.")
    validation_share: float = Field(
        0.2,
        ge=0,
        le=0.5,
        title="Validation share",
        description="The share of the captures that is held back to score the model.",
    )
    seed: int = Field(
        0,
        ge=0,
        lt=2**32,
        title="Seed",
        description="Decides the split, the first weights, and the photos' order and variations.",
    )


@dataclass(frozen=True)
class Trainer:
    """A method of a job that learns from labelled photos."""

    method: str
    title: str
    settings: type[TrainingSettings]
    # "module:class" of a `pipelines.networks.training.recipe.Recipe`.
    recipe: str
    # Settings for a network that is small enough to learn on a CPU.
    small: Mapping[str, Any] = field(default_factory=dict)

    def parse_settings(
        self, values: dict[str, Any], *, small: bool = False, earlier: dict[str, Any] | None = None
    ) -> TrainingSettings:
        """Under `values` lie the settings of the `earlier` model, but for its budget."""
        start = earlier or (self.small if small else {})
        inherited = {name: start[name] for name in start.keys() - {"minutes", "steps"}}
        return self.settings.parse(inherited | values)


@dataclass(frozen=True)
class Job:
    name: str
    title: str
    summary: str
    settings: type[Settings]
    input_kind: Literal["capture", "photos", "photo", "library", "result"]
    output_kind: Literal["surface_labels", "instances", "lengths", "matches", "files"]
    # "module:function", so that listing jobs imports nothing heavy.
    # It is called as run(order, settings) and returns an Outcome.
    run: str
    # The job whose result this one can start from, and whether it has to.
    parent: str | None = None
    needs_parent: bool = False
    # A job that labels no surface counts as quick, unless it says otherwise.
    is_slow: bool = False
    # Settings that the command takes by position, after the source.
    positional: tuple[str, ...] = ()
    # "module:name" of the Scheme by which its results are scored and reported.
    scoring: str | None = None
    # Its methods that learn, the default first. The job then has a `model: Path | None` setting.
    trainers: tuple[Trainer, ...] = ()
    # Whether the method "auto" takes a project's newest model, where none is named.
    prefers_model: bool = False

    @property
    def dataset_kind(self) -> str:
        """A job that takes one photo finds it in a photo set."""
        return "photos" if self.input_kind == "photo" else self.input_kind

    def parse_settings(self, values: dict[str, Any]) -> Settings:
        return self.settings.parse(values)

    def trainer(self, method: str | None = None) -> Trainer:
        """The one for `method`, or the default."""
        for trainer in self.trainers:
            if method in (None, trainer.method):
                return trainer
        methods = " or ".join(trainer.method for trainer in self.trainers)
        raise InputError(
            f"“{method or self.name}” is nothing that `facetry {self.name}` can train.",
            mend=methods and f"Choose {methods}.",
        )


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
