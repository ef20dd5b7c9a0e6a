import numpy as np
import pytest

from pipelines.core.errors import InputError
from pipelines.core.job import Order
from pipelines.core.result import execute
from pipelines.export.spec import EXPORT, ExportSettings
from pipelines.files.geometry_io import read_geometry
from pipelines.files.labels import UNSURE
from pipelines.files.masks import read_mask
from pipelines.isolate.spec import ISOLATE
from pipelines.projection import site
from pipelines.scoring.overlap import overlap


@pytest.fixture
def truth(masked_vase):
    return np.load(masked_vase.parent / "truth" / "labels.npy")


@pytest.fixture
def isolate(masked_vase, tmp_path):
    def isolate(labels, **settings):
        np.save(tmp_path / "given.npy", labels)
        values = {"labels": tmp_path / "given.npy", "check_poses": False} | settings
        order = Order(masked_vase, tmp_path / "out")
        return execute(ISOLATE, order, ISOLATE.parse_settings(values))

    return isolate


@pytest.mark.parametrize("proxy_elements", [200_000, 4000])
def test_labels_become_a_whole_result(
    isolate, truth, masked_vase, tmp_path, monkeypatch, proxy_elements
):
    monkeypatch.setattr(site, "PROXY_ELEMENTS", proxy_elements)
    result, out = isolate(truth), tmp_path / "out"
    labels, sure = np.load(out / "labels.npy"), truth != UNSURE
    assert (labels[sure] == truth[sure]).all()
    assert read_geometry(out / "object.ply").element_count == labels.sum() == result["kept"]
    for mask in (masked_vase / "masks").iterdir():
        assert overlap(read_mask(out / "masks" / mask.name), read_mask(mask)).iou > 0.85
    assert (result["weights"], result["needs_look"]) == ({}, False)


def test_every_class_is_object_and_the_unsure_go_with_their_neighbours(isolate, truth, tmp_path):
    given = truth.copy()
    given[np.flatnonzero(truth == 1)[::2]] = 2
    given[::50] = UNSURE
    isolate(given)
    assert overlap(np.load(tmp_path / "out" / "labels.npy"), truth).iou > 0.999
    assert ((np.load(tmp_path / "out" / "uncertainty.npy") == 255) == (given == UNSURE)).all()


def test_the_result_exports_and_says_that_it_cannot_be_mended(
    isolate, truth, masked_vase, tmp_path
):
    result = isolate(truth)
    order = Order(masked_vase, tmp_path / "next", parent=tmp_path / "out")
    with pytest.raises(InputError, match="Correct its labels instead"):
        execute(ISOLATE, order, ISOLATE.parse_settings({"base": "with"}))
    assert not result["mendable"]
    assert execute(EXPORT, order, ExportSettings(format="glb"))["kept"] == result["kept"]


def test_labels_that_make_no_result_are_refused(isolate, truth):
    with pytest.raises(InputError, match="made for this model"):
        isolate(truth[1:])
    with pytest.raises(InputError, match="Nothing is labelled as object"):
        isolate(np.zeros_like(truth))
    with pytest.raises(InputError, match="“base” cannot be used with “labels”"):
        isolate(truth, base="with")
