from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from pipelines.isolate.maskrcnn_onecut.one_cut import find_seeds, one_cut


def energies(picture, seeds, masks):
    """The paper's formula for masks (M, H, W), with no graph."""
    picture = picture.astype(float)
    steps = [np.square(np.diff(picture, axis=axis)).sum(axis=2) for axis in (0, 1)]
    variance = np.concatenate([step.ravel() for step in steps]).mean() or 1
    border = sum(
        (np.diff(masks, axis=axis + 1) * np.exp(-step / (2 * variance))).sum(axis=(1, 2))
        for axis, step in enumerate(steps)
    )
    bins = picture // 2
    apart = 0
    for colour, size in Counter(map(tuple, bins.reshape(-1, 3))).items():
        inside = masks[:, (bins == colour).all(axis=2)].sum(axis=1)
        apart += np.abs(inside - (size - inside))
    broken = (masks & (seeds < 0) | ~masks & (seeds > 0)).sum(axis=(1, 2))
    # Cutting a bin's links costs its smaller side, which is (size - L1 distance) / 2.
    return border + (seeds.size - apart) / 2 + 1000 * broken


@given(st.data(), st.sampled_from([(3, 4), (2, 5), (1, 6)]))
def test_the_cut_has_the_least_energy_of_all_masks(data, shape):
    colours = data.draw(arrays(np.uint8, (4, 3), fill=st.nothing()))
    chance = np.random.default_rng(data.draw(st.integers(0, 999)))
    picture = colours[chance.integers(4, size=shape)] ^ chance.integers(3, size=(*shape, 3))
    picture, seeds = picture.astype(np.uint8), chance.choice([-1, 0, 0, 0, 1], shape)
    every = np.array(list(product([False, True], repeat=seeds.size))).reshape(-1, *shape)
    [ours] = energies(picture, seeds, one_cut(picture, seeds)[None])
    assert ours == pytest.approx(energies(picture, seeds, every).min(), abs=1e-3)


def test_a_colour_joins_pieces_that_do_not_touch():
    picture = np.zeros((40, 60, 3), np.uint8)
    picture[10:30, 5:25] = picture[10:20, 40:50] = (200, 40, 40)
    seeds = np.zeros((40, 60), np.int8)
    seeds[15:25, 10:20], seeds[0] = 1, -1
    assert (one_cut(picture, seeds) == (picture[..., 0] > 0)).all()


def test_seeds_are_the_masks_middle_and_as_many_outside_its_grown_box():
    mask = np.zeros((200, 300), bool)
    mask[70:130, 110:190] = True  # Its diagonal is 100.
    mask[95:105, 145:155] = False
    seeds = find_seeds(mask, np.random.default_rng(0))
    assert (seeds == 1).sum() == (seeds == -1).sum() == pytest.approx(np.pi * 25**2 - 100, rel=0.01)
    assert mask[seeds == 1].all()
    assert not (seeds[67:133, 106:194] == -1).any()
    assert (seeds[66:134, 105:195] == -1).any()


def test_an_object_that_fills_the_frame_has_no_background_seeds():
    seeds = find_seeds(np.ones((20, 30), bool), np.random.default_rng(0))
    assert (seeds.min(), seeds.max()) == (0, 1)
