import json
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from PIL import Image
from torchvision.models.detection import MaskRCNN_ResNet50_FPN_Weights, maskrcnn_resnet50_fpn

from pipelines.capture.camera import Camera
from pipelines.capture.lens import Lens
from pipelines.core.card import read_card
from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.files.geometry import Geometry
from pipelines.files.labels import Labels
from pipelines.files.masks import read_mask
from pipelines.files.photos import open_photo
from pipelines.isolate.maskrcnn_onecut import method
from pipelines.isolate.maskrcnn_onecut.recipe import ObjectFinder
from pipelines.isolate.maskrcnn_onecut.vertex_vote import VertexVote
from pipelines.isolate.spec import ISOLATE
from pipelines.networks.mask_rcnn.spec import MaskRcnnTraining
from pipelines.networks.training.data import Sample
from pipelines.networks.training.saving import load_model
from pipelines.scoring.overlap import overlap
from webapp.cli import main

TINY = {"backbone": "mobilenetv2_100.ra_in1k", "picture_size": 64, "head_width": 8, "regions": 8}
CAMERA = Camera(Lens.pinhole(200, 200, 200.0), np.eye(3), np.zeros(3))


@pytest.fixture(scope="module")
def model(masked_vase, tmp_path_factory):
    """Really trained, for three steps."""
    folder = tmp_path_factory.mktemp("trained")
    (folder / "capture").symlink_to(masked_vase)
    (folder / "truth").symlink_to(masked_vase / "masks")
    (folder / "tiny.json").write_text(json.dumps(TINY))
    out = folder / "vases.safetensors"
    options = ["--small", "--settings", folder / "tiny.json", "--steps", 3, "--out", out]
    assert main(["train", "isolate", *map(str, [folder, *options])]) == 0
    return out


def triangle(depth, size):
    return np.array([[-size, -size, depth], [size, -size, depth], [0, size, depth]])


def test_the_defaults_are_the_papers():
    settings = MaskRcnnTraining()
    assert (settings.backbone, settings.picture_size, settings.batch_size) == ("coco", 640, 2)
    finder = ObjectFinder(settings, [])
    [phase] = finder.phases()
    group = phase.updates[0].optimiser.param_groups[0]
    assert (group["lr"], group["momentum"], group["weight_decay"]) == (0.001, 0.9, 0.0001)
    assert finder.network.rpn.anchor_generator.sizes == [(48,), (96,), (192,), (384,), (768,)]


def test_weights_in_the_layout_of_cocos_fill_all_but_the_predictors(monkeypatch):
    with torch.device("meta"):
        published = maskrcnn_resnet50_fpn(weights_backbone=None).state_dict()
    for name, tensor in published.items():
        published[name] = torch.full((), 7, dtype=tensor.dtype).expand(tensor.shape)
    monkeypatch.setattr(MaskRCNN_ResNet50_FPN_Weights, "get_state_dict", lambda *_, **__: published)
    finder = ObjectFinder(MaskRcnnTraining(), [])
    assert finder.start(Progress()) == {"torchvision/maskrcnn_resnet50_fpn": "COCO_V1"}
    tensors = finder.network.state_dict()
    left = {name.split(".")[2] for name in tensors if (tensors[name] != 7).any()}
    assert left == {"cls_score", "bbox_pred", "mask_fcn_logits"}


def test_variations_move_picture_mask_and_box_alike():
    finder = ObjectFinder(MaskRcnnTraining(**TINY), [])
    mask = np.zeros((48, 64), np.uint8)
    mask[8:30, 12:36] = 1
    sample = Sample(np.dstack([255 * mask] * 3), Labels(mask))
    pictures, targets = finder.batch([finder.prepare(sample)] * 12, np.random.default_rng(0))
    for picture, target in zip(pictures, targets, strict=True):
        assert overlap((picture[0] > 0.5).numpy(), (target["masks"] == 0).numpy()).iou > 0.9
    centres = torch.cat([target["boxes"] for target in targets]).view(-1, 2, 2).mean(dim=1)
    assert len({tuple(corner) for corner in (centres > 32).tolist()}) == 4


