import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage.draw import disk, ellipse

from pipelines.core.errors import InputError
from pipelines.fragments.lumps import measure_lumps
from pipelines.fragments.plane import plane_of
from pipelines.fragments.spec import Sizing
from pipelines.fragments.summary import summarise

TILTED = {"corners": (140, 60, 260, 60, 380, 280, 20, 280), "corners_mm": (1000, 2000)}


def measure(outlined, **values):
    sizing = Sizing.parse(values)
    plane = plane_of(sizing, *outlined.shape[::-1])
    return measure_lumps(outlined * plane.inside, plane, sizing)


def blank(width=400, height=300):
    return np.zeros((height, width), np.uint16)


@given(st.floats(30, 90), st.floats(0.2, 1), st.floats(-3, 3))
def test_an_ellipse_has_its_own_dimensions_however_it_lies(radius, flatness, turn):
    outlined = blank()
    outlined[ellipse(150.3, 200.6, radius, radius * flatness, rotation=turn)] = 7
    [lump] = measure(outlined, mm_per_px=2).records()
    assert (lump.length, lump.width) == pytest.approx((4 * radius, 4 * radius * flatness), abs=3)
    assert lump.area == 4 * np.count_nonzero(outlined)
    assert lump.box == cv2.boundingRect(outlined.astype(np.uint8))


def test_a_line_and_a_smaller_copy_of_the_photo_give_the_same_sizes():
    outlined = blank()
    outlined[100:140, 100:180] = 1
    line = {"line": (10, 10, 40, 50), "line_mm": 100, "photo_size": (400, 300)}
    for copy in (outlined, outlined[::2, ::2]):
        assert measure(copy, **line).areas == pytest.approx([12_800])
    with pytest.raises(InputError, match="set on one of 400 x 300"):
        measure(outlined[:200], **line)


@pytest.mark.parametrize("order", [[0, 1, 2, 3], [1, 0, 3, 2], [2, 3, 0, 1]])
def test_a_tilted_camera_sizes_near_and_far_lumps_alike(order):
    ground = blank(1000, 2000)
    ground[disk((300, 300), 150)], ground[disk((1700, 600), 150)] = 1, 2
    corners = np.float32(TILTED["corners"]).reshape(4, 2)
    view = cv2.getPerspectiveTransform(
        np.float32([[0, 0], [1000, 0], [1000, 2000], [0, 2000]]), corners - 0.5
    )
    outlined = cv2.warpPerspective(ground, view, (400, 300), flags=cv2.INTER_NEAREST)
    far, near = measure(outlined).areas
    assert near > 8 * far
    lumps = measure(outlined, **TILTED | {"corners": corners[order].ravel().tolist()})
    assert lumps.diameters == pytest.approx([300, 300], rel=0.015)
    far_pixel = 20
    assert np.r_[lumps.lengths, lumps.widths] == pytest.approx([300] * 4, abs=far_pixel)


def test_what_lies_near_the_horizon_is_left_out():
    corners = {"corners": (170, 160, 230, 160, 380, 280, 20, 280), "corners_mm": (1000, 4000)}
    plane = plane_of(Sizing.parse(corners), 400, 300)
    assert plane.reaches_horizon
    assert not plane.inside[:150].any()
    assert plane.inside[165:].all()


def test_a_region_cuts_lumps_as_the_frame_does_and_a_cut_lump_can_be_oversize():
    outlined = blank()
    outlined[20:60, 20:60], outlined[100:120, 150:390], outlined[200:240, 320:360] = 1, 2, 3
    lumps = measure(outlined, mm_per_px=1, oversize=100, region=(0, 0, 300, 0, 300, 300, 0, 300))
    assert [(lump.area, lump.grade, lump.cut, lump.oversize) for lump in lumps.records()] == [
        (3000, 5, True, True),
        (1600, 4, False, False),
    ]
    sizes = summarise([lumps], Sizing(mm_per_px=1))
    assert sizes.d50.value == pytest.approx(45.1, abs=0.1)
    assert sizes.top_size.value == pytest.approx(61.8, abs=0.1)
    assert sizes.unresolved_share == pytest.approx(1 - 4600 / 90_000)


@pytest.mark.parametrize("region", [None, (0, 0, 160, 0, 160, 60, 90, 160, 0, 160)])
def test_cut_lumps_do_not_bias_the_curve(region):
    """A heap with half of its area in large lumps, which a small frame mostly cuts."""
    heap, number = blank(480, 480), iter(range(1, 10_000))
    for top, left in np.ndindex(8, 8):
        side = 60 if (top + left) % 2 else 20
        for y, x in np.ndindex(60 // side, 60 // side):
            row, column = 60 * top + side * y, 60 * left + side * x
            heap[row : row + side, column : column + side] = next(number)
    shifts = [(y, x) for y in range(0, 120, 11) for x in range(0, 120, 11)]
    photos = [measure(heap[y : y + 160, x : x + 160], region=region) for y, x in shifts]
    [passing] = summarise(photos, Sizing(sieves=[40])).passing
    assert passing.share == pytest.approx(0.5, abs=0.02)
    whole = np.concatenate([lumps.areas[~lumps.is_cut] for lumps in photos])
    assert whole[whole < 1000].sum() / whole.sum() > 0.6


def test_the_weighting_moves_the_curve():
    outlined = blank()
    outlined[20:30, 20:30], outlined[50:70, 50:70] = 1, 2
    shares = [
        summarise([measure(outlined)], Sizing(sieves=[15], weighting=weighting)).passing[0].share
        for weighting in ("count", "area", "volume")
    ]
    assert shares == pytest.approx([1 / 2, 1 / 5, 1 / 9], abs=0.02)


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"mm_per_px": 1, **TILTED}, "one scale"),
        ({"line": (0, 0, 9, 9)}, "go together"),
        ({"line": (5, 5, 5, 5), "line_mm": 9}, "too close"),
        (TILTED | {"corners": (0, 0, 90, 0, 0, 90, 90, 90)}, "in order"),
        (TILTED | {"corners": (0, 0, 50, 0, 90, 0, 50, 90)}, "no rectangle"),
        ({"region": (0, 0, 9, 0, 9, 9, 4)}, "an x and a y"),
        ({"region": (500, 0, 600, 0, 600, 90)}, "Check the region"),
        ({"grades": (1, 2, 2, 3)}, "smallest to the largest"),
        ({"mm_per_px": 0}, "mm_per_px"),
    ],
)
def test_senseless_settings_are_refused(values, words):
    with pytest.raises(InputError, match=words):
        measure(blank(), **values)
