"""Things that people do in the browser, and what they then see."""

import io

import numpy as np
from PIL import Image
from playwright.sync_api import expect

# The viewer's colours for object and background differ most in red against blue.
CLEAR_HUE = 50


def choose_password(page):
    page.get_by_label("Password", exact=True).fill("marble and bronze")
    page.get_by_label("Password again").fill("marble and bronze")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Try a sample")).to_be_visible()


def make_project(page, name):
    page.get_by_role("link", name="New project").click()
    page.get_by_label("Project name").fill(name)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name=name)).to_be_visible()


def pick(page, path):
    expect(page.locator(".dropzone[data-state=idle]")).to_be_visible()
    button = "Choose a folder" if path.is_dir() else "Choose a ZIP"
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name=button).click()
    chooser.value.set_files(path)


def drop(page, *paths):
    """Drags real files and folders onto the page, which only Chromium's own protocol can do."""
    expect(page.locator(".dropzone[data-state=idle]")).to_be_visible()
    session = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": step, "x": 300, "y": 300, "data": data})


def download(page, act):
    with page.expect_download() as pending:
        act()
    path = pending.value.path()
    return path.rename(path.with_name(pending.value.suggested_filename))


def wait_for_viewer(page):
    expect(page.locator(".viewer[data-state=ready] canvas[data-drawn]")).to_be_visible()


def seen(page):
    """(H, W, 3) int: the viewer's picture, without the controls over it."""
    wait_for_viewer(page)
    page.evaluate("() => new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
    hidden = page.locator(".viewer-edge")
    hidden.evaluate_all("edges => edges.forEach(edge => edge.style.opacity = 0)")
    picture = Image.open(io.BytesIO(page.locator(".viewer canvas").screenshot()))
    hidden.evaluate_all("edges => edges.forEach(edge => edge.style.opacity = 1)")
    return np.asarray(picture.convert("RGB")).astype(int)


def warm(picture):
    """(H, W) bool. Under "Labels", the object."""
    return picture[..., 0] - picture[..., 2] > CLEAR_HUE


def cool(picture):
    """(H, W) bool. Under "Labels", the background."""
    return picture[..., 2] - picture[..., 0] > CLEAR_HUE


def click_viewer(page, where):
    """Clicks deep inside the largest part of `where` (H, W), and returns that row and column."""
    from scipy.ndimage import distance_transform_edt

    inner = np.pad(where[70:-70], ((71, 71), (1, 1)))  # Clear of the controls.
    row, column = np.subtract(
        np.unravel_index(distance_transform_edt(inner).argmax(), inner.shape), 1
    )
    page.locator(".viewer canvas").click(position={"x": int(column), "y": int(row)})
    return row, column
