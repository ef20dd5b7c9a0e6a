import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image, ImageDraw

from pipelines.core.errors import InputError
from pipelines.exchange.classes import voc_colour
from pipelines.exchange.label_set import LabelSet, pair_photos
from pipelines.exchange.reading import read_labels
from pipelines.files.photos import turn_upright
from tests.pipelines.exchange.drawings import only, photo_in, save, scene

VALUES = scene().classes
SHAPE = VALUES % 255 > 0
VOC = np.array([list(voc_colour(value).to_bytes(3)) for value in range(256)], np.uint8)


def soft_disc():
    large = Image.new("L", (800, 600))
    ImageDraw.Draw(large).ellipse((200, 100, 600, 500), 255)
    return np.asarray(large.reduce(4))


@pytest.mark.parametrize(
    ("pixels", "palette"),
    [
        (SHAPE * 255, None),
        (SHAPE, None),
        (SHAPE[..., None] * [255, 255, 255], None),
        (SHAPE[..., None] * [250, 50, 83], None),
        (SHAPE[..., None] * [0, 0, 0, 255], None),
        (np.dstack([np.random.default_rng(0).integers(0, 256, (30, 40, 3)), SHAPE * 255]), None),
        (~SHAPE, [255, 255, 255, 0, 0, 0]),
        (~SHAPE, [255, 0, 0, 0, 0, 0]),
    ],
    ids=["grey", "0 and 1", "white", "pink", "layer", "cut-out", "palette", "red palette"],
)
def test_one_object_reads_alike_however_it_was_saved(tmp_path, pixels, palette):
    save(tmp_path / "a.png", pixels, palette)
    labels = read_labels(tmp_path)
    assert labels.classes == ("background", "object")
    assert_array_equal(only(labels).classes, SHAPE)


@pytest.mark.parametrize("name", ["a.png", "a_mask.jpg"])
def test_a_soft_rim_is_cut_at_half(tmp_path, name):
    save(tmp_path / name, soft_disc())
    assert np.mean(only(read_labels(tmp_path)).classes != (soft_disc() > 127)) < 0.002


@pytest.mark.parametrize("listing", ["", "background\nobject\n", "background\nbody\npanel\n"])
def test_255_is_unsure_in_all_of_a_set_where_any_mask_holds_a_class(tmp_path, listing):
    save(tmp_path / "a.png", SHAPE * 255)
    save(tmp_path / "z.png", SHAPE)
    if listing:
        (tmp_path / "classes.txt").write_text(listing)

    labels = read_labels(tmp_path)

    assert_array_equal(labels.photos["a.png"].classes, SHAPE * 255)
    assert "a.png holds only 0 and 255" in labels.warnings[0]


@pytest.mark.parametrize(
    "listing",
    [
        b"background\nbody\npanel\nantenna\n",
        b"\xef\xbb\xbfbackground \r\n body\r\npanel\r\nantenna\r\n\r\n",
        b"body\npanel\nantenna",
        b"__ignore__\n_background_\nbody\npanel\nantenna\n",
    ],
)
def test_a_class_list_reads_alike_however_it_was_typed(tmp_path, listing):
    save(tmp_path / "masks" / "a.png", VALUES)
    (tmp_path / "classes.txt").write_bytes(listing)
    for path in (tmp_path, tmp_path / "masks", tmp_path / "masks" / "a.png"):
        labels = read_labels(path)
        assert labels.classes[1:] == ("body", "panel", "antenna")
        assert_array_equal(only(labels).classes, VALUES)


def test_cvat_colours_go_by_its_label_map_in_any_order(tmp_path):
    colours = np.zeros((256, 3), np.uint8)
    colours[1:4] = [[250, 50, 83], [128, 128, 128], [51, 221, 255]]
    (tmp_path / "labelmap.txt").write_text(
        "# label:color_rgb:parts:actions\nantenna:51,221,255::\nbackground:0,0,0::\n"
        "body:250,50,83::\npanel:128,128,128::\n"
    )
    save(tmp_path / "SegmentationClass" / "a.png", colours[VALUES])
    save(tmp_path / "SegmentationObject" / "a.png", VOC[scene().instances.clip(max=5)])

    labels = read_labels(tmp_path).with_classes(["background", "Body", "panel"])

    assert labels.classes == ("background", "Body", "panel", "antenna")
    assert labels.colours[3] == "#33ddff"
    assert_array_equal(only(labels).classes, VALUES % 255)
    assert_array_equal(only(labels).instances, scene().instances.clip(max=5))


