import shutil

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logit

from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.files.labels import UNSURE, Labels
from pipelines.fragments.finding import load_finder
from pipelines.fragments.learnt import flows
from pipelines.fragments.learnt.crops import UNKNOWN, varied_crop
from pipelines.fragments.learnt.recipe import as_lumps
from pipelines.fragments.learnt.reunet import Reunet
from pipelines.fragments.learnt.spec import REUNET, ReunetTraining
from pipelines.fragments.resizing import enlarged
from pipelines.fragments.spec import FRAGMENTS
from pipelines.networks.training.data import Sample, find_cases, hold_back_last
from pipelines.networks.training.learner import Learner
from pipelines.networks.training.order import TrainingOrder, execute_training
from pipelines.networks.training.saving import load_model
from pipelines.samples.belts.generate import Filming, belt_photos, write_belt
from pipelines.scoring.instances import match_instances

SMALL = Filming(photos=4, width=128, height=96)


def train(folder, out, trainer, **values):
    chosen = trainer.parse_settings({"crop_size": 64, "batch_size": 2, **values})
    checkpoint = out.with_suffix(".checkpoint")
    order = TrainingOrder(FRAGMENTS, trainer, chosen, find_cases([folder]), "m", out, checkpoint)
    return execute_training(order)


@pytest.fixture(scope="module")
def photo_set(tmp_path_factory):
    write_belt(folder := tmp_path_factory.mktemp("belt") / "ore", "ore", 0, SMALL)
    return folder


def as_predicted(lumps):
    maps, _ = flows.maps_of(lumps.astype(np.int32))
    maps[:2] = logit(maps[:2].clip(0.01, 0.99))
    return maps


def outlined(lumps, margins):
    shape = (2 * lumps.shape[0], 2 * lumps.shape[1])
    return enlarged(lumps.astype(np.int32), margins, shape, tuple(map(float, lumps.shape)))


@settings(max_examples=8, deadline=None)
@given(st.integers(0, 999))
def test_true_maps_give_back_each_lump_at_its_own_size(seed):
    _, truth = next(belt_photos("ore", seed, Filming(1, 192, 192)))
    matching = match_instances(outlined(*flows.lumps_of(as_predicted(truth))), truth)
    assert matching.counts.f1 == 1
    assert matching.found.areas.sum() == pytest.approx(matching.true.areas.sum(), rel=0.05)


def test_two_centres_are_one_lump_unless_a_rim_lies_between_them():
    halves = np.zeros((40, 80), np.int32)
    halves[8:32, 8:40], halves[8:32, 40:72] = 1, 2
    maps = as_predicted(halves)
    assert len(np.unique(flows.lumps_of(maps)[0])) == 3
    maps[flows.RIM] = as_predicted(halves > 0)[flows.RIM]
    maps[flows.WAY] = 0.4 * maps[flows.WAY] + 0.6 * as_predicted(halves > 0)[flows.WAY]
    assert len(np.unique(flows.lumps_of(maps)[0])) == 2


@given(st.integers(0, 999))
def test_a_crop_keeps_labels_on_their_lumps_and_knows_nothing_beyond_the_photo(seed):
    disc = cv2.circle(np.zeros((40, 50), np.uint8), (25, 20), 14, 1, cv2.FILLED)
    sample = Sample(np.dstack([200 * disc] * 3), Labels(disc, 7 * disc.astype(np.uint16)))
    picture, lumps = varied_crop(sample, 96, np.random.default_rng(seed))
    assert set(np.unique(lumps)) == {UNKNOWN, 0, 7}
    assert match_instances(picture[..., 1] > picture[..., 1].max() / 2, lumps == 7).true.iou > 0.9


def test_painted_classes_become_a_lump_for_each_piece():
    classes = np.array([[1, 0, 2, 2, UNSURE, 1]], np.uint8)
    labels = as_lumps(Labels(classes, np.array([[0, 0, 0, 4, 0, 0]], np.uint16)))
    assert labels.classes.tolist() == [[1, 0, 1, 1, UNSURE, 1]]
    assert labels.instances.tolist() == [[5, 0, 6, 4, 0, 7]]


def test_a_photo_set_holds_back_its_last_photos_unless_they_are_few_or_copies():
    held = hold_back_last([list("abcdefgh"), list("ijk"), list("lmna")], 0.25)
    assert [np.flatnonzero(each).tolist() for each in held] == [[6, 7], [], []]


def test_the_default_network_learns_from_one_small_set_and_stays_loaded(photo_set, tmp_path):
    model = tmp_path / "model.safetensors"
    card = train(photo_set, model, FRAGMENTS.trainer(), steps=24, validation_share=0.25)
    assert [(used.use, len(used.photos)) for used in card.data] == [
        ("training", 3),
        ("validation", 1),
    ]
    losses = [sum(point.values.values()) for point in card.curves.losses]
    assert np.mean(losses[-6:]) < 0.8 * np.mean(losses[:6])
    assert list(card.scores) == ["F1", "Largest fifth found"]
    assert 0.3 < load_model(model, FRAGMENTS).zoom < 1
    finder = load_finder("auto", model, Progress())
    assert (finder.method, finder) == ("unet", load_finder("unet", model, Progress()))
    assert finder.find(np.zeros((1, 75, 3), np.uint8)).shape == (1, 75)
    with pytest.raises(InputError, match="for the method unet"):
        load_finder("sam", model, Progress())


def test_reunet_trains_in_three_stages_from_a_roboflow_folder(photo_set, tmp_path):
    shutil.copytree(photo_set / "images", flat := tmp_path / "flat")
    shutil.copy(photo_set / "annotations.json", flat / "_annotations.coco.json")
    card = train(flat, model := tmp_path / "model", REUNET, steps=5, channels=8, first_stage=0.3)
    stages = {point.phase: list(point.values) for point in card.curves.losses}
    assert list(stages.values()) == [
        ["Lovász"],
        ["Discriminators"],
        ["Lovász", "Adversarial", "Discriminators"],
    ]
    assert load_finder("reunet", model, Progress()).find(np.zeros((50, 70, 3), np.uint8)).ndim == 2


def test_reunets_second_stage_moves_the_discriminators_alone():
    recipe = Reunet(ReunetTraining(channels=8, crop_size=64, first_stage=0), ["", "ore"])
    picture, lumps = next(belt_photos("ore", 0, SMALL))
    sample = Sample(picture, Labels((lumps > 0).view(np.uint8), lumps))
    before = {name: value.clone() for name, value in recipe.network.state_dict().items()}
    Learner(recipe).learn(recipe.batch([sample], np.random.default_rng(0)), 0.1)
    after = recipe.network.state_dict()
    moved = {
        tuple(name.split(".")[:2]) for name in before if not torch.equal(before[name], after[name])
    }
    assert moved == {("discriminators", "whole"), ("discriminators", "local")}
