"""Painting a model in the 3D editor, and finding a result's errors on it."""

import io
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from benchmarks.server import wait_for
from pipelines.files.geometry import Geometry
from pipelines.files.geometry_io import read_geometry, write_geometry
from pipelines.files.labels import UNSURE, Labels, Runs
from tests.browser import steps

WIDTH, HEIGHT = 560, 464  # The canvas's, beside the panel.


class Desk:
    """A capture on the server, and its model's labels."""

    def __init__(self, page, server, token, folder, *options):
        page.set_viewport_size({"width": WIDTH + 368, "height": HEIGHT + 56})
        address = subprocess.check_output(server.push_command(token, folder, *options), text=True)
        self.page, self.url, self.api = page, server.url, server.api(token)
        self.capture = address.split()[-1].removeprefix(server.url)
        self.head = None

    def entry(self, kind="geometry"):
        entries = self.api.get(f"{self.capture}/labels").json()["items"]
        return next(entry for entry in entries if entry["kind"] == kind)

    def approve(self, labels, kind="geometry"):
        runs, item = Runs.of(Labels(labels)), self.entry(kind)["item_id"]
        sent = {"shape": runs.shape, "lengths": runs.lengths.tolist()}
        body = {"parent": None, "labels": sent | {"classes": runs.classes.tolist()}}
        self.head = self.api.post(f"/items/{item}/revisions", json=body).json()["id"]
        self.api.put(f"/revisions/{self.head}/state", json={"state": "approved"}).raise_for_status()

    def open_editor(self):
        self.page.goto(self.url + self.entry()["page"])
        expect(self.page.locator(".editor[data-mode=editing]")).to_be_visible()

    def saved(self):
        """The labels that the latest edit leads to."""
        wait_for(lambda: (self.entry()["latest"] or {}).get("id") != self.head)
        expect(self.page.locator(".editor[data-saving=saved]")).to_be_visible()
        self.head = self.entry()["latest"]["id"]
        runs = self.api.get(f"/revisions/{self.head}/labels").json()
        return np.repeat(runs["classes"], runs["lengths"])

    def keys(self, *keys):
        self.page.locator("canvas").focus()
        for key in keys:
            self.page.keyboard.press(key)

    def drag(self, *places):
        self.page.mouse.move(*on_page(places[0]))
        self.page.mouse.down()
        for place in places[1:]:
            self.page.mouse.move(*on_page(place))
        self.page.mouse.up()

    def lasso_all(self):
        self.drag((0.02, 0.17), (0.98, 0.17), (0.98, 0.98), (0.02, 0.98))


def on_page(place):
    return place[0] * WIDTH, 56 + place[1] * HEIGHT


def picture_of(element):
    return np.asarray(Image.open(io.BytesIO(element.screenshot())).convert("RGB")).astype(int)


