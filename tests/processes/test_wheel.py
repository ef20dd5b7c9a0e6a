"""A built wheel has to work away from the checkout."""

import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import httpx

from benchmarks.server import Server

CHECKOUT = Path(__file__).parents[2]


def test_a_wheel_serves_its_own_templates_and_bundles(tmp_path, monkeypatch):
    # Built from a copy, since building replaces the bundles that other tests are using.
    source = shutil.copytree(
        CHECKOUT, tmp_path / "source", ignore=shutil.ignore_patterns(".*", "node_modules", "tests")
    )
    shutil.rmtree(source / "webapp/static", ignore_errors=True)
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel"], cwd=source, check=True
    )
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        wheel.extractall(site := tmp_path / "site")
    assert {path.name for path in site.iterdir() if "-" not in path.name} == {"pipelines", "webapp"}

    monkeypatch.chdir(site)  # `python -m` looks here before it looks in the checkout.
    with (
        Server(tmp_path, PYTHONPATH=str(site)) as server,
        httpx.Client(base_url=server.url) as http,
    ):
        (site / "webapp/templates/projects/login.html").write_text('{% extends "base.html" %}')
        page = http.get("/login").text
        assert "Sign in" not in page, "the wheel's template is the one in use"
        linked = set(re.findall(r'"(/static/[\w.]+)', page))
        assert {"/static/site.js", "/static/site.css"} <= linked
        assert all(http.get(path).is_success for path in linked)
