"""From a sideways photo to lengths, which outlast a lost connection and a closed tab."""

import subprocess

import numpy as np
import pytest
from PIL import ExifTags, Image
from playwright.sync_api import expect

from benchmarks.server import wait_for
from pipelines.files.photos import turn_back
from tests.browser import steps
from tests.facades import facade, read


def test_lengths_are_drawn_dragged_saved_and_exported(page, server, token, tmp_path):
    case, exif = facade("marker"), Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    stored = turn_back(np.asarray(Image.open(case / "photo.jpg")), 6)
    Image.fromarray(stored).save(tmp_path / "front.jpg", exif=exif, quality=95)
    push = server.push_command(token, tmp_path, "--kind", "photos")
    subprocess.run(push, check=True, capture_output=True)
    api = server.api(token)
    wait_for(lambda: api.get("/items/1/marks").is_success)

    page.goto(address := f"{server.url}/captures/1/measure")
    page.get_by_role("button", name="Use Marker").click()
    page.keyboard.type("0,6\n")
    expect(page.get_by_text("the photo\N{RIGHT SINGLE QUOTATION MARK}s own lines")).to_be_visible()
    page.get_by_label("Snap").uncheck()
    page.get_by_role("button", name="Length", exact=True).click()
    box = page.locator(".photo-surface").bounding_box()
    middle = np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])
    pixels = np.array(read(case, "length")["segments"][0]["points"])
    start, end = middle + (pixels - [450, 300]) * 0.96 * box["width"] / 900
    page.mouse.click(*start)
    page.mouse.click(*(start + end) / 2)
    reading = page.locator("output")
    expect(reading).to_contain_text("±")

    page.route("**/api/items/**", lambda route: route.abort())
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    expect(reading).not_to_contain_text("±")
    dragged = float(reading.inner_text().split()[0])
    assert dragged == pytest.approx(read(case, "truth")["s1"], rel=0.03)
    page.mouse.up()
    expect(page.get_by_text("The server does not answer")).to_be_visible()
    context = page.context
    page.close()

    page = context.new_page()
    page.goto(address)
    expect(page.locator("output")).to_contain_text("±")
    table = steps.download(page, page.get_by_role("link", name="CSV").click).read_text()
    assert float(table.splitlines()[1].split(",")[2]) == pytest.approx(dragged, rel=2e-3)
    page.get_by_role("button", name="Keep as a result").click()
    page.get_by_role("button", name="Keep", exact=True).click()
    expect(page.get_by_role("link", name="Rectified wall")).to_be_visible()
