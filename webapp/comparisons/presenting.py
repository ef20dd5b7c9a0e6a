"""Finished comparisons as their page's tables and lists, and as what its script reads."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.urls import reverse

from pipelines.preview.findings import Agreement, Findings, Mistake, PhotoMistake
from webapp.comparisons.drawing import Side
from webapp.comparisons.models import Comparison
from webapp.runs import viewing
from webapp.runs.models import Run

# Dark and without a hue, so that errors stand out from it.
BACKGROUND_COLOUR = "#565b66"
OBJECT_SCORES = {"iou": "IoU", "precision": "Precision", "recall": "Recall"}
CLASS_SCORES = {"accuracy": "Accuracy", "macro_f1": "Mean class F1", "mean_iou": "Mean class IoU"}


@dataclass(frozen=True)
class Pane:
    title: str
    comparison: Comparison
    side: Side
    # Whether it labels the model that the page draws.
    shares_model: bool

    @cached_property
    def findings(self) -> Findings:
        return Findings.model_validate(self.comparison.findings)


def context(run: Run, panes: list[Pane]) -> dict[str, Any]:
    from pipelines.files.labels import UNSURE
    from pipelines.scoring.matches import PALETTES, Match

    own = panes[0].findings
    # Each comparison has its own class values, and the page has one legend.
    classes = list(dict.fromkeys(name for pane in panes for name in pane.findings.classes))
    colours = viewing.class_colours(run.project_id, classes) | {0: BACKGROUND_COLOUR}
    used = {
        pane.findings.classes[value]
        for pane in panes
        for agreement in filter(None, (pane.findings.surface, pane.findings.photos))
        for value in _present(agreement)
    }
    palettes = {name: {0: BACKGROUND_COLOUR, **palette} for name, palette in PALETTES.items()}
    kinds = [kind for kind in Match if kind != Match.WRONG_CLASS or len(own.classes) > 2]
    paths = {photo["name"]: path for path, photo in run.version.photos.items()}
    items = dict(run.dataset.items.values_list("path", "pk"))

    def describe(mistake: Mistake) -> dict[str, Any]:
        path = paths[mistake.photo] if isinstance(mistake, PhotoMistake) else None
        item = items.get(path or run.version.geometry_path or "")
        query = {"run": run.pk, "spot": ",".join(map(str, [*mistake.spot, mistake.radius]))}
        return mistake.model_dump() | {
            "title": _title(mistake, own.classes),
            "percent": 100 * mistake.share,
            "path": path,
            "editor": item and reverse("editor", args=[item], query=query),
        }

    subjects = {
        name: {
            "name": name,
            "scores": _scores(panes, name),
            "confusion": _confusion(agreement, own.classes),
            "mistakes": [describe(mistake) for mistake in mistakes],
        }
        for name, agreement, mistakes in (
            ("surface", own.surface, own.surface_mistakes),
            ("photos", own.photos, own.photo_mistakes),
        )
        if agreement
    }
    photos = [score.model_dump() | {"path": paths[score.name]} for score in own.photo_scores]
    return {
        "panes": panes,
        "scored_runs": [pane.comparison.run for pane in panes if pane.side == Side.RESULT],
        "subjects": subjects,
        "photos": photos,
        "kinds": [(kind.value, kind.title, palettes["default"][kind]) for kind in kinds],
        "classes": [
            *((value, name, colours[value]) for value, name in enumerate(classes) if name in used),
            (UNSURE, Match.NOT_SCORED.title, PALETTES["default"][Match.NOT_SCORED]),
        ],
        "shown": viewing.for_viewer(run)
        | {
            "version": run.version_id,
            "panes": [_for_script(pane, classes) for pane in panes],
            "palettes": palettes,
            "mistakes": {name: subject["mistakes"] for name, subject in subjects.items()},
            "photos": photos,
        },
    }


def _for_script(pane: Pane, classes: list[str]) -> dict[str, Any]:
    return {
        "address": f"/api/comparisons/{pane.comparison.pk}/{pane.side}",
        "hasSurface": pane.shares_model and pane.findings.surface is not None,
        "values": [classes.index(name) for name in pane.findings.classes],
    }


def _title(mistake: Mistake, classes: list[str]) -> str:
    given, true = classes[mistake.given], classes[mistake.true]
    titles = {"missed": f"Missed {true}", "excess": f"Excess {given}"}
    return titles.get(mistake.match, f"Took {true} for {given}")


def _scores(panes: list[Pane], subject: str) -> list[tuple[str, list[float | None]]]:
    """A row for each score, with a value for each run."""
    agreements = [getattr(pane.findings, subject) for pane in panes if pane.side == Side.RESULT]
    is_by_class = subject == "surface" and len(panes[0].findings.classes) > 2
    scores = CLASS_SCORES if is_by_class else OBJECT_SCORES
    return [
        (title, [agreement and getattr(agreement, score) for agreement in agreements])
        for score, title in scores.items()
    ]


def _present(agreement: Agreement) -> list[int]:
    matrix = agreement.confusion
    return [k for k, row in enumerate(matrix) if any(row) or any(other[k] for other in matrix)]


def _confusion(agreement: Agreement, classes: list[str]) -> list[tuple[str, list[dict[str, Any]]]]:
    """For each true class, how much of it was given each class."""
    matrix, present = agreement.confusion, _present(agreement)

    def cell(true: int, given: int) -> dict[str, Any]:
        count = matrix[true][given]
        # Rounded down, so that 100% is never shown for less.
        percent = 1000 * count // (sum(matrix[true]) or 1) / 10
        return {"count": count, "percent": percent, "is_right": true == given}

    return [(classes[true], [cell(true, given) for given in present]) for true in present]
