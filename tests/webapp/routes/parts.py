from tests.webapp.cast import work
from tests.webapp.reporting import import_truth
from webapp.parts import starting

ROUTES = {
    "captures/<capture_id>/parts": ("GET", "POST"),
    "runs/<run_id>/parts": ("GET", ""),
    "api/captures/<capture_id>/parts": ("", "POST"),
    "api/runs/<run_id>/parts": ("GET", ""),
}
BODIES = {}


def records(run, viewer):
    import_truth(run)
    parts = starting.start(run.dataset, run.author, "auto")
    work()
    return {"run_id": parts.pk}
