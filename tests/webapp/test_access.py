"""Every route, as a stranger, an outsider and a member. A new route fails until it is listed.

Each module in routes/ lists one application's:
- ROUTES: route -> the methods that any member may use, and those that a viewer may not.
- BODIES: a route's last part -> a body that passes validation, so that the access check answers.
- records(run, viewer): makes what the routes name, and returns the values of their parameters.
"""

import importlib
import pkgutil
import re
from pathlib import Path

import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver

from tests.webapp.cast import TUS

OPEN = {
    "healthz",
    "login",
    "logout",
    "welcome/<secret>",
    "join/<secret>",
    "api/",
    "api/docs",
    "api/openapi.json",
}
PERSONAL = {"", "account", "sample", "projects/new", "api/projects", "api/sample"}
PERSONAL_LISTS = {"work", "api/work"}
PERSONAL_RECORDS = {"account/tokens/<token_id>/revoke"}

TABLES = {
    module.name: importlib.import_module(f"tests.webapp.routes.{module.name}")
    for module in pkgutil.iter_modules([Path(__file__).with_name("routes")])
}


def routes(resolver=None, prefix=""):
    for entry in (resolver or get_resolver()).url_patterns:
        route = prefix + re.sub(r"<\w+:", "<", str(entry.pattern))
        yield from routes(entry, route) if isinstance(entry, URLResolver) else [route]


@pytest.fixture(params=TABLES)
def table(request):
    return TABLES[request.param]


@pytest.fixture
def ask(table, project, run, viewer):
    values = {
        "project_id": project.pk,
        "capture_id": run.dataset_id,
        "version_id": run.version_id,
        "preview_id": run.preview.pk,
        "run_id": run.pk,
        "size": "thumbnail",
        "bundle": "object",
        "path": run.version.summary["cover"],
    } | table.records(run, viewer)

    def ask(client, method, route):
        own = values | ({"path": "labels.npy"} if "<run_id>/files" in route else {})
        url = "/" + re.sub(r"<(\w+)>", lambda name: str(own[name[1]]), route)
        body = table.BODIES.get(route.rpartition("/")[2], "{}")
        headers = TUS | {"Upload-Length": "5", "Upload-Offset": "0"}
        return client.generic(method, url, body, "application/json", headers=headers)

    return ask


def test_every_route_is_accounted_for():
    in_project = {route for table in TABLES.values() for route in table.ROUTES}
    assert set(routes()) == OPEN | PERSONAL | PERSONAL_LISTS | PERSONAL_RECORDS | in_project


def test_each_route_answers_only_those_who_may(table, ask, outsider, viewer):
    for route, (anyone, not_viewer) in table.ROUTES.items():
        for method in f"{anyone} {not_viewer}".split():
            stranger = ask(Client(), method, route)
            assert stranger.status_code == 401 or stranger.url.startswith("/login"), route
            for kind in ("browser", "program") if route.startswith("api/") else ("browser",):
                assert ask(getattr(outsider, kind), method, route).status_code == 404, route
                status = ask(getattr(viewer, kind), method, route).status_code
                assert status in ((200, 302) if method in anyone else (403,)), (method, route)


@pytest.mark.parametrize("route", sorted(PERSONAL | PERSONAL_LISTS))
def test_personal_routes_need_a_login(route):
    response = Client().generic("POST" if route in PERSONAL else "GET", f"/{route}")
    assert response.status_code == 401 or response.url.startswith("/login")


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
