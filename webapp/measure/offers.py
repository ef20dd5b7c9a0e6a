"""References that were found, for the user to confirm."""

from typing import Any

from pipelines.core.errors import InputError
from pipelines.core.units import parse_length
from pipelines.measure.markup import width_first
from webapp.datasets.models import Item
from webapp.measure import drawings
from webapp.measure.models import LONGEST_NAME, Mark
from webapp.runs.models import TrainedModel
from webapp.tasks.asking import ask


def hints(item: Item) -> dict[str, Any]:
    from webapp.measure import analysis

    found = analysis.hints_of(drawings.file_of(item))
    names = [f"Marker {number}" for number in found["ids"]]
    known = _sized_before(item, names, [Mark.Kind.MARKER])
    offers = [
        {"kind": Mark.Kind.MARKER, "name": name, "points": square} | known.get(name, {})
        for name, square in zip(names, found["squares"].round(2).tolist(), strict=True)
    ]
    return {"corners": found["corners"].round(2).tolist(), "offers": offers}


def from_model(item: Item, model: TrainedModel) -> list[dict[str, Any]]:
    """Each as a known length, unless the project last used one of its class as a rectangle."""
    from webapp.measure import analysis

    found = ask(analysis.proposals, photo_id=drawings.file_of(item).pk, model_id=model.blob_id)
    names = [one["name"][:LONGEST_NAME] for one in found]
    known = _sized_before(item, names, [Mark.Kind.LENGTH, Mark.Kind.RECTANGLE])
    offers = [{"kind": Mark.Kind.LENGTH, "name": name} | known.get(name, {}) for name in names]
    return [o | {"points": _points(o, one)} for o, one in zip(offers, found, strict=True)]


def _points(offer: dict[str, Any], proposal: dict[str, Any]) -> list:
    if offer["kind"] == Mark.Kind.LENGTH:
        return proposal["ends"]
    try:
        sides = parse_length(offer["width"], "m"), parse_length(offer["height"], "m")
    except InputError:  # The page says what is wrong with them.
        return proposal["corners"]
    return width_first(proposal["corners"], *sides)


def _sized_before(item: Item, names: list[str], kinds: list[Mark.Kind]) -> dict[str, dict]:
    """Name -> the kind and size of the project's latest reference of that name."""
    marks = Mark.objects.filter(drawing__project=item.project_id, name__in=names, kind__in=kinds)
    sized = marks.filter(removed=False).exclude(length="", width="")
    rows = sized.values("name", "kind", "length", "width", "height")
    return {row["name"]: dict(row) for row in rows}
