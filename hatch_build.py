"""Builds the browser bundles, so that a wheel carries them and its users need no Node."""

import shutil
import subprocess
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundleHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return  # A checkout is served from where it lies, and the Makefile builds its bundles.
        if not (npm := shutil.which("npm")):
            raise SystemExit("Building Facetry from source needs Node 20 or later, with npm.")
        subprocess.run([npm, "ci", "--prefer-offline", "--no-audit"], cwd=self.root, check=True)
        subprocess.run([npm, "run", "build"], cwd=self.root, check=True)
        build_data["artifacts"].append("/webapp/static")
        build_data["force_include"]["templates"] = "webapp/templates"
