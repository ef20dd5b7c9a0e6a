from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.capture.calibrations import Calibration
from pipelines.capture.lens import Lens
from pipelines.capture.poses import solved_size

PINHOLE = Calibration(6000, 4000, 7000.0, 7003.0, 3011.0, 1985.0)
PIXELS = np.stack(np.meshgrid(np.linspace(0, 6000, 13), np.linspace(0, 4000, 9)), -1).reshape(-1, 2)
PLANE = (PIXELS - (3011, 1985)) / (7000, 7003)
SQUARES = (PLANE**2).sum(axis=1, keepdims=True)


def on_plane(points):
    return np.column_stack([points, np.ones(len(points))])


@given(st.floats(-0.15, 0.15), st.floats(-0.3, 0.5), st.floats(-1, 1), st.floats(0.01, 3))
def test_a_fourth_radial_term_is_matched_to_a_fraction_of_a_pixel(k1, k2, k3, k4):
    factor = 1 + k1 * SQUARES + k2 * SQUARES**2 + k3 * SQUARES**3 + k4 * SQUARES**4
    projected = PINHOLE.brown([k1, k2, k3, k4]).project(on_plane(PLANE))
    np.testing.assert_allclose(projected, PLANE * factor * (7000, 7003) + (3011, 1985), 0, 0.5)


@given(st.floats(-0.3, 0.3))
def test_a_term_that_corrects_the_measurement_is_inverted(k):
    projected = PINHOLE.inverse_radial(k).project(on_plane(PLANE * (1 + k * SQUARES)))
    np.testing.assert_allclose(projected, PIXELS, 0, 0.01)


@given(st.floats(-0.2, 0.2), st.floats(-0.002, 0.002), st.floats(-0.001, 0.001), st.booleans())
def test_rays_and_projection_undo_each_other(k1, p1, skew, is_fisheye):
    pinhole = replace(PINHOLE, skew=skew)
    lens = (pinhole.fisheye if is_fisheye else pinhole.brown)([k1], (p1, -p1))
    np.testing.assert_allclose(lens.project(lens.rays(PIXELS)), PIXELS, 0, 1e-3)
    np.testing.assert_allclose(
        lens.resized(3000, 2000).project(lens.rays(PIXELS)), PIXELS / 2, 0, 1e-3
    )


@pytest.mark.parametrize(
    ("principal_point", "size"),
    [
        ((317, 200), (640, 480)),
        ((200, 190), (640, 480)),
        ((1290, 930), (2560, 1920)),
        ((162, 118), (320, 240)),
        ((243, 318), (480, 640)),
    ],
)
def test_a_principal_point_tells_the_solved_size(principal_point, size):
    assert solved_size(640, 480, *principal_point) == size


def test_skew_shifts_u_with_y():
    lens = replace(PINHOLE, skew=2 / 7003).brown()
    assert not lens.is_pinhole
    assert lens.project(np.array([[0, 0.25, 1]]))[0, 0] == pytest.approx(3011.5)


@pytest.mark.parametrize("k", [-0.2, -2.0])
def test_points_far_off_the_axis_do_not_fold_back_into_the_frame(k):
    lens = Lens("SIMPLE_RADIAL", 600, 400, (700.0, 300.0, 200.0, k))
    folded = np.array([[(-1 / k) ** 0.5, 0, 1], [0, 0, -1]])
    assert np.isnan(lens.project(folded)).all()
    assert lens.project(np.array([[0.0, 0, 1]])).tolist() == [[300, 200]]
