"""SAM with prompts where lumps are, and the baseline with prompts on a grid."""

from collections.abc import Iterator

import cv2
import numpy as np
import torch

from pipelines.exchange.regions import Region
from pipelines.fragments.resizing import enlarged
from pipelines.fragments.tiling import GRAIN, through_tiles
from pipelines.fragments.untrained import places
from pipelines.fragments.untrained.candidates import (
    Candidate,
    chosen,
    closed_region,
    judged,
    without_fines,
)
from pipelines.networks.prompts import Prompt
from pipelines.networks.sam import CELL, LEVELS, Embedding, Sam

# SAM sees a picture enlarged by this, unless it would then have more than these pixels.
_ZOOM, _MOST_PIXELS = 2, 1536**2
_TILE, _OVERLAP = 1024, 128
# Lumps are outlined on a sheet of half that size, where a cell has this side.
_SHEET_CELL = CELL // 2
# From large lumps to small: a window's side in cells, and its prompts' spacing on the sheet.
_ROUNDS = ((128, 192), (64, 96), (32, 48), (16, 22), (8, 9))
_SPOT_WINDOW = 6
_CELLS_AT_ONCE = 1024
# No mask below this estimate of its IoU has the odds. A lump with those odds needs no more prompts.
_LEAST_QUALITY, _SETTLED_ODDS = 0.55, 3.0

_GRID, _GRID_QUALITY = 20, 0.8


def find_by_sam(sam: Sam, picture: np.ndarray) -> np.ndarray:
    """A picture (H, W, 3) -> an instance map (H, W)."""
    height, width = picture.shape[:2]
    seen = _in_grains(picture, min(_ZOOM, (_MOST_PIXELS / (height * width)) ** 0.5))
    embedding, colours = _embed(sam, seen), places.colours_of(cv2.pyrDown(seen))
    edges, sheet = places.edge_strength(colours), colours.shape[:2]
    rounds = [
        (window, places.calm_places(edges, spacing))
        for window, spacing in _ROUNDS
        if window * _SHEET_CELL < 2 * max(sheet)
    ]
    candidates: list[Candidate] = []
    for window, points in [*rounds, (_SPOT_WINDOW, places.spots(colours))]:
        lumps, odds = chosen(candidates, sheet)
        columns, rows = points.astype(int).T
        open_points = points[odds[lumps[rows, columns]] < _SETTLED_ODDS]
        regions = _regions_near(sam, embedding, open_points, window, sheet)
        candidates += filter(None, (judged(region, quality, sheet) for region, quality in regions))
    return _on_photo(without_fines(*chosen(candidates, sheet)), picture)


def find_by_grid(sam: Sam, picture: np.ndarray) -> np.ndarray:
    """As SAM is usually run: whole, at its own size, and trusting its estimates."""
    seen = _in_grains(picture, _TILE / max(picture.shape))
    embedding, sheet = _embed(sam, seen), (seen.shape[0] // 2, seen.shape[1] // 2)
    candidates = []
    for share in (np.argwhere(np.ones((_GRID, _GRID))) + 0.5) / _GRID:
        proposals = sam.propose(embedding, [Prompt(share[None])])
        for logits, quality in zip(proposals.logits[0], proposals.quality[0], strict=True):
            if quality >= _GRID_QUALITY and (region := _region(logits, np.zeros(2, int), sheet)):
                candidates.append(Candidate(region, int(region.mask.sum()), 100 * quality))
    return _on_photo(chosen(candidates, sheet)[0], picture)


def _in_grains(picture: np.ndarray, zoom: float) -> np.ndarray:
    height, width = (GRAIN * max(2, round(side * zoom / GRAIN)) for side in picture.shape[:2])
    interpolation = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
    return cv2.resize(picture, (width, height), interpolation=interpolation)


def _embed(sam: Sam, picture: np.ndarray) -> Embedding:
    def look(tile: np.ndarray) -> list[np.ndarray]:
        (embedding,) = sam.embed([tile])
        return [embedding[level].float().cpu().numpy() for level in LEVELS]

    levels = through_tiles(picture, _TILE, _OVERLAP, look)
    return {
        n: torch.from_numpy(level).to(sam.device) for n, level in zip(LEVELS, levels, strict=True)
    }


def _regions_near(
    sam: Sam, embedding: Embedding, points: np.ndarray, window: int, sheet: tuple[int, ...]
) -> Iterator[tuple[Region, float]]:
    """What SAM outlines within a window around each of the sheet's points, with its quality."""
    cells = np.array(sheet[::-1]) // _SHEET_CELL
    size, at_once = np.minimum(window, cells), max(1, _CELLS_AT_ONCE // window**2)
    for first in range(0, len(points), at_once):
        some = points[first : first + at_once] / _SHEET_CELL
        corners = np.rint(some - size / 2).astype(int).clip(0, cells - size)
        proposals = sam.propose_within(embedding, some, corners, tuple(size.tolist()))
        for point, reading in np.argwhere(proposals.quality >= _LEAST_QUALITY):
            corner = _SHEET_CELL * corners[point]
            if region := _region(proposals.logits[point, reading], corner, sheet):
                yield region, float(proposals.quality[point, reading])


def _region(logits: np.ndarray, corner: np.ndarray, sheet: tuple[int, ...]) -> Region | None:
    return closed_region(cv2.resize(logits, None, None, 2, 2) > 0, corner, sheet)


def _on_photo(lumps: np.ndarray, picture: np.ndarray) -> np.ndarray:
    height, width = map(float, lumps.shape)
    return enlarged(lumps, np.ones(lumps.shape, np.float32), picture.shape[:2], (height, width))
