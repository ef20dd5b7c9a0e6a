"""Between the marks that people draw and the spec that the job reads."""

from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from pipelines.core.errors import InputError
from pipelines.core.units import parse_length
from pipelines.measure.markup import LENGTHS, WALL, Markup, Reference, cause_of
from webapp.measure.models import LONGEST_NAME, Mark
from webapp.measure.schemas import DrawingIn, MarkIn, SetupIn

Kind = Mark.Kind
_PLANES, _PARALLELS = (Kind.WALL, Kind.GROUND), (Kind.LEVEL, Kind.UPRIGHT)
# The spec's name for each size that a kind of reference needs, and the mark's.
_SIZES = {
    Kind.LENGTH: {"length": "length"},
    Kind.RECTANGLE: {"width": "width", "height": "height"},
    Kind.MARKER: {"marker": "length"},
}


@dataclass
class Draft:
    """A spec of all the marks that are complete."""

    markup: Markup = field(default_factory=lambda: Markup.parse({}))
    names: dict[str, str] = field(default_factory=dict)  # By key, as the spec has them.
    faults: dict[str, str] = field(default_factory=dict)  # By key.
    taped: dict[str, float] = field(default_factory=dict)  # By name.


def draft_of(drawing: DrawingIn) -> Draft:
    marks, setup = [mark for mark in drawing.marks if not mark.removed], drawing.setup
    draft, planes = Draft(names=_distinct_names(marks)), {"": WALL}
    lists: dict[str, list] = {"planes": [], "references": [], "segments": [], "areas": []}
    for mark in sorted(marks, key=lambda mark: mark.kind not in _PLANES):
        name = draft.names[mark.key]
        try:
            if mark.plane not in planes:
                raise InputError("Its plane is gone.", mend="Choose another.")
            common = {"name": name, "points": mark.points, "plane": planes[mark.plane]}
            if mark.kind in _PLANES:
                edge = {"name": name, "edge": mark.points, "joins": planes[mark.plane]}
                lists["planes"].append(edge | {"kind": mark.kind.value})
                planes[mark.key] = name
            elif mark.kind in _SIZES:
                lists["references"].append(_reference(mark, setup, common))
            elif mark.kind not in _PARALLELS:
                lists[f"{mark.kind.value}s"].append(common)
                if mark.taped and mark.kind == Kind.SEGMENT:
                    draft.taped[name] = parse_length(mark.taped, setup.unit)
        except InputError as error:
            draft.faults[mark.key] = str(error)
    values = setup.model_dump() | lists | {"relief": setup.relief or None}
    draft.markup = Markup.parse(values | {"parallels": _parallels(marks, draft.faults)})
    return draft


def drawing_of(markup: Markup) -> DrawingIn:
    """Each reference has to have its points. A plane's key is its place in the spec."""
    keys = {WALL: ""} | {plane.name: f"plane-{n}" for n, plane in enumerate(markup.planes)}
    marks: list[dict[str, Any]] = [
        {
            "key": keys[p.name],
            "kind": p.kind,
            "name": p.name,
            "points": p.edge,
            "plane": keys[p.joins],
        }
        for p in markup.planes
    ]
    for kind, lines in zip(_PARALLELS, markup.parallels or (), strict=False):
        marks += [{"kind": kind, "name": "", "points": line} for line in lines]
    for reference in markup.references:
        known = reference.model_dump(include=set(LENGTHS), exclude_none=True)
        kind = next(kind for kind, sizes in _SIZES.items() if sizes.keys() <= known.keys())
        sizes = {
            _SIZES[kind].get(name, name): f"{size:.10g} {markup.unit}"
            for name, size in known.items()
        }
        own = {"kind": kind, "name": reference.name or "", "points": reference.points}
        marks.append(own | sizes | {"plane": keys[reference.plane]})
    for mark in markup.wanted:
        kind = Kind.AREA if mark.is_area else Kind.SEGMENT
        marks.append(mark.model_dump() | {"kind": kind, "plane": keys[mark.plane]})
    setup = markup.model_dump(include=set(SetupIn.model_fields), exclude_none=True)
    named = [
        {"key": f"mark-{n}"} | m | {"name": m["name"][:LONGEST_NAME]} for n, m in enumerate(marks)
    ]
    try:
        return DrawingIn.model_validate({"setup": setup, "marks": named})
    except ValidationError as error:
        raise InputError(cause_of(error)) from error


def _reference(mark: MarkIn, setup: SetupIn, common: dict[str, Any]) -> Reference:
    texts = {name: getattr(mark, own) for name, own in _SIZES[mark.kind].items()}
    if not all(texts.values()):
        raise InputError("Enter its true size.")
    texts |= {"tolerance": mark.tolerance} if mark.tolerance else {}
    try:
        return Reference.model_validate(
            common | {n: parse_length(t, setup.unit) for n, t in texts.items()}
        )
    except ValidationError as error:
        raise InputError(cause_of(error)) from error


def _parallels(marks: list[MarkIn], faults: dict[str, str]) -> list | None:
    sets = [[mark for mark in marks if mark.kind == kind] for kind in _PARALLELS]
    if all(len(own) >= 2 for own in sets):
        return [[mark.points for mark in own] for own in sets]
    for mark in (*sets[0], *sets[1]):
        faults[mark.key] = "Not used until there are two level and two upright lines."
    return None


def _distinct_names(marks: list[MarkIn]) -> dict[str, str]:
    names: dict[str, str] = {}
    taken = {WALL}
    for mark in marks:
        name = plain = mark.name.strip() or str(mark.kind.label)
        count = 1
        while name in taken:
            name = f"{plain} ({(count := count + 1)})"
        taken.add(names.setdefault(mark.key, name))
    return names
