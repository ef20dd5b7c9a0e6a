import json
from contextlib import suppress
from itertools import groupby

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from pipelines.core.errors import InputError
from pipelines.exchange.reading import read_labels
from pipelines.exchange.writing import write_labels
from pipelines.files.geometry import Geometry
from pipelines.files.labels import Labels
from pipelines.files.photos import turn_back
from tests.pipelines.exchange.drawings import label_set, only, photo_in, save
from tests.pipelines.files.damage import damaged
from webapp.cli import main

# The top left quarter of a 40 x 30 photo.
QUARTER = np.pad(np.ones((15, 20), np.uint8), ((0, 15), (0, 20)))
OUTLINE = [0, 0, 20, 0, 20, 15, 0, 15]


def coco_file(folder, annotations, name="a.jpg", **fields):
    content = {
        "images": [{"id": 7, "file_name": name, "width": 40, "height": 30}],
        "categories": [{"id": 1, "name": "stone"}],
        "annotations": [{"image_id": 7, "category_id": 1} | each for each in annotations],
    }
    (path := folder / "result.json").write_text(json.dumps(content | fields), "utf-8-sig")
    return path


def brush(mask):
    """As Label Studio packs a canvas: the first pixel byte by byte, and then runs."""
    canvas = (mask[..., None] * [9, 9, 9, 153]).ravel().tolist()
    bits = f"{len(canvas):032b}{7:05b}{2:04b}{3:04b}{7:04b}{15:04b}"
    bits += f"000{3:03b}" + "".join(f"{byte:08b}" for byte in canvas[:4])
    bits += "".join(f"111{len([*run]) - 1:016b}{byte:08b}" for byte, run in groupby(canvas[4:]))
    return np.packbits(np.array([*bits], int)).tolist()


def test_cvat_brushes_are_objects_though_it_calls_them_crowds(tmp_path):
    runs = {"size": [30, 40], "counts": [0, *[15, 15] * 19, 15, 615]}
    inner = {"segmentation": [[2, 2, 4, 2, 4, 4, 2, 4]]}
    box = {"segmentation": [], "bbox": [0, 0, 5, 5]}

    labels = read_labels(coco_file(tmp_path, [inner, {"segmentation": runs, "iscrowd": 1}, box]))

    assert_array_equal(only(labels).classes, QUARTER)
    assert np.bincount(only(labels).instances.ravel()).tolist() == [900, 4, 296]
    assert labels.warnings == ["Objects without an outline were left out: 1."]


def test_roboflow_names_and_its_extra_category_are_seen_through(tmp_path):
    categories = [{"id": 0, "name": "ore"}, {"id": 1, "name": "stone", "supercategory": "ore"}]
    path = coco_file(
        tmp_path, [{"segmentation": [OUTLINE]}], "a_jpg.rf.1f2e.jpg", categories=categories
    )

    labels = read_labels(path, [photo_in(tmp_path)])

    assert labels.classes == ("background", "stone")
    assert_array_equal(labels.photos["a.jpg"].classes, QUARTER)


@pytest.mark.parametrize(
    ("contributor", "expected"),
    [("Label Studio", np.flipud(QUARTER)), ("COCO Annotator", QUARTER)],
)
def test_only_label_studio_states_the_stored_size_for_upright_outlines(
    tmp_path, contributor, expected
):
    info, name = {"contributor": contributor}, "images\\0a1b2c3d-a.jpg"
    path = coco_file(tmp_path, [{"segmentation": [OUTLINE]}], name, info=info)
    labels = read_labels(path, [photo_in(tmp_path, orientation=6)])
    assert_array_equal(only(labels).classes, expected)


def test_a_name_in_a_file_cannot_lead_a_conversion_out_of_its_folder(tmp_path):
    path = coco_file(tmp_path, [{"segmentation": [OUTLINE]}], "/../../a.jpg")
    write_labels(tmp_path / "out", read_labels(path), "indexed")
    written = {str(file.relative_to(tmp_path)) for file in tmp_path.rglob("*.png")}
    assert written == {"out/instances/a.png", "out/masks/a.png"}


def test_label_studio_json_gives_brushes_and_polygons_of_the_latest_annotation(tmp_path):
    size = {"original_width": 40, "original_height": 30}
    polygon = {"points": [[50, 50], [100, 50], [100, 100], [50, 100]], "polygonlabels": ["Panel"]}
    results = [{"format": "rle", "rle": brush(QUARTER), "brushlabels": ["Body"]}, polygon]
    annotations = [
        {"id": 2, "result": [size | {"value": value} for value in results]},
        {"id": 1, "result": [size | {"value": polygon}]},
        {"id": 3, "result": [], "was_cancelled": True},
    ]
    tasks = [
        {"annotations": annotations, "data": {"image": "/data/upload/1/0a1b2c3d-a%20b.jpg"}},
        {"annotations": [], "data": {"image": "/data/local-files/?d=c.jpg"}},
    ]
    (tmp_path / "project-1.json").write_text(json.dumps(tasks))

    labels = read_labels(tmp_path, [photo_in(tmp_path, "a b.jpg", orientation=3)])

    assert labels.classes == ("background", "Body", "Panel")
    assert_array_equal(only(labels).classes, turn_back(QUARTER + 2 * QUARTER[::-1, ::-1], 3))


