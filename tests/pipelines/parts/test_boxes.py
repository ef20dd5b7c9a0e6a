import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from pipelines.parts.boxes import oriented_box


@given(st.integers(0, 999), st.lists(st.sampled_from([0.05, 1.0, 3.0]), min_size=3, max_size=3))
def test_the_box_of_a_turned_block_is_the_block(seed, size):
    rng = np.random.default_rng(seed)
    turn, centre = Rotation.random(rng=rng).as_matrix(), rng.normal(size=3) * 1e5
    normals = np.eye(3)[rng.integers(3, size=3000)] * rng.choice([-1, 1], (3000, 1))
    points = np.where(normals, normals, rng.uniform(-1, 1, (3000, 3))) * size / 2
    box = oriented_box(points @ turn + centre, normals @ turn)
    assert box.size == pytest.approx(sorted(size, reverse=True), rel=0.02)
    assert box.centre == pytest.approx(centre, abs=0.02)
    assert np.linalg.det(box.axes) == pytest.approx(1)


def test_stray_points_do_not_widen_the_box():
    points = np.random.default_rng(0).uniform(0, (4, 2, 1), (5000, 3))
    points[:3] = 30
    assert oriented_box(points, np.eye(3), 0.002).size == pytest.approx([4, 2, 1], rel=0.05)


def test_one_point_has_a_box_of_no_size():
    box = oriented_box(np.array([[1.0, 2, 3]]), np.zeros((1, 3)), 0.002)
    assert (box.centre.tolist(), box.size.tolist()) == ([1, 2, 3], [0, 0, 0])
