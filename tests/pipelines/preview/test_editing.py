import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load
from scipy.sparse import csgraph, csr_array

from pipelines.capture.inventory import inspect_capture
from pipelines.core.errors import InputError
from pipelines.files.geometry import Geometry
from pipelines.preview import editing
from pipelines.preview.packing import pack

SIDE = 90


@pytest.fixture(scope="module")
def preview(masked_vase, tmp_path_factory):
    capture, path = inspect_capture(masked_vase).capture(), tmp_path_factory.mktemp("p") / "file"
    path.write_bytes(pack(capture.geometry, capture.views, masked_vase))
    return path


def folded_sheet(degrees, side=SIDE, noise=0.0, rounding=1e-9):
    """Folded along x = 0. No two faces share a vertex, as at texture seams."""
    x, y = np.mgrid[-1 : 1 : (side + 1) * 1j, -1 : 1 : (side + 1) * 1j]
    half, step = np.radians(degrees / 2), 2 / side
    z = np.hypot(x, rounding * step) * np.sin(half)
    z += np.random.default_rng(0).normal(0, noise * step, z.shape)
    grid = np.stack([x * np.cos(half), y, z], axis=-1)
    a, b, c, d = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
    corners = np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3)
    return Geometry(corners, np.arange(len(corners), dtype=np.int32).reshape(-1, 3))


def filled(geometry, preview, degrees=20):
    """(N,) bool: what a fill reaches from the middle of the sheet's left half."""
    links = load(editing.editing_copy(geometry, preview).links)
    matrix = csr_array((links["angles"] <= degrees, links["neighbours"], links["starts"]))
    matrix.eliminate_zeros()
    regions = csgraph.connected_components(matrix)[1]
    start = np.linalg.norm(geometry.element_centres()[:, :2] - (-0.4, 0), axis=1).argmin()
    return regions == regions[start]


@pytest.mark.parametrize("side", [2, SIDE])
@pytest.mark.parametrize("degrees", [45, 90, 170])
def test_a_fill_crosses_seams_and_ends_exactly_at_a_sharp_crease(preview, side, degrees):
    sheet = folded_sheet(degrees, side)
    assert np.array_equal(filled(sheet, preview), sheet.element_centres()[:, 0] < 0)


def test_a_fill_passes_over_a_gentle_bend(preview):
    assert filled(folded_sheet(12), preview).all()


@pytest.mark.parametrize("as_cloud", [False, True])
def test_a_fill_leaves_no_specks_on_a_noisy_scan_and_stops_in_a_rounded_crease(preview, as_cloud):
    sheet = folded_sheet(90, noise=0.15, rounding=1.5)
    across = sheet.element_centres()[:, 0]
    reached = filled(Geometry(sheet.element_centres()) if as_cloud else sheet, preview)
    assert reached[across < -0.06].all()
    assert not reached[across > 0.03].any()


@given(most=st.integers(200, 3000), as_cloud=st.booleans())
def test_a_reduced_copy_gives_every_element_to_one_near_it(preview, most, as_cloud):
    sheet = folded_sheet(90, side=40)
    centres = sheet.element_centres()
    copy = load(
        editing.editing_copy(Geometry(centres) if as_cloud else sheet, preview, most).arrays
    )
    members, starts = copy["members"], copy["memberStarts"]
    assert np.array_equal(np.sort(members), np.arange(len(centres)))
    assert len(starts) - 1 == len(copy["positions" if as_cloud else "faces"]) <= most
    heads = np.repeat(members[starts[:-1]], np.diff(starts))
    assert np.linalg.norm(centres[members] - centres[heads], axis=1).max() < 8 / np.sqrt(most)


def test_a_geometry_past_the_limit_is_refused(preview, monkeypatch):
    monkeypatch.setattr(editing, "MOST_EDITED", 7)
    with pytest.raises(InputError, match="8 faces or points, and the limit is 7"):
        editing.editing_copy(folded_sheet(90, side=2), preview)
