"""A run's page: its progress, and then its result."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from pipelines.export.spec import EXPORT
from pipelines.isolate.spec import ISOLATE
from webapp.projects.access import get_record, signed_in
from webapp.projects.models import Right
from webapp.runs import running, viewing
from webapp.runs.forms import SettingsForm
from webapp.runs.models import Run, Verdict
from webapp.tasks import queue


def run_page(request: HttpRequest, run_id: int) -> HttpResponse:
    run = get_record(request, Run.objects.select_related("task", "dataset", "version"), run_id)
    context: dict[str, Any] = {"project": run.project, "capture": run.dataset, "run": run}
    is_viewable = run.task.has_succeeded and run.spec.output_kind != "files"
    # A run can overtake the reading of its capture, which makes the preview.
    awaited = run.version.task if is_viewable else run.task
    if "HX-Request" in request.headers and not awaited.is_active:
        return HttpResponse(headers={"HX-Refresh": "true"})
    if awaited.is_active or not is_viewable:
        return render(request, "runs/progress.html", context | {"task": awaited})
    if run.job != ISOLATE.name:
        return redirect(f"{run.job}-result", run.pk)
    export_form = SettingsForm(EXPORT, run.version)
    if not (run.preview and run.preview.scale):
        del export_form.fields["unit"]
    context |= {
        "disagreeing": viewing.disagreeing_photos(run),
        "other_is_accepted": run.dataset.runs.filter(verdict=Verdict.ACCEPTED)
        .exclude(pk=run.pk)
        .exists(),
        "shown": viewing.for_viewer(run),
        "bases": [("auto", "Automatic"), ("with", "With"), ("without", "Without")],
        "export_form": export_form,
    }
    return render(request, "runs/result.html", context)


@require_POST
def cancel(request: HttpRequest, run_id: int) -> HttpResponse:
    run = get_record(request, Run, run_id, Right.RUN)
    queue.cancel(run.task)
    return redirect(run)


@require_POST
def repeat(request: HttpRequest, run_id: int) -> HttpResponse:
    return redirect(running.repeat(get_record(request, Run, run_id, Right.RUN), signed_in(request)))
