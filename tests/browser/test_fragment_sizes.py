"""From a photo set to a camera that is drawn on it, its sizes, and its posted frames."""

import json

import pytest
from playwright.sync_api import expect

from tests.belts import DISCS, SIZE, belt, jpeg
from webapp.cli import main


def test_a_drawn_camera_sizes_a_photo_set_and_posted_frames(page, server, token, tmp_path, capsys):
    def facetry(*words):
        where = ["--url", server.url, "--token", token, "--project", "Plant"]
        assert main([*map(str, words), *where]) == 0
        return capsys.readouterr().out

    def on_screen(x, y):
        box = page.locator(".easel image").bounding_box()
        return box["x"] + box["width"] * x / SIZE[0], box["y"] + box["height"] * y / SIZE[1]

    (photos := tmp_path / "shift").mkdir()
    (photos / "a.jpg").write_bytes(jpeg())
    (photos / "b.jpg").write_bytes(jpeg(belt(DISCS[:3])))
    facetry("push", photos, "--kind", "photos")
    page.goto(f"{server.url}/captures/1/fragments")
    page.get_by_role("button", name="Draw a scale and a region").click()
    page.get_by_label("Name").fill("Belt 3")
    page.get_by_role("button", name="Set it up").click()

    expect(page.get_by_text("Click both ends")).to_be_visible()
    page.mouse.click(*on_screen(30, 130))
    page.mouse.click(*on_screen(120, 130))
    page.keyboard.type("120")
    page.mouse.move(*on_screen(120, 130))
    page.mouse.down()
    page.mouse.move(*on_screen(91, 130))
    page.mouse.up()
    page.keyboard.press("ArrowLeft")
    page.get_by_role("button", name="Region").click()
    for corner in ((5, 5), (220, 5), (220, 195), (5, 195)):
        page.mouse.click(*on_screen(*corner))
    page.get_by_label("Oversize limit").fill("110")
    page.get_by_role("button", name="Save").click()

    page.get_by_label("Find the lumps with").select_option("otsu")
    page.get_by_role("button", name="Size the fragments").click()
    expect(page.get_by_text("1 lump is longer than 110 mm")).to_be_visible()
    page.locator(".of-lumps a").click()
    expect(page.get_by_text("5, of which 0 cut")).to_be_visible()

    facetry("camera", "Belt 3", "--method", "otsu", "--save-settings", tmp_path / "belt.json")
    drawn = json.loads((tmp_path / "belt.json").read_text())
    assert drawn["line"] == pytest.approx([30, 130, 90, 130], abs=0.6)
    assert "1 lump is longer" in facetry("frame", photos / "a.jpg", "--camera", "Belt 3")
    page.goto(facetry("camera").split()[-1])
    expect(page.locator(".of-lumps img")).to_have_js_property("naturalWidth", 360)
