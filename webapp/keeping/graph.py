"""What belongs to a project, read from the foreign keys between the models."""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from typing import Any, TypeVar

from django.apps import apps
from django.apps.registry import Apps
from django.db.models import ForeignKey, Model, QuerySet

from webapp.datasets.blobs import QUERY_BATCH
from webapp.projects.models import Guess, Project, Token, User, WelcomeLink
from webapp.tasks.models import Question, Task, Worker

T = TypeVar("T")
Table = type[Model]

# These belong to no project. A task goes with the record that points at it.
OF_THE_SITE = {
    *(User, User.groups.through, User.user_permissions.through, Token, WelcomeLink, Guess),
    *(Project, Task, Question, Worker),
}


def tables(registry: Apps = apps) -> list[Table]:
    """Facetry's own models, with those that stand behind many-to-many fields."""
    ours = {app.label for app in apps.get_app_configs() if app.name.startswith("webapp.")}
    everything = registry.get_models(include_auto_created=True)
    return [table for table in everything if table._meta.app_label in ours]


def keys_of(table: Table) -> list[ForeignKey]:
    return [field for field in table._meta.concrete_fields if isinstance(field, ForeignKey)]


def target(key: ForeignKey) -> Any:
    return key.related_model


@cache
def keys_to(table: Table) -> list[ForeignKey]:
    return [key for other in tables() for key in keys_of(other) if target(key) is table]


@cache
def route(table: Table) -> str | None:
    """The shortest lookup from a table to its project, such as "item__dataset__project"."""
    trails = deque([key] for key in keys_of(table) if not key.null or target(key) is Project)
    while trails:
        trail = trails.popleft()
        if (end := target(trail[-1])) is Project:
            return "__".join(key.name for key in trail)
        trails.extend([*trail, key] for key in keys_of(end) if not key.null and key not in trail)
    return None


@cache
def owned() -> list[Table]:
    """A project's tables, each before any that its route leads through."""
    routes = {table: route(table) for table in tables() if table not in OF_THE_SITE}
    if lost := [table._meta.label for table, found in routes.items() if not found]:
        raise LookupError(f"No required key leads from {lost} to a project. See OF_THE_SITE.")
    return sorted(routes, key=lambda table: -str(routes[table]).count("__"))


def everything_in(table: Table) -> QuerySet[Any]:
    return table._base_manager.order_by()


def rows(table: Table, project_id: int) -> QuerySet[Any]:
    return everything_in(table).filter(**{str(route(table)): project_id})


def task_keys() -> list[ForeignKey]:
    """The keys by which a project's records have tasks."""
    return [key for key in keys_to(Task) if key.model in owned()]


def batches(items: Iterable[T], size: int = QUERY_BATCH) -> Iterator[list[T]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch
