"""The page that starts the sizing of a photo set, and its result's."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from pipelines.core.errors import InputError
from pipelines.fragments.records import Sizes, scale_text
from pipelines.fragments.spec import FRAGMENTS, FragmentsSettings
from pipelines.fragments.trend import trend_of
from webapp.datasets.models import Dataset, Item
from webapp.fragments import results, sampling, starting
from webapp.fragments.forms import NameForm, SamplingForm, StartForm
from webapp.projects.access import get_record, signed_in
from webapp.projects.models import Right
from webapp.runs.models import Run, open_to

TILES_A_PAGE = 24
_LISTED_RUNS = 20


def fragments_page(request: HttpRequest, capture_id: int) -> HttpResponse:
    is_posted, user = request.method == "POST", signed_in(request)
    photo_sets = Dataset.objects.filter(kind=Dataset.Kind.PHOTOS).select_related("current__task")
    photo_set = get_record(request, photo_sets, capture_id, Right.RUN if is_posted else Right.VIEW)
    version, latest = photo_set.version, photo_set.samplings.select_related("task").first()
    tasks = [version.task, *([latest.task] if latest else [])]
    awaited = next((task for task in tasks if task.is_active), None)
    # A sampling that has just ended made a version, which the reloaded page finds.
    if "HX-Request" in request.headers and not awaited:
        return HttpResponse(headers={"HX-Refresh": "true"})
    runs = photo_set.runs.filter(open_to(user), job=FRAGMENTS.name)
    corrected = len(starting.corrected(photo_set, user))
    initial = _as_before(photo_set, runs.first())
    form = StartForm(photo_set.project, corrected, request.POST if is_posted else None, initial)
    if form.is_valid():
        camera, use_corrections = map(form.cleaned_data.get, ("camera", "use_corrections"))
        run = starting.start(photo_set, user, camera, form.values(), bool(use_corrections))
        return redirect(run)
    context = {
        "project": photo_set.project,
        "capture": photo_set,
        "version": version,
        "awaited": awaited,
        "sampling": latest,
        "sampling_form": SamplingForm(initial={"rate": latest.rate} if latest else {}),
        "form": form,
        "name_form": NameForm(),
        "item": photo_set.items.filter(path=version.summary.get("cover")).first(),
        "runs": runs.select_related("task", "author", "model").defer("model__card")[:_LISTED_RUNS],
    }
    return render(request, "fragments/start.html", context)


@require_POST
def sample(request: HttpRequest, capture_id: int) -> HttpResponse:
    photo_set = get_record(request, Dataset, capture_id, Right.UPLOAD)
    form = SamplingForm(request.POST)
    if not form.is_valid():
        raise InputError(f"Frames a second: {form.errors['rate'][0]}")
    sampling.start(photo_set, form.cleaned_data["rate"])
    return redirect("fragments", capture_id)


def result_page(request: HttpRequest, run_id: int) -> HttpResponse:
    run = results.get_run(request, run_id)
    if not run.task.has_succeeded:
        return redirect(run)
    sizes, photos = Sizes.model_validate(run.result["sizes"]), results.photos_of(run)
    shows_oversize = bool(sizes.oversize) and request.GET.get("show") != "photos"
    tiles: list = results.oversize_of(run) if shows_oversize else list(enumerate(photos))
    context = _about(run) | {
        "sizes": sizes,
        "trend": trend_of(photos) if sizes.lumps and len(photos) > 1 else None,
        "shows_oversize": shows_oversize,
        "page": Paginator(tiles, TILES_A_PAGE).get_page(request.GET.get("page")),
    }
    return render(request, "fragments/result.html", context)


def photo_page(request: HttpRequest, run_id: int, place: int) -> HttpResponse:
    run = results.get_run(request, run_id)
    photo = results.photo_at(run, place)
    paths = [path for path, own in run.version.photos.items() if own["name"] == photo.photo]
    context = _about(run) | {
        "photo": photo,
        "sizes": photo.sizes,
        "place": place,
        "is_last": place + 1 == run.result["photos"],
        "item": Item.objects.filter(dataset=run.dataset_id, path__in=paths).first(),
        "name_form": NameForm(),
    }
    return render(request, "fragments/photo.html", context)


def _about(run: Run) -> dict[str, Any]:
    scale = scale_text(FragmentsSettings.parse(run.settings))
    return {"project": run.project, "capture": run.dataset, "run": run, "scale": scale}


def _as_before(photo_set: Dataset, run: Run | None) -> dict[str, Any]:
    """The form as it was for the latest run, unless a camera was set up on one of these photos."""
    cameras = photo_set.project.cameras.filter(in_bin=False).order_by("-pk")
    own = cameras.filter(photo__in=photo_set.version.files.values("blob")).first()
    if own is None and run:
        sizing = FragmentsSettings.parse(run.settings).sizing
        own = next((camera for camera in cameras if camera.sizing == sizing), None)
    plain = {name: run.settings[name] for name in StartForm.PLAIN} if run and not own else {}
    return plain | {"camera": own, "use_corrections": True}
