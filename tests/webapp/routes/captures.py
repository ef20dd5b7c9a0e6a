from pipelines.registry import JOBS
from webapp.datasets.models import Delivery, Upload

ROUTES = {
    "projects/<project_id>": ("GET", ""),
    "projects/<project_id>/act": ("", "POST"),
    "projects/<project_id>/review": ("GET", ""),
    "projects/<project_id>/settings": ("", "GET POST"),
    "projects/<project_id>/members": ("", "POST"),
    "deliveries/<delivery_id>": ("GET", ""),
    "captures/<capture_id>": ("GET", "POST"),
    "captures/<capture_id>/details": ("", "POST"),
    "captures/<capture_id>/isolate": ("", "POST"),
    "runs/<run_id>": ("GET", ""),
    "runs/<run_id>/cancel": ("", "POST"),
    "runs/<run_id>/repeat": ("", "POST"),
    "api/projects/<project_id>": ("GET", ""),
    "api/projects/<project_id>/members": ("", "POST"),
    "api/projects/<project_id>/uploads": ("", "OPTIONS POST"),
    "api/projects/<project_id>/uploads/check": ("", "POST"),
    "api/projects/<project_id>/deliveries": ("", "POST"),
    "api/projects/<project_id>/captures": ("GET", ""),
    "api/projects/<project_id>/accepted": ("GET", ""),
    "api/uploads/<upload_id>": ("", "HEAD PATCH"),
    "api/deliveries/<delivery_id>": ("GET", ""),
    "api/versions/<version_id>/files": ("GET", ""),
    "api/versions/<version_id>/files/<path>": ("GET", ""),
    "api/versions/<version_id>/pictures/<size>/<path>": ("GET", ""),
    "api/versions/<version_id>/tiles/<level>/<column>/<row>/<path>": ("GET", ""),
    "api/versions/<version_id>/proof": ("GET", ""),
    "api/previews/<preview_id>": ("GET", ""),
    "api/previews/<preview_id>/scale": ("GET", "PUT DELETE"),
    "api/captures/<capture_id>": ("GET", "PATCH"),
    "api/captures/<capture_id>/runs": ("GET", ""),
    **{f"api/captures/<capture_id>/runs/{job}": ("", "POST") for job in JOBS},
    "api/runs/<run_id>": ("GET", ""),
    "api/runs/<run_id>/cancel": ("", "POST"),
    "api/runs/<run_id>/repeat": ("", "POST"),
    "api/runs/<run_id>/undo": ("", "POST"),
    "api/runs/<run_id>/verdict": ("", "PUT"),
    "api/runs/<run_id>/files": ("GET", ""),
    "api/runs/<run_id>/files/<path>": ("GET", ""),
    "api/runs/<run_id>/download/<bundle>": ("GET", ""),
    "api/runs/<run_id>/pictures/<size>/<path>": ("GET", ""),
    "api/runs/<run_id>/portrait": ("GET", ""),
    "api/runs/<run_id>/preview-labels": ("GET", ""),
}
BODIES = {
    "members": '{"username": "viewer", "role": "owner"}',
    "check": '{"files": []}',
    "deliveries": '{"files": {}}',
    "scale": '{"start": [0, 0, 0], "end": [0, 0, 1], "length": 2}',
    "verdict": '{"verdict": "accepted"}',
    "spread": '{"settings": {"labels": "masks"}}',
    "parts": '{"settings": {"masks": "masks"}}',
}


def records(run, viewer):
    upload = Upload.objects.create(project=run.project, author=viewer.user, key="own", size=5)
    return {
        "delivery_id": Delivery.objects.get().pk,
        "upload_id": upload.pk,
        "level": 0,
        "column": 0,
        "row": 0,
    }
