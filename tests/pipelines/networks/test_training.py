import itertools
import shutil
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from safetensors.torch import load_file, save_file

from pipelines.core.card import CARD_KEY, read_card
from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.core.result import file_sha256
from pipelines.isolate.spec import ISOLATE
from pipelines.networks.training import learner, loop
from pipelines.networks.training.data import find_cases, hold_back, read_data
from pipelines.networks.training.order import TrainingOrder, execute_training
from pipelines.networks.training.saving import load_model
from tests.toy_training import COLOURS, TOY, Toy, ToySettings, write_case
from webapp.cli import main

JOB = replace(ISOLATE, trainers=(TOY,))


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    for seed, classes in enumerate([("pot", "lid"), ("lid", "pot"), ("lid", "pot")]):
        write_case(folder / "finds" / f"case-{seed}", seed, ("background", *classes))
    return folder


@pytest.fixture
def order(data, tmp_path):
    def order(name="model", folder=data, **values):
        out, settings = tmp_path / name, ToySettings(**{"steps": 30} | values)
        checkpoint = tmp_path / f"{name}.checkpoint"
        return TrainingOrder(JOB, TOY, settings, find_cases([folder]), name, out, checkpoint)

    return order


def interrupt(order, monkeypatch, step):
    def crash(at, jpeg):
        if at >= step:
            raise KeyboardInterrupt

    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    watcher = SimpleNamespace(show_curves=lambda _: None, show_samples=crash)
    with pytest.raises(KeyboardInterrupt):
        execute_training(replace(order, watcher=watcher))


def same_weights(first, second):
    first, second = load_file(first.out), load_file(second.out)
    return all(torch.equal(first[name], second[name]) for name in first)


def test_a_training_learns_classes_by_name_and_writes_its_card(order, data):
    card = execute_training(asked := order())
    assert card == read_card(asked.out)
    assert (card.steps, card.scores["Mean IoU"], card.scored_photos) == (30, 1, 4)
    assert [point.step for point in card.curves.checks] == list(range(3, 31, 3))
    assert [point.phase for point in card.curves.losses] == ["Head"] * 8 + ["All"] * 22
    assert sorted(used.use for used in card.data) == ["training", "training", "validation"]
    hashes = map(file_sha256, data.rglob("*.png"))
    assert card.has_seen(hashes) == {"trained_on": 8, "validated_on": 4}
    stripes = np.array([list(COLOURS.values())], np.uint8)
    values = load_model(asked.out, JOB).predict(stripes).classes[0]
    assert [card.classes[value] for value in values] == list(COLOURS)


def test_the_seed_decides_the_weights(order):
    orders = [order("a", seed=1), order("b", seed=1), order("c", seed=2)]
    for each in orders:
        execute_training(each)
    assert same_weights(*orders[:2])
    assert not same_weights(*orders[1:])


@pytest.mark.parametrize("step", [6, 18])
def test_a_resumed_training_ends_as_an_unbroken_one_does(order, monkeypatch, step):
    unbroken, broken = order("unbroken"), order("broken")
    interrupt(broken, monkeypatch, step)
    assert not broken.out.exists()
    monkeypatch.setattr(broken.progress, "log", (log := []).append)
    cards = [execute_training(each) for each in (unbroken, broken)]
    assert log[0] == f"Resuming from step {step - 1}."
    assert same_weights(unbroken, broken)
    assert len({str([point.values for point in card.curves.losses]) for card in cards}) == 1
    assert not broken.checkpoint.exists()


def test_another_trainings_checkpoint_is_neither_used_nor_lost(order, monkeypatch):
    interrupt(order(), monkeypatch, 6)
    with pytest.raises(InputError, match="other data or settings"):
        execute_training(other := order(rate=0.01))
    assert other.checkpoint.exists()


def test_a_training_goes_on_from_an_earlier_model_and_keeps_its_lineage(order, data):
    first = order("first")
    second = replace(order("second", steps=1, rate=1e-9), earlier=first.out)
    third = replace(order("third", data / "finds" / "case-0", steps=1), earlier=second.out)
    cards = [execute_training(each) for each in (first, second, third)]
    assert cards[1].scores["Mean IoU"] == 1
    assert [(each.name, each.steps) for each in cards[2].lineage] == [("first", 30), ("second", 1)]
    assert cards[2].lineage[0].sha256 == file_sha256(first.out)
    assert cards[2].started_from == {"nothing": "1"}
    assert sum(cards[2].has_seen(map(file_sha256, data.rglob("*.png"))).values()) == 12


