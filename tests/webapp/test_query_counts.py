from django.db import connection
from django.test.utils import CaptureQueriesContext

from benchmarks.large_project import multiply
from tests.webapp.cast import work
from tests.webapp.reporting import import_truth
from tests.webapp.route_tables import TABLES, needs
from webapp.annotations.assignments import assign

# Every page and list that a project's id is enough to ask for.
LISTS = [
    route
    for table in TABLES.values()
    for method, route, need in needs(table)
    if method == "GET" and need not in ("anyone", "operator")
    if "<" not in route.replace("<project_id>", "")
]


def query_counts(owner, project):
    for capture in project.datasets.all():
        assign(capture, ["owner"], [], blind=False)
    counts = {}
    for route in LISTS:
        with CaptureQueriesContext(connection) as made:
            owner.browser.get("/" + route.replace("<project_id>", str(project.pk)))
        counts[route] = len(made)
    return counts


def test_no_page_makes_more_queries_as_its_project_grows(owner, project, run):
    import_truth(run)
    owner.api("put", f"/runs/{run.pk}/verdict", {"verdict": "accepted"})
    query_counts(owner, project)  # Asks for the scores.
    work()
    few = query_counts(owner, project)
    multiply(captures=5)
    assert query_counts(owner, project) == few
    assert len(few) > 20
