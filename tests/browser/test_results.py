"""Looking at results, mending them, exporting them and reviewing a batch."""

import shutil
import subprocess
import zipfile

import numpy as np
import pytest
from playwright.sync_api import expect

from pipelines.files.geometry import Geometry
from pipelines.files.geometry_io import read_geometry, write_geometry
from tests.browser import steps


@pytest.fixture
def open_result(page, server, token, tmp_path):
    def open_result(folder):
        (settings := tmp_path / "settings.json").write_text('{"masks": "masks"}')
        command = server.push_command(token, folder, "--run", "isolate", "--settings", settings)
        page.goto(subprocess.check_output(command, text=True).split()[-1])
        page.get_by_role("link", name="See the result").click()
        steps.wait_for_viewer(page)

    return open_result


def test_a_result_is_mended_taken_back_exported_and_scaled(page, open_result, masked_vase):
    open_result(masked_vase)
    page.get_by_role("button", name="Keep this").click()
    first, unmended = page.url, steps.seen(page)
    steps.click_viewer(page, steps.cool(unmended))
    expect(page).not_to_have_url(first)
    mended = page.url
    assert steps.warm(steps.seen(page)).sum() > 1.1 * steps.warm(unmended).sum()
    page.keyboard.press("z")
    expect(page).to_have_url(first)
    assert np.array_equal(steps.warm(steps.seen(page)), steps.warm(unmended))
    page.go_back()
    expect(page.get_by_text("This mend was undone.")).to_be_visible()
    expect(page.locator(".workbench")).to_have_attribute("data-run", mended.rpartition("/")[2])

    page.get_by_role("button", name="Export as").click()
    page.get_by_label("Format").select_option("glb")
    saved = steps.download(page, page.get_by_role("button", name="Export", exact=True).click)
    assert saved.suffix == ".glb"
    expect(page.get_by_text(f"Kept {read_geometry(saved).element_count:,} of")).to_be_visible()

    page.get_by_role("button", name="Measure").click()
    rows = np.arange(unmended.shape[0])[:, None]
    is_upper = rows < np.nonzero(steps.warm(unmended))[0].mean()
    for half in (is_upper, ~is_upper):
        steps.click_viewer(page, steps.warm(unmended) & half)
    page.get_by_label("The real length").fill("12,5")
    page.get_by_label("Unit").select_option("cm")
    page.get_by_role("button", name="Set the scale").click()
    scaled = steps.download(page, page.get_by_role("button", name="at real size").click)
    steps.wait_for_viewer(page)
    page.keyboard.press("m")
    expect(page.get_by_label("Distance")).to_have_text("12.5 cm")
    height = np.ptp(read_geometry(scaled).vertices, axis=0).max()
    assert 12.5 < height < 100


def test_a_click_on_a_camera_lays_its_photo_and_mask_over_a_cloud(
    page, open_result, masked_vase, tmp_path
):
    cloud = shutil.copytree(masked_vase, tmp_path / "cloud")
    write_geometry(
        cloud / "mesh.ply", Geometry(read_geometry(cloud / "mesh.ply").element_centres())
    )
    open_result(cloud)
    page.get_by_role("button", name="Cameras").click()
    rows, columns = np.nonzero(
        steps.cool(steps.seen(page))
    )  # A bare cloud is grey; frusta are blue.
    middle = np.argsort(np.abs(rows - rows.mean()) - np.abs(columns - columns.mean()))[:200]
    for row, column in zip(rows[middle[::20]], columns[middle[::20]], strict=True):
        page.locator("canvas").hover(position={"x": int(column), "y": int(row)})
        if page.locator("canvas.is-over-camera").count():
            page.mouse.down()
            page.mouse.up()
            break
    expect(page.locator("[data-photo-name]")).to_contain_text(".jpg")

    page.get_by_label("How strongly").fill("1")
    outline = steps.warm(steps.seen(page))
    page.get_by_label("How strongly").fill("0")
    page.get_by_role("button", name="Labels").click()
    drawn = steps.warm(steps.seen(page))
    for axis in (0, 1):
        ends = [np.flatnonzero(each.any(axis=axis))[[0, -1]] for each in (outline, drawn)]
        assert np.abs(ends[0] - ends[1]).max() < 20


def test_a_batch_is_reviewed_by_keyboard_and_downloaded(page, open_result, masked_vase, tmp_path):
    for name in ("first", "second", "third"):
        shutil.copytree(masked_vase, tmp_path / "store" / name)
    open_result(tmp_path / "store")
    page.get_by_role("link", name="All results").click()
    cards = page.locator("[data-run]")
    expect(cards.first).to_be_focused()
    for key in "ara":
        page.keyboard.press(key)
    expect(page.locator("[data-judged=accepted]")).to_have_count(2)
    expect(cards.nth(1)).to_have_attribute("data-judged", "rejected")
    page.keyboard.press("Enter")
    steps.wait_for_viewer(page)
    page.go_back()
    expect(page.locator("[data-judged=accepted]")).to_have_count(2)
    saved = steps.download(page, page.get_by_role("link", name="Download all accepted").click)
    with zipfile.ZipFile(saved) as archive:
        assert archive.namelist() == ["first.ply", "third.ply", "SHA256SUMS"]
