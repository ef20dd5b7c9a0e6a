"""From the first start to a downloaded object, with the real network."""

import numpy as np
from playwright.sync_api import expect
from scipy.spatial import KDTree

from pipelines.files.geometry_io import read_geometry
from pipelines.scoring.overlap import overlap
from tests.browser import steps


def isolate_and_score(page, case):
    """Face IoU of the downloaded object, whose faces are found again by where they lie."""
    page.get_by_role("button", name="Isolate the object").click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    expect(page.get_by_label("Log")).to_contain_text("Reading the capture")
    steps.wait_for_viewer(page)
    saved = steps.download(page, page.get_by_role("link", name="Download the object").click)
    kept = KDTree(read_geometry(saved).element_centres())
    distances, _ = kept.query(read_geometry(case / "capture/mesh.ply").element_centres())
    return overlap(distances < 1e-6, np.load(case / "truth/labels.npy")).iou


def test_a_newcomer_uploads_a_capture_and_gets_its_object(page, server, amphora):
    page.goto(server.url)
    expect(page.get_by_text("has no operator yet")).to_be_visible()
    page.goto(server.welcome_link())
    page.get_by_label("Username").fill("keeper")
    steps.choose_password(page)
    steps.make_project(page, "Ceramics")
    steps.pick(page, amphora / "capture")
    expect(page.locator("#photos img")).to_have_count(12)
    assert isolate_and_score(page, amphora) > 0.98

    # The amphora is blue and white, and its room is red.
    after = steps.seen(page)
    rows, columns = np.nonzero(steps.cool(after))
    height, width = after.shape[:2]
    assert np.ptp(rows) > 0.6 * height, "framed"
    assert np.ptp(rows) > 1.2 * np.ptp(columns), "upright"
    assert abs(columns.mean() - width / 2) < 0.05 * width, "centred"
    assert steps.warm(after).mean() < 0.02
    page.get_by_role("button", name="Before").click()
    assert steps.warm(steps.seen(page)).mean() > 0.2


def test_the_same_path_works_on_a_real_capture(page, token, public_data):
    case = public_data / "captures/real/marble-head"
    steps.make_project(page, "Sculpture")
    steps.drop(page, case / "capture")
    expect(page.locator("#photos img")).to_have_count(73)
    assert isolate_and_score(page, case) > 0.95
    page.get_by_role("button", name="Labels").click()
    assert steps.warm(steps.seen(page)).mean() > 0.1


def test_the_sample_needs_one_click_and_its_run_can_be_cancelled_and_repeated(page, token):
    page.get_by_role("button", name="Try a sample").click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("It was cancelled.")).to_be_visible()
    page.get_by_role("button", name="Run again").click()
    assert steps.cool(steps.seen(page)).mean() > 0.03
