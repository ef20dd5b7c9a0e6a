import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from pipelines.files.geometry import Geometry
from pipelines.samples.shapes.copies import remeshed, turned
from pipelines.samples.shapes.families import FAMILIES, box, hexagon, sleeve
from pipelines.samples.shapes.generate import draw_part
from pipelines.shapes.duplicates import SAME_SHAPE, near_duplicates
from pipelines.shapes.measures import fingerprint
from pipelines.shapes.moments_hmm.moments import AFFINE, ECCENTRICITY, HU, invariants, outer_contour
from pipelines.shapes.part import pose_part
from tests.shapes import mesh_of

seeds = st.integers(0, 2**32 - 1).map(np.random.default_rng)
OUTLINE = np.array([[0, 0], [90, 5], [100, 30], [40, 35], [30, 80], [5, 60]], np.float32)


@pytest.mark.parametrize(
    ("corners", "size"),
    [
        (box((7, 7, 7)), (7, 7, 7)),
        (box((90, 4, 4)), (90, 4, 4)),
        (np.vstack([box((10, 1, 10)), box((1, 9, 10), (0, 1, 0))]), (10, 10, 10)),
        (sleeve(3, hexagon(5), 0, 4), (20 / np.sqrt(3), 10, 4)),
        (sleeve(0, 5, 0, 8.66, 90), (10, 10, 8.66)),
    ],
    ids=["cube", "square bar", "angle", "nut", "cylinder with equal moments"],
)
@settings(max_examples=3)
@given(seeds)
def test_a_part_without_principal_axes_is_posed_squarely(corners, size, draw):
    mesh = mesh_of(Rotation.random(rng=draw).apply(corners.reshape(-1, 3)))
    assert pose_part(mesh).size == pytest.approx(size, rel=0.005)


@settings(max_examples=6)
@given(st.sampled_from(list(FAMILIES)), seeds)
def test_a_fingerprint_survives_turning_scaling_and_remeshing(family, draw):
    mesh = draw_part(family, draw)
    original, copy, other = (
        fingerprint(pose_part(one)) for one in (mesh, turned(mesh, draw), remeshed(mesh, draw))
    )
    assert copy == pytest.approx(original, abs=1e-5)
    assert np.linalg.norm(other - original) < 0.05


def test_a_mirror_image_is_no_duplicate_and_is_shown_in_its_own_hand():
    spring = draw_part("spring", np.random.default_rng(0))
    parts = pose_part(spring), pose_part(Geometry(spring.vertices * (1, -1, 1), spring.faces))
    right, left = map(fingerprint, parts)
    assert left == pytest.approx([*right[:-1], -right[-1]], abs=1e-6)
    assert np.linalg.norm(left - right) > SAME_SHAPE
    shown = [fingerprint(pose_part(Geometry(part.true_vertices(), part.faces))) for part in parts]
    assert np.array(shown) == pytest.approx(np.array([right, left]), abs=1e-6)


def test_duplicates_do_not_chain_through_a_range_of_sizes():
    steps = np.array([0, 5, 0.6, 1.2, 5, 9, 5, 1.8])[:, None] * SAME_SHAPE
    assert [group.tolist() for group in near_duplicates(steps)] == [[1, 4, 6], [0, 2], [3, 7]]
    assert near_duplicates(steps[:1]) == []


@given(st.floats(0, 7), st.floats(0.3, 4), st.floats(-50, 50))
def test_hus_moments_and_eccentricity_survive_turning_scaling_and_moving(turn, scale, shift):
    matrix = scale * Rotation.from_euler("z", turn).as_matrix()[:2, :2]
    moved = invariants((OUTLINE @ matrix + shift).astype(np.float32))
    assert moved[HU + ECCENTRICITY] == pytest.approx(invariants(OUTLINE)[HU + ECCENTRICITY], 1e-3)


@given(st.floats(0.3, 3), st.floats(-2, 2), st.floats(0, 7))
def test_affine_invariants_survive_stretching_and_shearing(stretch, shear, turn):
    matrix = [[stretch, shear], [0, 1]] @ Rotation.from_euler("z", turn).as_matrix()[:2, :2]
    moved = invariants((OUTLINE @ matrix).astype(np.float32))
    assert moved[AFFINE] == pytest.approx(invariants(OUTLINE)[AFFINE], rel=1e-3)


def test_the_outer_contour_of_a_ring_has_the_invariants_of_a_disc():
    radii = np.hypot(*np.indices((201, 201)) - 100)
    found = invariants(outer_contour((radii > 40) & (radii < 90)))
    assert found[[HU[0], AFFINE[0]]] == pytest.approx([1 / (2 * np.pi), (4 * np.pi) ** -2], 1e-3)
