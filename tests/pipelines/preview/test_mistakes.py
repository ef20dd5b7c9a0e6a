from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.files.photos import Photo, turn_upright
from pipelines.preview.mistakes import photo_mistakes, surface_mistakes

SIDE = 40


def grid(*, as_cloud):
    """A preview of a flat square with unit steps, and its elements' places (N, 2)."""
    x, y = np.mgrid[: SIDE + 1, : SIDE + 1].reshape(2, -1)
    positions = np.column_stack([x, y, 0 * x]).astype(np.float32)
    if as_cloud:
        return {"positions": positions, "spacings": np.ones(len(x))}, positions[:, :2]
    corner = np.flatnonzero((x < SIDE) & (y < SIDE))[:, None]
    faces = np.vstack([corner + (0, SIDE + 1, 1), corner + (1, SIDE + 1, SIDE + 2)])  # noqa: RUF005
    return {"positions": positions, "faces": faces}, positions[faces].mean(axis=1)[:, :2]


@pytest.mark.parametrize("as_cloud", [False, True])
def test_mistakes_on_a_model_come_largest_first_and_touching_kinds_stay_apart(as_cloud):
    preview, places = grid(as_cloud=as_cloud)

    def disc(x, y, radius):
        return np.linalg.norm(places - (x, y), axis=1) < radius

    true = np.where(places[:, 0] < 20, 1, 0).astype(np.uint8)
    true[disc(33, 33, 6)] = 255
    labels = true % 255
    labels[disc(10, 10, 4)], labels[disc(10, 19, 5.5)], labels[disc(30, 10, 3)] = 0, 2, 2
    labels[disc(33, 33, 6)] = 1
    found = surface_mistakes(preview, np.array([1e6, 0, 0]), labels, true)
    assert [(each.match, each.given, each.true) for each in found] == [
        ("wrong_class", 2, 1),
        ("missed", 0, 1),
        ("excess", 2, 0),
    ]
    assert found[2].spot == pytest.approx([1e6 + 30, 10, 0], abs=1)
    assert found[2].share == pytest.approx(np.pi * 9 / (800 + np.pi * 9), rel=0.2)
    assert surface_mistakes(preview, np.zeros(3), true % 255, true) == []


@given(st.integers(1, 8), st.integers(2, 27), st.integers(2, 47))
def test_a_mistake_is_placed_on_the_stored_photo_and_on_the_upright_one(orientation, row, column):
    photo, true = Photo("a.jpg", Path(), 200, 120, orientation), np.zeros((30, 50), np.uint8)
    true[row - 1 : row + 2, column - 1 : column + 2] = 1
    [mistake] = photo_mistakes(photo, np.zeros_like(true), true)
    assert mistake.spot == [4 * column + 2, 4 * row + 2]
    upright = turn_upright(true, orientation)
    middle = (np.argwhere(upright).mean(axis=0) + 0.5) / upright.shape
    assert mistake.upright[:2] == pytest.approx(middle[::-1])


def test_a_rim_around_the_object_is_pointed_at_where_it_is_thickest():
    labels, true = np.zeros((2, 60, 60), np.uint8)
    labels[9:51, 9:58], true[10:50, 10:50] = 1, 1
    [rim] = photo_mistakes(Photo("a.jpg", Path(), 60, 60), labels, true)
    assert 52 < rim.spot[0] < 56
