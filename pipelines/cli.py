"""The commands that need no server: one for each job, `train` and `inspect`."""

import argparse
import json
import re
import tomllib
from collections import ChainMap
from collections.abc import Container, Mapping
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from pipelines.core.errors import InputError
from pipelines.core.job import Job, Order, Settings
from pipelines.core.progress import TerminalProgress
from pipelines.core.result import execute
from pipelines.evaluate.spec import EVALUATE
from pipelines.exchange import command as convert_command
from pipelines.registry import JOBS


def add_commands(commands: argparse._SubParsersAction) -> None:
    for job in (*JOBS.values(), EVALUATE):
        _add_job_command(commands, job)
    _add_train_command(commands)
    convert_command.add_command(commands)
    inspect = commands.add_parser("inspect", help="Say what a capture or a camera file holds.")
    inspect.add_argument("path", type=Path, metavar="PATH")
    inspect.add_argument("--json", action="store_true", help="Print JSON.")
    inspect.set_defaults(handle=_inspect)


def read_settings_file(path: Path | None) -> dict[str, Any]:
    if path is None:
        return {}
    parse = tomllib.loads if path.suffix.lower() == ".toml" else json.loads
    try:
        values = parse(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"The settings cannot be read ({error}).", file=path) from error
    if not isinstance(values, dict):
        raise InputError("The settings are not a JSON object.", file=path)
    return values


def _add_job_command(commands: argparse._SubParsersAction, job: Job) -> None:
    parser = commands.add_parser(job.name, help=job.summary, description=job.summary)
    # Before Python 3.14, argparse takes a number such as -1e-3 for an option.
    parser._negative_number_matcher = re.compile(r"-\.?\d")
    parser.add_argument("source", type=Path, metavar=job.input_kind.upper())
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="A new folder.")
    parser.add_argument("--overwrite", action="store_true", help="Replace the result in --out.")
    parser.add_argument("--settings", type=Path, metavar="FILE", help="Settings as JSON or TOML.")
    if job.parent:
        parser.add_argument(
            "--from",
            dest="parent",
            type=Path,
            required=job.needs_parent,
            metavar="RESULT",
            help=f"Start from this --out folder of `facetry {job.parent}`.",
        )
    schemas = _schemas(job.settings)
    for name in job.positional:
        parser.add_argument(name, metavar=name.upper(), help=schemas.pop(name)["description"])
    _add_options(parser, schemas)
    parser.set_defaults(handle=partial(_run_job, job), parent=None)


def _add_train_command(commands: argparse._SubParsersAction) -> None:
    summary = "Train a model on labelled captures."
    train = commands.add_parser("train", help=summary, description=summary)
    pipelines = train.add_subparsers(required=True, metavar="PIPELINE")
    for job in (job for job in JOBS.values() if job.trainers):
        parser = pipelines.add_parser(job.name, help=job.title, description=summary)
        add = parser.add_argument
        add("data", type=Path, nargs="+", metavar="DATA", help="Holds capture/ beside truth/.")
        add("--out", type=Path, required=True, metavar="FILE", help="A new .safetensors file.")
        add("--overwrite", action="store_true", help="Replace the model in --out.")
        add("--method", choices=[trainer.method for trainer in job.trainers])
        add("--from", dest="earlier", type=Path, metavar="MODEL", help="Train this model further.")
        add("--small", action="store_true", help="Start from settings that suit a CPU.")
        add("--settings", type=Path, metavar="FILE", help="Settings as JSON or TOML.")
        _add_options(parser, ChainMap(*(_schemas(trainer.settings) for trainer in job.trainers)))
        parser.set_defaults(handle=partial(_train, job))


def _schemas(settings: type[Settings]) -> dict[str, Any]:
    return settings.model_json_schema()["properties"]


def _add_options(parser: argparse.ArgumentParser, schemas: Mapping[str, Any]) -> None:
    options = parser.add_argument_group("settings")
    for name, schema in schemas.items():
        options.add_argument(
            f"--{name.replace('_', '-')}",
            default=argparse.SUPPRESS,
            help=schema.get("description", "").replace("%", "%%"),
            **_option_shape(schema),
        )


def _option_shape(schema: dict[str, Any]) -> dict[str, Any]:
    """How argparse takes a setting. Values stay text: the settings model converts and checks."""
    schema = schema.get("anyOf", [schema])[0]
    if schema.get("type") == "boolean":
        return {"action": argparse.BooleanOptionalAction}
    if schema.get("type") != "array":
        return {"choices": schema.get("enum"), "metavar": _metavar(schema)}
    if (item := schema.get("items", {})).get("type") == "array":
        return {"action": "append", "nargs": item["minItems"], "metavar": "N"}
    count = schema["minItems"] if schema.get("minItems", 0) == schema.get("maxItems") else "+"
    return {"nargs": count, "choices": item.get("enum"), "metavar": _metavar(item)}


def _metavar(schema: dict[str, Any]) -> str | None:
    if "enum" in schema:
        return None
    if schema.get("format") == "path":
        return "PATH"
    return schema.get("const") or ("N" if schema.get("type") in ("integer", "number") else "TEXT")


def _given(arguments: argparse.Namespace, names: Container[str]) -> dict[str, Any]:
    """The settings file's values, and over them the options that have one of `names`."""
    options = {name: value for name, value in vars(arguments).items() if name in names}
    return read_settings_file(arguments.settings) | options


def _run_job(job: Job, arguments: argparse.Namespace) -> None:
    settings = job.parse_settings(_given(arguments, job.settings.model_fields))
    with closing(TerminalProgress()) as progress:
        order = Order(arguments.source, arguments.out, progress, arguments.parent)
        result = execute(job, order, settings, overwrite=arguments.overwrite)
    print(f"Wrote {arguments.out} in {result['timings']['total']:.1f} s.")


def _train(job: Job, arguments: argparse.Namespace) -> None:
    from pipelines.core.card import read_card
    from pipelines.networks.training.data import find_cases
    from pipelines.networks.training.order import TrainingOrder, execute_training

    names = {name for trainer in job.trainers for name in trainer.settings.model_fields}
    values, out = _given(arguments, names), arguments.out
    in_file = values.pop("method", None)
    earlier = read_card(arguments.earlier, job.name) if arguments.earlier else None
    trainer = job.trainer(arguments.method or in_file or (earlier.method if earlier else None))
    inherited = earlier.settings if earlier and earlier.method == trainer.method else None
    settings = trainer.parse_settings(values, small=arguments.small, earlier=inherited)
    cases, checkpoint = find_cases(arguments.data), Path(f"{out}.checkpoint")
    with closing(TerminalProgress()) as progress:
        order = TrainingOrder(
            job, trainer, settings, cases, out.stem, out, checkpoint, progress, arguments.earlier
        )
        card = execute_training(order, overwrite=arguments.overwrite)
    print(f"Wrote {out} after {card.steps:,} steps in {card.seconds / 60:.1f} min.")


def _inspect(arguments: argparse.Namespace) -> None:
    from pipelines.capture.inventory import inspect_capture

    summary = inspect_capture(arguments.path).summary()
    if arguments.json:
        print(json.dumps(summary, indent=2, ensure_ascii=False))
        return
    warnings = summary.pop("warnings")
    for name, value in summary.items():
        print(f"{name.capitalize():<9}{'none' if value is None else value}")
    for warning in warnings:
        print(f"Warning: {warning}")
