"""From a few labelled photos to the parts of a model."""

import shutil
import subprocess
import zipfile

import numpy as np
from playwright.sync_api import expect

from benchmarks.server import wait_for
from pipelines.samples.parts.generate import Recording, write_sequence
from tests.browser import steps


def test_parts_are_labelled_shown_hidden_and_downloaded(page, server, token, tmp_path):
    write_sequence(tmp_path, "chair", 0, Recording(8, 320, 15_000))
    capture = tmp_path / "capture"
    for mask in sorted((tmp_path / "truth" / "masks").iterdir())[1::2]:
        mask.unlink()
    shutil.move(tmp_path / "truth", capture)
    subprocess.run(server.push_command(token, capture), check=True, capture_output=True)
    api = server.api(token)
    wait_for(lambda: api.get("/captures/1/labels").json()["items"])
    api.post("/projects/1/label-imports", json={"capture": 1})
    wait_for(lambda: api.get("/label-imports/1").json()["summary"], pause=0.2)

    page.goto(f"{server.url}/captures/1/parts")
    expect(page.get_by_label("The labels in 3D")).not_to_be_checked()
    page.get_by_role("button", name="Label the parts").click()
    expect(page.get_by_text("From 4 labelled photos")).to_be_visible()

    def coloured():
        return np.count_nonzero(np.ptp(steps.seen(page), axis=2) > 40)

    boxed = coloured()
    page.get_by_role("button", name="Boxes").click()
    assert (whole := coloured()) < boxed
    page.get_by_role("button", name="Hide seat").click()
    assert 0 < coloured() < 0.9 * whole
    page.get_by_role("button", name="Show only leg").click()
    assert 0 < coloured() < 0.5 * whole

    saved = steps.download(page, page.get_by_role("link", name="One file a part").click)
    assert len(zipfile.ZipFile(saved).namelist()) == page.locator("[data-part]").count()
