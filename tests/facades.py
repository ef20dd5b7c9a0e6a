"""Generated facades, each drawn once in a test session."""

import json
import tempfile
from functools import cache
from pathlib import Path

from pipelines.samples.facades.generate import write_facade

_FOLDER = tempfile.TemporaryDirectory()


@cache
def facade(kind, seed=0):
    write_facade(folder := Path(_FOLDER.name, f"{kind}-{seed}"), kind, seed, side=900)
    return folder


def read(case, name):
    return json.loads((case / f"{name}.json").read_text())
