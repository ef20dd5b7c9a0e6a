"""The pages of cameras and of their frames."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from pipelines.core.errors import InputError
from webapp.datasets.api import file_at
from webapp.datasets.models import Blob, Item
from webapp.fragments import alarms, cameras, frames, history, retention
from webapp.fragments.forms import CameraForm, NameForm, PhotoForm
from webapp.fragments.models import Camera, Frame
from webapp.fragments.views import TILES_A_PAGE
from webapp.projects.access import get_project, get_record
from webapp.projects.models import Right

_SPANS = {"hour": timedelta(hours=1), "day": timedelta(days=1), "week": timedelta(weeks=1)}


def cameras_page(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_project(request, project_id)
    latest = Frame.objects.filter(camera=OuterRef("pk")).values("taken")[:1]
    context = {
        "project": project,
        "cameras": project.cameras.filter(in_bin=False).annotate(latest=Subquery(latest)),
        "binned": project.cameras.filter(in_bin=True),
        "name_form": NameForm(),
        "photo_form": PhotoForm(),
    }
    return render(request, "fragments/cameras.html", context)


@require_POST
def new_camera(request: HttpRequest, project_id: int) -> HttpResponse:
    camera = Camera(project=get_project(request, project_id, Right.UPLOAD))
    form = NameForm(request.POST)
    if not form.is_valid():
        raise InputError("A camera's name is plain text of at most 200 characters.")
    camera.name, photo = form.cleaned_data["name"], _chosen_photo(request, camera)
    with transaction.atomic():
        cameras.save(camera, camera.keep_days)
        if photo:
            cameras.draw_on(camera, photo)
    return redirect(reverse("camera-setup", args=[camera.pk], query=request.GET))


def camera_page(request: HttpRequest, camera_id: int) -> HttpResponse:
    camera, span = get_record(request, Camera, camera_id), request.GET.get("span", "day")
    shown = camera.frames.all()
    if span in _SPANS:
        shown = shown.filter(taken__gte=timezone.now() - _SPANS[span])
    oversize = shown.filter(oversize__gt=0).select_related("alarm")
    context = {
        "project": camera.project,
        "camera": camera,
        "model": camera.model_in_use(),
        "latest": camera.frames.first(),
        "span": span,
        "spans": _SPANS,
        "is_live": span in ("hour", "day") and "page" not in request.GET,
        "trend": history.trend_of(shown),
        "page": Paginator(oversize, TILES_A_PAGE).get_page(request.GET.get("page")),
        "site": request.build_absolute_uri("/").rstrip("/"),
    }
    return render(request, "fragments/camera.html", context)


def setup_page(request: HttpRequest, camera_id: int) -> HttpResponse:
    camera = get_record(request, Camera, camera_id, Right.UPLOAD)
    drawable = _drawable(camera)
    form = CameraForm(camera, drawable, request.POST if request.method == "POST" else None)
    if form.is_valid():
        values = form.cleaned_data
        camera.name, camera.settings = values["name"], values["settings"]
        camera.method = values["finder"].get("method", "auto")
        camera.model = values["finder"].get("model")
        try:
            cameras.save(camera, values["keep_days"])
        except InputError as error:
            form.add_error(None, str(error))
        else:
            back = request.GET.get("for", "")  # The photo set that it was made for.
            return redirect("fragments", int(back)) if back.isdecimal() else redirect(camera)
    context = {
        "project": camera.project,
        "camera": camera,
        "form": form,
        "photo_form": PhotoForm(),
        "size": drawable.get("photo_size"),
        "is_reshaped": not camera.settings.keys() <= drawable.keys(),
        "allows_webhooks": bool(settings.WEBHOOK_URLS),
        "secret": Right.ADMINISTER in camera.project.rights and alarms.secret_of(camera),
    }
    return render(request, "fragments/setup.html", context)


@require_POST
def change_photo(request: HttpRequest, camera_id: int) -> HttpResponse:
    camera = get_record(request, Camera, camera_id, Right.UPLOAD)
    if (photo := _chosen_photo(request, camera)) is None:
        raise InputError("Choose a photo.")
    cameras.draw_on(camera, photo)
    return redirect("camera-setup", camera_id)


@require_POST
def set_webhook(request: HttpRequest, camera_id: int) -> HttpResponse:
    camera = get_record(request, Camera, camera_id, Right.ADMINISTER)
    alarms.set_webhook(camera, request.POST.get("url", "").strip())
    messages.success(request, "The webhook is set." if camera.webhook else "There is no webhook.")
    return redirect("camera-setup", camera_id)


@require_POST
def remove_camera(request: HttpRequest, camera_id: int) -> HttpResponse:
    camera = get_record(request, Camera, camera_id, Right.ADMINISTER)
    if "erase" in request.POST:
        retention.erase(camera)
    else:
        retention.set_in_bin(camera, "restore" not in request.POST)
    return redirect("cameras", camera.project_id)


def frame_page(request: HttpRequest, frame_id: int) -> HttpResponse:
    frame = get_record(request, Frame.objects.select_related("camera", "alarm"), frame_id)
    context = {
        "project": frame.project,
        "camera": frame.camera,
        "frame": frame,
        "sizes": frame.sizes,
    }
    return render(request, "fragments/frame.html", context)


@require_POST
def keep_frame(request: HttpRequest, frame_id: int) -> HttpResponse:
    return redirect(frames.keep(get_record(request, Frame, frame_id, Right.UPLOAD)))


def _chosen_photo(request: HttpRequest, camera: Camera) -> Blob | None:
    form = PhotoForm(request.POST, request.FILES)
    if not form.is_valid():
        raise InputError("This is not a picture that can be read.", mend="Choose another.")
    if upload := form.cleaned_data["photo"]:
        return cameras.store_picture(camera.project_id, upload.read(cameras.MOST_PICTURE_BYTES + 1))
    if pk := form.cleaned_data["item"]:
        item = get_object_or_404(Item, pk=pk, dataset__project=camera.project_id)
        return file_at(item.dataset.version.files.all(), item.path)
    if pk := form.cleaned_data["frame"]:
        return get_object_or_404(Frame, pk=pk, project=camera.project_id).photo
    return None


def _drawable(camera: Camera) -> dict[str, Any]:
    """Its settings with the size to draw at, less the drawings that do not fit its photo."""
    from pipelines.files.masks import same_proportions

    if camera.photo_id is None:
        return camera.settings
    own = (camera.photo_width, camera.photo_height)
    if same_proportions(camera.settings.get("photo_size", own), own):
        return {"photo_size": own} | camera.settings
    drawn = ("mm_per_px", "line", "corners", "region")
    others = {name: value for name, value in camera.settings.items() if name not in drawn}
    return others | {"photo_size": own}
