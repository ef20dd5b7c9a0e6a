"""Every route, as a stranger, an outsider and each role. A new route fails until it is listed.

Each module in routes/ lists one application's:
- ROUTES: route -> its methods, each with what it needs, as in "GET POST:upload". A bare method is
  for any member. After the colon comes a `Right`, or else "anyone", "user" (anyone who is signed
  in), "self" (the user whose record it is, here the viewer), "operator", or "nobody" (only that
  user, where they have a right that the viewer lacks).
- BODIES: a route's last part -> a body that passes validation, so that the access check answers.
- records(run, viewer): makes what the routes name, and returns the values of their parameters.
  All tables furnish the same project.
"""

import re
from datetime import timedelta

import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver

from tests.webapp.cast import TUS, Person
from tests.webapp.route_tables import TABLES, for_route, needs, rolled_back
from webapp.api import api
from webapp.projects import people
from webapp.projects.models import RIGHTS, Role


def routes(resolver=None, prefix=""):
    for entry in (resolver or get_resolver()).url_patterns:
        route = prefix + re.sub(r"<\w+:", "<", str(entry.pattern))
        yield from routes(entry, route) if isinstance(entry, URLResolver) else [route]


def refusal(need, who):
    """The status with which `who` must be refused, or None."""
    if need == "anyone":
        return None
    if who == "stranger":
        return 401
    if need == "user":
        return None
    if need == "self":
        return None if who == Role.VIEWER else 404
    if need == "nobody":
        return 403 if who == Role.VIEWER else 404
    if need == "operator":
        return None if who == "operator" else 403
    if who not in RIGHTS:
        return 404
    return None if need in RIGHTS[who] else 403


@pytest.fixture
def everyone(site, operator):
    people_here = {name: Person(name) for name in (*Role.values, "outsider")}
    for role in Role.values:
        people.set_role(site.run.project, role, role)
    return people_here | {"operator": operator}


def status_of(client, method, url, body):
    """Each request meets the same records, since what it changes is rolled back."""
    headers = TUS | {"Upload-Length": "5", "Upload-Offset": "0"}
    session = {name: cookie.value for name, cookie in client.cookies.items()}
    with rolled_back():
        response = client.generic(method, url, body, "application/json", headers=headers)
    client.cookies.load(session)
    return 401 if response.get("Location", "").startswith("/login?") else response.status_code


def test_every_route_is_accounted_for():
    assert set(routes()) == {route for table in TABLES.values() for route in table.ROUTES}


def test_every_method_of_the_api_is_accounted_for():
    offered = {
        (method.upper(), path[1:].replace("{", "<").replace("}", ">"))
        for path, methods in api.get_openapi_schema()["paths"].items()
        for method in methods
    }
    listed = {(method, route) for table in TABLES.values() for method, route, _ in needs(table)}
    assert offered - listed == set()


@pytest.mark.parametrize("name", TABLES)
def test_each_route_answers_only_those_who_may(name, site, everyone, monkeypatch):
    monkeypatch.setattr("webapp.tasks.asking.PATIENCE", timedelta(0))  # No worker will answer.
    table, values, stranger, faults = TABLES[name], site.values[name], Client(), []
    for method, route, need in needs(table):
        url = "/" + route.replace("<", "{").replace(">", "}").format_map(for_route(values, route))
        body = table.BODIES.get(route.rpartition("/")[2], "{}")
        kind = "program" if route.startswith("api/") else "browser"
        clients = {(who, getattr(person, kind)) for who, person in everyone.items()}
        clients |= {(who, everyone[who].browser) for who in ("outsider", "viewer")}
        for who, client in [("stranger", stranger), *clients]:
            status, due = status_of(client, method, url, body), refusal(need, who)
            must_show = method == "GET" and need != "anyone"
            is_let_in = status in (200, 302) if must_show else status not in (401, 403, 405)
            if not (status == due if due else is_let_in):
                faults.append(f"{method} {route} gives {who} {status}, not {due or 'an answer'}")
    assert not faults, "\n".join(faults)


def test_lists_hold_only_ones_own_projects(project, outsider):
    assert outsider.api("get", "/projects").json()["items"] == []
    assert "Museum" not in outsider.browser.get("/").text


def test_a_session_needs_its_csrf_token_on_the_api(owner):
    browser = Client(enforce_csrf_checks=True)
    browser.force_login(owner.user)
    assert browser.post("/api/projects", {"name": "A"}, "application/json").status_code == 403


def test_a_hash_gives_no_access_to_another_projects_file(capture, outsider):
    own = outsider.api("post", "/projects", {"name": "Mine"}).json()["id"]
    blob = capture.version.files.first().blob
    offer = {"key": "k", "size": blob.size, "sha256": blob.sha256}
    [answer] = outsider.api("post", f"/projects/{own}/uploads/check", {"files": [offer]}).json()
    assert answer == {"sha256": None, "location": None, "worth_hashing": False}
    refusal = outsider.api("post", f"/projects/{own}/deliveries", {"files": {"a": blob.sha256}})
    assert "has not been uploaded" in refusal.json()["detail"]
    body = {"files": {"a": blob.sha256}, "capture": capture.pk}
    assert outsider.api("post", f"/projects/{own}/deliveries", body).status_code == 404


def test_a_request_under_another_hosts_name_is_refused(client):
    assert client.get("/login", headers={"Host": "elsewhere.example"}).status_code == 400


def test_the_policy_allows_nothing_inline_and_no_template_needs_it(client, settings):
    for page in ("/login", "/api/docs"):
        policy = client.get(page)["Content-Security-Policy"]
        assert policy.startswith("default-src 'self';")
        assert "unsafe" not in policy
    inline = re.compile(r"\s(style|on[a-z]+)=|<style|<script(?![^>]*(src=|json))")
    templates = (settings.PACKAGE.parent / "templates").rglob("*.html")
    assert [path.name for path in templates if inline.search(path.read_text())] == []
