"""One capture, from its labels going in and out to its audit and the dashboard."""

import subprocess
import zipfile

import numpy as np
from playwright.sync_api import expect

from benchmarks.server import FACETRY
from pipelines.exchange.reading import read_labels
from tests.browser.steps import download, drop


def test_truth_goes_in_and_out_and_a_batch_is_signed_off(
    page, server, token, masked_vase, tmp_path
):
    (settings := tmp_path / "settings.toml").write_text('masks = "masks"')
    push = server.push_command(token, masked_vase, "--run", "isolate", "--settings", settings)
    capture = subprocess.check_output(push, text=True).split()[-1]

    page.goto(f"{capture}/labels")
    drop(page, masked_vase / "masks")
    expect(page.get_by_text("New ground truth for 8 photos")).to_be_visible()
    # A dialog opens on a click that comes before the page's modules, here held back for good.
    page.route("**/site.js", lambda route: route.abort(), times=1)
    page.get_by_role("link", name="See the labels").click()
    page.get_by_role("button", name="Export labels").click()
    page.get_by_label("YOLO segmentation").check()
    page.get_by_role("button", name="Export", exact=True).click()
    archive = download(page, page.get_by_role("link", name="Download ZIP").click)
    zipfile.ZipFile(archive).extractall(tmp_path / "yolo")

    where = ["--url", server.url, "--token", token, "--project", "Pushed", "--capture", "vase"]
    pushing = [*FACETRY, "push-labels", tmp_path / "yolo" / "labels", *where]
    assert "Imported 8" in subprocess.check_output(pushing, text=True)
    subprocess.check_call([*FACETRY, "pull-labels", "--out", tmp_path / "pulled", *where])
    given, pulled = read_labels(masked_vase / "masks"), read_labels(tmp_path / "pulled")
    assert (pulled.classes, list(pulled.photos)) == (given.classes, list(given.photos))
    for name, labels in given.photos.items():
        np.testing.assert_array_equal(pulled.photos[name].classes, labels.classes)

    page.get_by_role("link", name="Pushed").click()
    page.get_by_role("link", name="Audits").click()
    page.get_by_role("button", name="Draw the sample").click()
    expect(page.locator(".drawn")).to_be_focused()
    page.keyboard.press("n")
    page.keyboard.type("A ragged rim\nr")
    expect(page.get_by_text("The batch does not pass")).to_be_visible()
    page.get_by_role("button", name="Sign as").click()
    expect(page.get_by_role("cell", name="A ragged rim")).to_be_visible()
    assert download(page, page.get_by_role("link", name="PDF").click).read_bytes()[:4] == b"%PDF"

    page.get_by_role("link", name="Pushed").click()
    page.get_by_role("link", name="Dashboard").click()
    expect(page.get_by_text("of 1 scored")).to_be_visible()
    expect(page.get_by_text("The batch does not pass")).to_be_visible()
