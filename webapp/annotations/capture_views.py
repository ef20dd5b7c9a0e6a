"""A capture's labelling page, and what is done there to many photos at once."""

from collections import Counter, defaultdict
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST

from webapp.annotations import access, assignments, listing, proposals, review
from webapp.annotations.models import LabelState, Proposing, Sheet
from webapp.annotations.run_labels import runs_to_start_from
from webapp.datasets.models import Dataset
from webapp.projects.access import get_record, signed_in
from webapp.projects.models import Right, User

PHOTOS_A_PAGE = 120
UNLABELLED = "unlabelled"


def labels_page(request: HttpRequest, capture_id: int) -> HttpResponse:
    capture, user = get_record(request, Dataset, capture_id), signed_in(request)
    proposing = Proposing.objects.filter(run__dataset=capture, author=user).order_by("pk").last()
    task = proposing.current_task if proposing else None
    if "HX-Request" in request.headers:
        if not (task and task.is_active):
            return HttpResponse(headers={"HX-Refresh": "true"})
        return render(request, "annotations/proposing.html", {"task": task})
    of = request.GET.get("of")
    listed = listing.entries(capture, access.whose(request, capture, of), only_own=bool(of))
    photos = [entry for entry in listed if entry.is_photo]
    approvable = review.pending(listed, user, LabelState.APPROVED)
    context = {
        "project": capture.project,
        "capture": capture,
        "version": capture.version,
        "of": of,
        "task": task,
        "model": next((entry for entry in listed if not entry.is_photo), None),
        "first": next((entry for entry in listing.photos_for(listed) if _needs_work(entry)), None),
        "has_sources": bool(proposals.sources(listed)),
        "is_blind": not of and any(entry.sheet.owner for entry in listed),
        "submittable": len(review.pending(listed, user, LabelState.SUBMITTED)),
        "approvable": len(approvable),
        "approvable_states": Counter(head.state for head in approvable),
        "latest": max((entry.head.pk for entry in listed if entry.head), default=None),
        "runs": runs_to_start_from(capture, user)[:20],
    }
    context |= _grid(request, photos) | _people(capture)
    return render(request, "annotations/labels.html", context)


@require_POST
def spread(request: HttpRequest, capture_id: int) -> HttpResponse:
    """With a `run`, propose that run's labels instead."""
    capture, user = get_record(request, Dataset, capture_id, Right.ANNOTATE), signed_in(request)
    if run := _number(request, "run"):
        proposals.propose(get_object_or_404(runs_to_start_from(capture, user), pk=run), user)
    else:
        proposals.spread(capture, user)
    return redirect("labels", capture.pk)


@require_POST
def set_states(request: HttpRequest, capture_id: int) -> HttpResponse:
    state = LabelState.APPROVED if "approve" in request.POST else LabelState.SUBMITTED
    capture = get_record(request, Dataset, capture_id, review.RIGHT_TO_SET[state])
    of = request.GET.get("of")
    listed = listing.entries(capture, access.whose(request, capture, of), only_own=bool(of))
    count = review.set_all(listed, signed_in(request), state, _number(request, "up_to"))
    messages.success(request, f"{state.label} the labels of {count} item{pluralize(count)}.")
    return redirect(reverse("labels", args=[capture.pk], query=request.GET))


@require_POST
def assign(request: HttpRequest, capture_id: int) -> HttpResponse:
    capture = get_record(request, Dataset, capture_id, Right.REVIEW)
    if name := request.POST.get("end"):
        capture.assignments.filter(assignee__username=name).delete()
    else:
        items = [int(pk) for pk in request.POST.getlist("item") if pk.isdecimal()]
        assignments.assign(capture, request.POST.getlist("person"), items, "blind" in request.POST)
    return redirect("labels", capture.pk)


def _grid(request: HttpRequest, photos: list[listing.Entry]) -> dict[str, Any]:
    groups = defaultdict(list)
    for entry in photos:
        groups[entry.head.state if entry.head else UNLABELLED].append(entry)
        if entry.is_assigned:
            groups["mine"].append(entry)
    titles = {"mine": "Assigned to you", UNLABELLED: "Unlabelled", **dict(LabelState.choices)}
    show = request.GET.get("show", "")
    shown = groups.get(show, photos)
    return {
        "show": show if show in groups else "",
        "photo_count": len(photos),
        "filters": [
            (key, title, len(groups[key])) for key, title in titles.items() if key in groups
        ],
        "page": Paginator(shown, PHOTOS_A_PAGE).get_page(request.GET.get("page")),
    }


def _people(capture: Dataset) -> dict[str, Any]:
    """Those with an assignment or with blind work here."""
    rows: dict[User, dict[str, Any]] = defaultdict(lambda: {"count": 0})
    for assignment in capture.assignments.select_related("assignee"):
        row = rows[assignment.assignee]
        row["count"] += 1
        row["whole"] = row.get("whole") or assignment.item_id is None
        row["blind"] = row.get("blind") or assignment.blind
    owners = Sheet.objects.filter(item__dataset=capture).values("owner")
    for owner in User.objects.filter(pk__in=owners):
        rows[owner]["has_own"] = True
    return {"people": dict(rows), "annotators": assignments.annotators(capture.project)}


def _needs_work(entry: listing.Entry) -> bool:
    unfinished = (LabelState.PROPOSED, LabelState.SENT_BACK)
    head = entry.head
    return head is None or head.is_empty_draft or head.state in unfinished or entry.is_stale


def _number(request: HttpRequest, name: str) -> int | None:
    text = request.POST.get(name, "")
    return int(text) if text.isdecimal() else None
