"""The photo editor in Chromium, on a 2-megapixel and on a 50-megapixel photo.

python -m benchmarks.photo_editor
"""

import statistics
import tempfile
from functools import partial
from pathlib import Path

import httpx
from PIL import Image
from playwright.sync_api import Page, sync_playwright

from benchmarks.app import push_folder, sign_in
from benchmarks.chromium import launch
from benchmarks.server import Server, seconds, wait_for
from pipelines.samples.generate import write_sample
from pipelines.samples.options import Size

WIDTHS = {"2 MP": 1632, "50 MP": 8160}
REPEATS = 15
MIDDLE = (600, 560)

# Milliseconds from each release of the button to the frame after its edit.
WATCH_CLICKS = """() => {
  window.delays = [];
  let released;
  addEventListener("pointerup", (event) => (released = event.timeStamp), true);
  const put = IDBObjectStore.prototype.put;
  IDBObjectStore.prototype.put = function (...given) {
    const since = released;
    released = undefined;
    const note = () => delays.push(performance.now() - since);
    if (since) requestAnimationFrame(() => setTimeout(note));
    return put.apply(this, given);
  };
}"""
# Milliseconds between frames, while every frame zooms in or out.
ZOOM = """async () => {
  const surface = document.querySelector(".photo-surface");
  const gaps = [];
  for (let frame = 0, last; frame < 120; frame++) {
    const deltaY = frame < 60 ? -20 : 20;
    surface.dispatchEvent(new WheelEvent("wheel", { deltaY, clientX: 600, clientY: 560 }));
    const now = await new Promise(requestAnimationFrame);
    if (last) gaps.push(now - last);
    last = now;
  }
  return gaps;
}"""


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary, sync_playwright() as playwright:
        scratch = Path(temporary)
        write_sample(scratch, "handles", 3, Size(photos=24, photo_side=1200, faces=30_000))
        photos = _enlarged(scratch / "capture", scratch / "photos")
        with Server(scratch, FACETRY_CACHE=str(scratch / "cache")) as server:
            page = launch(playwright).new_page(viewport={"width": 1600, "height": 1000})
            api = server.api(token := sign_in(page, server))
            push_folder(server, token, photos)
            push_folder(server, token, scratch / "capture")
            for entry in api.get("/captures/1/labels").json()["items"]:
                print(f"{Path(entry['name']).stem}:")
                _measure(page, api, server.url + entry["page"])


def _measure(page: Page, api: httpx.Client, address: str) -> None:
    opening = seconds(partial(_open, page, address))
    print(
        f"  opens in {opening:.2f} s, and again in {seconds(partial(_open, page, address)):.2f} s"
    )
    page.wait_for_selector("[data-assist=ready]", timeout=300_000)
    page.wait_for_timeout(8000)  # The next photo is being prepared.
    page.evaluate(WATCH_CLICKS)
    _report("click to mask", _clicks(page))

    settings = {"refine_masks": True}
    run = api.post("/captures/2/runs/isolate", json={"settings": settings}).json()["id"]
    wait_for(lambda: "Finding" in api.get(f"/runs/{run}").json()["task"]["log"])
    _report("click to mask, during a long run", _clicks(page))
    assert api.post(f"/runs/{run}/cancel").json()["task"]["state"] == "cancelled"
    page.wait_for_timeout(3000)

    _report("between frames, while zooming", page.evaluate(ZOOM))
    page.keyboard.press("b")
    _report("brush dab to mask", _clicks(page, stride=25))
    page.keyboard.press("s")


def _open(page: Page, address: str) -> None:
    page.goto(address, wait_until="commit")
    page.wait_for_selector(".editor[data-mode=editing]")


def _clicks(page: Page, stride: int = 3) -> list[float]:
    """Each on the bare photo, with its undo sent to the server in between."""
    delays = []
    for repeat in range(REPEATS):
        page.mouse.click(MIDDLE[0], MIDDLE[1] - stride * repeat)
        delays.append(page.wait_for_function("() => delays.pop()", polling=50).json_value())
        page.keyboard.press("Control+z")
        page.wait_for_selector(".editor[data-saving=saved]")
    return delays


def _report(title: str, milliseconds: list[float]) -> None:
    slow = statistics.quantiles(milliseconds, n=10)[-1]
    print(
        f"  {title}: median {statistics.median(milliseconds):.0f} ms, 9 in 10 under {slow:.0f} ms"
    )


def _enlarged(capture: Path, folder: Path) -> Path:
    folder.mkdir()
    for (title, width), source in zip(WIDTHS.items(), sorted(capture.rglob("*.jpg")), strict=False):
        with Image.open(source) as photo:
            photo.resize((width, width * 3 // 4)).save(folder / f"{title}.jpg", quality=90)
    return folder


if __name__ == "__main__":
    main()
