from pipelines.registry import JOBS
from webapp.datasets.models import Delivery, Upload

ROUTES = {
    "projects/<project_id>": "GET",
    "projects/<project_id>/act": "POST:upload",
    "projects/<project_id>/review": "GET",
    "projects/<project_id>/settings": "GET:administer POST:administer",
    "projects/<project_id>/members": "POST:administer",
    "deliveries/<delivery_id>": "GET",
    "captures/<capture_id>": "GET POST:upload",
    "captures/<capture_id>/details": "POST:upload",
    "captures/<capture_id>/isolate": "POST:run",
    "runs/<run_id>": "GET",
    "runs/<run_id>/cancel": "POST:run",
    "runs/<run_id>/repeat": "POST:run",
    "api/projects/<project_id>": "GET",
    "api/projects/<project_id>/members": "GET:administer POST:administer",
    "api/projects/<project_id>/uploads": "OPTIONS:upload POST:upload",
    "api/projects/<project_id>/uploads/check": "POST:upload",
    "api/projects/<project_id>/deliveries": "POST:upload",
    "api/projects/<project_id>/captures": "GET",
    "api/projects/<project_id>/accepted": "GET",
    "api/uploads/<upload_id>": "HEAD:nobody PATCH:nobody",
    "api/deliveries/<delivery_id>": "GET",
    "api/versions/<version_id>/files": "GET",
    "api/versions/<version_id>/files/<path>": "GET",
    "api/versions/<version_id>/pictures/<size>/<path>": "GET",
    "api/versions/<version_id>/tiles/<level>/<column>/<row>/<path>": "GET",
    "api/versions/<version_id>/proof": "GET",
    "api/previews/<preview_id>": "GET",
    "api/previews/<preview_id>/scale": "GET PUT:upload DELETE:upload",
    "api/captures/<capture_id>": "GET PATCH:upload",
    "api/captures/<capture_id>/runs": "GET",
    **{f"api/captures/<capture_id>/runs/{job}": "POST:run" for job in JOBS},
    "api/runs/<run_id>": "GET",
    "api/runs/<run_id>/cancel": "POST:run",
    "api/runs/<run_id>/repeat": "POST:run",
    "api/runs/<run_id>/undo": "POST:run",
    "api/runs/<run_id>/verdict": "PUT:review",
    "api/runs/<run_id>/files": "GET",
    "api/runs/<run_id>/files/<path>": "GET",
    "api/runs/<run_id>/download/<bundle>": "GET",
    "api/runs/<run_id>/pictures/<size>/<path>": "GET",
    "api/runs/<run_id>/portrait": "GET",
    "api/runs/<run_id>/preview-labels": "GET",
}
BODIES = {
    "members": '{"username": "viewer", "role": "owner"}',
    "check": '{"files": []}',
    "deliveries": '{"files": {}}',
    "scale": '{"start": [0, 0, 0], "end": [0, 0, 1], "length": 2}',
    "verdict": '{"verdict": "accepted"}',
    "spread": '{"settings": {"labels": "masks"}}',
    "shapes": '{"settings": {"queries": "queries"}}',
    "parts": '{"settings": {"masks": "masks"}}',
    "measure": '{"settings": {"spec": "spec.json"}}',
}


def records(run, viewer):
    upload = Upload.objects.create(project=run.project, author=viewer.user, key="own", size=5)
    return {
        "delivery_id": Delivery.objects.get(datasets=run.dataset).pk,
        "upload_id": upload.pk,
        "level": 0,
        "column": 0,
        "row": 0,
    }