def test_label_studio_pictures_ask_for_the_export_that_names_the_photos(tmp_path):
    save(tmp_path / "task-1-annotation-2-by-1-tag-Body-0.png", QUARTER * 255)
    with pytest.raises(InputError, match="Export the project as JSON"):
        read_labels(tmp_path)


@pytest.mark.parametrize(
    ("name", "listing"),
    [
        ("data.yaml", "train: x\nnames:\n  0: rock\n  1: stone\n"),
        ("data.yaml", "nc: 2\nnames: ['rock', 'stone']\n"),
        ("classes.txt", "rock\r\nstone\r\n"),
    ],
)
def test_yolo_counts_classes_from_zero(tmp_path, name, listing):
    photos = [photo_in(tmp_path / "images" / "train", name) for name in ("a.jpg", "b.jpg")]
    (folder := tmp_path / "labels" / "train").mkdir(parents=True)
    (folder / "a.txt").write_text("1 0 0 0.5 0 .5 0.5 0.0 5e-1 0.93\r\n\r\n")
    (folder / "b.txt").touch()
    (tmp_path / name).write_text(listing)

    for labels in (read_labels(tmp_path / "labels", photos), read_labels(tmp_path)):
        assert labels.classes == ("background", "rock", "stone")
        assert [each.classes.sum() for each in labels.photos.values()] == [2 * QUARTER.sum(), 0]


@pytest.mark.parametrize(
    ("elements", "rows", "expected"),
    [
        ("property float scalar_Label\n", "0 0 0 1\n1 0 0 2\n1 1 0 -1\n0 1 0 0", [1, 2, 255, 0]),
        (
            "property int label\nelement face 2\nproperty list uchar int vertex_indices\n",
            "0 0 0 1\n1 0 0 2\n1 1 0 2\n0 1 0 0\n3 0 1 2\n3 0 2 3",
            [2, 255],
        ),
        (
            "element face 1\nproperty list uchar int vertex_indices\nproperty uchar class\n",
            "0 0 0\n1 0 0\n1 1 0\n0 1 0\n4 0 1 2 3 2",
            [2, 2],
        ),
    ],
    ids=["CloudCompare", "on a mesh's vertices", "on a quad"],
)
def test_a_ply_property_gives_one_label_for_each_element(tmp_path, elements, rows, expected):
    axes = "".join(f"property float {axis}\n" for axis in "xyz")
    text = f"ply\nformat ascii 1.0\nelement vertex 4\n{axes}{elements}end_header\n{rows}\n"
    (tmp_path / "a.ply").write_text(text)
    assert read_labels(tmp_path / "a.ply").surface.classes.tolist() == expected


def test_an_array_saved_like_a_binary_mask_is_warned_of(tmp_path):
    np.save(tmp_path / "mine.npy", np.array([0, 255]))
    assert "255 means unsure" in read_labels(tmp_path / "mine.npy").warnings[0]


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (np.array([0.5, 1]), "whole numbers"),
        (np.array([0, 256]), "whole numbers"),
        (np.zeros((3, 3)), "shape"),
        (np.array([{}, {}]), "damaged"),
    ],
)
def test_an_array_that_is_no_labels_is_refused(tmp_path, array, cause):
    np.save(tmp_path / "mine.npy", array)
    with pytest.raises(InputError, match=f"mine.npy: .*{cause}"):
        read_labels(tmp_path / "mine.npy")


@pytest.mark.parametrize(
    ("annotation", "cause"),
    [
        ({"bbox": [0, 0, 5, 5]}, "boxes, not outlines"),
        ({"segmentation": [[0, 0, 1e9, 0, 5, 5]]}, "far outside"),
        ({"segmentation": {"size": [30, 40], "counts": [5, 10**12]}}, "does not cover"),
    ],
)
def test_a_coco_file_that_cannot_be_drawn_is_refused(tmp_path, annotation, cause):
    with pytest.raises(InputError, match=f"result.json: .*{cause}"):
        only(read_labels(coco_file(tmp_path, [annotation])))


@pytest.mark.parametrize("format", ["facetry", "coloured", "coco", "coco-polygons", "yolo", "ply"])
def test_damage_gives_labels_or_a_message(tmp_path, format):
    photos, out = [photo_in(tmp_path / "photos")], tmp_path / "out"
    given = label_set(photos, surface=Labels(np.arange(3, dtype=np.uint8)))
    write_labels(out, given, format, geometry=Geometry(np.eye(3)))
    for file in [file for file in out.rglob("*") if file.is_file()]:
        whole = file.read_bytes()
        for content in damaged(whole, 12):
            file.write_bytes(content)
            with suppress(InputError):
                labels = read_labels(out, photos)
                assert all(each.classes.shape == (30, 40) for each in labels.photos.values())
        file.write_bytes(whole)


def test_the_command_converts_and_keeps_out_of_a_used_folder(tmp_path, capsys):
    photos = [photo_in(tmp_path / "photos", f"{name}.jpg", 6) for name in "abc"]
    write_labels(tmp_path / "truth", label_set(photos), "indexed")
    command = f"convert {tmp_path}/truth --to coco --out {tmp_path}/out --capture {tmp_path}/photos"

    assert [main(command.split()) for _ in range(2)] == [0, 2]

    image = json.loads((tmp_path / "out" / "annotations.json").read_text())["images"][0]
    assert (image["file_name"], image["width"], image["height"]) == ("a.jpg", 30, 40)
    assert "not an empty folder" in capsys.readouterr().err
