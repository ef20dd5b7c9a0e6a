"""The application's own speed: start-up, uploads, batches, mending and the viewer.

python -m benchmarks.app [start] [upload] [batch] [mend] [viewer] [--keep FOLDER]
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks.app_upload import upload
from benchmarks.chromium import launch
from benchmarks.server import FACETRY, Server, seconds
from pipelines.files.geometry import Geometry
from pipelines.files.geometry_io import read_geometry, write_geometry
from pipelines.samples.generate import write_sample
from pipelines.samples.options import Size

BATCH = 300
PASSWORD = "marble and bronze"


def start(scratch: Path, _: Path) -> None:
    def median(*command: str) -> float:
        run = partial(subprocess.run, command, check=True, capture_output=True)
        return statistics.median(seconds(run) for _ in range(7))

    print(f"facetry --help: {median(*FACETRY, '--help'):.2f} s", end="")
    print(f" (bare Python: {median(sys.executable, '-c', ''):.2f} s)")
    server = Server(scratch)
    for title in ("first start", "later start"):
        print(f"{title}, until /healthz is 200: {seconds(server.start):.1f} s")
        server.kill()


def batch(scratch: Path, samples: Path) -> None:
    case = _sample(samples / "small", Size(photos=8, photo_side=320, faces=12_000))
    for number in range(BATCH):
        copy = shutil.copytree(case / "capture", scratch / "store" / f"object {number}")
        for photo in (copy / "images").iterdir():  # Bytes after a JPEG's end make it distinct.
            photo.write_bytes(photo.read_bytes() + bytes(number + 1))
    with Server(scratch) as server, server.api(token := server.add_user("bench")[-1]) as api:
        push = partial(push_folder, server, token, scratch / "store")
        print(f"{BATCH} small captures, pushed and read: {seconds(push):.1f} s")
        assert api.get("/projects/1/captures?state=ready").json()["count"] == BATCH
        print(f"pushed again: {seconds(push):.1f} s")
        print(f"listing 100 of them: {seconds(lambda: api.get('/projects/1/captures')):.2f} s")


def mend(scratch: Path, samples: Path) -> None:
    case = _sample(samples / "medium", Size(photos=24, photo_side=1280, faces=150_000))
    with Server(scratch) as server, sync_playwright() as playwright:
        page = launch(playwright).new_page()
        page.goto(push_folder(server, sign_in(page, server), case / "capture", "--run", "isolate"))
        page.get_by_role("link", name="See the result").click()
        page.wait_for_selector("canvas[data-drawn]")

        def click(base: str) -> None:
            before = page.url
            page.locator(f"[data-base={base}]").click()
            page.wait_for_url(lambda url: url != before)

        times = [seconds(partial(click, base)) for base in ("without", "with", "auto") * 2]
        print(
            f"a mend at 150,000 faces, from click to new labels: {statistics.median(times):.2f} s"
        )
        print(f"the first of them: {times[0]:.2f} s")


def viewer(scratch: Path, samples: Path) -> None:
    mesh = _sample(samples / "large", Size(photos=12, faces=5_000_000)) / "capture"
    cloud = shutil.copytree(mesh, scratch / "cloud", ignore=shutil.ignore_patterns("*.ply"))
    write_geometry(cloud / "cloud.ply", _two_points_a_face(read_geometry(mesh / "mesh.ply")))
    with Server(scratch) as server, sync_playwright() as playwright:
        page = launch(playwright).new_page()
        token = sign_in(page, server)
        for title, folder in (("5 million triangles", mesh), ("10 million points", cloud)):
            began = time.perf_counter()
            address = push_folder(server, token, folder)
            ingest = time.perf_counter() - began
            opening = seconds(partial(_first_picture, page, address))
            print(
                f"{title}: pushed and read in {ingest:.1f} s, first picture after {opening:.1f} s"
            )


def _first_picture(page: Page, address: str) -> None:
    page.goto(address, wait_until="commit")
    page.wait_for_selector(".viewer[data-state=ready] canvas[data-drawn]")
    page.screenshot(clip={"x": 0, "y": 0, "width": 1, "height": 1})  # Waits for the renderer.


def _two_points_a_face(mesh: Geometry) -> Geometry:
    assert mesh.faces is not None
    assert mesh.colours is not None
    corners = mesh.faces[:, :2].ravel()
    points = (mesh.vertices[corners] + np.repeat(mesh.element_centres(), 2, axis=0)) / 2
    return Geometry(points, colours=mesh.colours[corners])


def _sample(folder: Path, size: Size) -> Path:
    if not (folder / "truth" / "labels.npy").exists():
        write_sample(folder, "carved-base", 5, size)
    return folder


def push_folder(server: Server, token: str, folder: Path, *options: str) -> str:
    """The address of the last capture's page."""
    command = server.push_command(token, folder, *options)
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()[-1]


def sign_in(page: Page, server: Server) -> str:
    _, welcome, _, token = server.add_user("bench")
    page.goto(server.url + welcome)
    for field in page.locator("[type=password]").all():
        field.fill(PASSWORD)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    return token


PARTS: dict[str, Callable[[Path, Path], None]] = {
    part.__name__: part for part in (start, upload, batch, mend, viewer)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"Of {', '.join(PARTS)}.")
    parser.add_argument("--keep", type=Path, help="Keep the generated captures here for next time.")
    options = parser.parse_args()
    for name in options.parts or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[name](Path(scratch), options.keep or Path(scratch))


if __name__ == "__main__":
    main()
