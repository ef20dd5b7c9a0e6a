"""Turning whatever goes wrong in a parser into a message that names the file."""

import csv
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from pipelines.core.errors import InputError
from pipelines.files.limits import check_limit

_BAD_NUMBER = re.compile(r"(?:could not convert string|invalid literal for int).*?'(.*?)'")
_EXPORT_AGAIN = "Export or copy it again."
# What missing, misplaced or mistyped content raises. XML's ParseError is a SyntaxError.
_DAMAGE = (
    ArithmeticError,
    AttributeError,
    EOFError,
    LookupError,
    RecursionError,
    StopIteration,
    csv.Error,
    SyntaxError,
    TypeError,
    ValueError,
    struct.error,
)


@contextmanager
def reading(
    path: Path, kind: str, most_bytes: int, *, may_be_empty: bool = False
) -> Iterator[None]:
    """Parse `path`, a `kind` such as "PLY file". An InputError from within needs only its cause."""
    try:
        size = path.stat().st_size
        if not (size or may_be_empty):
            raise InputError("This file is empty.")
        check_limit(size, most_bytes, "bytes", path, "Export a smaller one.")
        with np.errstate(all="ignore"):  # Results are checked for NaN, with a better message.
            yield
    except InputError as error:
        error.file = error.file or path
        error.mend = error.mend or _EXPORT_AGAIN
        raise
    except OSError as error:
        cause = f"This file cannot be read ({error.strerror})."
        raise InputError(cause, file=path, mend=_EXPORT_AGAIN) from error
    except MemoryError as error:
        cause = f"This {kind} is damaged, or too large for this computer's memory."
        raise InputError(cause, file=path, mend="Export it again, or a smaller one.") from error
    except _DAMAGE as error:
        cause = f"This {kind} is truncated or damaged{detail(error)}."
        raise InputError(cause, file=path, mend=_EXPORT_AGAIN) from error


def detail(error: Exception) -> str:
    """What an exception says that is of use to people, to end a sentence with."""
    if word := _BAD_NUMBER.match(str(error)):
        return f" (“{word[1][:40]}” is not a number)" if word[1] else " (a number is missing)"
    if isinstance(error, KeyError):
        return f" (“{str(error.args[0])[:60]}” is missing)"
    if isinstance(error, UnicodeError):
        return ", or its text is not UTF-8"
    if line := getattr(error, "lineno", None) or getattr(error, "position", [None])[0]:
        return f" (at line {line})"
    return ""
