import numpy as np
import pytest
import timm
from PIL import Image
from safetensors.torch import save_file

from pipelines.core.card import read_card
from pipelines.core.job import Order
from pipelines.core.result import execute
from pipelines.files.photos import Photo
from pipelines.networks.training.data import find_cases
from pipelines.networks.training.order import TrainingOrder, execute_training
from pipelines.parts.deeplab.predict import PartNetwork
from pipelines.parts.deeplab.spec import DEEPLAB, DeeplabTraining
from pipelines.parts.spec import PARTS, PartsSettings
from pipelines.samples.parts.generate import Recording, write_sequence
from pipelines.samples.parts.spacecraft import CLASSES
from pipelines.scoring.overlap import confusion

TINY = {"steps": 20, "crop_size": 32, "batch_size": 4, "decoder_channels": 16}


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    folder = tmp_path_factory.mktemp("craft")
    write_sequence(folder, "spacecraft", 4, Recording(4, 128, 3000))
    return folder


@pytest.fixture(scope="module")
def model(case, tmp_path_factory):
    """Trained on the case itself, from a backbone of random weights."""
    (folder := tmp_path_factory.mktemp("model") / "mobilenetv2_100.ra_in1k").mkdir()
    save_file(timm.create_model("mobilenetv2_100").state_dict(), folder / "model.safetensors")
    (folder / "config.json").write_text("{}")
    settings = DeeplabTraining(**TINY, learning_rate=0.02, validation_share=0)
    out = folder / "parts.safetensors"
    order = TrainingOrder(PARTS, DEEPLAB, settings, find_cases([case]), "", out, folder / "saved")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FACETRY_WEIGHTS", str(folder.parent))
        execute_training(order)
    return out


def test_training_lowers_the_loss_through_both_phases(model):
    losses = read_card(model).curves.losses
    assert (losses[0].phase, losses[-1].phase) == ("Backbone frozen", "Whole network")
    assert sum(losses[-1].values.values()) < 0.9 * sum(losses[0].values.values())


@pytest.mark.parametrize("method", ["auto", "deeplab-crf"])
def test_a_models_answers_reach_the_points_by_either_method(
    case, model, tmp_path, monkeypatch, method
):
    def of_a_perfect_network(_, photo):
        mask = Image.open(case / "truth" / "masks" / f"{photo.path.stem}.png")
        return np.eye(len(CLASSES), dtype=np.float32)[np.asarray(mask)]

    monkeypatch.setattr(PartNetwork, "probabilities", of_a_perfect_network)
    settings = PartsSettings(model=model, method=method, check_poses=False)
    result = execute(PARTS, Order(case / "capture", tmp_path), settings)
    assert tuple(result["classes"]) == CLASSES
    found = confusion(np.load(tmp_path / "labels.npy"), np.load(case / "truth" / "labels.npy"))
    assert found.accuracy > 0.8


def test_a_sideways_photo_is_seen_upright_and_answered_as_stored(case, model, tmp_path):
    upright = Image.open(case / "capture" / "images" / "frame_000.jpg").crop((32, 40, 96, 88))
    upright.save(tmp_path / "upright.png")
    upright.rotate(90, expand=True).save(tmp_path / "sideways.png")
    network = PartNetwork.load(model)
    expected = network.probabilities(Photo("a", tmp_path / "upright.png", 64, 48))
    found = network.probabilities(Photo("b", tmp_path / "sideways.png", 48, 64, orientation=6))
    assert np.allclose(found, np.rot90(expected), atol=1e-4)
