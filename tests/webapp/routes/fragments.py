from django.utils import timezone

from pipelines.core.progress import Progress
from pipelines.fragments.spec import FRAGMENTS
from tests.belts import jpeg
from tests.webapp.cast import work
from webapp.datasets import blobs, versions
from webapp.fragments import frames
from webapp.runs import running

ROUTES = {
    "captures/<capture_id>/fragments": "GET POST:run",
    "captures/<capture_id>/fragments/sample": "POST:upload",
    "runs/<run_id>/fragments": "GET",
    "runs/<run_id>/fragments/<place>": "GET",
    "projects/<project_id>/cameras": "GET",
    "projects/<project_id>/cameras/new": "POST:upload",
    "cameras/<camera_id>": "GET",
    "cameras/<camera_id>/setup": "GET:upload POST:upload",
    "cameras/<camera_id>/photo": "POST:upload",
    "cameras/<camera_id>/webhook": "POST:administer",
    "cameras/<camera_id>/remove": "POST:administer",
    "frames/<frame_id>": "GET",
    "frames/<frame_id>/keep": "POST:upload",
    "api/captures/<capture_id>/fragments": "POST:run",
    "api/captures/<capture_id>/samplings": "POST:upload",
    "api/samplings/<sampling_id>": "GET",
    "api/runs/<run_id>/fragments": "GET",
    "api/runs/<run_id>/oversize": "GET",
    "api/runs/<run_id>/fragments/<place>/overlay": "GET",
    "api/runs/<run_id>/fragments/<place>/oversize/<rank>": "GET",
    "api/projects/<project_id>/cameras": "GET POST:upload",
    "api/cameras/<camera_id>": "GET PUT:upload DELETE:administer",
    "api/cameras/<camera_id>/bin": "PUT:administer",
    "api/cameras/<camera_id>/photo": "GET",
    "api/cameras/<camera_id>/webhook": "GET:administer PUT:administer",
    "api/cameras/<camera_id>/frames": "GET POST:upload",
    "api/cameras/<camera_id>/frames.csv": "GET",
    "api/frames/<frame_id>": "GET",
    "api/frames/<frame_id>/photo": "GET",
    "api/frames/<frame_id>/overlay": "GET",
    "api/frames/<frame_id>/oversize/<rank>": "GET",
    "api/frames/<frame_id>/keep": "POST:upload",
}
BODIES = {
    "bin": '{"in_bin": false}',
    "cameras": '{"name": "B"}',
    "<camera_id>": '{"name": "B"}',
    "webhook": '{"url": null}',
}


def records(run, viewer):
    project, photo = run.project, blobs.store_bytes(run.project_id, jpeg())
    photo_set = versions.receive_folder(project.pk, "belt", {"a.jpg": photo}, Progress(), "photos")
    sized = running.start(photo_set, run.author, FRAGMENTS, {"method": "otsu", "oversize": 80})
    work()
    camera = project.cameras.create(name="Belt", method="otsu", settings={"oversize": 80})
    return {
        "capture_id": photo_set.pk,
        "run_id": sized.pk,
        "sampling_id": photo_set.samplings.create(project=project, rate=1, task=sized.task).pk,
        "camera_id": camera.pk,
        "frame_id": frames.size(camera.pk, photo.pk, timezone.now().isoformat()),
        "place": 0,
        "rank": 0,
    }
