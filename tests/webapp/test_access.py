"""Every route, as a stranger, an outsider and a member. A new route fails until it is listed."""

import re

import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver

from tests.webapp.cast import TUS
from webapp.datasets.models import Delivery, Upload

OPEN = {"healthz", "login", "logout", "welcome/<secret>", "api/", "api/docs", "api/openapi.json"}
PERSONAL = {"", "account", "sample", "projects/new", "api/projects", "api/sample"}
PERSONAL_RECORDS = {"account/tokens/<token_id>/revoke"}

# Route -> the methods that any member may use, and those that a viewer may not.
IN_PROJECT = {
    "projects/<project_id>": ("GET", ""),
    "projects/<project_id>/act": ("", "POST"),
    "projects/<project_id>/review": ("GET", ""),
    "projects/<project_id>/settings": ("", "GET POST"),
    "projects/<project_id>/members": ("", "POST"),
    "deliveries/<delivery_id>": ("GET", ""),
    "captures/<capture_id>": ("GET", "POST"),
    "captures/<capture_id>/details": ("", "POST"),
    "captures/<capture_id>/isolate": ("", "POST"),
    "runs/<run_id>": ("GET", ""),
    "runs/<run_id>/cancel": ("", "POST"),
    "runs/<run_id>/repeat": ("", "POST"),
    "api/projects/<project_id>": ("GET", ""),
    "api/projects/<project_id>/members": ("", "POST"),
    "api/projects/<project_id>/uploads": ("", "OPTIONS POST"),
    "api/projects/<project_id>/uploads/check": ("", "POST"),
    "api/projects/<project_id>/deliveries": ("", "POST"),
    "api/projects/<project_id>/captures": ("GET", ""),
    "api/projects/<project_id>/accepted": ("GET", ""),
    "api/uploads/<upload_id>": ("", "HEAD PATCH"),
    "api/deliveries/<delivery_id>": ("GET", ""),
    "api/versions/<version_id>/files": ("GET", ""),
    "api/versions/<version_id>/files/<path>": ("GET", ""),
    "api/versions/<version_id>/pictures/<size>/<path>": ("GET", ""),
    "api/versions/<version_id>/proof": ("GET", ""),
    "api/previews/<preview_id>": ("GET", ""),
    "api/captures/<capture_id>": ("GET", "PATCH"),
    "api/captures/<capture_id>/runs": ("GET", ""),
    "api/captures/<capture_id>/runs/isolate": ("", "POST"),
    "api/captures/<capture_id>/runs/export": ("", "POST"),
    "api/runs/<run_id>": ("GET", ""),
    "api/runs/<run_id>/cancel": ("", "POST"),
    "api/runs/<run_id>/repeat": ("", "POST"),
    "api/runs/<run_id>/undo": ("", "POST"),
    "api/runs/<run_id>/verdict": ("", "PUT"),
    "api/runs/<run_id>/files": ("GET", ""),
    "api/runs/<run_id>/files/<path>": ("GET", ""),
    "api/runs/<run_id>/download/<bundle>": ("GET", ""),
    "api/runs/<run_id>/pictures/<size>/<path>": ("GET", ""),
    "api/runs/<run_id>/portrait": ("GET", ""),
    "api/runs/<run_id>/preview-labels": ("GET", ""),
}
# Bodies that pass validation, so that the access check is what answers.
BODIES = {
    "members": '{"username": "viewer", "role": "owner"}',
    "check": '{"files": []}',
    "deliveries": '{"files": {}}',
    "verdict": '{"verdict": "accepted"}',
}


def routes(resolver=None, prefix=""):
    for entry in (resolver or get_resolver()).url_patterns:
        route = prefix + re.sub(r"<\w+:", "<", str(entry.pattern))
        yield from routes(entry, route) if isinstance(entry, URLResolver) else [route]


@pytest.fixture
def ask(project, run, viewer):
    upload = Upload.objects.create(project=project, author=viewer.user, key="own", size=5)
    values = {
        "project_id": project.pk,
        "delivery_id": Delivery.objects.get().pk,
        "capture_id": run.dataset_id,
        "version_id": run.version_id,
        "preview_id": run.preview.pk,
        "run_id": run.pk,
        "upload_id": upload.pk,
        "size": "thumbnail",
        "bundle": "object",
        "path": run.version.summary["cover"],
    }

    def ask(client, method, route):
        own = values | ({"path": "labels.npy"} if "<run_id>/files" in route else {})
        url = "/" + re.sub(r"<(\w+)>", lambda name: str(own[name[1]]), route)
        body = BODIES.get(route.rpartition("/")[2], "{}")
        headers = TUS | {"Upload-Length": "5", "Upload-Offset": "0"}
        return client.generic(method, url, body, "application/json", headers=headers)

    return ask


def test_every_route_is_accounted_for():
    assert set(routes()) == OPEN | PERSONAL | PERSONAL_RECORDS | IN_PROJECT.keys()


def test_each_route_answers_only_those_who_may(ask, outsider, viewer):
    for route, (anyone, not_viewer) in IN_PROJECT.items():
        for method in f"{anyone} {not_viewer}".split():
            stranger = ask(Client(), method, route)
            assert stranger.status_code == 401 or stranger.url.startswith("/login"), route
            for kind in ("browser", "program") if route.startswith("api/") else ("browser",):
                assert ask(getattr(outsider, kind), method, route).status_code == 404, route
                status = ask(getattr(viewer, kind), method, route).status_code
                assert status in ((200, 302) if method in anyone else (403,)), (method, route)


@pytest.mark.parametrize("route", sorted(PERSONAL))
def test_personal_routes_need_a_login(route):
    response = Client().post(f"/{route}")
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