def test_a_trained_model_loads_and_predicts_at_the_pictures_size(model):
    card = read_card(model)
    assert (card.method, card.steps, card.settings["anneal"]) == ("maskrcnn-onecut", 3, True)
    assert list(card.started_from) == ["timm/mobilenetv2_100.ra_in1k"]
    predicted = load_model(model, ISOLATE).predict(np.zeros((30, 50, 3), np.uint8))
    assert predicted.classes.shape == (30, 50)


def test_the_command_trains_a_model_further_but_not_at_another_size(model, tmp_path, capsys):
    command = ["train", "isolate", str(model.parent), "--from", str(model), "--steps", "1", "--out"]
    assert main([*command, str(tmp_path / "next")]) == 0
    card = read_card(tmp_path / "next")
    assert (card.settings["head_width"], card.lineage[0].name) == (8, "vases")
    assert main([*command, str(tmp_path / "wider"), "--head-width", "16"]) == 2
    assert "settings that shape the network" in capsys.readouterr().err


def test_a_hidden_triangle_gets_no_vote():
    vertices = np.vstack([triangle(1, 0.2), triangle(3, 0.1)])
    vote = VertexVote(Geometry(vertices, np.arange(6).reshape(2, 3)))
    vote.add(CAMERA, np.ones((200, 200), bool))
    assert (vote.inside.tolist(), vote.seen.tolist()) == ([3, 0], [3, 0])


def test_each_vertex_counts_in_each_photo():
    vote = VertexVote(Geometry(triangle(1, 0.2), np.array([[0, 1, 2]])))
    upper = np.zeros((100, 100), bool)
    upper[:50] = True
    vote.add(CAMERA, upper)
    vote.add(CAMERA, np.zeros_like(upper))
    assert vote.shares() == pytest.approx([2 / 6])


def test_good_masks_isolate_the_object_and_a_blank_photo_abstains(
    model, masked_vase, tmp_path, monkeypatch
):
    photos = [open_photo(path, path.name) for path in sorted((masked_vase / "images").iterdir())]
    masks = {p.read().tobytes(): masked_vase / "masks" / f"{p.path.stem}.png" for p in photos[1:]}

    def chances(picture):
        for axes in ((), (0,), (1,), (0, 1)):
            if path := masks.get(np.flip(picture, axes).tobytes()):
                return np.flip(read_mask(path), axes)
        return np.zeros(picture.shape[:2])

    monkeypatch.setattr(method, "load_finder", lambda _: SimpleNamespace(chances=chances))
    assert main(["isolate", str(masked_vase), "--model", str(model), "--out", str(tmp_path)]) == 0
    truth = np.load(masked_vase.parent / "truth" / "labels.npy")
    assert overlap(np.load(tmp_path / "labels.npy"), truth).iou > 0.95
    result = json.loads((tmp_path / "result.json").read_text())
    assert (result["settings"]["method"], result["needs_look"]) == ("maskrcnn-onecut", False)
    assert (result["model"]["name"], result["model"]["trained_on"]) == ("vases", 8)
    assert f"No object was found in 1 photo: {photos[0].name}." in result["warnings"]
    assert len(list((tmp_path / "masks").iterdir())) == 8


@pytest.mark.parametrize("guarded", [True, False])
def test_guards_keep_the_cut_from_a_distant_thing_of_the_objects_colour(guarded, tmp_path):
    picture = np.zeros((200, 300, 3), np.uint8)
    picture[90:110, 140:160] = picture[20:50, 20:50] = 200
    Image.fromarray(picture).save(tmp_path / "a.png")
    middle = np.zeros((200, 300))
    middle[90:110, 140:160] = 1
    photos = [open_photo(tmp_path / "a.png", "a.png")]
    [masks] = method.mask_photos(SimpleNamespace(chances=lambda _: middle), photos, guarded)
    assert masks.cut[90:110, 140:160].all()
    assert masks.union[20:50, 20:50].any() != guarded


@pytest.mark.parametrize(
    ("settings", "told"),
    [
        ({"method": "maskrcnn-onecut"}, "needs a model"),
        ({"method": "auto", "model": "m"}, "takes no model"),
        ({"model": "m", "keep": [[0, 0, 0]]}, "“keep” cannot be used with “model”"),
    ],
)
def test_settings_that_would_be_ignored_are_refused(settings, told):
    with pytest.raises(InputError, match=told):
        ISOLATE.parse_settings(settings)
