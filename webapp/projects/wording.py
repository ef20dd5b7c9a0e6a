"""How the activity log words a change.

A route is known by its fixed parts, so "runs/cancel" is both /runs/7/cancel and
/api/runs/7/cancel. The braces take the record that the view opened.
"""

from django.db.models import Model
from django.http import HttpRequest

WORDS = {
    "projects/act": "tagged or ran a selection",
    "projects/audits": "drew an audit",
    "projects/classes": "changed the classes or guidelines",
    "projects/classes/new": "added a class",
    "projects/deliveries": "uploaded files",
    "projects/cameras": "added a camera",
    "projects/guidelines": "changed the guidelines",
    "projects/invitations": "revoked an invitation",
    "projects/invitations/revoke": "revoked an invitation",
    "projects/label-exports": "exported labels",
    "projects/label-imports": "imported labels",
    "projects/models": "uploaded a model",
    "projects/models/upload": "uploaded a model",
    "projects/reports": "asked for a report",
    "projects/reports/new": "asked for a report",
    "projects/thresholds": "changed the thresholds",
    "projects/train": "started a training",
    "projects/trainings": "started a training",
    "captures": "changed {}",
    "captures/assignments": "changed who labels {}",
    "captures/details": "changed {}",
    "captures/import-own-labels": "imported the labels that came with {}",
    "captures/isolate": "started a run on {}",
    "captures/labels/propose": "proposed labels for {}",
    "captures/labels/spread": "spread the labels of {}",
    "captures/labels/state": "changed the state of the labels of {}",
    "captures/parts": "started a run on {}",
    "captures/runs": "started a run on {}",
    "captures/fragments": "started a run on {}",
    "captures/fragments/sample": "took photos from the videos of {}",
    "captures/samplings": "took photos from the videos of {}",
    "cameras": "changed the camera {}",
    "cameras/bin": "binned or restored the camera {}",
    "cameras/remove": "binned, restored or erased the camera {}",
    "frames/keep": "kept {} in a photo set",
    "previews/scale": "changed the scale of a model",
    "runs/cancel": "cancelled {}",
    "runs/repeat": "repeated {}",
    "runs/undo": "undid {}",
    "runs/verdict": "judged {}",
    "items/comments": "commented on {}",
    "items/comments/resolve": "resolved a comment on {}",
    "items/measure": "started a run on {}",
    "runs/marks": "put the marks of {} on its photo",
    "revisions/result": "made a result of {}",
    "revisions/state": "changed the state of {}",
    "libraries/index": "indexed {} again",
    "libraries/queries": "searched {}",
    "libraries/reclass": "changed the class of parts in {}",
    "libraries/remove": "removed parts from {}",
    "libraries/rename": "renamed a class in {}",
    "libraries/renaming": "renamed a class in {}",
    "libraries/scoring": "started a run on {}",
    "parts": "changed or removed the part {}",
    "parts/class": "changed the class of {}",
    "projects/queries": "searched a library",
    "queries": "removed the query {}",
    "queries/add": "added {} to its library",
    "queries/class": "confirmed the class of {}",
    "queries/confirm": "confirmed the class of {}",
    "queries/forget": "removed the query {}",
    "queries/part": "added {} to its library",
    "runs/find": "searched a library for the object of {}",
    "runs/query": "searched a library for the object of {}",
    "runs/size-report": "asked for a report on {}",
    "label-imports/again": "repeated {}",
    "trainings": "discarded the training {}",
    "trainings/act": "stopped, resumed or discarded the training {}",
    "trainings/cancel": "stopped the training {}",
    "trainings/resume": "resumed the training {}",
    "models": "changed the model {}",
    "reports/repeat": "repeated the report {}",
    "audits/abandon": "abandoned the audit {}",
    "audits/close": "closed the audit {}",
    "audits/sample": "judged a result in the audit {}",
    "audits/sign": "signed the audit {}",
}
# These come many times a minute. A saved revision names its author anyway.
UNLOGGED = {
    "projects/uploads",
    "uploads",
    "items/find-references",
    "items/marks",
    "items/outline",
    "items/prepare",
    "items/revisions",
    "items/run-labels",
    "versions/editing-copy",
}


def fixed_parts(route: str) -> list[str]:
    return [part for part in route.removeprefix("api/").split("/") if "<" not in part]


def describe(request: HttpRequest, subject: Model | None) -> str | None:
    """None for what is not logged. A route without words of its own takes its parent's."""
    assert request.resolver_match
    parts = fixed_parts(request.resolver_match.route)
    # Records without a name of their own are called "Run 7".
    is_numbered = (
        subject and str(subject).endswith(f" {subject.pk}") and not hasattr(subject, "name")
    )
    name = str(subject).lower() if is_numbered else subject
    for length in range(len(parts), 0, -1):
        key, rest = "/".join(parts[:length]), " ".join(parts[length:])
        if key in UNLOGGED:
            return None
        if key in WORDS:
            return WORDS[key].format(name) + f" ({rest})" * bool(rest)
    return f"changed {name} ({' '.join(parts[1:] or parts)})"
