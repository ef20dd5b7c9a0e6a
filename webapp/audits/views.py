from django.contrib import messages
from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from pipelines.core.errors import InputError
from webapp.audits import dashboard, drawing, judging, tallies, wording
from webapp.audits.forms import ClosingForm, PlanForm
from webapp.audits.models import Audit
from webapp.datasets.pictures import Size
from webapp.projects.access import get_project, get_record, signed_in
from webapp.projects.models import Right

PAGE_LENGTH = 50
PHOTOS_SHOWN = 3


def dashboard_page(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id)
    board = dashboard.of_project(project, signed_in(request))
    audits = tallies.with_counts().filter(project=project)[:3]
    is_busy = (
        board.running.count
        or (board.below_threshold and board.below_threshold.being_scored)
        or any(audit.report and audit.report.task.is_active for audit in audits)
    )
    context = {"project": project, "board": board, "audits": audits, "is_busy": is_busy}
    return render(request, "audits/dashboard.html", context)


def audits_page(request: HttpRequest, project_id: int) -> HttpResponse:
    is_drawing = request.method == "POST"
    project = get_project(request, project_id, Right.REVIEW if is_drawing else Right.VIEW)
    form = PlanForm(project, request.POST if is_drawing else None)
    if form.is_valid():
        try:
            return redirect(drawing.draw(project, signed_in(request), form.plan()))
        except InputError as error:
            form.add_error(None, str(error))
    audits = Paginator(tallies.with_counts().filter(project=project), PAGE_LENGTH)
    context = {"project": project, "form": form, "page": audits.get_page(request.GET.get("page"))}
    return render(request, "audits/audits.html", context)


def audit_page(request: HttpRequest, audit_id: int) -> HttpResponse:
    audit = tallies.get_audit(request, audit_id)
    finding, rivals = tallies.finding(audit), tallies.rivals(audit)
    context = {
        "project": audit.project,
        "audit": audit,
        "can_judge": audit.state == Audit.State.OPEN and Right.REVIEW in audit.project.rights,
        "answer": finding and wording.answer(audit, finding),
        "cautions": wording.cautions(audit, rivals),
        "rivals": rivals,
        "photo_numbers": range(PHOTOS_SHOWN),
    }
    is_refresh = "HX-Request" in request.headers
    return render(request, f"audits/{'standing' if is_refresh else 'audit'}.html", context)


@require_POST
def close_audit(request: HttpRequest, audit_id: int) -> HttpResponse:
    audit = tallies.get_audit(request, audit_id, Right.REVIEW)
    if not (form := ClosingForm(request.POST)).is_valid():
        raise BadRequest
    action, statement, accepted = form.cleaned_data.values()
    try:
        if action == "sign":
            judging.sign(audit, signed_in(request), statement, accepted)
        elif action == "abandon":
            judging.abandon(audit, signed_in(request), statement)
        else:
            judging.make_report(audit)
    except InputError as error:
        messages.error(request, str(error))
        return redirect(audit)
    audit.refresh_from_db(fields=["report"])
    return redirect(audit.report or audit)


def drawn_photo(request: HttpRequest, audit_id: int, place: int, number: int) -> HttpResponse:
    """Leads to one of a few photos, spread over the capture, with the result's mask."""
    run = get_object_or_404(get_record(request, Audit, audit_id).sample, place=place).run
    photos = run.version.photos
    paths = [path for path, photo in photos.items() if photo["posed"]] or list(photos)
    if not paths or number >= PHOTOS_SHOWN:
        raise Http404
    path = paths[number * len(paths) // PHOTOS_SHOWN]
    return redirect("api:result_picture", run.pk, Size.THUMBNAIL, path)
