from pipelines.parts.spec import PARTS
from tests.webapp.cast import work
from webapp.runs import running

ROUTES = {
    "captures/<capture_id>/parts": "GET POST:run",
    "runs/<run_id>/parts": "GET",
    "api/captures/<capture_id>/parts": "POST:run",
    "api/runs/<run_id>/parts": "GET",
}
BODIES = {}


def records(run, viewer):
    parts = running.start(run.dataset, run.author, PARTS, {"masks": "masks"})
    work()
    return {"run_id": parts.pk}