def test_an_earlier_model_gains_classes_and_is_never_scored_on_what_it_learnt(order, tmp_path):
    for seed, name in enumerate(["pot", "pot", "pot", "lid"]):
        write_case(tmp_path / name / str(seed), seed, ("background", name))
    execute_training(first := order("first", tmp_path / "pot", validation_share=0))
    second = replace(order("second", tmp_path, steps=1, rate=1e-9), earlier=first.out)
    card = execute_training(second)
    assert card.classes == ["background", "pot", "lid"]
    assert [used.name for used in card.data if used.use == "validation"] == ["lid/3"]
    before, after = (load_file(each.out)["1.weight"] for each in (first, second))
    assert torch.allclose(after[:2], before, atol=1e-6)


def test_a_frozen_module_keeps_its_weights_and_statistics(order, monkeypatch):
    interrupt(asked := order(), monkeypatch, 6)
    torch.manual_seed(0)
    first, saved = (
        Toy(asked.settings, list(COLOURS)).network.state_dict(),
        load_file(asked.checkpoint),
    )
    moved = {name for name in first if not torch.equal(first[name], saved[f"network/{name}"])}
    assert moved == {"1.weight", "1.bias"}


def test_a_time_budget_is_spent_on_all_phases(order, monkeypatch):
    seconds = itertools.count()
    monkeypatch.setattr(loop, "time", SimpleNamespace(monotonic=lambda: next(seconds)))
    card = execute_training(order(steps=None, minutes=0.5))
    assert (card.steps, card.seconds) == (30, 30)
    assert {point.phase for point in card.curves.checks} == {"Head", "All"}


def test_mixed_precision_learns_too(order, monkeypatch):
    monkeypatch.setattr(learner, "choose_precision", lambda _: torch.float16)
    assert execute_training(order()).scores["Mean IoU"] == 1


def test_divergence_is_explained_and_writes_no_model(order, monkeypatch):
    monkeypatch.setattr(
        Toy, "losses", lambda toy, batch: {"Pixels": toy.network(batch[0]).sum() / 0}
    )
    with pytest.raises(InputError, match="Lower the learning rate"):
        execute_training(asked := order())
    assert not asked.out.exists()


def test_one_capture_is_never_split_by_photo(order, data):
    card = execute_training(asked := order(folder=data / "finds" / "case-0", steps=2))
    assert (card.scores, [used.use for used in card.data]) == ({}, ["training"])
    assert "no scores" in asked.progress.warnings[0]


@given(
    st.lists(st.lists(st.sampled_from("abcdefghijkl"), min_size=1, max_size=3), min_size=1),
    st.floats(0, 0.5),
    st.integers(0, 99),
)
def test_no_photo_is_on_both_sides_and_some_are_always_trained_on(photos, share, seed):
    held = hold_back(photos, share, seed)
    sides = [
        {p for some in itertools.compress(photos, side) for p in some} for side in (held, ~held)
    ]
    assert sides[1]
    assert not sides[0] & sides[1]


def test_the_network_sees_photos_and_labels_upright(tmp_path):
    write_case(tmp_path, 0)
    (exif := Image.Exif())[0x112] = 6
    for path in (tmp_path / "capture" / "images").iterdir():
        Image.open(path).save(path, exif=exif)
    sample = read_data(find_cases([tmp_path]), ToySettings(), Progress()).training[0].read(64)
    assert sample.picture.shape == (32, 24, 3)
    assert ((sample.picture[..., 0] > 128) == sample.labels.classes).all()


def test_files_that_are_not_the_right_model_are_refused(order, tmp_path):
    card = execute_training(asked := order(steps=1))
    (tmp_path / "cut").write_bytes(asked.out.read_bytes()[:-9])
    torch.save({}, tmp_path / "pickled")
    save_file({"a": torch.zeros(1)}, tmp_path / "plain")
    for name in ("cut", "pickled", "plain"):
        with pytest.raises(InputError, match="not a whole Facetry model"):
            load_model(tmp_path / name, JOB)
    save_file({"a": torch.zeros(1)}, tmp_path / "other", {CARD_KEY: card.model_dump_json()})
    with pytest.raises(InputError, match="do not fit"):
        load_model(tmp_path / "other", JOB)
    with pytest.raises(InputError, match="is for `facetry isolate`"):
        read_card(asked.out, "parts")


def test_the_command_refuses_mistakes_before_it_trains(data, tmp_path, capsys):
    def refusal(folder, out, *options):
        assert main(["train", "isolate", str(folder), "--out", str(out), *options]) == 2
        return capsys.readouterr().err

    (notes := tmp_path / "notes.txt").write_text("Mine.")
    assert "no labelled capture" in refusal(tmp_path, tmp_path / "model")
    assert "add --overwrite" in refusal(data, notes)
    assert "not replaced" in refusal(data, notes, "--overwrite")
    assert "“minutes” is not valid" in refusal(data, tmp_path / "model", "--minutes", "0")
    case = shutil.copytree(data / "finds" / "case-0", tmp_path / "case")
    for mask in (case / "truth" / "masks").iterdir():
        mask.rename(mask.with_stem(f"other-{mask.stem}x"))
    assert "No photo is labelled" in refusal(case, tmp_path / "model")
