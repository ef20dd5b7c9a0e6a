"""A project's label classes. A value is given once, so stored labels never change their meaning."""

import re
import unicodedata
from collections.abc import Iterable

from django.db import transaction

from pipelines.core.errors import InputError
from webapp.projects.models import LabelClass, Project

LAST_VALUE = 254
RESERVED = {"background": 0, "unsure": 255}
_RESERVED_COLOURS = {0: "#c8c8c8", 255: "#ff00ff"}
# Okabe and Ito's colours come first, since colour-blind people can tell them apart.
COLOURS = (
    *("#e69f00", "#009e73", "#cc79a7", "#0072b2", "#f0e442", "#d55e00", "#56b4e9"),
    *("#882255", "#999933", "#332288", "#44aa99", "#aa4499"),
)


@transaction.atomic
def add(project: Project, name: str, colour: str = "") -> LabelClass:
    """A class that was removed comes back under its name, with its labels."""
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)
    earlier = _named(project, name)
    if earlier and earlier.retired:
        return change(earlier, colour=colour or None, retired=False)
    _check_free(name, earlier)
    value = project.label_classes.count() + 1
    if value > LAST_VALUE:
        raise InputError(f"A project can have {LAST_VALUE} classes, removed ones included.")
    colour = _checked(colour or COLOURS[(value - 1) % len(COLOURS)])
    return project.label_classes.create(value=value, name=_tidy(name), colour=colour)


@transaction.atomic
def change(
    label_class: LabelClass,
    name: str | None = None,
    colour: str | None = None,
    retired: bool | None = None,
) -> LabelClass:
    project = Project.objects.select_for_update(no_key=True).get(pk=label_class.project_id)
    if name is not None:
        namesake = _named(project, name)
        _check_free(name, None if namesake == label_class else namesake)
        label_class.name = _tidy(name)
    label_class.colour = _checked(colour or label_class.colour)
    label_class.retired = label_class.retired if retired is None else retired
    label_class.save()
    return label_class


def values_for(project: Project, names: Iterable[str]) -> dict[str, int]:
    """Name -> value, adding the classes that the project lacks."""

    def value_for(name: str) -> int:
        if (reserved := RESERVED.get(_tidy(name).casefold())) is not None:
            return reserved
        return (_named(project, name) or add(project, name)).value

    with transaction.atomic():
        return {name: value_for(name) for name in names}


def table(project_id: int) -> dict[int, str]:
    """Value -> name, removed classes included."""
    return dict(LabelClass.objects.filter(project_id=project_id).values_list("value", "name"))


def colours(project: Project) -> dict[int, str]:
    """Value -> colour, with those of the background and of "unsure"."""
    return _RESERVED_COLOURS | dict(project.label_classes.values_list("value", "colour"))


def _checked(colour: str) -> str:
    if not re.fullmatch("#[0-9a-fA-F]{6}", colour):
        raise InputError(f"“{colour}” is not a colour.", mend="Write it like #e69f00.")
    return colour.lower()


def _tidy(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split()))


def _named(project: Project, name: str) -> LabelClass | None:
    wanted = _tidy(name).casefold()
    return next((c for c in project.label_classes.all() if c.name.casefold() == wanted), None)


def _check_free(name: str, namesake: LabelClass | None) -> None:
    name = _tidy(name)
    if not (0 < len(name) <= 100 and name.isprintable()):
        raise InputError("A class needs a name of 1 to 100 characters.")
    if namesake or name.casefold() in RESERVED:
        kind = "a removed class" if namesake and namesake.retired else "a class"
        raise InputError(f"There is {kind} called “{name}” already.", mend="Choose another name.")
