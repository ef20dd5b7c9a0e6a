"""What the results cost, and exactly what they and their scores were made from."""

import json
import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pipelines import __version__
from pipelines.capture.wording import some
from pipelines.reporting import cells
from pipelines.reporting.document import Block, Cell, Paragraph, Row, Section, Table, table
from pipelines.reporting.study import Study
from pipelines.reporting.ties import TIES

_TOTAL = "total"
_MOST_SHOWN = 12
# Enough of a hash to tell files apart by eye.
_HASH_SHOWN = 12


def timings_section(study: Study) -> Section:
    seconds: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for entry in study.entries:
        for stage, taken in entry.result["timings"].items():
            seconds[stage][entry.method].append(taken)
    rows: list[Row] = [
        [
            "Whole run" if stage == _TOTAL else stage,
            *(cells.seconds(_median(seconds[stage][method])) for method in study.methods),
        ]
        for stage in sorted(seconds, key=lambda stage: stage != _TOTAL)
    ]
    note = "As each run recorded it, on the machine that ran it. Some stages lie within others."
    if study.names[1:]:
        note = f"The median over {study.nouns}. {note}"
    return Section(
        title="Timings", blocks=[table("Time taken", ["Stage", *study.methods], rows, note)]
    )


def provenance_section(study: Study, truth: Table | None) -> Section:
    """`truth` says where the truth came from; without it, its files are listed."""
    words = f"Scored by Facetry {__version__}. Files are identified by their SHA-256."
    blocks: list[Block] = [Paragraph(text=words, is_quiet=True), _results(study), _settings(study)]
    gaps: list[Row] = [[name, reason] for reason, names in study.gaps.items() for name in names]
    if gaps:
        columns = [study.noun.capitalize(), "Why"]
        blocks.append(table("Not scored", columns, gaps, most_shown=_MOST_SHOWN))
    inputs = [(entry.name, entry.result["inputs"]) for entry in study.entries]
    truths = [(entry.name, entry.scores.truth) for entry in study.entries]
    blocks += [truth or _files(study, "Ground truth", truths), _files(study, "Inputs", inputs)]
    return Section(title="Provenance", blocks=blocks)


def digest(sha256: str) -> Cell:
    return Cell(text=sha256[:_HASH_SHOWN], full_text=sha256)


def _results(study: Study) -> Table:
    ties = {entry: "; ".join(t.brief for t in TIES if t.holds(entry)) for entry in study.entries}
    rows: list[Row] = [
        [
            *study.naming(entry),
            entry.source,
            entry.result["facetry"],
            cells.seconds(entry.result["timings"].get(_TOTAL)),
            Cell(text=ties[entry], tone="warning") if ties[entry] else "None known",
        ]
        for entry in sorted(study.entries, key=lambda entry: not ties[entry])
    ]
    columns = [*study.naming_columns, "Result", "Facetry", "Time", "Ties to the truth"]
    return table("Results", columns, rows, most_shown=_MOST_SHOWN)


def _settings(study: Study) -> Table:
    """Each value once, with the cases that it holds for."""
    rows: list[Row] = []
    for method, entries in study.methods.items():
        users = defaultdict(list)
        for entry in entries:
            for name, value in _choices(entry.result):
                users[name, value].append(entry.name)
        rows += [
            [
                *[method] * study.is_comparison,
                name,
                value,
                "All" if len(names) == len(entries) else some(names),
            ]
            for (name, value), names in users.items()
        ]
    columns = [*["Method"] * study.is_comparison, "Setting", "Value", study.nouns.capitalize()]
    note = "Settings that were left empty are not listed."
    return table("Settings and weights", columns, rows, note, most_shown=3 * _MOST_SHOWN)


def _choices(result: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    if model := result.get("model"):
        yield f"Model {model['name']}", model["sha256"]
    for network, revision in result["weights"].items():
        yield f"Weights of {network}", revision
    for name, value in result["settings"].items():
        if value not in (None, []):
            yield name, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _files(study: Study, title: str, hashes: Sequence[tuple[str, Mapping[str, str]]]) -> Table:
    files = dict.fromkeys((name, *file) for name, own in hashes for file in own.items())
    rows: list[Row] = [[name, path, digest(sha256)] for name, path, sha256 in files]
    return table(
        title, [study.noun.capitalize(), "File", "SHA-256"], rows, most_shown=_MOST_SHOWN // 2
    )


def _median(values: Sequence[float]) -> float | None:
    return statistics.median(values) if values else None
