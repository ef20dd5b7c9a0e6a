"""From a folder of parts to a dropped one's class and matches."""

import io

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from tests.browser import steps
from tests.shapes import write_part


def test_a_dropped_part_is_shown_beside_its_matches_and_confirmed(page, server, token, tmp_path):
    for family in ("channel", "hex_bolt"):
        for seed in range(2):
            write_part(tmp_path / "stores" / family / f"{family}-{seed}.stl", family, seed)
    steps.make_project(page, "Workshop")
    page.goto(f"{page.url}?kind=library")
    steps.drop(page, tmp_path / "stores")
    page.get_by_label("Select channel-0.stl").check()
    page.get_by_label("Class", exact=True).fill("rail")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Gave 1 part the class “rail”.")).to_be_visible()

    steps.drop(page, write_part(tmp_path / "new.stl", "hex_bolt", 9))
    expect(page.get_by_text("Its class seems to be hex_bolt")).to_be_visible()
    page.get_by_role("button", name="channel-1.stl").click()
    expect(page.get_by_role("heading", name="channel-1.stl")).to_be_visible()

    def match_seen():
        expect(page.locator(".viewer[data-state=ready]")).to_have_count(2)
        shot = page.get_by_role("application", name="The match").screenshot()
        return np.asarray(Image.open(io.BytesIO(shot)).convert("L")).astype(int)

    before = match_seen()
    page.get_by_role("application", name="The part").press("ArrowLeft")
    assert (np.abs(match_seen() - before) > 20).mean() > 0.005

    page.get_by_role("button", name="Confirm").click()
    expect(page.get_by_text("Confirmed: hex_bolt")).to_be_visible()
    page.get_by_role("link", name="More like this").first.click()
    expect(page.get_by_role("link", name="More like this")).to_have_count(3)
