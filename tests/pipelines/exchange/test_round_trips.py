import json
from dataclasses import replace

import laspy
import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_array_equal
from PIL import Image, ImageOps
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from pipelines.exchange.formats import coco_rle, models
from pipelines.exchange.formats.polygons import fill, joined, outlines
from pipelines.exchange.label_set import LabelSet
from pipelines.exchange.reading import read_labels
from pipelines.exchange.regions import Region, paint
from pipelines.exchange.writing import write_labels
from pipelines.files.geometry import Geometry
from pipelines.files.geometry_io import read_geometry
from pipelines.files.labels import Labels
from tests.pipelines.exchange.drawings import CLASSES, label_set, masks, only, photo_in, scene

# It comes from within pycocotools.
pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation")

EXACT = ["facetry", "indexed", "coloured", "coco", "coco-polygons"]
SURFACE = Labels(np.array([0, 3, 255, 1], np.uint8), np.array([0, 7, 0, 9], np.uint16))
CORNERS = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1.0]])
TETRAHEDRON = Geometry(CORNERS, np.array([[0, 1, 2], [0, 1, 3], [0, 2, 3], [1, 2, 3]], np.int32))


def assert_same(back, given):
    assert_array_equal(back.classes, given.classes, strict=True)
    assert_array_equal(back.instances, given.instances, strict=True)


@pytest.mark.parametrize("format", EXACT)
def test_everything_comes_back_in_every_exif_orientation(tmp_path, format):
    photos = [photo_in(tmp_path / "photos", f"pass {o % 2}/{o // 2}.jpg", o) for o in range(1, 9)]
    write_labels(tmp_path / "out", label_set(photos, surface=SURFACE), format)

    back = read_labels(tmp_path / "out", photos)

    assert (back.classes, back.unmatched, back.warnings) == (CLASSES, [], [])
    assert_same(back.surface, SURFACE)
    for photo in photos:
        assert_same(back.photos[photo.name], scene())


@pytest.mark.parametrize("format", EXACT)
def test_labels_come_back_without_their_photos(tmp_path, format):
    write_labels(tmp_path, label_set(), format)
    assert_same(only(read_labels(tmp_path)), scene())


@pytest.mark.parametrize("format", [*EXACT, "yolo"])
def test_a_class_keeps_its_name_where_values_are_skipped(tmp_path, format):
    photos, classes = [photo_in(tmp_path / "photos")], np.full((30, 40), 3, np.uint8)
    given = LabelSet(("background", "body", "", "panel"), {"a.jpg": Labels(classes)}, SURFACE)
    write_labels(tmp_path / "out", given, format)

    back = read_labels(tmp_path / "out", photos)

    assert back.classes[only(back).classes[0, 0]] == "panel"
    assert back.classes[back.surface.classes[1]] == "panel"


@pytest.mark.parametrize("format", ["facetry", "indexed"])
def test_a_whole_set_may_lie_in_a_folder_called_masks(tmp_path, format):
    write_labels(tmp_path / "masks", label_set(surface=SURFACE), format)
    back = read_labels(tmp_path / "masks")
    assert_same(only(back), scene())
    assert_same(back.surface, SURFACE)


def test_yolo_keeps_shapes_and_objects_but_not_doubt(tmp_path):
    photos = [photo_in(tmp_path / "images", orientation=6)]
    write_labels(tmp_path, label_set(photos), "yolo")

    back, given = read_labels(tmp_path), scene()

    assert back.classes == CLASSES
    assert_array_equal(back.photos["a.jpg"].classes, given.classes % 255)
    pairs = np.unique([given.instances.ravel(), only(back).instances.ravel()], axis=1)
    assert len(pairs.T) == 7  # Five objects, the background, and the strip that was no object.


def test_binary_masks_join_the_classes(tmp_path):
    write_labels(tmp_path, label_set(surface=SURFACE), "binary")

    back = read_labels(tmp_path)

    assert back.classes == ("background", "object")
    assert_array_equal(only(back).classes, scene().classes % 255 > 0)
    assert back.surface.classes.tolist() == [0, 1, 255, 1]


def test_a_set_of_nothing_but_doubt_is_not_taken_for_an_object(tmp_path):
    doubt = Labels(np.eye(4, dtype=np.uint8) * 255)
    write_labels(tmp_path, LabelSet(("background", "object"), {"a.jpg": doubt}), "indexed")
    assert_array_equal(only(read_labels(tmp_path)).classes, doubt.classes)


def test_classes_of_one_colour_stay_apart(tmp_path):
    write_labels(
        tmp_path, label_set(colours={1: "#000000", 2: "#ff0000", 3: "#ff0000"}), "coloured"
    )
    assert_same(only(read_labels(tmp_path)), scene())


