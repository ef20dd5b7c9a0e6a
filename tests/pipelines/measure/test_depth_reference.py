import numpy as np
import pytest
from PIL import Image

from pipelines.core.errors import InputError
from pipelines.measure.depth.maps import DepthMap
from pipelines.measure.depth.windows import Sampler
from pipelines.measure.geometry.scene import Lens
from tests.facades import facade, read
from tests.pipelines.measure.measuring import judged, measure


@pytest.fixture(scope="module")
def case():
    return facade("two-walls")


def with_depth(folder, case, depth, spec, **settings):
    np.save(folder / "depth.npy", depth)
    return measure(folder, case / "photo.jpg", spec, depth=folder / "depth.npy", **settings)


def test_k_corrects_a_wrong_scale_and_serves_without_a_reference(tmp_path, case):
    depth, spec = 0.8 * np.load(case / "depth.npy"), read(case, "length")
    result = with_depth(tmp_path, case, depth, spec)
    assert result["k"] == pytest.approx(1.25, rel=0.015)
    assert judged(result, case).median_error < 0.015
    first = result["lengths"]["s1"]
    assert first["without_k"] * result["k"] == pytest.approx(first["value"])
    del spec["reference"]
    reused = with_depth(tmp_path, case, depth, spec | {"unit": "cm"}, k=result["k"])
    assert reused["lengths"]["s1"]["value"] == pytest.approx(100 * first["value"])


def test_inverse_depth_is_inverted_and_a_rectangle_finds_its_shift(tmp_path, case):
    inverse = 50 / np.where((depth := np.load(case / "depth.npy")) > 0, depth, np.inf)
    one, four = (
        judged(
            with_depth(tmp_path, case, inverse - 1, read(case, spec), depth_kind="inverse"), case
        )
        for spec in ("length", "rectangle")
    )
    assert four.median_error < min(0.03, one.median_error / 2)
    assert one.intervals_hold == four.intervals_hold == 1


def test_a_small_16_bit_picture_is_a_depth_map_too(tmp_path, case):
    depth = Image.fromarray(np.load(case / "depth.npy") * 1000).resize((450, 300), 0)
    Image.fromarray(np.uint16(depth)).save(tmp_path / "depth.png")
    result = measure(
        tmp_path, case / "photo.jpg", read(case, "length"), depth=tmp_path / "depth.png"
    )
    assert result["k"] == pytest.approx(0.001, rel=0.02)


def test_without_a_focal_length_the_view_is_45_degrees(tmp_path, case):
    spec = read(case, "length") | {"focal_px": None}
    camera = with_depth(tmp_path, case, np.ones((6, 9)), spec)["camera"]
    assert (camera["focal_px"], camera["focal_source"]) == (
        pytest.approx(1086.4, abs=0.1),
        "assumed",
    )


def test_an_outlier_leaves_the_window_with_its_mirror_image():
    values = np.full((9, 9), 10, np.float32)
    values[2, 3] = 40
    sampler = Sampler(DepthMap(values, False, 0), Lens(100, np.zeros(2)), (9, 9), 2, 2.0)
    window = sampler.window(np.array([4.5, 4.5]))
    assert (len(window.values), window.is_on_edge) == (23, False)
    assert window.points(np.zeros(1))[0] == pytest.approx([0.45, 0.45, 10])
    assert sampler.window(np.array([3.5, 2.5])).is_on_edge


@pytest.mark.parametrize(
    ("depth", "cause"),
    [
        (np.ones((9, 6)), "whole photo"),
        (np.arange(162).reshape(6, 9, 3), "coloured picture"),
        (np.zeros((6, 9)), "has nothing at"),
        (np.array([{}]), "damaged"),
    ],
)
def test_a_map_that_cannot_serve_is_refused(tmp_path, case, depth, cause):
    with pytest.raises(InputError, match=cause):
        with_depth(tmp_path, case, depth, read(case, "length"))


def test_a_network_loads_from_a_folder_or_by_name_but_no_pickle(tmp_path, case, monkeypatch):
    import torch
    import transformers as hub

    layers = {"hidden_size": 16, "num_hidden_layers": 4, "num_attention_heads": 2}
    backbone = hub.Dinov2Config(**layers, out_indices=[1, 2, 3, 4], reshape_hidden_states=False)
    widths = {"neck_hidden_sizes": [8] * 4, "fusion_hidden_size": 8, "head_hidden_size": 4}
    config = hub.DepthAnythingConfig(backbone_config=backbone, reassemble_hidden_size=16, **widths)
    network, folder = hub.DepthAnythingForDepthEstimation(config), tmp_path / "tiny"
    torch.nn.init.constant_(network.head.conv3.bias, 4)
    network.save_pretrained(folder)
    sizing = {"size": {"height": 56, "width": 56}, "keep_aspect_ratio": True}
    hub.DPTImageProcessor(**sizing, ensure_multiple_of=14).save_pretrained(folder)
    photo, spec = case / "photo.jpg", read(case, "length")

    result = measure(tmp_path, photo, spec, depth_weights=folder)
    assert (result["method"], list(result["weights"])) == ("depth-reference", ["tiny"])
    known = spec["reference"]
    span = np.linalg.norm(np.subtract(*known["points"])) / spec["focal_px"]
    assert result["k"] == pytest.approx(known["length"] / (span / 4), rel=0.01)

    (folder.parent / "dpt-hybrid-midas").symlink_to(folder)
    monkeypatch.setenv("FACETRY_WEIGHTS", str(folder.parent))
    named = measure(tmp_path, photo, spec, method="depth-reference", depth_model="midas")
    assert (list(named["weights"]), named["k"]) == (["Intel/dpt-hybrid-midas"], result["k"])

    (folder / "model.safetensors").unlink()
    torch.save(network.state_dict(), folder / "pytorch_model.bin")
    with pytest.raises(InputError, match="not a depth network"):
        measure(tmp_path, photo, spec, depth_weights=folder)