def middle_of(element):
    picture = picture_of(element)
    return picture[len(picture) // 2, picture.shape[1] // 2]


def magenta(picture):
    """(H, W) bool: what is marked unsure."""
    return np.minimum(picture[..., 0], picture[..., 2]) - picture[..., 1] > steps.CLEAR_HUE


@pytest.fixture
def truth(masked_vase):
    return (np.load(masked_vase.parent / "truth" / "labels.npy") == 1).astype(np.uint8)


def test_a_mesh_is_painted_with_each_tool_and_every_edit_is_undone(
    page, server, token, masked_vase, truth
):
    desk = Desk(page, server, token, masked_vase)
    desk.approve(truth)
    desk.open_editor()
    is_vase = truth == 1

    # From afar its faces are smaller than pixels. None is left out, and the far side is spared.
    page.get_by_role("button", name="Hide background").click()
    desk.keys("u", "l", *"-" * 14)
    desk.lasso_all()
    labels = desk.saved()
    assert not labels[~is_vase].any()
    assert 0.4 < (labels[is_vase] == UNSURE).mean() < 0.8
    desk.keys("Home")
    picture = steps.seen(page)
    assert (steps.warm(picture) & ~magenta(picture)).sum() < magenta(picture).sum() / 50
    desk.keys("x")
    desk.drag((0.02, 0.17), (0.98, 0.17), (0.98, 0.5), (0.02, 0.5))
    through = desk.saved()
    assert (through == UNSURE).sum() > (labels == UNSURE).sum()
    desk.keys("Control+z", "Control+z")
    assert np.array_equal(desk.saved(), truth)
    desk.keys("Control+y")
    assert np.array_equal(desk.saved(), labels)

    page.get_by_role("button", name="Hide background").click()
    page.get_by_role("button", name="Lock unsure").click()
    desk.keys("e")
    desk.drag((0.3, 0.5), (0.7, 0.5))
    erased = desk.saved()
    assert np.array_equal(erased == UNSURE, labels == UNSURE)
    assert 0 < (erased == 1).sum() < (labels == 1).sum()

    # A plane in two halves clears the model. Then a fill runs over the vase, but not off it.
    page.get_by_role("button", name="Lock unsure").click()
    desk.keys("0", "c")
    for line in (((0.1, 0.5), (0.9, 0.5)), ((0.9, 0.5), (0.1, 0.5))):
        desk.drag(*line)
        page.keyboard.press("Enter")
    assert not desk.saved().any()
    desk.keys("1", "g", *"]" * 5)
    desk.drag((0.5, 0.55))
    filled = desk.saved() == 1
    assert filled[is_vase].mean() > 0.3
    assert is_vase[filled].mean() > 0.98


def test_a_cloud_is_painted_by_finger_and_pen_but_not_by_a_pinch_or_a_resting_hand(
    page, server, token, masked_vase, truth, tmp_path
):
    cloud = shutil.copytree(masked_vase, tmp_path / "cloud")
    centres = read_geometry(cloud / "mesh.ply").element_centres()
    write_geometry(cloud / "mesh.ply", Geometry(centres))
    desk, device = Desk(page, server, token, cloud), page.context.new_cdp_session(page)
    desk.approve(truth)
    desk.open_editor()

    def touch(*moments):
        for index, places in enumerate([*moments, []]):
            is_new = index == 0 or len(places) > len(moments[index - 1])
            kind = "touchStart" if is_new else "touchMove" if places else "touchEnd"
            points = [dict(zip("xy", on_page(p), strict=True), id=i) for i, p in enumerate(places)]
            device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    desk.keys("u")
    touch([(0.45, 0.5)], [(0.55, 0.5)])
    labels, before = desk.saved(), magenta(steps.seen(page))
    assert before[HEIGHT // 2, WIDTH // 2 - 20 : WIDTH // 2 + 20].mean() > 0.8
    touch([(0.4, 0.7)], [(0.4, 0.7), (0.6, 0.7)], [(0.35, 0.7), (0.65, 0.7)])
    assert magenta(steps.seen(page)).sum() > 1.3 * before.sum()

    for kind, place in (("mousePressed", 0.3), ("mouseMoved", 0.35), ("mouseReleased", 0.35)):
        x, y = on_page((0.5, place))
        pen = {"type": kind, "x": x, "y": y, "button": "left", "pointerType": "pen"}
        device.send("Input.dispatchMouseEvent", pen | {"buttons": int(kind != "mouseReleased")})
        touch([(0.45, 0.75)], [(0.55, 0.75)])
    assert (desk.saved() == UNSURE).sum() > (labels == UNSURE).sum()
    desk.keys("Control+z")
    assert np.array_equal(desk.saved(), labels)
    desk.keys("Home", *["ArrowLeft"] * 18)
    assert magenta(steps.seen(page)).sum() < before.sum() / 5


def test_the_largest_error_is_shown_in_both_panes_and_leads_into_the_editor(
    page, server, token, masked_vase, truth, tmp_path
):
    (settings := tmp_path / "settings.json").write_text('{"masks": "masks"}')
    desk = Desk(page, server, token, masked_vase, "--run", "isolate", "--settings", settings)
    centres, vase = read_geometry(masked_vase / "mesh.ply").element_centres(), truth == 1
    patch = np.linalg.norm(centres - centres[vase][vase.sum() // 2], axis=1).argsort()[:400]
    truth[patch] = 0
    desk.approve(np.zeros(desk.entry("photo")["shape"], np.uint8), "photo")
    desk.approve(truth)
    page.goto(server.url + desk.capture)
    page.get_by_role("link", name="See the result").click()
    page.get_by_role("link", name="Compare").click()
    page.get_by_label("Beside it").select_option("reference")
    expect(page.locator(".viewer[data-state=ready] canvas[data-drawn]")).to_have_count(2)
    page.get_by_label("The published red and green").check()

    def green_in_the_middle():
        return [
            int(green - max(red, blue)) > 60
            for red, green, blue in (
                middle_of(pane) for pane in page.locator(".pane-body:visible").all()
            )
        ]

    page.get_by_role("button", name="Go to the largest error").click()
    expect(page.get_by_role("status").filter(has_text="1 of the")).to_contain_text("Excess object")
    assert green_in_the_middle() == [True, False]
    page.keyboard.press("3")
    left, right = (picture_of(each)[100:] for each in page.locator("canvas").all())
    assert np.abs(left - right).mean() < 1
    for key in "1pn":
        page.keyboard.press(key)
    wait_for(lambda: green_in_the_middle() == [True, False])

    for key in "me":
        page.keyboard.press(key)
    expect(page.locator(".editor[data-mode=editing]")).to_be_visible()
    desk.keys("u")
    desk.drag((0.5, 0.5))
    assert np.isin(np.flatnonzero(desk.saved() == UNSURE), patch).all()
