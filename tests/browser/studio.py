"""A project with plain photos to label, its people, and what they do in the photo editor."""

import subprocess

import numpy as np
from PIL import Image, ImageDraw
from playwright.sync_api import expect

from benchmarks.server import wait_for
from webapp.annotations.schemas import LabelRuns

PASSWORD = "marble and bronze"
WIDTH, HEIGHT = 400, 300
# A red disc on grey: its centre and radius.
DISC = (120, 150, 60)


class Studio:
    """The photos 0 to 7 have the EXIF orientations 1 to 8, and the rest have none."""

    def __init__(self, server, folder, photos):
        self.server = server
        _, self.welcome, _, token = server.add_user("manager", "--operator")
        self.api = server.api(token)
        x, y, radius = DISC
        for number in range(photos):
            picture = Image.new("RGB", (WIDTH, HEIGHT), (150, 150, 150 + number))
            ImageDraw.Draw(picture).circle((x, y), radius, "#c02020")
            (exif := Image.Exif())[274] = number + 1 if number < 8 else 1
            picture.save(folder / f"{number:02}.jpg", exif=exif)
        subprocess.run(server.push_command(token, folder), check=True, capture_output=True)
        listed = wait_for(lambda: self.api.get("/captures/1/labels").json()["items"])
        self.items = [entry["item_id"] for entry in listed]
        self.unused = iter(self.items[8:])

    def sign_in(self, page):
        if self.welcome:
            page.goto(self.server.url + self.welcome)
            page.get_by_label("Password again").fill(PASSWORD)
            self.welcome = None
        else:
            page.goto(f"{self.server.url}/login")
            page.get_by_label("Username").fill("manager")
        page.get_by_label("Password", exact=True).fill(PASSWORD)
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", name="Projects")).to_be_visible()

    def join(self, page, name):
        invitation = self.api.post("/projects/1/invitations", json={"role": "annotator"})
        page.goto(invitation.json()["link"])
        page.get_by_label("Username").fill(name)
        page.get_by_label("Password", exact=True).fill(PASSWORD)
        page.get_by_label("Password again").fill(PASSWORD)
        page.get_by_role("button", name="Join").click()
        expect(page.get_by_role("heading", name="Pushed")).to_be_visible()

    def open(self, page, item=None, tool="brush"):
        return Editor(self, page, item or next(self.unused)).load(tool)


class Editor:
    def __init__(self, studio, page, item):
        self.studio, self.page, self.item = studio, page, item

    def load(self, tool="brush"):
        # Set beforehand, so that tests of other tools do not wake SAM.
        self.page.add_init_script(f"sessionStorage.setItem('facetry-tool', '{tool}')")
        self.page.goto(f"{self.studio.server.url}/items/{self.item}")
        expect(self.page.locator(".editor[data-mode]:has([data-state=ready])")).to_be_visible()
        expect(self.page.locator(".editor[data-mode=editing], #conflict:visible")).to_be_visible()
        return self

    def screen(self, x, y):
        """Where a pixel of an upright photo is, while the whole photo is shown."""
        box = self.page.locator(".photo-surface").bounding_box()
        scale = 0.96 * min(box["width"] / WIDTH, box["height"] / HEIGHT)
        return (
            box["x"] + box["width"] / 2 + (x - WIDTH / 2) * scale,
            box["y"] + box["height"] / 2 + (y - HEIGHT / 2) * scale,
        )

    def click(self, *points, **options):
        for point in points:
            self.page.mouse.click(*self.screen(*point), **options)

    def drag(self, start, *through):
        self.page.mouse.move(*self.screen(*start))
        self.page.mouse.down()
        for point in through:
            self.page.mouse.move(*self.screen(*point))
        self.page.mouse.up()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def button(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def wait_until(self, saving):
        expect(self.page.locator(f".editor[data-saving={saving}]")).to_be_visible()

    def history(self):
        return self.studio.api.get(f"/items/{self.item}/revisions").json()["items"]

    def saved(self, revision=None):
        """The labels that the server has: its latest once all is saved, or those of `revision`."""
        if revision is None:
            self.wait_until("saved")
            revision = next(r for r in self.history() if r["state"] != "set_aside")
        runs = self.studio.api.get(f"/revisions/{revision['id']}/labels").json()
        return LabelRuns(**runs).to_runs().expand()

    def classes_at(self, *points, revision=None):
        columns, rows = np.transpose(points)
        return self.saved(revision).classes[rows, columns].tolist()
