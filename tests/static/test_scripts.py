"""Runs the tests of the browser's own geometry and codecs, in Node."""

import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.mark.parametrize("script", sorted(path.name for path in HERE.glob("*.test.mjs")))
def test_script(script, tmp_path):
    esbuild, bundle = HERE.parents[1] / "node_modules/.bin/esbuild", tmp_path / script
    options = ["--bundle", "--platform=node", "--format=esm", f"--outfile={bundle}"]
    subprocess.run([esbuild, HERE / script, *options], check=True)
    outcome = subprocess.run(["node", bundle], capture_output=True, text=True)
    assert outcome.returncode == 0, outcome.stdout + outcome.stderr
