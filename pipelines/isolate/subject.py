"""What the photographer meant: the thing that is centred, framed and the same in each photo."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from pipelines.networks.prompts import Prompt, Proposals
from pipelines.projection.shots import Shot, spread_points

_POINTS = 7
# Half-widths of the boxes that ask for whatever fills the middle of the frame.
_BOXES = (0.25, 0.42)
# The middle of the frame at two sizes, as shares of it: a coin fills one and a statue the other.
_MIDDLES = (0.06, 0.2)
_SEEDS_PER_VIEW = 8


@dataclass(frozen=True, eq=False)
class Candidates:
    """The masks that one photo offers, and how each falls on the patches."""

    logits: np.ndarray  # (C, S, S)
    merits: np.ndarray  # (C,) how much each looks like the subject of this photo
    inside: np.ndarray  # (C, P) pixels of each patch in each mask
    seen: np.ndarray  # (P,) pixels of each patch in the photo


def opening_prompts(focus: np.ndarray, covered: np.ndarray) -> list[Prompt]:
    """Prompts around `focus` (2,), on the pixels that the geometry has `covered` (S, S)."""
    points = spread_points(_bell(focus, 0.14, len(covered)) * (covered + 1e-3), _POINTS)
    boxes = [np.clip([focus - reach, focus + reach], 0, 1) for reach in _BOXES]
    return [
        *(Prompt(point[None]) for point in points),
        Prompt(points[:3]),
        *(Prompt(box=box) for box in boxes),
    ]


def candidates_in(
    shot: Shot, proposals: Proposals, focus: np.ndarray, patches: np.ndarray
) -> Candidates:
    side = proposals.logits.shape[-1]
    logits = proposals.logits.reshape(-1, side, side)
    masks = (logits > 0).reshape(len(logits), -1).astype(np.float32)
    patch_map = shot.paint(patches, side, empty=-1).astype(int).ravel()
    covered = np.flatnonzero(patch_map >= 0)
    lift = csr_array(
        (np.ones(len(covered), np.float32), (covered, patch_map[covered])),
        shape=(side * side, patches.max() + 1),
    )
    inside = masks @ lift
    bells = [_bell(focus, width, side).ravel() for width in _MIDDLES]
    centred = np.mean([masks @ bell / bell.sum() for bell in bells], axis=0)
    rim = np.pad(np.zeros((side - 4, side - 4)), 2, constant_values=1).ravel()
    framed = np.exp(-4 * masks @ rim / rim.sum())
    modelled = inside.sum(axis=1) / np.maximum(masks.sum(axis=1), 1)
    crisp = (logits > 1).sum(axis=(1, 2)) / np.maximum((logits > -1).sum(axis=(1, 2)), 1)
    merits = centred * framed * modelled * crisp * np.sqrt(proposals.quality.ravel())
    return Candidates(logits, merits, inside, lift.sum(axis=0))


def agree_on_subject(photos: list[Candidates]) -> list[tuple[int, float]]:
    """For each photo, its mask of the subject and how well that agrees with the others (0..1)."""
    stories = {
        _follow(photos, start, int(seed))
        for start, photo in enumerate(photos)
        for seed in np.argsort(-photo.merits)[:_SEEDS_PER_VIEW]
    }

    def score(choices: tuple[int, ...]) -> float:
        merits = [photo.merits[choice] for photo, choice in zip(photos, choices, strict=True)]
        return float(np.sqrt(merits) @ _agreements(photos, choices) ** 2)

    best = max(sorted(stories), key=score)
    return list(zip(best, _agreements(photos, best).tolist(), strict=True))


def _follow(photos: list[Candidates], start: int, seed: int) -> tuple[int, ...]:
    """Carry one mask through the other photos, next to the one that sees most of it."""
    choices = {start: seed}
    inside, seen = photos[start].inside[seed].copy(), photos[start].seen.copy()
    while rest := [index for index in range(len(photos)) if index not in choices]:
        index = max(rest, key=lambda index: np.minimum(photos[index].seen, inside).sum())
        photo = photos[index]
        fits = _overlaps(photo.inside, photo.seen, inside, seen)
        choices[index] = int(np.argmax((fits + 0.02) * (photo.merits + 1e-6) ** 0.25))
        inside += photo.inside[choices[index]]
        seen += photo.seen
    return tuple(choices[index] for index in range(len(photos)))


def _agreements(photos: list[Candidates], choices: tuple[int, ...]) -> np.ndarray:
    """(photos,) each choice's overlap with the vote of the rest."""
    inside = np.array([photo.inside[choice] for photo, choice in zip(photos, choices, strict=True)])
    seen = np.array([photo.seen for photo in photos])
    others = zip(inside, seen, inside.sum(axis=0) - inside, seen.sum(axis=0) - seen, strict=True)
    return np.array([_overlaps(own[None], *rest)[0] for own, *rest in others])


def _overlaps(
    inside: np.ndarray, seen: np.ndarray, other_inside: np.ndarray, other_seen: np.ndarray
) -> np.ndarray:
    """(C,) IoU of masks (C, P) with another (P,), on the patches that both have seen."""
    shared = np.flatnonzero(np.minimum(seen, other_seen))
    weights = np.minimum(seen, other_seen)[shared]
    ours, theirs = inside[:, shared] / seen[shared], other_inside[shared] / other_seen[shared]
    # Where they share nothing, they neither agree nor disagree.
    return (np.minimum(ours, theirs) @ weights + 0.5) / (np.maximum(ours, theirs) @ weights + 1)


def _bell(centre: np.ndarray, width: float, side: int) -> np.ndarray:
    x, y = np.exp(-0.5 * (((np.arange(side) + 0.5) / side - centre[:, None]) / width) ** 2)
    return np.outer(y, x)
