import numpy as np
import pytest
import torch

from pipelines.files.labels import Labels
from pipelines.networks.mask_rcnn.recipe import InstanceFinder
from pipelines.networks.mask_rcnn.spec import MaskRcnnTraining
from pipelines.networks.training.data import Sample
from pipelines.networks.training.learner import Learner


@pytest.fixture(scope="module")
def finder():
    torch.manual_seed(0)
    tiny = {"backbone": "mobilenetv2_100.ra_in1k", "picture_size": 64, "head_width": 8}
    return InstanceFinder(MaskRcnnTraining(**tiny, regions=8), ["background", "brick", "bar"])


@pytest.fixture(scope="module")
def wall(finder):
    """Two red bricks that touch, and a green bar that is painted without an instance."""
    classes, instances = np.zeros((48, 64), np.uint8), np.zeros((48, 64), np.uint16)
    classes[16:24, 20:44], classes[28:34, 20:44] = 1, 2
    instances[16:24, 20:32], instances[16:24, 32:44] = 7, 300
    picture = np.uint8([(0, 0, 0), (255, 0, 0), (0, 255, 0)])[classes]
    return finder.prepare(Sample(picture, Labels(classes, instances)))


def test_each_instance_gets_its_box_and_class(finder, wall):
    for picture, target in zip(*finder.batch([wall] * 4, np.random.default_rng(0)), strict=True):
        assert target["labels"].tolist() == [1, 1, 2]
        for number, (left, top, right, bottom) in enumerate(target["boxes"].int()):
            assert (target["masks"][top:bottom, left:right] == number).all()
            assert picture[target["labels"][number] - 1, top:bottom, left:right].mean() > 0.8


def test_it_learns_from_photos_with_and_without_instances_and_detects(finder, wall):
    bare = finder.prepare(Sample(wall.picture, Labels(np.zeros((48, 64), np.uint8))))
    losses = Learner(finder).learn(finder.batch([wall, bare], np.random.default_rng(0)), 0)
    assert all(0 < loss < 100 for loss in losses.values())
    finder.network.eval()
    detections = finder.detect(wall.picture, least_score=0)
    assert {detection.mask.shape for detection in detections} == {(48, 64)}
    assert detections[0].score == max(detection.score for detection in detections)


def test_an_instance_of_the_wrong_class_is_not_found(finder, wall):
    all_bricks = Labels(wall.labels.classes.clip(max=1), wall.labels.instances)
    assert finder.score([all_bricks], [wall.labels])["Instance F1"] == pytest.approx(2 / 3)
