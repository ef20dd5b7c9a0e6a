from tests.webapp.cast import work
from webapp.exchange import imports
from webapp.exchange.models import LabelExport
from webapp.exchange.schemas import ImportOptions
from webapp.tasks.models import State, Task

ROUTES = {
    "captures/<capture_id>/import-own-labels": "POST:review",
    "label-imports/<import_id>": "GET",
    "label-imports/<import_id>/again": "POST:review",
    "projects/<project_id>/label-exports": "POST:run",
    "label-exports/<export_id>": "GET",
    "api/projects/<project_id>/label-imports": "POST:review",
    "api/label-imports/<import_id>": "GET",
    "api/projects/<project_id>/label-exports": "POST:run",
    "api/label-exports/<export_id>": "GET",
    "api/label-exports/<export_id>/download": "GET",
}
BODIES = {"label-imports": '{"capture": 1}'}


def records(run, viewer):
    order = imports.start(run.dataset, run.author, imports.own_labels(run.dataset), ImportOptions())
    work()
    export = LabelExport.objects.create(
        project=run.project,
        author=run.author,
        format="coco",
        labels="approved",
        with_photos=False,
        task=Task.objects.create(state=State.SUCCEEDED),
    )
    return {"import_id": order.pk, "export_id": export.pk}
