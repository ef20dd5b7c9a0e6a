import subprocess
import sys
import threading

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

from pipelines.annotate import assist
from pipelines.annotate.enlarging import enlarged_runs
from pipelines.annotate.preparing import Preparer
from pipelines.core.errors import InputError
from pipelines.files.labels import Runs
from pipelines.files.photos import turn_upright
from pipelines.networks.prompts import upright_positions
from pipelines.scoring.overlap import overlap


@pytest.fixture(scope="module")
def discs(tmp_path_factory):
    """A photo that is stored sideways, and the red level of its stored pixels."""
    picture = np.full((300, 600, 3), 200, np.uint8)
    cv2.circle(picture, (150, 120), 90, (160, 40, 30), -1)
    cv2.circle(picture, (450, 200), 70, (20, 60, 150), -1)
    path, exif = tmp_path_factory.mktemp("discs") / "discs.png", Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(picture).save(path, exif=exif)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(assist, "_LONGEST_SIDE", 448)
        yield path, picture[..., 0]


@pytest.mark.parametrize(
    ("marks", "red"),
    [
        (([[150, 120]],), 160),
        (([[450, 200]], [[150, 120]]), 20),
        (([], [], [[525, 125], [375, 275]]), 20),
    ],
)
def test_clicks_and_boxes_give_a_mask_in_the_stored_frame(discs, marks, red):
    path, reds = discs
    assert overlap(assist.outline(path, *marks).expand().classes, reds == red).iou > 0.93
    assert assist.prepare([path]) == [True]


def test_negative_clicks_alone_are_refused(discs):
    with pytest.raises(InputError, match="Click on the object"):
        assist.outline(discs[0], [], [[1, 1]])


def test_weights_that_cannot_be_found_reach_the_caller(tmp_path, monkeypatch):
    monkeypatch.setenv("FACETRY_WEIGHTS", str(tmp_path))
    Image.new("RGB", (8, 8)).save(tmp_path / "photo.png")
    with pytest.raises(InputError, match="FACETRY_WEIGHTS"):
        assist.outline(tmp_path / "photo.png", [[4, 4]])


def test_importing_the_assistant_does_not_import_torch():
    code = "import sys, pipelines.annotate.assist; sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_newer_wish_goes_first_and_the_oldest_is_forgotten():
    made, started, go_on = [], threading.Event(), threading.Event()

    def make(key):
        started.set()
        go_on.wait()
        made.append(key)

    preparer = Preparer(make, room=4)
    assert preparer.want("abc") == [False] * 3
    started.wait()
    preparer.want("xy")
    go_on.set()
    preparer.get("y")
    preparer.get("x")
    preparer.get("b")
    assert made[0] == "a"
    assert sorted(made[1:3]) == ["x", "y"]
    assert made[3:] == ["b"]
    assert preparer.want("abxy") == [True] * 4


def test_a_failure_is_raised_for_its_own_photo_and_then_tried_again():
    faults = {"bad": InputError("Damaged.")}

    def make(key):
        if key in faults:
            raise faults.pop(key)

    preparer = Preparer(make, room=4)
    preparer.want(["bad", "good"])
    preparer._wanted["bad"].exception()
    preparer.get("good")
    assert preparer.want(["good", "bad"]) == [True, False]
    with pytest.raises(InputError, match="Damaged"):
        preparer.want(["bad"])
    assert preparer.get("bad") is None


@given(st.integers(0, 999), *[st.integers(1, 12)] * 2, *[st.integers(1, 90)] * 2)
def test_enlarged_runs_are_those_of_the_enlarged_picture(seed, rows, columns, width, height):
    logits = np.random.default_rng(seed).normal(size=(rows, columns)).astype(np.float32)
    runs, enlarged = enlarged_runs(logits, width, height), cv2.resize(logits, (width, height))
    is_clear = np.abs(enlarged) > 1e-4
    assert np.array_equal(runs.expand().classes[is_clear], enlarged[is_clear] > 0)
    assert runs.to_bytes() == Runs.of(runs.expand()).to_bytes()


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_position_follows_its_pixel_when_the_photo_is_turned(orientation):
    stored = np.arange(15).reshape(3, 5)
    upright = turn_upright(stored, orientation)
    x, y = upright_positions(np.array([1.5 / 5, 0.5 / 3]), orientation) * upright.shape[::-1]
    assert upright[int(y), int(x)] == stored[0, 1]
