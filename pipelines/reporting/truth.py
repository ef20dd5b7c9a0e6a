"""What every scorer does with its truth's files."""

import json
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from pipelines.capture.wording import counted, some
from pipelines.core.errors import InputError
from pipelines.core.result import file_sha256
from pipelines.reporting.scheme import Case
from pipelines.reporting.schemes import TRUTH_FILE


def read_stated(path: Path, example: str) -> dict[str, Any]:
    """Truth that is a JSON object: a length for each name, or a class for each query."""
    mend = f"Give a {TRUTH_FILE} such as {example}."
    if path.is_dir():
        raise InputError(f"There is no {TRUTH_FILE} here.", file=path, mend=mend)
    try:
        stated = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"This cannot be read as JSON ({error}).", file=path, mend=mend) from error
    if not isinstance(stated, dict) or any(isinstance(v, dict | list) for v in stated.values()):
        raise InputError("This is not the truth of such a result.", file=path, mend=mend)
    return stated


def hash_truth(case: Case, files: Iterable[Path]) -> dict[str, str]:
    """By their paths within the truth. A list of classes labels nothing, and is left out."""
    folder = case.truth if case.truth.is_dir() else case.truth.parent
    return {
        Path(os.path.relpath(file, folder)).as_posix(): file_sha256(file)
        for file in files
        if file.suffix != ".txt"
    }


def lacking(answer: str, noun: str, names: Sequence[str]) -> list[str]:
    """The gap where the result says nothing of some of the truth, if there is one."""
    if not names:
        return []
    return [f"The result has no {answer} for {counted(len(names), noun)} ({some(names, 3)})."]
