from tests.webapp.cast import work
from tests.webapp.reporting import import_truth
from webapp.reports import choosing

ROUTES = {
    "projects/<project_id>/reports": "GET",
    "projects/<project_id>/reports/new": "GET:run POST:run",
    "projects/<project_id>/thresholds/<job_name>": "GET:review POST:review",
    "runs/<run_id>/size-report": "POST:run",
    "reports/<report_id>": "GET",
    "reports/<report_id>/repeat": "POST:run",
    "api/projects/<project_id>/reports": "GET POST:run",
    "api/projects/<project_id>/methods": "GET",
    "api/projects/<project_id>/thresholds": "GET PUT:review",
    "api/reports/<report_id>": "GET",
    "api/reports/<report_id>/download/<kind>": "GET",
    "api/runs/<run_id>/scores": "GET",
    "api/runs/<run_id>/size-report": "POST:run",
}
BODIES = {"thresholds": '{"thresholds": {}}'}


def records(run, viewer):
    import_truth(run)
    report = choosing.start(run.project, run.author, choosing.Ask())
    work()
    return {"report_id": report.pk, "job_name": run.job, "kind": "pdf"}
