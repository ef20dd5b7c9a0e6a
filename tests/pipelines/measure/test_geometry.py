"""The solver on exact scenes, with no photo."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipelines.core.errors import InputError
from pipelines.measure.geometry.lines import Lines
from pipelines.measure.geometry.method import solve
from pipelines.measure.geometry.scene import Lens
from pipelines.measure.markup import Markup
from pipelines.measure.optics import optics_from
from pipelines.samples.facades.street import Shot

NO_LINES = Lines(np.empty((0, 2, 2)), np.empty(0))
BOX = np.array([[-2, -1.5], [2, -1.5], [2, 1.5], [-2, 1.5]])
SPAN = [[-3, 2], [3, -2.5]]  # 7.5 long.


def camera(yaw=0.5, pitch=0.2, roll=0.0):
    axes = cv2.Rodrigues(np.array([pitch, yaw, roll]))[0]
    shot = Shot(-12 * axes[2], axes, (3000, 2000), 2400, np.array([1500.0, 1000.0]))
    return lambda flat: shot.project(np.dot(flat, np.eye(3)[:2])).tolist()


def solved(see, lines=NO_LINES, **values):
    markup = Markup.parse({"segments": [{"name": "span", "points": see(SPAN)}]} | values)
    solution = solve(markup, optics_from(3000, 2000, markup, {}), lines)
    return solution, [solution.measure(mark) for mark in markup.wanted]


def rectangle(see, corners=BOX):
    return {"points": see(corners), "width": 4, "height": 3}


def parallels(see, box=2 * BOX):
    return see(box[[[[0, 1], [3, 2]], [[0, 3], [1, 2]]], :])


@given(st.floats(-0.05, 0.05), st.tuples(st.floats(0, 3000), st.floats(0, 2000)))
def test_a_lens_draws_a_ray_at_its_own_pixel(bend, pixel):
    lens = Lens(2000, np.array([1400, 900]), bend / 1800**2, np.array([1500, 1000]))
    assert lens.pixels(3 * lens.rays(np.array(pixel))) == pytest.approx(pixel, abs=1e-6)


@settings(max_examples=6)
@given(st.floats(-1, 1), st.floats(-0.4, 0.4), st.floats(-3, 3), st.booleans())
def test_a_rectangle_gives_true_lengths_from_any_side_and_in_either_order(yaw, pitch, roll, flip):
    see = camera(yaw, pitch, roll)
    _, [span] = solved(see, focal_px=2400, reference=rectangle(see, BOX * [1, -1 if flip else 1]))
    assert span.value == pytest.approx(7.5, rel=1e-3)
    assert span.low < 7.5 < span.high


def test_parallel_lines_give_the_focal_length_polylines_and_areas():
    see = camera()
    solution, (path, area) = solved(
        see,
        reference={"points": see(BOX[:2]), "length": "400 cm"},
        parallels=parallels(see),
        segments=[{"name": "path", "points": see(BOX[:3])}],
        areas=[{"name": "area", "points": see(BOX)}],
    )
    assert (path.value, area.value) == pytest.approx((7, 12), rel=2e-3)
    facts = solution.camera_facts()
    assert facts["focal_source"] == "vanishing points"
    assert facts["focal_px"] == pytest.approx(2400, rel=0.02)


def test_parallels_need_no_right_angle_where_the_focal_length_is_known():
    see, slanted = camera(), 2 * BOX @ [[1, 0], [0.4, 1]]
    known = {"reference": {"points": see(BOX[:2]), "length": 4}, "right_angle": False}
    _, [span] = solved(see, focal_px=2400, parallels=parallels(see, slanted), **known)
    assert span.value == pytest.approx(7.5, rel=1e-3)


def test_more_references_narrow_the_interval_and_a_wrong_one_is_named():
    see = camera()
    sides = [{"points": see(BOX[[i - 1, i]]), "length": 3 + i % 2} for i in range(4)]
    common = {"focal_px": 2400, "parallels": parallels(see)}
    (_, [one]), (_, [four]) = (solved(see, references=r, **common) for r in (sides[:1], sides))
    assert four.high - four.low < 0.8 * (one.high - one.low)
    sides[2]["length"] = 3.3
    solution, [wrong] = solved(see, references=sides, **common)
    assert "reference 3" in solution.warnings[0]
    assert wrong.low < 7.5 < wrong.high


def test_a_roughly_known_length_widens_every_interval():
    see = camera()
    reference = {"points": see(BOX[:2]), "length": 4, "tolerance": 0.2}
    _, [span] = solved(see, focal_px=2400, parallels=parallels(see), reference=reference)
    assert (span.high - span.low) / 2 / 7.5 == pytest.approx(0.05, rel=0.1)


@pytest.mark.parametrize(
    ("mark", "cause"),
    [
        ({"segments": [{"name": "far", "points": [[-1e4, 1000], [1e4, 1000]]}]}, "horizon"),
        ({"areas": [{"name": "bow", "points": [[9, 9], [99, 99], [99, 9], [9, 99]]}]}, "crosses"),
    ],
)
def test_what_has_no_size_on_the_plane_is_refused(mark, cause):
    with pytest.raises(InputError, match=cause):
        solved(camera(), focal_px=2400, reference=rectangle(camera()), **mark)


@settings(max_examples=10)
@given(st.lists(st.tuples(*[st.sampled_from([0, 10, 1500, 2000])] * 2), min_size=12, max_size=12))
def test_senseless_marks_are_refused_or_give_finite_lengths(points):
    marks = {
        "reference": {"points": [[0, 0], [50, 9]], "length": 1},
        "parallels": np.reshape(points[:8], (2, 2, 2, 2)).tolist(),
        "planes": [{"name": "side", "edge": points[8:10]}],
        "segments": [{"name": "any", "points": points[10:], "plane": "side"}],
    }
    try:
        _, [reading] = solved(camera(), **marks)
    except InputError:
        return
    assert 0 <= reading.low <= reading.value <= reading.high < np.inf
