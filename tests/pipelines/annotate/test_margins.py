import numpy as np
from PIL import Image

from pipelines.annotate.margins import find_margin
from pipelines.files.photos import open_photo


def margin_of(folder, exposed):
    for number in range(4):
        picture = exposed * np.uint8(120)
        picture[10 + 20 * number : 20 + 20 * number, :40] = 0  # A shadow that moves.
        Image.fromarray(picture).save(folder / f"{number}.png")
    return find_margin([open_photo(path, path.name) for path in folder.iterdir()])


def test_a_thin_black_rim_in_every_photo_is_a_margin_and_a_shadow_is_not(tmp_path):
    exposed = np.pad(np.ones((96, 140), bool), ((2, 2), (5, 5)))
    assert np.array_equal(margin_of(tmp_path, exposed), ~exposed)


def test_a_black_backdrop_is_no_margin(tmp_path):
    assert margin_of(tmp_path, np.pad(np.ones((40, 40), bool), 30)) is None
