"""Reads the tables in routes/, whose format test_access.py describes."""

import importlib
import pkgutil
from pathlib import Path

TABLES = {
    module.name: importlib.import_module(f"tests.webapp.routes.{module.name}")
    for module in pkgutil.iter_modules([Path(__file__).with_name("routes")])
}


def needs(table):
    """Each method and route, with what it needs."""
    for route, methods in table.ROUTES.items():
        for method, _, need in (word.partition(":") for word in methods.split()):
            yield method, route, need or "view"


def parameters(table, run, viewer):
    """Make the records that a table's routes name, and give the values of their parameters."""
    return {
        "project_id": run.project_id,
        "capture_id": run.dataset_id,
        "version_id": run.version_id,
        "preview_id": run.preview.pk,
        "run_id": run.pk,
        "size": "thumbnail",
        "bundle": "object",
        "path": run.version.summary["cover"],
    } | table.records(run, viewer)
