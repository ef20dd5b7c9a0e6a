"""Finds a Chromium for benchmarks and tests. Run as a module, it fetches one if need be."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import Browser, Playwright, sync_playwright

NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
MISSING = (
    "The browser tests need Chromium. Install it (on Debian: apt install chromium), "
    "or name it in FACETRY_CHROMIUM."
)


def find_chromium(playwright: Playwright) -> Path | None:
    names = [os.environ.get("FACETRY_CHROMIUM", ""), *NAMES, playwright.chromium.executable_path]
    return next((Path(found) for name in names if (found := shutil.which(name))), None)


def launch(playwright: Playwright) -> Browser:
    if not (chromium := find_chromium(playwright)):
        raise RuntimeError(MISSING)
    # Without a GPU, WebGL needs the software renderer.
    return playwright.chromium.launch(
        executable_path=chromium, args=["--enable-unsafe-swiftshader"]
    )


if __name__ == "__main__":
    with sync_playwright() as playwright:
        is_present = find_chromium(playwright)
    install = [sys.executable, "-m", "playwright", "install", "chromium"]
    if not is_present and subprocess.run(install).returncode:
        sys.exit(MISSING)
