"""Reads the tables in routes/, whose format test_access.py describes."""

import importlib
import os
import pkgutil
import shutil
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.db import transaction

from webapp.keeping import graph, rows
from webapp.runs.models import Run

TABLES = {
    module.name: importlib.import_module(f"tests.webapp.routes.{module.name}")
    for module in pkgutil.iter_modules([Path(__file__).with_name("routes")])
}


def needs(table):
    """Each method and route, with what it needs."""
    for route, methods in table.ROUTES.items():
        for method, _, need in (word.partition(":") for word in methods.split()):
            yield method, route, need or "view"


@dataclass(frozen=True)
class Furnished:
    """A site whose one project has every kind of record. It is made once, and then loaded."""

    run_id: int
    # Each table's name -> the values of its routes' parameters.
    values: dict[str, dict]
    records: dict
    files: Path

    @classmethod
    def make(cls, run, viewer, folder):
        common = {
            "project_id": run.project_id,
            "capture_id": run.dataset_id,
            "version_id": run.version_id,
            "preview_id": run.preview.pk,
            "run_id": run.pk,
            "size": "thumbnail",
            "bundle": "object",
            "path": run.version.summary["cover"],
        }
        values = {name: common | table.records(run, viewer) for name, table in TABLES.items()}
        records = {
            table: list(rows.read(graph.everything_in(table), rows.fields_of(table)))
            for table in graph.tables()
        }
        return cls(run.pk, values, records, shutil.copytree(settings.MEDIA_ROOT, folder / "blobs"))

    def load(self):
        for table, found in self.records.items():
            rows.insert(table, found)
        shutil.copytree(self.files, settings.MEDIA_ROOT, copy_function=os.link)

    @property
    def run(self):
        return Run.objects.get(pk=self.run_id)


def for_route(values, route):
    return values | ({"path": "labels.npy"} if "<run_id>/files" in route else {})


@contextmanager
def rolled_back():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
