"""Executing a job, and the `result.json` that records it."""

import hashlib
import json
import pkgutil
import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

from pipelines import __version__
from pipelines.core.card import read_card
from pipelines.core.errors import InputError
from pipelines.core.job import Job, Order, Settings

RESULT_FILE = "result.json"
FORMAT_VERSION = 1


def execute(job: Job, order: Order, settings: Settings, *, overwrite: bool = False) -> dict:
    """Run `job` and return its result. `order.out` is untouched unless the job succeeds."""
    start = time.perf_counter()
    _check_order(job, order, overwrite)
    out = order.out.resolve()
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=f".{out.name}-") as staging:
        staged = Path(staging)
        outcome = pkgutil.resolve_name(job.run)(replace(order, out=staged), settings)
        inputs = _hash_inputs(outcome.inputs, order.source)
        timings = {**order.progress.timings, "total": time.perf_counter() - start}
        result = {
            "format_version": FORMAT_VERSION,
            "facetry": __version__,
            "job": job.name,
            **outcome.facts,
            "warnings": order.progress.warnings,
            "settings": _record_settings(settings, order.source),
            "weights": outcome.weights,
            **_record_model(getattr(settings, "model", None), inputs),
            "timings": {stage: round(seconds, 3) for stage, seconds in timings.items()},
            "inputs": inputs,
            "outputs": sorted(_files_below(staged)),
        }
        text = json.dumps(result, indent=2, ensure_ascii=False)
        # A file name that is not Unicode becomes a JSON escape, which reads back the same.
        (staged / RESULT_FILE).write_text(text + "\n", "utf-8", errors="backslashreplace")
        publish(staged, out)
    return result


def read_result(folder: Path) -> dict[str, Any]:
    path = folder / RESULT_FILE
    try:
        result = json.loads(path.read_bytes())
        version = result["format_version"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            "This is not a Facetry result.", file=folder, mend="Give the --out folder of a run."
        ) from error
    if version > FORMAT_VERSION:
        raise InputError("A newer Facetry wrote this result.", file=path, mend="Upgrade Facetry.")
    return result


def check_out_folder(out: Path, job: str, overwrite: bool) -> None:
    if out.exists() and not out.is_dir():
        raise InputError("This is a file.", file=out, mend="Give a folder to --out.")
    if (out / RESULT_FILE).exists() and (earlier := read_result(out)["job"]) != job:
        raise InputError(
            f"This folder holds a result of `facetry {earlier}`.", file=out, mend="Choose another."
        )
    if not overwrite and out.is_dir() and any(out.iterdir()):
        raise InputError(
            "This folder is not empty.", file=out, mend="Choose another, or add --overwrite."
        )


def publish(staged: Path, out: Path) -> None:
    """Move a result into `out`, replacing an earlier one but none of the user's own files."""
    if (out / RESULT_FILE).exists():
        earlier = set(read_result(out)["outputs"])
        for name in earlier.intersection(_files_below(out)):
            (out / name).unlink()
    # The result file goes last: where it is, the rest is whole.
    for name in sorted(_files_below(staged), key=lambda name: name == RESULT_FILE):
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(staged / name, out / name)


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def hash_files(paths: list[Path]) -> dict[Path, str]:
    with ThreadPoolExecutor() as pool:
        return dict(zip(paths, pool.map(file_sha256, paths), strict=True))


def _check_order(job: Job, order: Order, overwrite: bool) -> None:
    if not order.source.exists():
        raise InputError("There is no such file or folder.", file=order.source)
    if order.source.resolve().is_relative_to(order.out.resolve()):
        raise InputError(
            "This folder holds the input.", file=order.out, mend="Give --out a folder of its own."
        )
    check_out_folder(order.out, job.name, overwrite)
    if order.parent and read_result(order.parent)["job"] != job.parent:
        raise InputError(f"This is not a result of `facetry {job.parent}`.", file=order.parent)
    if job.needs_parent and not order.parent:
        raise InputError(f"{job.title} needs a result of `facetry {job.parent}`.")


def _files_below(folder: Path) -> list[str]:
    return [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()]


def _record_settings(settings: Settings, source: Path) -> dict[str, Any]:
    paths = {name: _record_path(path, source) for name, path in settings if isinstance(path, Path)}
    return settings.model_dump(mode="json") | paths


def _record_model(model: Path | None, inputs: dict[str, str]) -> dict[str, Any]:
    """Which trained model was used, and how many of the input's photos it had met before."""
    if model is None:
        return {}
    card = read_card(model)
    facts = card.model_dump(mode="json", include={"name", "method", "created", "scores"})
    return {"model": facts | {"sha256": file_sha256(model)} | card.has_seen(inputs.values())}


def _hash_inputs(paths: list[Path], source: Path) -> dict[str, str]:
    return {_record_path(path, source): sha256 for path, sha256 in hash_files(paths).items()}


def _record_path(path: Path, source: Path) -> str:
    """Relative to the source where it lies below it, so that a result reads alike anywhere."""
    if path == source and path.is_file():
        return path.name
    return (path.relative_to(source) if path.is_relative_to(source) else path).as_posix()
