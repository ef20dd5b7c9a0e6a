"""SAM's masks, how much each looks like a lump, and the choice among them.

The odds' weights come from a logistic regression on labelled belts and gravel, and are rounded.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from pipelines.exchange.regions import Region

# On SAM's estimate of the IoU, on the share of the convex hull that is filled, on the share of the
# outline that is the frame, and on the logarithm of an area that is below the small one.
_QUALITY, _SOLIDITY, _FRAMED, _SMALLNESS, _BIAS = 2.1, 7.6, -1.2, 1.2, -1.7
_SMALLEST_AREA, _SMALL_AREA, _LARGE_AREA = 12, 400, 1100
# A false large lump raises an alarm, so those need odds of up to this.
_LARGE_ODDS = 1.8
# What is so long and lies along the frame is a skirt, a rail or a rule.
_STRIP_FRAMED, _STRIP_ELONGATION = 0.35, 4.5
# The least width of a band's wider end, as a share of its greatest. Masks fray at the frame, so an
# end is this share of the length.
_BAND, _BAND_END = 0.7, 0.05
# The least share of a mask that is in one piece.
_WHOLE = 0.8
# Added to the odds for each factor of e in area, so that a lump is chosen before its lit face.
_LARGER_FIRST = 0.5
# A mask of which more is taken already is a duplicate, a part or a group.
_MOST_TAKEN = 0.25

# Where crumbs cover from the first to the second share of the ground around them, they are a bed
# of fines. There the odds must be higher, for each factor of e by which the area is below a lump's.
_CRUMB_AREA, _GROUND, _BED = 600, (257, 257), (0.24, 0.32)
_BED_ODDS, _BED_LUMP_AREA, _MOST_BED_FACTORS = 2.5, 800, 1.5


@dataclass(frozen=True, eq=False)
class Candidate:
    region: Region
    area: int
    # The logarithm of its odds of being a lump, above those at which it is kept.
    odds: float


def closed_region(
    is_inside: np.ndarray, corner: np.ndarray, shape: tuple[int, ...]
) -> Region | None:
    """A window's mask at `corner` (x, y) in a picture -> its main piece, if that could be a lump.

    What runs out of the window is left to a larger one. A band across the picture is belt.
    """
    count, pieces, boxes, _ = cv2.connectedComponentsWithStats(is_inside.view(np.uint8))
    if count < 2:
        return None
    main = 1 + boxes[1:, cv2.CC_STAT_AREA].argmax()
    *box, area = boxes[main].tolist()
    if area < max(_SMALLEST_AREA, _WHOLE * boxes[1:, cv2.CC_STAT_AREA].sum()):
        return None
    x, y, width, height = box
    mask = pieces[y : y + height, x : x + width] == main
    for axis in (0, 1):
        start, length, at = box[axis], box[axis + 2], corner[axis]
        window, picture = is_inside.shape[1 - axis], shape[1 - axis]
        runs_out = (start == 0 and at > 0) or (start + length == window and at + window < picture)
        if runs_out or (length == picture and _is_band(mask.sum(axis=axis))):
            return None
    return Region(mask, corner[0] + x, corner[1] + y)


def _is_band(widths: np.ndarray) -> bool:
    """A boulder that reaches across the frame narrows towards both ends, and a belt does not."""
    end = math.ceil(_BAND_END * len(widths))
    return max(*widths[:end], *widths[-end:]) > _BAND * widths.max()


def judged(region: Region, quality: float, shape: tuple[int, ...]) -> Candidate | None:
    """None where it is more likely a shadow, a gap, a strip, a group or a heap."""
    mask = region.mask.view(np.uint8)
    outline = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0][0]
    area = cv2.countNonZero(mask)
    hull = cv2.countNonZero(cv2.fillPoly(np.zeros_like(mask), [cv2.convexHull(outline)], 1))
    places = outline[:, 0] + (region.left, region.top)
    framed = ((places == 0) | (places + 1 == shape[::-1])).any(axis=1).mean()
    thickness, length = sorted(cv2.minAreaRect(outline)[1])
    if framed > _STRIP_FRAMED and length > _STRIP_ELONGATION * thickness:
        return None
    odds = _BIAS - _QUALITY * math.log(1.02 - quality) + _SOLIDITY * (area / hull - 1)
    odds += _FRAMED * framed + _SMALLNESS * min(0, math.log(area / _SMALL_AREA))
    needed = _LARGE_ODDS * min(1, max(0, math.log(area / _LARGE_AREA)))
    return Candidate(region, area, odds) if odds >= needed else None


def chosen(
    candidates: Iterable[Candidate], shape: tuple[int, ...]
) -> tuple[np.ndarray, np.ndarray]:
    """The best that do not overlap, as an instance map (H, W), and the odds of each by its id."""
    lumps, odds = np.zeros(shape, np.int32), [0.0]
    for each in sorted(candidates, key=lambda c: -c.odds - _LARGER_FIRST * math.log(c.area)):
        window = lumps[each.region.window]
        if np.count_nonzero(window[each.region.mask]) < _MOST_TAKEN * each.area:
            window[each.region.mask & (window == 0)] = len(odds)
            odds.append(each.odds)
    return lumps, np.array(odds)


def without_fines(lumps: np.ndarray, odds: np.ndarray) -> np.ndarray:
    """SAM outlines the clods in a bed of fines as readily as stones that lie apart."""
    areas = np.bincount(lumps.ravel(), minlength=len(odds)).clip(1)
    is_crumb = (areas < _CRUMB_AREA)[lumps] & (lumps > 0)
    crumbs, ground = (
        cv2.blur(part.astype(np.float32), _GROUND) for part in (is_crumb, is_crumb | (lumps == 0))
    )
    crowding = np.bincount(lumps.ravel(), (crumbs / (ground + 1e-3)).ravel(), len(odds)) / areas
    smallness = np.log(_BED_LUMP_AREA / areas).clip(0, _MOST_BED_FACTORS)
    return lumps * (odds >= _BED_ODDS * smallness * np.interp(crowding, _BED, (0, 1)))[lumps]
