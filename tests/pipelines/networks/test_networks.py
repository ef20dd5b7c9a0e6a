import os

import cv2
import numpy as np
import pytest
import torch

from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.networks import weights
from pipelines.networks.device import choose_device
from pipelines.networks.embedding_cache import EmbeddingCache
from pipelines.networks.loading import SAM, Network
from pipelines.networks.prompts import Prompt
from pipelines.networks.sam import load_sam
from pipelines.networks.weights import FILES, find_weights
from pipelines.scoring.overlap import overlap


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FACETRY_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def offline(monkeypatch):
    def refuse(*_, **__):
        raise ConnectionError

    monkeypatch.setattr(weights, "hf_hub_download", refuse)


@pytest.fixture(scope="module")
def sam():
    return Network(Progress()).segmenter()


def two_discs():
    picture = np.full((224, 448, 3), 200, np.uint8)
    cv2.circle(picture, (110, 110), 70, (160, 40, 30), -1)
    return cv2.circle(picture, (340, 110), 50, (20, 60, 150), -1)


def test_a_point_and_a_box_each_pick_out_their_own_thing(sam):
    picture = two_discs()
    prompts = [Prompt(np.array([[0.25, 0.5]])), Prompt(box=np.array([[0.64, 0.26], [0.88, 0.72]]))]
    proposals = sam.propose(next(sam.embed([picture])), prompts)
    for logits, quality, red in zip(proposals.logits, proposals.quality, (160, 20), strict=True):
        mask = cv2.resize(logits[quality.argmax()], (448, 224)) > 0
        assert overlap(mask, picture[..., 0] == red).iou > 0.9


def test_a_picture_is_encoded_only_once(sam, monkeypatch):
    (fresh,) = sam.embed([two_discs()])
    monkeypatch.setattr(sam, "encode", None)
    (cached,) = sam.embed([two_discs()])
    assert all(torch.equal(fresh[level].cpu(), cached[level]) for level in fresh)


def test_the_network_is_loaded_once_and_offline_when_cached(sam, offline):
    assert Network(Progress()).segmenter() is sam


def test_the_cache_drops_what_was_used_longest_ago():
    cache, embedding = EmbeddingCache("test", limit_bytes=10_000), {"a": torch.zeros(1000)}
    old, used, new = (np.full((2, 2, 3), shade, np.uint8) for shade in range(3))
    cache.put(used, embedding)
    cache.put(old, embedding)
    for path in cache.folder.iterdir():
        os.utime(path, (0, 0))
    cache.get(used)
    cache.put(new, embedding)
    assert [cache.get(picture) is not None for picture in (old, used, new)] == [False, True, True]


def test_a_damaged_cache_entry_is_a_miss():
    cache = EmbeddingCache("test")
    cache.put(two_discs(), {"a": torch.zeros(10)})
    next(cache.folder.iterdir()).write_bytes(b"cut short")
    assert cache.get(two_discs()) is None


def test_a_failed_download_says_how_to_get_the_weights(offline, monkeypatch):
    monkeypatch.delenv("FACETRY_WEIGHTS", raising=False)
    with pytest.raises(InputError, match="FACETRY_WEIGHTS"):
        find_weights("example/not-cached", Progress())


def test_the_named_folder_must_hold_whole_weights(tmp_path, monkeypatch):
    monkeypatch.setenv("FACETRY_WEIGHTS", str(tmp_path))
    for file in FILES:
        (tmp_path / file).write_text("<html>")
    with pytest.raises(InputError, match="not in it"):
        find_weights(SAM, Progress())
    (own := tmp_path / "sam2.1-hiera-tiny").mkdir()
    for file in FILES:
        (tmp_path / file).rename(own / file)
    found = find_weights(SAM, Progress())
    assert found.revision.startswith("sha256:")
    with pytest.raises(InputError, match="not whole"):
        load_sam(found)


@pytest.mark.parametrize("name", ["cuda:99", "abacus"])
def test_a_device_that_is_not_there_is_refused(name, monkeypatch):
    monkeypatch.setenv("FACETRY_DEVICE", name)
    with pytest.raises(InputError, match="FACETRY_DEVICE"):
        choose_device()
