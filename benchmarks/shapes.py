"""How well each method classifies and ranks parts.

python -m benchmarks.shapes [CASE ...] [--index FILE]

A case holds library/, queries/ and truth.json. Without one, a library is generated.
"""

import argparse
import json
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import get_args

import numpy as np

from benchmarks.isolate_cases import print_row
from pipelines.core.progress import Progress
from pipelines.files.geometry import Geometry
from pipelines.files.geometry_io import read_geometry, write_geometry
from pipelines.samples.shapes.copies import regridded, remeshed, turned
from pipelines.samples.shapes.generate import write_library
from pipelines.scoring.retrieval import mean_retrieval, score_ranking
from pipelines.shapes.describing import Describer
from pipelines.shapes.encoding import Encoded, Encoder, find_parts
from pipelines.shapes.layout import folder_class
from pipelines.shapes.library import Library
from pipelines.shapes.method import Searcher
from pipelines.shapes.moments_hmm.method import MomentSearcher
from pipelines.shapes.moments_hmm.moments import MomentDescriber
from pipelines.shapes.spec import Method, ShapesSettings

_PAPERS_CLASSES, _PAPERS_PARTS, _PAPERS_DRAWS = 5, 10, 8
_COPIES: dict[str, Callable[..., Geometry]] = {
    "turned and scaled": turned,
    "re-meshed": remeshed,
    "re-meshed with noise of 0.05%": partial(remeshed, noise=5e-4),
    "re-meshed on a grid of 200": regridded,
}
_COPIED_PARTS = 30


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", type=Path, metavar="CASE")
    parser.add_argument("--index", type=Path, help="Keep what is encoded here, for the next time.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if not arguments.cases:
            write_library(scratch / "generated", seed=1)
        for case in arguments.cases or [scratch / "generated"]:
            measure(case, arguments.index or scratch / "index", scratch)


def measure(case: Path, index: Path, scratch: Path) -> None:
    truth = json.loads((case / "truth.json").read_bytes())
    print(f"\n{case.name}")
    headings = "top-1", "first match", "first tier", "mAP", "unknown", "false alarms"
    print_row("Method", *headings, "paper's 50")
    for method in get_args(Method):
        describer = Describer if method == "auto" else MomentDescriber
        encoder = Encoder(describer(Progress()), index, Progress())
        parts, queries = (
            encoder.encode(find_parts(case / folder), keep=True)
            for folder in ("library", "queries")
        )
        classes = np.array([folder_class(path) for path in parts.files])
        wanted = [truth[name] for name in queries.files]
        searcher = _searcher(method, parts.rows, classes)
        scores = _scores(searcher, classes, queries.rows, wanted)
        print_row(method, *scores, _papers_protocol(method, parts.rows, classes))
        if method == "auto":
            plain = Searcher(Library.of(parts.rows, [""] * len(classes)))
            print_row(
                "auto, without classes", "", *_scores(plain, classes, queries.rows, wanted)[1:]
            )
            copies = partial(_copies_found, searcher, parts, encoder, scratch)
    print("Copies that find their original first:", copies())


def _searcher(method: str, rows: np.ndarray, classes: np.ndarray) -> Searcher | MomentSearcher:
    library = Library.of(rows, classes.tolist())
    settings = ShapesSettings.parse({"queries": "", "method": method})
    return Searcher(library) if method == "auto" else MomentSearcher(library, settings, Progress())


def _scores(
    searcher: Searcher | MomentSearcher, classes: np.ndarray, rows: np.ndarray, wanted: list
) -> list[str]:
    answers = list(zip(map(searcher.answer, rows), wanted, strict=True))
    known = [(answer, name) for answer, name in answers if name]
    strange = [answer for answer, name in answers if not name]
    everything = np.ones(len(classes), bool)
    hits = [classes[answer.ranking(everything)] == name for answer, name in known]
    mean = mean_retrieval([score_ranking(found, found.sum()) for found in hits])
    top_1 = np.mean([answer.class_name == name for answer, name in known])
    shares = top_1, mean.nearest_neighbour, mean.first_tier, mean.average_precision
    return [
        *(f"{share:.3f}" for share in shares),
        f"{sum(answer.is_unknown for answer in strange)} of {len(strange)}",
        f"{sum(answer.is_unknown for answer, _ in known)} of {len(known)}",
    ]


def _papers_protocol(method: str, rows: np.ndarray, classes: np.ndarray) -> str:
    """Five classes of ten parts. The first five of each are learnt, and all ten are asked."""
    draw, rights = np.random.default_rng(0), []
    names, counts = np.unique(classes, return_counts=True)
    if len(names := names[counts >= _PAPERS_PARTS]) < _PAPERS_CLASSES:
        return "too few parts"
    for _ in range(_PAPERS_DRAWS):
        drawn = [np.flatnonzero(classes == name) for name in draw.permutation(names)]
        asked = np.array([draw.permutation(one)[:_PAPERS_PARTS] for one in drawn[:_PAPERS_CLASSES]])
        learnt = asked[:, : _PAPERS_PARTS // 2].ravel()
        searcher = _searcher(method, rows[learnt], classes[learnt])
        rights.append(sum(searcher.answer(rows[at]).class_name == classes[at] for at in asked.flat))
    return f"{np.mean(rights):.1f}"


def _copies_found(
    searcher: Searcher | MomentSearcher, parts: Encoded, encoder: Encoder, scratch: Path
) -> dict[str, str]:
    draw, files, found = np.random.default_rng(1), list(parts.files.values()), {}
    for title, copy in _COPIES.items():
        originals = draw.permutation(len(files))[:_COPIED_PARTS]
        copies = {str(original): scratch / f"{original}.ply" for original in originals}
        for original, path in zip(originals, copies.values(), strict=True):
            write_geometry(path, copy(read_geometry(files[original]), draw))
        rows = encoder.encode(copies, keep=True).rows
        firsts = [searcher.answer(row).scores.argmax() for row in rows]
        found[title] = f"{np.sum(firsts == originals)} of {len(originals)}"
    return found


if __name__ == "__main__":
    main()
