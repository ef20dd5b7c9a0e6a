import shutil

import numpy as np
import pytest

from pipelines.annotate.spec import SPREAD, SpreadSettings
from pipelines.capture.inventory import inspect_capture
from pipelines.core.errors import InputError
from pipelines.core.job import Order
from pipelines.core.result import execute
from pipelines.exchange.label_set import LabelSet
from pipelines.exchange.reading import read_labels
from pipelines.exchange.writing import write_labels
from pipelines.files.labels import UNSURE, Labels
from pipelines.projection import refine
from pipelines.scoring.overlap import confusion

CLASSES = ("background", "", "vase")


@pytest.fixture(scope="module")
def photos(masked_vase):
    return inspect_capture(masked_vase).photos


@pytest.fixture(scope="module")
def masks(masked_vase, photos):
    found = read_labels(masked_vase / "masks", photos).photos
    return {name: 2 * found[name].classes for name in sorted(found)}


@pytest.fixture(scope="module")
def faces(masked_vase):
    labels = np.load(masked_vase.parent / "truth" / "labels.npy")
    return np.where(labels == 1, np.uint8(2), labels)


@pytest.fixture
def spread(masked_vase, photos, tmp_path):
    def spread(masks, surface=None, **settings):
        shutil.rmtree(tmp_path)
        masks = {name: Labels(mask) for name, mask in masks.items()}
        surface = None if surface is None else Labels(surface)
        write_labels(tmp_path / "given", LabelSet(CLASSES, masks, surface))
        settings = {"refine_masks": False, "check_poses": False} | settings
        settings = SpreadSettings(labels=tmp_path / "given", **settings)
        result = execute(SPREAD, Order(masked_vase, tmp_path / "out"), settings)
        return result, read_labels(tmp_path / "out", photos)

    return spread


def some(masks, *indices):
    return dict(list(masks.items())[index] for index in indices)


def worst(labels, masks):
    return min(confusion(labels.photos[n].classes, masks[n]).of(2).iou for n in labels.photos)


def test_one_photo_gives_every_other_a_traced_mask(spread, masks, faces, monkeypatch):
    monkeypatch.setattr(refine, "_PICTURE_SIDE", 224)  # Coarse, but quick.
    result, labels = spread(some(masks, 0), refine_masks=True, format="facetry")
    assert labels.format == "facetry"
    assert labels.classes == CLASSES
    assert set(labels.photos) == set(result["doubts"]) == set(list(masks)[1:])
    assert worst(labels, masks) > 0.85
    assert confusion(labels.surface.classes, faces).of(2).iou > 0.97
    assert set(np.unique(labels.surface.classes)) == {0, 2}


def test_the_far_side_is_doubted_more_than_the_neighbours(spread, masks):
    names, doubts = list(masks), spread(some(masks, 0))[0]["doubts"]
    assert 0 <= min(doubts[names[1]], doubts[names[-1]]) < doubts[names[4]] <= 1
    assert list(doubts.values()) == sorted(doubts.values(), reverse=True)


def test_a_painted_surface_spreads_to_every_photo_and_is_kept(spread, masks, faces):
    _, labels = spread({}, faces)
    assert set(labels.photos) == set(masks)
    assert worst(labels, masks) > 0.9
    assert np.array_equal(labels.surface.classes[faces != UNSURE], faces[faces != UNSURE])
    assert UNSURE not in labels.surface.classes


def test_a_dab_of_paint_adds_to_the_photos_and_does_not_erase_the_rest(spread, masks, faces):
    dab = np.zeros_like(faces)
    dab[np.flatnonzero(faces == 0)[:20]] = 2
    _, labels = spread(some(masks, 0, 3, 6), dab)
    assert (labels.surface.classes[dab == 2] == 2).all()
    assert confusion(labels.surface.classes, faces).of(2).recall > 0.97


def test_unsure_pixels_are_no_evidence(spread, masks, faces):
    given = some(masks, 0, 4) | {n: np.full_like(m, UNSURE) for n, m in some(masks, 1, 2).items()}
    alone = spread(some(masks, 0, 4))[1].surface.classes
    assert np.array_equal(spread(given)[1].surface.classes, alone)


def test_labels_without_any_class_are_refused(spread, masks):
    with pytest.raises(InputError, match="Nothing on the model is labelled"):
        spread({name: 0 * mask for name, mask in some(masks, 0).items()})


def test_labels_of_other_photos_or_another_model_are_refused(spread, masks, faces):
    with pytest.raises(InputError, match="posed photos"):
        spread({"elsewhere.jpg": next(iter(masks.values()))})
    with pytest.raises(InputError, match="made for this model"):
        spread({}, faces[:-1])


def test_one_photo_does_not_label_a_distant_wall_of_the_objects_colour(amphora, tmp_path):
    (tmp_path / "one").mkdir()
    shutil.copy(amphora / "truth/masks/IMG_0001.png", tmp_path / "one")
    settings = SpreadSettings(labels=tmp_path / "one", refine_masks=False, check_poses=False)

    execute(SPREAD, Order(amphora / "capture", tmp_path / "out"), settings)

    labels = (np.load(folder / "labels.npy") for folder in (tmp_path / "out", amphora / "truth"))
    assert confusion(*labels).foreground.iou > 0.9
