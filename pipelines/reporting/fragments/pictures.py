"""A photo with its lumps coloured by whether they are right."""

import cv2
import numpy as np

from pipelines.files.photos import Photo, turn_upright
from pipelines.preview.pictures import BACKDROP, tinted
from pipelines.scoring.instances import Side, match_instances
from pipelines.scoring.matches import PALETTES, Match

_SIDE = 640
_NAMES = {
    Match.CORRECT: "Found",
    Match.MISSED: "Missed",
    Match.EXCESS: "False",
    Match.WRONG_CLASS: "Split, merged or misplaced",
    Match.NOT_SCORED: "Not scored",
}


def legend(palette: str) -> list[tuple[str, str]]:
    return [(_NAMES[match], colour) for match, colour in PALETTES[palette].items()]


def lump_mistakes(
    found: np.ndarray, true: np.ndarray, unsure: np.ndarray, photo: Photo | None, palette: str
) -> np.ndarray:
    """(h, w, 3) uint8, from upright maps (H, W)."""
    matching = match_instances(found, true, unsure)
    size = np.maximum(np.rint(np.multiply(true.shape[::-1], _SIDE / max(true.shape))), 1)
    found, true, unsure = (
        cv2.resize(full.astype(np.uint16), size.astype(int), interpolation=cv2.INTER_NEAREST_EXACT)
        for full in (found, true, unsure)
    )
    is_false, is_missed = _is_unmatched(found, matching.found), _is_unmatched(true, matching.true)
    kinds = np.select(
        [is_false & is_missed, is_missed, is_false, unsure > 0, found > 0],
        [Match.WRONG_CLASS, Match.MISSED, Match.EXCESS, Match.NOT_SCORED, Match.CORRECT],
    )
    pixels = np.full((*true.shape, 3), 128, np.uint8)
    if photo:
        pixels = cv2.resize(turn_upright(photo.read(_SIDE), photo.orientation), true.shape[::-1])
    picture = tinted(pixels, kinds.astype(np.uint8), PALETTES[palette])
    picture[_edges(found) | _edges(true * is_missed)] = BACKDROP
    return picture


def _is_unmatched(lumps: np.ndarray, side: Side) -> np.ndarray:
    return np.isin(lumps, side.ids[~side.is_matched])


def _edges(lumps: np.ndarray) -> np.ndarray:
    return cv2.morphologyEx(lumps, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)) > 0
