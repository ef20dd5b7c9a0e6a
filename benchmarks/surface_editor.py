"""What an edit costs in the 3D editor, in its real page, apart from drawing.

python -m benchmarks.surface_editor [mesh] [cloud] [--elements N]
"""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright
from trimesh.remesh import subdivide

from benchmarks.app import push_folder, sign_in
from benchmarks.chromium import launch
from benchmarks.server import Server, seconds
from pipelines.files.geometry import Geometry
from pipelines.files.geometry_io import read_geometry, write_geometry
from pipelines.samples.generate import write_sample
from pipelines.samples.options import Size

ROUNDS = 3
# Places are shares of the canvas. The brush crosses it in a second's worth of moves.
WAVE = [(0.2 + 0.6 * t, 0.5 + 0.2 * np.sin(9 * t)) for t in np.linspace(0, 1, 60)]
WHOLE = [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)]
# Title -> keys, the pointer's path, and more keys. All of it is timed, with the page's saving.
EDITS = {
    "brush": (["1", "b"], WAVE, []),
    "lasso round everything, visible only": (["u", "l"], WHOLE, []),
    "lasso round everything, straight through": (["1", "x"], WHOLE, ["x"]),
    "cutting plane": (["u", "c"], [(0.1, 0.6), (0.9, 0.6)], ["Enter"]),
    "fill": (["0", "g"], [(0.5, 0.5)], []),
    "brush, before the camera has rested": (["ArrowLeft", "u", "b"], WAVE, []),
}

COUNT_DRAWING = """
window.drawing = 0;
const gl = WebGL2RenderingContext.prototype;
for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(gl))) {
  if (typeof value !== "function") continue;
  gl[name] = function (...given) {
    const start = performance.now(), result = value.apply(this, given);
    window.drawing += performance.now() - start;
    return result;
  };
}"""
TIME_EDIT = """async ([before, path, after]) => {
  const canvas = document.querySelector("canvas"), box = canvas.getBoundingClientRect();
  const press = (key) => canvas.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  const point = (type, [x, y]) => canvas.dispatchEvent(new PointerEvent(type, {
    pointerId: 1, pointerType: "mouse", bubbles: true,
    clientX: box.left + x * box.width, clientY: box.top + y * box.height,
  }));
  before.forEach(press);
  const start = performance.now();
  window.drawing = 0;
  point("pointerdown", path[0]);
  for (const place of path.slice(1)) point("pointermove", place);
  point("pointerup", path.at(-1));
  after.forEach(press);
  for (let turn = 0; turn < 20; turn++) await null;
  const isEdited = document.querySelector(".editor").dataset.saving === "saving";
  return [performance.now() - start - window.drawing, isEdited];
}"""


def write_model(folder: Path, elements: int, *, as_cloud: bool) -> Path:
    """A generated capture, subdivided, and cut down to the `elements` nearest to its object."""
    write_sample(folder, "carved-base", 5, Size(8, 320, faces=40_000))
    mesh = read_geometry(path := folder / "capture" / "mesh.ply")
    middle = mesh.element_centres()[np.load(folder / "truth" / "labels.npy") == 1].mean(axis=0)
    while mesh.element_count < elements:
        mesh = Geometry(*subdivide(mesh.vertices, mesh.faces))
    distances = np.linalg.norm(mesh.element_centres() - middle, axis=1)
    mesh = mesh.select(distances <= np.partition(distances, elements - 1)[elements - 1])
    write_geometry(path, Geometry(mesh.element_centres()) if as_cloud else mesh)
    return path.parent


def time_edits(page: Page) -> dict[str, list[tuple[float, float]]]:
    """Milliseconds on the clock, and of the page's processor time, which a busy machine spares."""
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def worked() -> float:
        metrics = tools.send("Performance.getMetrics")["metrics"]
        return 1000 * next(each["value"] for each in metrics if each["name"] == "ThreadTime")

    # The first fill downloads the creases.
    page.evaluate(TIME_EDIT, [["u", "g"], [(0.5, 0.5)], []])
    page.wait_for_selector(".editor[data-saving=saving]")
    times = defaultdict(list)
    for title, edit in list(EDITS.items()) * ROUNDS:
        page.wait_for_selector(".editor[data-saving=saved]")
        page.screenshot(clip={"x": 0, "y": 0, "width": 1, "height": 1})  # Waits for the renderer.
        before = worked()
        milliseconds, is_edited = page.evaluate(TIME_EDIT, list(edit))
        assert is_edited, title
        times[title].append((milliseconds, worked() - before))
    return times


def measure(kind: str, elements: int, scratch: Path) -> None:
    capture = write_model(scratch / kind, elements, as_cloud=kind == "cloud")
    with Server(scratch) as server, sync_playwright() as playwright:
        page = launch(playwright).new_page()
        page.set_default_timeout(600_000)
        page.add_init_script(COUNT_DRAWING)
        push_folder(server, token := sign_in(page, server), capture)
        [model, *_] = server.api(token).get("/captures/1/labels").json()["items"]

        def open_editor() -> None:
            page.goto(server.url + model["page"])
            page.wait_for_selector(".editor[data-mode=editing] canvas[data-drawn]")

        first, later = seconds(open_editor), seconds(open_editor)
        print(f"A {kind} of {model['shape'][0]:,}: opens in {first:.1f} s, later {later:.1f} s")
        for title, times in time_edits(page).items():
            clock, processor = np.median(times, axis=0)
            worst = max(times)[0]
            print(f"  {title}: {clock:.0f} ms, at worst {worst:.0f}; processor {processor:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("kinds", nargs="*", metavar="KIND", help="mesh, cloud or both.")
    parser.add_argument("--elements", type=int, default=1_000_000, help="Faces, or points.")
    options = parser.parse_args()
    for kind in options.kinds or ("mesh", "cloud"):
        with tempfile.TemporaryDirectory() as scratch:
            measure(kind, options.elements, Path(scratch))


if __name__ == "__main__":
    main()
