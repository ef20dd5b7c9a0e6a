"""The part search: a library and some queries in; each query's class and its matches out."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from pipelines.capture.wording import some
from pipelines.core.errors import InputError
from pipelines.core.job import Order, Outcome
from pipelines.core.progress import Progress
from pipelines.projection.threads import in_threads
from pipelines.scoring.retrieval import NO_CLASS, Rankings
from pipelines.shapes.describing import Describer
from pipelines.shapes.duplicates import near_duplicates
from pipelines.shapes.encoding import Encoded, Encoder, find_parts
from pipelines.shapes.layout import SIZE, folder_class, parse_classes
from pipelines.shapes.library import Library
from pipelines.shapes.method import Searcher
from pipelines.shapes.moments_hmm.method import MomentSearcher
from pipelines.shapes.moments_hmm.moments import MomentDescriber
from pipelines.shapes.part import read_part
from pipelines.shapes.spec import ShapesSettings
from pipelines.shapes.views import picture


def run(order: Order, settings: ShapesSettings) -> Outcome:
    progress, is_default = order.progress, settings.method == "auto"
    with progress.stage("Finding the parts"):
        part_files, query_files = find_parts(order.source), find_parts(settings.queries)
        given = _given_classes(settings.classes, part_files, progress)
        describer = (Describer if is_default else MomentDescriber)(progress)
        encoder = Encoder(describer, settings.index, progress)
    with progress.stage("Encoding the queries"):  # First, so that a bad one is refused at once.
        queries = encoder.encode(query_files)
    with progress.stage("Indexing the library"):
        parts = encoder.encode(part_files, keep=True)
    for path, cause in (*parts.skipped.items(), *queries.skipped.items()):
        progress.warn(f"{path} was left out. {cause}")
    paths = list(parts.files)
    library = Library.of(parts.rows, [given.get(path, folder_class(path)) for path in paths])
    with progress.stage("Learning from the library"):
        searcher = Searcher(library) if is_default else MomentSearcher(library, settings, progress)
        duplicates = near_duplicates(library.fingerprints)
    with progress.stage("Searching"):
        answers, rankings = _search(searcher, paths, queries, settings, progress)
    with progress.stage("Saving the result"):
        rankings.write(order.out)
        firsts = {
            path: parts.files[path] for one in answers.values() for path in one["matches"][:1]
        }
        _draw(order.out / "pictures/queries", queries.files)
        _draw(order.out / "pictures/library", firsts)
    facts = {
        "queries": answers,
        "library": {
            "parts": len(paths),
            "encoded": parts.new,
            "classes": dict(zip(library.classes, library.counts().tolist(), strict=True)),
        },
        "duplicates": [[paths[member] for member in group] for group in duplicates],
        "skipped": {"library": parts.skipped, "queries": queries.skipped},
    }
    inputs = [*part_files.values(), *query_files.values(), *filter(None, [settings.classes])]
    return Outcome(inputs, facts, describer.weights)


def _given_classes(file: Path | None, parts: Mapping[str, Path], progress: Progress) -> dict:
    if file is None:
        return {}
    if not file.is_file():
        raise InputError("There is no such file.", file=file)
    given = parse_classes(file.read_bytes(), file)
    if strays := sorted(given.keys() - parts.keys()):
        progress.warn(f"{file.name} names parts that the library lacks: {some(strays)}.")
    return given


def _search(
    searcher: Searcher | MomentSearcher,
    paths: list[str],
    queries: Encoded,
    settings: ShapesSettings,
    progress: Progress,
) -> tuple[dict[str, Any], Rankings]:
    library, answers = searcher.library, {}
    smallest = np.min_scalar_type(-1 - len(library.classes))
    ranked = np.full((len(queries.rows), len(paths)), NO_CLASS, smallest)
    for name, row, classes in zip(progress.each(queries.files), queries.rows, ranked, strict=True):
        answer = searcher.answer(row)
        ranking = answer.ranking(library.fitting(row[SIZE], settings))
        classes[: len(ranking)] = library.labels[ranking]
        answers[name] = {
            "class": answer.class_name,
            "unknown": answer.is_unknown,
            "matches": [paths[match] for match in ranking[: settings.top]],
            "scores": answer.scores[ranking[: settings.top]].round(4).tolist(),
            "size": [float(f"{side:.5g}") for side in row[SIZE]],
        }
    return answers, Rankings(list(answers), library.classes, library.counts(), ranked)


def _draw(folder: Path, files: Mapping[str, Path]) -> None:
    pictures = in_threads(lambda file: picture(read_part(file)), files.values())
    for name, content in zip(files, pictures, strict=True):
        (target := folder / f"{name}.webp").parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content)
