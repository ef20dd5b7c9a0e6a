from tests.webapp.cast import work
from tests.webapp.measuring import marked_photo
from webapp.measure import starting

ROUTES = {
    "captures/<capture_id>/measure": "GET",
    "items/<item_id>/measure": "POST:run",
    "runs/<run_id>/measure": "GET",
    "runs/<run_id>/measure/picture": "GET",
    "runs/<run_id>/marks": "POST:annotate",
    "markers/<number>": "GET:user",
    "api/items/<item_id>/marks": "GET PATCH:annotate",
    "api/items/<item_id>/readings": "GET POST",
    "api/items/<item_id>/readings/<export>": "GET",
    "api/items/<item_id>/hints": "GET",
    "api/items/<item_id>/find-references": "POST:annotate",
    "api/items/<item_id>/measure": "POST:run",
    "api/runs/<run_id>/marks": "POST:annotate",
}
BODIES = {"find-references": '{"model": 1}'}


def records(run, viewer):
    item = marked_photo(run.project, run.author)
    measured = starting.start(item, run.author, {})
    work()
    ids = {"capture_id": item.dataset_id, "item_id": item.pk, "run_id": measured.pk}
    return ids | {"number": 0, "export": "spec.json"}