@pytest.mark.parametrize("as_palette", [True, False])
def test_voc_colours_need_no_list_and_void_is_unsure(tmp_path, as_palette):
    picture = (VALUES, VOC.tobytes()) if as_palette else (VOC[VALUES],)
    save(tmp_path / "SegmentationClass" / "a.png", *picture)
    photo_in(tmp_path / "JPEGImages")

    labels = read_labels(tmp_path)

    assert labels.classes == ("background", "class 1", "class 2", "class 3")
    assert_array_equal(labels.photos["a.jpg"].classes, VALUES)


def test_colours_without_a_list_are_named_after_themselves(tmp_path):
    save(tmp_path / "a.png", np.array([[0, 0, 0], [1, 2, 3], [200, 0, 9]])[VALUES % 3])
    assert read_labels(tmp_path).classes == ("background", "#010203", "#c80009")


def test_a_sideways_photo_shows_that_an_upside_down_one_was_drawn_upright_too(tmp_path):
    photos = [photo_in(tmp_path, f"{o}.jpg", o) for o in (3, 6)]
    for photo in photos:
        save(tmp_path / f"{photo.orientation}.png", turn_upright(VALUES, photo.orientation))

    assert_array_equal(read_labels(tmp_path, photos).photos["3.jpg"].classes, VALUES)
    alone, told = (read_labels(tmp_path, photos[:1], frame=frame) for frame in (None, "upright"))
    assert_array_equal(only(alone).classes, VALUES[::-1, ::-1])
    assert_array_equal(only(told).classes, VALUES)


def test_masks_take_their_photos_names_and_sizes(tmp_path):
    photos = [photo_in(tmp_path / "photos", name, size=(80, 60)) for name in ("A.JPG", "b.jpg")]
    for name in ("a_mask.png", "c.png"):
        save(tmp_path / "masks" / name, VALUES)

    labels = read_labels(tmp_path, photos)

    assert labels.unmatched == ["c.png"]
    assert_array_equal(labels.photos["A.JPG"].classes, VALUES.repeat(2, 0).repeat(2, 1))


def test_two_sets_pair_by_name():
    first = LabelSet((), dict.fromkeys(["x/1.png", "y/1.png", "2.png", "3.png"]))
    second = LabelSet((), dict.fromkeys(["y/1.jpg", "x/1.jpg", "2_jpg.rf.0a1b.jpg"]))
    assert pair_photos(first, second) == [
        ("x/1.png", "x/1.jpg"),
        ("y/1.png", "y/1.jpg"),
        ("2.png", "2_jpg.rf.0a1b.jpg"),
    ]


@pytest.mark.parametrize(
    ("pixels", "listing", "cause"),
    [
        (VALUES, "background\nbody\n", "a.png: This holds the value 3"),
        (VOC[VALUES], "background:0,0,0::\nbody:128,0,0::\n", "a.png: This holds the colour"),
        (VOC[VALUES] // 3, "background\nbody\npanel\n", "which colour is which class"),
        (VALUES[:, :30], "", "a.png: These labels are 30 x 30 pixels, and a.jpg is 40 x 30"),
        (np.random.default_rng(0).integers(0, 256, (30, 40)), "", "looks like a photo"),
        (np.random.default_rng(0).integers(0, 256, (30, 40, 3)), "", "without the photos"),
    ],
)
def test_masks_that_cannot_be_understood_are_refused_by_name(tmp_path, pixels, listing, cause):
    save(tmp_path / "masks" / "a.png", pixels)
    if listing:
        (tmp_path / "classes.txt").write_text(listing)
    with pytest.raises(InputError, match=cause):
        only(read_labels(tmp_path, [photo_in(tmp_path / "photos")]))


def test_public_truth_folders_read_as_described(public_data):
    capture = read_labels(public_data / "captures" / "real" / "bronze-axe" / "truth")
    parts = read_labels(public_data / "parts" / "earth-observer" / "truth")

    assert (capture.format, len(capture.photos), parts.format) == ("binary", 48, "indexed")
    assert np.unique(capture.photos["IMG_8839.png"].classes).tolist() == [0, 1]
    assert np.unique(capture.surface.classes).tolist() == [0, 1, 255]
    assert parts.classes == ("background", "body", "panel", "antenna", "nozzle")
