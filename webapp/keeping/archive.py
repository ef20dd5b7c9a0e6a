"""The format of an exported project: which records travel, and where they lie.

docs/keeping.md describes it. Adding a table, or a field with a default, keeps the version.
Renaming or removing one needs a new version, and a reader for the old.
"""

from functools import cache
from typing import Literal

from django.db.models import Field
from pydantic import BaseModel, ConfigDict

from webapp.datasets.models import Blob
from webapp.keeping import graph, rows
from webapp.keeping.graph import Table
from webapp.projects.models import Project, Role, User
from webapp.tasks.models import Task

VERSION = 1
MANIFEST = "project.json"
RECORDS = "records/"

# These stay behind, with whatever cannot do without them.
STAYING = {
    # They give access, or send messages.
    *("projects.Membership", "projects.Invitation", "fragments.Alarm"),
    # Things on their way in or out.
    *("datasets.Upload", "datasets.Delivery", "exchange.LabelImport", "exchange.LabelExport"),
    *("keeping.Clearing", "keeping.ProjectExport", "keeping.ProjectImport"),
    # They are made again when they are needed.
    *("reports.Score", "comparisons.Comparison", "annotations.SurfaceCopy"),
}
# Secrets, addresses, the names of functions, ids that no key declares, and a cache's key. An
# import gives each its default, whatever the archive says.
WITHHELD = {
    *("fragments.Camera.webhook", "fragments.Camera.webhook_salt", "projects.Activity.link"),
    *("reports.Report.builder", "reports.Report.request", "shapes.Index.stamp"),
}
# Of these tables, only the rows that others point at travel, and only these fields.
REFERENCED: dict[Table, tuple[str, ...]] = {
    User: ("id", "username"),
    Blob: ("id", "sha256", "size"),
    Task: ("id", "lane", "state", "log", "error", "created", "started", "finished"),
}


class Member(BaseModel):
    name: str
    role: Role


class Manifest(BaseModel):
    model_config = ConfigDict(str_max_length=20_000)

    format: Literal["facetry-project"]
    version: int
    facetry: str
    name: str
    guidelines: str
    members: list[Member]


@cache
def travelling() -> list[Table]:
    return [table for table in graph.owned() if table not in REFERENCED and not _stays(table)]


def fields(table: Table) -> list[Field]:
    if table in REFERENCED:
        return [field for field in rows.fields_of(table) if field.name in REFERENCED[table]]
    return [
        field
        for field in rows.fields_of(table)
        if str(field) not in WITHHELD and field.related_model is not Project
        if not (field.related_model and _stays(field.related_model))
    ]


def _stays(table: Table) -> bool:
    needed = (graph.target(key) for key in graph.keys_of(table) if not key.null)
    return table._meta.label in STAYING or any(map(_stays, needed))
