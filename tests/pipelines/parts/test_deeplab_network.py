import math

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from pipelines.files.labels import Labels
from pipelines.networks.training.data import Sample
from pipelines.networks.training.learner import Learner
from pipelines.parts.deeplab.atrous import hasten_atrous
from pipelines.parts.deeplab.crops import varied_crop
from pipelines.parts.deeplab.losses import focal_and_dice
from pipelines.parts.deeplab.recipe import Deeplab
from pipelines.parts.deeplab.spec import DeeplabTraining
from pipelines.parts.deeplab.tiles import looked_at_closer, through_tiles, with_black_space


def body_with_a_small_part():
    """A red body, and a green part with a hundredth of its area."""
    classes = np.zeros((300, 300), np.uint8)
    classes[50:250, 50:250], classes[60:80, 60:80] = 1, 2
    return Sample(np.uint8([(0, 0, 0), (200, 0, 0), (0, 200, 0)])[classes], Labels(classes))


def test_the_losses_follow_their_formulas_and_pass_over_unsure_pixels():
    logits = torch.tensor([[0.8, 0.4, 0.01], [0.2, 0.6, 0.99]]).log()[None, :, None]
    losses = focal_and_dice(logits, torch.tensor([[[0, 1, 255]]], dtype=torch.uint8))
    focal = [-0.5 * (1 - right) ** 2 * math.log(right) for right in (0.8, 0.6)]
    dice = [(2 * 0.8 + 1) / (1.2 + 1 + 1), (2 * 0.6 + 1) / (0.8 + 1 + 1)]
    assert losses["Focal"].item() == pytest.approx(np.mean(focal), rel=1e-4)
    assert losses["Dice"].item() == pytest.approx(1 - np.mean(dice), rel=1e-4)


def test_a_wholly_unsure_photo_teaches_nothing():
    sample = Sample(np.zeros((9, 9, 3), np.uint8), Labels(np.full((9, 9), 255, np.uint8)))
    assert 255 in varied_crop(sample, 32, 1, np.random.default_rng(0))[1]
    losses = focal_and_dice(torch.ones(1, 3, 4, 4), torch.full((1, 4, 4), 255))
    assert sum(losses.values()) == 0


def test_crops_keep_their_labels_in_place_and_favour_small_parts():
    sample, chance = body_with_a_small_part(), np.random.default_rng(0)
    crops = [varied_crop(sample, 48, 0, chance) for _ in range(60)]
    pictures, classes = map(np.stack, zip(*crops, strict=True))
    shown = np.where(pictures.max(axis=3) > 90, pictures.argmax(axis=3) + 1, 0)
    assert (shown == classes).mean() > 0.99
    assert (classes == 2).any(axis=(1, 2)).mean() > 0.5


def test_every_crop_at_a_border_shows_two_classes():
    sample, chance = body_with_a_small_part(), np.random.default_rng(0)
    crops = [varied_crop(sample, 48, 1, chance)[1] for _ in range(20)]
    assert all(len(np.unique(classes)) > 1 for classes in crops)


@pytest.mark.parametrize("rate", [2, 3])
def test_a_hastened_atrous_layer_gives_the_same_maps(rate):
    layer = torch.nn.Conv2d(4, 4, 3, padding=rate, dilation=rate, groups=4)
    expected = layer(maps := torch.randn(2, 4, 8, 7))
    hasten_atrous(layer)
    assert type(layer) is not torch.nn.Conv2d
    assert torch.allclose(layer(maps), expected, atol=1e-6)


@settings(max_examples=20)
@given(st.integers(1, 90), st.integers(1, 90))
def test_tiles_cover_a_picture_of_any_size_in_place(height, width):
    def by_red(pixels):
        return np.eye(2, dtype=np.float32)[pixels[..., 0] % 2]

    picture = np.random.default_rng(0).integers(50, 255, (height, width, 3), np.uint8)
    assert np.allclose(through_tiles(picture, 32, 2, by_red), by_red(picture), atol=1e-4)


def test_black_space_is_background_without_a_look():
    picture = np.zeros((96, 96, 3), np.uint8)
    picture[0, 0] = 255
    found = through_tiles(picture, 32, 2, lambda tiles: np.full((len(tiles), 32, 32, 2), (0, 1)))
    assert found.argmax(axis=2).sum() == 32 * 32


def test_a_closer_look_goes_only_where_the_first_is_in_doubt_between_parts():
    first = np.full((48, 48, 3), (0.4, 0.6, 0), np.float32)
    first[:4, :4] = (0, 0.5, 0.5)
    picture = np.full((96, 96, 3), 99, np.uint8)
    found = looked_at_closer(
        picture, 32, first, lambda tiles: np.full((len(tiles), 32, 32, 3), (0, 0, 1))
    )
    assert found[16, 16].argmax() == 2
    assert np.allclose(found[32:, 32:], (0.4, 0.6, 0))


def test_space_that_is_nearly_black_becomes_black_and_a_lit_room_stays():
    picture = body_with_a_small_part().picture
    noise = np.random.default_rng(0).integers(1, 4, picture.shape, np.uint8)
    assert ((with_black_space(picture + noise) > 0) == (picture > 0)).all()
    assert (with_black_space(picture + 40) == picture + 40).all()


def test_the_backbone_learns_only_after_the_frozen_phase():
    recipe = Deeplab(DeeplabTraining(crop_size=32, decoder_channels=8), ["background", "a", "b"])
    learner = Learner(recipe)
    batch = recipe.batch([body_with_a_small_part()] * 2, np.random.default_rng(0))

    def changed_by_a_step(done):
        before = {name: value.clone() for name, value in recipe.network.state_dict().items()}
        learner.learn(batch, done)
        after = recipe.network.state_dict()
        return {name.split(".")[0] for name in before if not before[name].equal(after[name])}

    assert changed_by_a_step(0) == {"decoder", "segmentation_head"}
    assert changed_by_a_step(0.5) == {"encoder", "decoder", "segmentation_head"}
