"""Uploads through dropped connections, closed tabs, restarts and strict proxies."""

import hashlib
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser import steps

CHUNK_BYTES = 8 * 2**20


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "scan").mkdir()
    (folder / "large.bin").write_bytes(np.random.default_rng(0).bytes(3 * CHUNK_BYTES + 5))
    (folder / "empty.txt").touch()
    return folder


def assert_arrived(page, server, token, folder):
    expect(page.get_by_text("This capture cannot be run yet.")).to_be_visible()
    with server.api(token) as api:
        version = api.get(page.url.removeprefix(server.url)).json()["version"]["id"]
        files = api.get(f"/versions/{version}/files").json()["items"]
    assert {file["path"]: file["sha256"] for file in files} == {
        path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in folder.iterdir()
    }


def test_an_upload_goes_on_after_a_restart_and_a_closed_tab(page, server, token, folder):
    steps.make_project(page, "Field")
    project, offsets = page.url, []

    def drop_after_two_chunks(route):
        is_late = int(route.request.headers.get("upload-offset", 0)) > CHUNK_BYTES
        return route.abort() if is_late else route.continue_()

    page.route("**/api/uploads/*", drop_after_two_chunks)
    steps.pick(page, folder)
    expect(page.get_by_text("The connection dropped")).to_be_visible()
    page.close()
    server.kill()
    server.start()

    page = page.context.new_page()
    page.on("request", lambda r: r.method == "PATCH" and offsets.append(r.headers["upload-offset"]))
    page.goto(project)
    steps.pick(page, folder)
    assert_arrived(page, server, token, folder)
    assert offsets == [str(2 * CHUNK_BYTES), str(3 * CHUNK_BYTES)]


def test_chunks_shrink_until_a_proxy_passes_them(page, server, token, folder):
    steps.make_project(page, "Proxied")
    refusals = []

    def refuse_twice(route):
        is_large = route.request.headers.get("upload-length", "0") != "0"
        if is_large and len(refusals) < 2:
            refusals.append(route.fulfill(status=413, body="<html>Too large</html>"))
        else:
            route.continue_()

    page.route("**/uploads", refuse_twice)
    with page.expect_request(lambda r: r.headers.get("upload-offset") == str(CHUNK_BYTES // 4)):
        steps.pick(page, folder)
    assert_arrived(page, server, token, folder)


def test_a_zip_of_many_captures_is_searched_and_tagged(page, token, masked_vase, tmp_path):
    for name in ("Red jar", "Blue jar", "Bowl"):
        shutil.copytree(masked_vase, tmp_path / "store" / name)
    shutil.make_archive(tmp_path / "store", "zip", tmp_path, "store")
    steps.make_project(page, "Store")
    steps.pick(page, tmp_path / "store.zip")
    expect(page.locator(".tile .tone-ready")).to_have_count(3)
    page.get_by_placeholder("Search by name").fill("jar")
    page.keyboard.press("Enter")
    expect(page.locator(".tile")).to_have_count(2)
    page.get_by_label("Select all").check()
    page.get_by_label("Tags to add").fill("Roman")
    page.keyboard.press("Enter")
    expect(page.locator(".tile", has_text="Roman")).to_have_count(2)