def test_photos_that_share_a_stem_keep_their_own_labels(tmp_path):
    photos = [photo_in(tmp_path / "photos", name) for name in ("a.jpg", "a.png")]
    write_labels(tmp_path / "out", replace(label_set(photos[:1]), pictures=photos), "indexed")
    assert list(read_labels(tmp_path / "out", photos).photos) == ["a.jpg"]


@pytest.mark.parametrize("format", ["coco", "coco-polygons"])
@pytest.mark.parametrize("orientation", [1, 3, 6, 7])
def test_pycocotools_sees_the_same_objects_on_the_upright_photo(tmp_path, format, orientation):
    photo = photo_in(tmp_path / "photos", orientation=orientation)
    write_labels(tmp_path / "out", label_set([photo]), format)
    given = scene()

    coco = COCO(tmp_path / "out" / "annotations.json")

    assert len(coco.anns) == 7
    for annotation in coco.anns.values():
        is_own = (given.classes == annotation["category_id"]) & (
            given.instances == annotation["instance"]
        )
        stored = Image.fromarray(is_own)
        stored.getexif()[0x0112] = orientation
        assert_array_equal(coco.annToMask(annotation), ImageOps.exif_transpose(stored))
        assert annotation["area"] == coco_mask.area(coco.annToRLE(annotation))
        assert annotation["bbox"] == coco_mask.toBbox(coco.annToRLE(annotation)).tolist()
    assert_same(only(read_labels(tmp_path / "out" / "annotations.json")), given)


def test_pycocotools_scores_an_export_as_perfect_against_itself(tmp_path):
    for format in ("coco", "coco-polygons"):
        write_labels(tmp_path / format, label_set(), format)
    truth = COCO(tmp_path / "coco-polygons" / "annotations.json")
    found = json.loads((tmp_path / "coco" / "annotations.json").read_text())["annotations"]

    scoring = COCOeval(truth, truth.loadRes([each | {"score": 1} for each in found]), "segm")
    for step in (scoring.evaluate, scoring.accumulate, scoring.summarize):
        step()

    assert scoring.stats[0] == pytest.approx(1)


@given(masks)
def test_runs_agree_with_pycocotools(mask):
    size, theirs = mask.shape[::-1], coco_mask.encode(np.asfortranarray(mask, np.uint8))

    ours = coco_rle.encode(Region(mask).cropped(), size)

    assert ours["counts"].encode() == theirs["counts"]
    assert_array_equal(paint(size, [replace(coco_rle.decode(ours, size), value=1)]).classes, mask)


@given(masks.filter(np.any))
def test_outlines_fill_to_the_same_pixels_apart_or_joined(mask):
    size, pieces = mask.shape[::-1], outlines(Region(mask).cropped())
    for polygons in (pieces, [joined(pieces)]):
        assert_array_equal(paint(size, [replace(fill(polygons, size), value=1)]).classes, mask)


def test_public_polygons_fill_as_pycocotools_fills_them(public_data):
    path = public_data / "fragments" / "gravel" / "test" / "annotations.json"
    coco, labels = COCO(path), read_labels(path)
    for image in coco.imgs.values():
        union = coco_mask.merge([coco.annToRLE(each) for each in coco.imgToAnns[image["id"]]])
        ours = labels.photos[image["file_name"]]
        assert_array_equal(ours.classes > 0, coco_mask.decode(union))
        assert ours.instances.max() == len(coco.imgToAnns[image["id"]])


@pytest.mark.parametrize("suffix", [".ply", ".las", ".laz"])
@pytest.mark.parametrize("geometry", [TETRAHEDRON, Geometry(CORNERS)], ids=["mesh", "cloud"])
def test_a_model_carries_its_labels_and_classes(tmp_path, suffix, geometry):
    given = LabelSet(CLASSES, surface=SURFACE, colours={3: "#102030"})
    models.write(path := tmp_path / f"model{suffix}", geometry, given, paint=True)

    back = read_labels(path)

    assert (back.classes, back.colours[3]) == (CLASSES, "#102030")
    assert_same(back.surface, SURFACE)
    centres = read_geometry(path).element_centres()
    np.testing.assert_allclose(centres, geometry.element_centres(), atol=1e-6)


def test_labelling_a_labelled_cloud_again_replaces_its_labels(tmp_path):
    models.write(tmp_path / "1.las", Geometry(CORNERS), LabelSet(CLASSES, surface=SURFACE))
    again = LabelSet(("background", "rock"), surface=Labels(np.ones(4, np.uint8)))

    models.write(tmp_path / "2.las", read_geometry(tmp_path / "1.las"), again)

    assert laspy.read(tmp_path / "2.las").label.tolist() == [1, 1, 1, 1]
    back = read_labels(tmp_path / "2.las")
    assert (back.classes, back.surface.instances) == (again.classes, None)
