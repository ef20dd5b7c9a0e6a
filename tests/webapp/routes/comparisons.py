from tests.webapp.cast import work
from tests.webapp.reporting import import_truth
from webapp.comparisons import comparing

ROUTES = {
    "runs/<run_id>/compare": "GET POST",
    "runs/<run_id>/correct": "GET:annotate",
    "api/runs/<run_id>/comparisons": "POST",
    "api/comparisons/<comparison_id>": "GET",
    "api/comparisons/<comparison_id>/<side>/pictures/<look>/<size>/<path>": "GET",
    "api/comparisons/<comparison_id>/<side>/preview-labels": "GET",
}
BODIES = {}


def records(run, viewer):
    import_truth(run)
    comparison = comparing.ask_for(run, None, retry=False)
    work()
    return {"comparison_id": comparison.pk, "side": "result", "look": "default"}
