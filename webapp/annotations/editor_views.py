"""The editor's page, which is the same for photos and for models, and the parts that it reloads."""

from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from webapp.annotations import access, listing, review, revisions
from webapp.annotations.models import LabelState, Sheet
from webapp.annotations.run_labels import runs_to_start_from
from webapp.projects import classes
from webapp.projects.access import signed_in
from webapp.projects.models import Project, Right

PREPARED_AHEAD = 2
REVISIONS_A_PAGE = 20


def editor(request: HttpRequest, item_id: int) -> HttpResponse:
    sheet = access.get_sheet(request, item_id, request.GET.get("of"))
    item, user = sheet.item, signed_in(request)
    capture, version = item.dataset, item.dataset.version
    is_others = sheet.owner not in (None, user)
    listed = listing.entries(capture, sheet.owner or user, only_own="of" in request.GET)
    if (entry := next((entry for entry in listed if entry.item == item), None)) is None:
        raise Http404
    photos = listing.photos_for(listed)
    if entry not in photos:
        photos = [other for other in listed if other.is_photo == entry.is_photo]
    place, head = photos.index(entry), sheet.head
    context = _standing(request, sheet) | {
        "capture": capture,
        "version": version,
        "entry": entry,
        "place": place + 1,
        "count": len(photos),
        "previous": photos[place - 1] if place else None,
        "next": photos[place + 1] if place + 1 < len(photos) else None,
        "class_rows": _class_rows(item.project),
        "runs": [] if is_others else runs_to_start_from(capture, user)[:20],
    }
    # Read by static/editor/opening.ts.
    context["opening"] = {
        "item": item.pk,
        "name": entry.name,
        "capture": capture.pk,
        "version": version.pk,
        "user": user.username,
        "of": sheet.owner.username if sheet.owner else None,
        "shape": entry.shape,
        "head": sheet.head_id,
        "proposedBy": head.source_run_id if head and head.state == LabelState.PROPOSED else None,
        "mayEdit": context["may_edit"],
        "photo": version.photos.get(item.path),
        "ahead": [later.item.pk for later in photos[place + 1 :][:PREPARED_AHEAD]],
    }
    return render(request, "annotations/editor.html", context)


def standing(request: HttpRequest, item_id: int) -> HttpResponse:
    sheet = access.get_sheet(request, item_id, request.GET.get("of"))
    return render(request, "annotations/standing.html", _standing(request, sheet))


def history(request: HttpRequest, item_id: int) -> HttpResponse:
    sheet = access.get_sheet(request, item_id, request.GET.get("of"))
    page = Paginator(revisions.history(sheet), REVISIONS_A_PAGE).get_page(request.GET.get("page"))
    return render(request, "annotations/history.html", {"page": page})


def _class_rows(project: Project) -> list[dict[str, Any]]:
    colours, digits = classes.colours(project), iter("123456789")
    rows: list[dict[str, Any]] = [
        dict(row, key="" if row["retired"] else next(digits, ""))
        for row in project.label_classes.values("value", "name", "retired")
    ]
    rows += [
        {"value": 255, "name": "unsure", "key": "U"},
        {"value": 0, "name": "background", "key": "0"},
    ]
    return [row | {"colour": colours[row["value"]]} for row in rows]


def _standing(request: HttpRequest, sheet: Sheet) -> dict[str, Any]:
    project = sheet.item.project
    return {
        "project": project,
        "item": sheet.item,
        "sheet": sheet,
        "head": sheet.head,
        "is_stale": sheet.head and revisions.is_stale(sheet.head),
        "comments": review.comments(sheet).filter(resolved=False),
        "may_edit": Right.ANNOTATE in project.rights and sheet.owner in (None, request.user),
    }
