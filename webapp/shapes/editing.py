"""Finding, reclassing, adding and removing a library's parts."""

import itertools
import unicodedata
from pathlib import PurePosixPath

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Count, Q, QuerySet

from pipelines.core.errors import InputError
from pipelines.shapes.layout import plain_class
from webapp.datasets import versions
from webapp.datasets.models import Dataset
from webapp.datasets.paths import LONGEST_PATH_BYTES
from webapp.projects.models import Right
from webapp.shapes.models import Index, Part, Query


def libraries() -> QuerySet[Dataset]:
    return Dataset.objects.filter(kind=Dataset.Kind.LIBRARY)


def find_parts(library: Dataset, class_name: str | None = None, text: str = "") -> QuerySet[Part]:
    """An empty `class_name` finds the parts that have none."""
    parts = library.parts.order_by("class_name", "path")
    if "\0" in f"{class_name}{text}":
        return parts.none()
    if class_name is not None:
        parts = parts.filter(class_name=class_name)
    for word in text.split()[:10]:
        parts = parts.filter(path__icontains=word)
    return parts


def class_counts(library: Dataset) -> QuerySet:
    """Each `class_name` and its `count` of indexed parts. Those without a class come first."""
    counted = library.parts.values("class_name").annotate(count=Count("shape"))
    return counted.filter(count__gt=0).order_by("class_name")


def duplicated(library: Dataset) -> QuerySet[Part]:
    """The first of each group of near-duplicates. The others are its `duplicates`."""
    firsts = Part.objects.filter(duplicate_of__isnull=False).values("duplicate_of")
    return library.parts.filter(pk__in=firsts).order_by("pk")


@transaction.atomic
def set_class(library: Dataset, parts: QuerySet[Part], name: str) -> int:
    count = parts.update(class_name=_clean_class(name))
    Index.touch(library.pk)
    return count


@transaction.atomic
def rename_class(library: Dataset, old: str, new: str) -> None:
    """Its confirmed queries follow. Another class's name merges the two."""
    if not (_clean_class(old) and _clean_class(new)):
        raise InputError("A class needs a name.")
    if not set_class(library, library.parts.filter(class_name=old), new):
        raise InputError(f"There is no class “{old}”.")
    library.queries.filter(class_name=old).update(class_name=_clean_class(new))


def confirm(query: Query, name: str | None) -> None:
    """An empty `name` says that it is of no known class. None takes the confirmation back."""
    query.class_name, query.is_confirmed = _clean_class(name or ""), name is not None
    query.save(update_fields=["class_name", "is_confirmed"])


def forget(query: Query) -> None:
    """`query` comes from the access check. Its confirmed class is truth, which goes with it."""
    if query.is_confirmed and Right.ANNOTATE not in query.project.rights:
        raise PermissionDenied("Only those who may confirm classes can forget a confirmed query.")
    Query.objects.filter(pk=query.pk).delete()  # The record keeps its id, for the activity log.


@transaction.atomic
def add_part(query: Query, class_name: str) -> Part:
    """It can be found at once, since its shape is known."""
    library = Dataset.objects.select_for_update(no_key=True).get(pk=query.dataset_id)
    if twin := library.parts.filter(blob=query.blob).first():
        raise InputError(f"This file is in the library already, as {twin.path}.")
    path = _free_path(library, PurePosixPath(str(query)))
    versions.amend(library.pk, added={path: query.blob})
    Index.touch(library.pk)
    return library.parts.create(
        project_id=library.project_id,
        path=path,
        blob=query.blob,
        shape_id=query.shape_id,
        class_name=_clean_class(class_name),
    )


@transaction.atomic
def remove_parts(library: Dataset, parts: QuerySet[Part]) -> int:
    """Earlier versions keep their files."""
    versions.amend(library.pk, removed=parts.values("path"))
    Index.touch(library.pk)
    return parts.delete()[0]


def _clean_class(name: str) -> str:
    name = plain_class(name)
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise InputError("This class name holds an unreadable character.")
    if len(name.encode()) > LONGEST_PATH_BYTES:
        raise InputError("This class name is too long.")
    return name


def _free_path(library: Dataset, name: PurePosixPath) -> str:
    stem = name.stem.encode()[:200].decode(errors="ignore")
    paths = (f"{stem}{f' ({n})' * (n > 1)}{name.suffix}" for n in itertools.count(1))
    taken = library.version.files.filter
    return next(p for p in paths if not taken(Q(path=p) | Q(path__startswith=f"{p}/")).exists())
