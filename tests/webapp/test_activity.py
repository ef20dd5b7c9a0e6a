from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.webapp.route_tables import TABLES
from webapp.projects import activity, wording


def log(person, project, query=""):
    entries = person.api("get", f"/projects/{project.pk}/activity{query}").json()["items"]
    return [f"{entry['user']} {entry['text']}" for entry in reversed(entries)]


def test_changes_are_logged_without_the_chunks_of_an_upload(owner, member, project, run):
    manager = member("manager", "manager")
    manager.api("put", f"/runs/{run.pk}/verdict", {"verdict": "accepted"})
    manager.browser.post(f"/captures/{run.dataset_id}/details", {"name": "urn"})
    owner.api("post", f"/projects/{project.pk}/members", {"username": "manager", "role": None})
    assert log(owner, project) == [
        "owner made the project",
        "owner uploaded files",
        "owner started a run on vase (isolate)",
        f"manager judged run {run.pk}",
        "manager changed urn",
        "owner removed manager",
    ]
    assert len(log(owner, project, "?user=manager")) == 2
    assert f'href="/runs/{run.pk}"' in owner.browser.get(f"/projects/{project.pk}/activity").text


def test_what_is_refused_or_only_read_is_not_logged(owner, viewer, project):
    here = f"/projects/{project.pk}"
    viewer.api("post", f"{here}/classes", {"name": "lid"})
    owner.api("post", f"{here}/classes", {"name": "object"})
    owner.browser.post(f"{here}/classes/new", {"name": "object"})
    owner.browser.post(f"{here}/settings", {"name": ""})
    owner.browser.get(f"{here}/settings")
    assert log(owner, project) == ["owner made the project"]


def test_the_operator_sees_accounts_but_not_projects(owner, operator, project):
    owner.browser.post("/account", {"name": "scanner"})
    texts = [entry["text"] for entry in operator.api("get", "/activity").json()["items"]]
    assert texts == ["made the token “scanner”", "made operator an operator"]


def test_the_pages_queries_do_not_grow_with_their_rows(owner, operator, member, project):
    def queries():
        with CaptureQueriesContext(connection) as made:
            owner.browser.get(f"/projects/{project.pk}/activity")
            operator.browser.get("/accounts")
        return len(made)

    few = queries()
    for name in "abc":
        activity.write(member(name).user, "came", project)
    assert queries() == few


def test_all_the_words_are_for_routes_that_exist():
    routes = {route for table in TABLES.values() for route in table.ROUTES}
    keys = {"/".join(wording.fixed_parts(route)) for route in routes}
    known = keys | {key.rpartition("/")[0] for key in keys}
    assert {*wording.WORDS, *wording.UNLOGGED} - known == set()
