"""Finds a Chromium for the browser tests. Run as a module, it fetches one where there is none."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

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


def find_chromium(playwright):
    names = [os.environ.get("FACETRY_CHROMIUM", ""), *NAMES, playwright.chromium.executable_path]
    return next((Path(found) for name in names if (found := shutil.which(name))), None)


def launch(playwright):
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
