import numpy as np
import pytest

from pipelines.exchange.reading import read_labels
from pipelines.samples.belts.__main__ import main
from pipelines.samples.belts.generate import Filming, belt_photos


def test_the_written_outlines_are_exact_and_a_seed_always_gives_the_same(tmp_path):
    main([str(tmp_path), "--kinds", "basalt", "--photos", "2", "--width", "160", "--height", "96"])
    written = read_labels(tmp_path / "basalt-0" / "annotations.json").photos
    for name, (picture, lumps) in zip(
        written, belt_photos("basalt", 0, Filming(2, 160, 96)), strict=True
    ):
        assert picture.shape == (96, 160, 3)
        assert lumps.any()
        assert np.array_equal(written[name].instances, lumps)


def test_fines_are_heaped_in_the_colour_of_the_rock_and_are_no_lumps():
    picture, lumps = next(belt_photos("ore", 0, Filming(1, 256, 256)))
    is_brown = picture[..., 0] > picture[..., 1]
    assert is_brown[lumps > 0].mean() > 0.95
    assert is_brown[lumps == 0].sum() > 2000


def test_a_photo_that_is_too_small_is_refused(tmp_path):
    with pytest.raises(SystemExit):
        main([str(tmp_path), "--width", "10"])
