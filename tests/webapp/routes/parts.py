from pipelines.parts.spec import PARTS
from tests.webapp.cast import work
from webapp.runs import running

ROUTES = {
    "captures/<capture_id>/parts": ("GET", "POST"),
    "runs/<run_id>/parts": ("GET", ""),
    "api/captures/<capture_id>/parts": ("", "POST"),
    "api/runs/<run_id>/parts": ("GET", ""),
}
BODIES = {"parts": {}}


def records(run, viewer):
    return {}
