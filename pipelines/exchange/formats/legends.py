"""What the marks in a set of masks mean.

One file cannot say: 255 is the object in a binary mask, and unsure in an indexed one that happens
to hold no class. So the whole set is either binary, indexed or coloured.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from pipelines.core.errors import InputError
from pipelines.exchange.classes import (
    BACKGROUND_NAME,
    OBJECT_CLASSES,
    ClassList,
    is_background,
    number_classes,
    unnamed_classes,
    voc_colour,
)
from pipelines.exchange.formats.marks import Marks
from pipelines.files.labels import BACKGROUND, UNSURE

# Levels from here up are taken for white, unless a class list goes that far.
_BRIGHT = 128
# A mask's soft rim is thin: at least this share of its pixels is near black or near its brightest.
_LEAST_PLAIN_SHARE = 0.9
_PLAIN_MARGIN = 16


@dataclass(frozen=True)
class Legend:
    format: str
    classes: ClassList
    # The class of each run. An InputError from it needs the file's name.
    interpret: Callable[[Marks], np.ndarray]
    warnings: list[str] = field(default_factory=list)


@dataclass
class _Survey:
    values: set[int] = field(default_factory=set)
    colours: set[int] = field(default_factory=set)
    has_colour_files: bool = False
    has_soft_files: bool = False
    is_declared: bool = False
    white_files: list[Path] = field(default_factory=list)  # those that hold only 0 and 255

    @property
    def class_values(self) -> set[int]:
        return self.values - {BACKGROUND, UNSURE}


def work_out_legend(masks: Iterable[tuple[Path, Marks]], listed: ClassList) -> Legend:
    """Look at as many of `masks` as it takes."""
    if listed.colours:
        return _by_colour(listed)
    survey = _survey(masks, listed)
    if survey.has_colour_files and (len(survey.colours) > 1 or len(listed.names) > 2):
        return _by_colour(_guess_colours(survey.colours, listed))
    dimmest = min(survey.values, default=UNSURE)
    is_one_white = dimmest >= (_BRIGHT if len(survey.values) == 1 else UNSURE - _PLAIN_MARGIN)
    is_binary = survey.has_soft_files or survey.has_colour_files or is_one_white
    if is_binary and len(listed.names) <= 2 and not survey.is_declared:
        name = listed.names[-1] if listed.names else BACKGROUND_NAME
        names = OBJECT_CLASSES if is_background(name) else (BACKGROUND_NAME, name)
        return Legend("binary", replace(listed, names=names), _threshold)
    return _by_value(survey, listed)


def _survey(masks: Iterable[tuple[Path, Marks]], listed: ClassList) -> _Survey:
    survey = _Survey()
    is_whole_list = len(listed.names) > 1 and is_background(listed.names[0])
    for file, marks in masks:
        if _is_soft(marks, len(listed.names)):
            survey.has_soft_files = True
            continue
        survey.colours.update(np.unique(marks.colours[marks.colours > 0]).tolist())
        survey.is_declared |= marks.is_indexed
        if marks.values is None:
            survey.has_colour_files = True
            continue
        values = set(np.unique(marks.values).tolist()) - {BACKGROUND}
        survey.values |= values
        if values == {UNSURE} and not marks.is_indexed:
            survey.white_files.append(file)
        if is_whole_list and (marks.is_indexed or (survey.class_values and len(listed.names) > 2)):
            break
    return survey


def _is_soft(marks: Marks, class_count: int) -> bool:
    """Whether this is one object with soft edges, whose many levels are no classes."""
    if marks.is_matte or marks.is_indexed:
        return marks.is_matte
    levels = marks.brightness() if marks.values is None else marks.values
    between = (levels > 0) & (levels < levels.max())
    if marks.values is None and len(np.unique(marks.colours[levels == levels.max()])) > 1:
        return False
    return bool((levels[between] >= max(_BRIGHT // 2, class_count)).any()) and marks.is_rim(between)


def _threshold(marks: Marks) -> np.ndarray:
    levels = marks.brightness() if marks.values is None else marks.values
    brightest = max(levels.max(), 255 * marks.is_matte)
    is_plain = (levels <= _PLAIN_MARGIN) | (levels >= brightest - _PLAIN_MARGIN)
    if marks.lengths[is_plain].sum() < _LEAST_PLAIN_SHARE * marks.lengths.sum():
        raise InputError(
            "This looks like a photo, not like a mask.", mend="Give the masks without the photos."
        )
    return levels > brightest / 2


def _by_value(survey: _Survey, listed: ClassList) -> Legend:
    highest = min(max(survey.class_values, default=0), UNSURE - 1)
    names, warnings = listed.names or unnamed_classes(highest), []
    if not is_background(names[0]) and highest == len(names):
        names = (BACKGROUND_NAME, *names)
    elif not is_background(names[0]) and names[0]:
        warnings.append(f"“{names[0]}” is first in the class list, so it counts as the background.")
    if survey.white_files:
        warnings.append(
            f"{survey.white_files[0].name} holds only 0 and 255. These masks hold class numbers, "
            "so 255 is read as unsure and not as the object."
        )

    def interpret(marks: Marks) -> np.ndarray:
        if marks.values is None or marks.is_matte:
            raise InputError(
                "This mask does not hold class numbers, as the class list asks.",
                mend="Save all the masks alike, as greyscale or palette PNG.",
            )
        check_values(marks.values, names)
        return marks.values

    return Legend("indexed", replace(listed, names=names), interpret, warnings)


def check_values(values: np.ndarray, names: tuple[str, ...]) -> None:
    unnamed = values[((values >= len(names)) | (values < 0)) & (values != UNSURE)]
    if unnamed.size:
        raise InputError(
            f"This holds the value {unnamed.max():g}, and the classes end at {len(names) - 1}.",
            mend="List one class on each line, starting with the background, which is 0.",
        )


def _guess_colours(colours: set[int], listed: ClassList) -> ClassList:
    """VOC's colours where they fit; else, without a list, each colour is named after itself."""
    voc = {voc_colour(value): value for value in range(256)}
    if colours <= voc.keys():
        highest = max(voc[colour] % UNSURE for colour in colours)
        names = listed.names or unnamed_classes(highest)
        return replace(listed, names=names, colours=_as_hex(map(voc_colour, range(len(names)))))
    if listed.names:
        raise InputError(
            "The masks are coloured, and this list does not say which colour is which class.",
            file=listed.file,
            mend="Name it labelmap.txt, and write each line like “panel:255,0,0”.",
        )
    if len(colours) >= UNSURE:
        raise InputError(
            "These pictures have too many colours to be masks.",
            mend="Give the masks without the photos.",
        )
    named = _as_hex([0, *sorted(colours)])
    return ClassList(number_classes(list(named.values())[1:])[0], named)


def _as_hex(colours: Iterable[int]) -> dict[int, str]:
    return {value: f"#{colour:06x}" for value, colour in enumerate(colours)}


def _by_colour(listed: ClassList) -> Legend:
    known = {0: BACKGROUND, voc_colour(UNSURE): UNSURE}
    known |= {int(colour[1:], 16): value for value, colour in listed.colours.items()}
    colours, values = np.array(sorted(known.items())).T

    def interpret(marks: Marks) -> np.ndarray:
        places = np.searchsorted(colours, marks.colours).clip(max=len(colours) - 1)
        is_unknown = colours[places] != marks.colours
        if not is_unknown.any():
            return values[places]
        if marks.is_rim(is_unknown) and marks.values is None:
            return np.where(is_unknown, UNSURE, values[places])
        if marks.values is not None and marks.values.max() < len(listed.names):
            return marks.values
        if marks.values is not None and len(listed.names) == 2:
            return _threshold(marks)
        if marks.values is not None and not marks.is_matte:
            check_values(marks.values, listed.names)
            return marks.values
        raise InputError(
            f"This holds the colour #{marks.colours[is_unknown][0]:06x}, which no class has.",
            mend="Add it to the class list, or paint it over.",
        )

    return Legend("coloured", listed, interpret)
