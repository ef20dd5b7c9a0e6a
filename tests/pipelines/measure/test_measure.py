import csv
import json
from functools import partial

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

from pipelines.core.errors import InputError
from pipelines.files.photos import open_photo, turn_back
from pipelines.measure import finding
from pipelines.measure.markers import find_markers
from pipelines.measure.markup import Markup, read_markup
from pipelines.measure.optics import optics_from
from pipelines.measure.proposals import Proposal, corners_of, propose
from pipelines.measure.spec import MEASURE
from pipelines.measure.upright import Upright
from tests.facades import facade, read
from tests.pipelines.measure.measuring import judged, measure


@pytest.mark.parametrize(
    ("kind", "spec"),
    [
        ("two-walls", "length"),
        ("distorted", "length"),
        ("cropped", "length"),
        ("adjoining", "rectangle"),
        ("blank", "marker"),
        ("blank", "parallels"),
    ],
)
def test_lengths_are_true_and_within_their_intervals(tmp_path, kind, spec):
    case = facade(kind, 2 if kind == "cropped" else 0)  # That one shows a corner.
    result = measure(tmp_path, case / "photo.jpg", read(case, spec))
    lengths = judged(result, case)
    assert lengths.median_error < 0.025
    assert lengths.intervals_hold > 0.9
    assert result["camera"]["cropped"] == (kind == "cropped")
    assert len(result["rectified"]) == (3 if kind == "adjoining" else 1)


def test_a_real_facade_meets_the_targets(tmp_path, public_data):
    case = public_data / "measure" / "church-b"
    result = measure(tmp_path, case / "photo.jpg", read(case, "rectangle"))
    lengths = judged(result, case)
    assert lengths.median_error < 0.004
    assert lengths.half_width < 0.012
    assert (result["plane_source"], result["warnings"]) == ("lines", [])


def test_a_wall_without_lines_asks_for_parallels(tmp_path):
    with pytest.raises(InputError, match="two pairs of parallel lines"):
        measure(tmp_path, facade("blank") / "photo.jpg", read(facade("blank"), "length"))


def test_the_rectified_picture_is_to_scale_and_not_mirrored(tmp_path):
    case = facade("blank")
    wall = measure(tmp_path, case / "photo.jpg", read(case, "parallels"))["rectified"]["wall"]
    [marker] = find_markers(Upright.read(open_photo(tmp_path / "out" / wall["file"], "")))
    sides = np.linalg.norm(marker.corners - np.roll(marker.corners, 1, axis=0), axis=1)
    assert sides * wall["pixel_size"] == pytest.approx([0.6] * 4, rel=0.03)
    assert marker.corners.sum(axis=1).argmin() == 0


def test_a_sideways_file_is_measured_as_it_is_shown_with_its_exif_focal_length(tmp_path):
    case, exif = facade("two-walls"), Image.Exif()
    spec = read(case, "length")
    exif[ExifTags.Base.Orientation] = 6
    equivalent = round(spec.pop("focal_px") * 36 / 900)
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = equivalent
    stored = turn_back(np.asarray(Image.open(case / "photo.jpg")), 6)
    Image.fromarray(stored).save(tmp_path / "photo.jpg", exif=exif, quality=95)
    result = measure(tmp_path, tmp_path / "photo.jpg", spec)
    assert result["camera"]["focal_source"] == "exif"
    assert judged(result, case).median_error < 0.02
    assert Image.open(tmp_path / "out" / "measured.png").size == (1200, 800)


def test_a_focal_length_that_resizing_has_made_wrong_is_set_aside(tmp_path):
    case, exif = facade("two-walls"), Image.Exif()
    spec = read(case, "length")
    tags = {ExifTags.Base.FocalLength: 4 * spec.pop("focal_px") / 100}
    exif.get_ifd(ExifTags.IFD.Exif).update(tags | {ExifTags.Base.FocalPlaneXResolution: 2540})
    Image.open(case / "photo.jpg").save(tmp_path / "photo.jpg", exif=exif, quality=95)
    result = measure(tmp_path, tmp_path / "photo.jpg", spec)
    assert result["camera"]["focal_source"] == "vanishing points"
    assert judged(result, case).median_error < 0.02


def test_exif_tells_the_focal_length_from_the_sensor_and_betrays_a_crop():
    tag = ExifTags.Base
    tags = {tag.FocalLength: 24, tag.FocalPlaneXResolution: 2540}
    tags |= {tag.ExifImageWidth: 3600, tag.ExifImageHeight: 2400}
    halved, cut = (optics_from(*size, Markup(), tags) for size in ((1800, 1200), (1600, 1200)))
    assert halved.focal == pytest.approx(1200)
    assert halved.crop_chance < 0.1 < 0.5 < cut.crop_chance


def test_units_text_and_names_reach_the_table_unharmed(tmp_path):
    case = facade("two-walls")
    spec = read(case, "rectangle") | {"unit": "cm"}
    spec["reference"] |= {"width": "1,5 m", "height": "200"}
    spec["areas"] = [{"name": "=窗", "points": spec["reference"]["points"]}]
    assert measure(tmp_path, case / "photo.jpg", spec)["areas"]["=窗"]["value"] == pytest.approx(
        30_000, rel=0.03
    )
    *_, row = csv.DictReader((tmp_path / "out" / "lengths.csv").read_text("utf-8-sig").splitlines())
    assert (row["name"], row["unit"]) == ("'=窗", "cm²")


LENGTH = {"points": [[10, 10], [90, 10]], "length": 1}
SEGMENT = {"name": "a", "points": [[10, 10], [20, 20]]}
BOW = {"points": [[0, 0], [9, 0], [0, 9], [9, 9]], "width": 1, "height": 1}


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ([], "not a JSON object"),
        ({"segments": [SEGMENT]}, "Nothing gives the photo its scale"),
        ({"reference": LENGTH | {"length": 0}}, "references.0.length"),
        ({"reference": LENGTH | {"length": "tall"}}, "“tall” is not a length"),
        ({"reference": LENGTH | {"points": [[5, 5], [5, 5]]}}, "too close together"),
        ({"reference": LENGTH | {"points": [[5, 5], [5, 800]]}}, "outside the photo"),
        ({"reference": BOW}, "in order around it"),
        ({"reference": LENGTH, "unit": "yd"}, "unit"),
        ({"reference": LENGTH, "segments": [SEGMENT] * 2}, "“a” is used twice"),
        ({"reference": LENGTH | {"plane": "roof"}}, "no plane “roof”"),
        ({"reference": {"marker": 0.2}}, "No marker was found"),
        ({"reference": {"find": "brick", "length": 0.2}}, "needs a trained model"),
    ],
)
def test_a_faulty_spec_is_named_with_its_fault(tmp_path, spec, cause):
    with pytest.raises(InputError, match=f"spec.json: .*{cause}"):
        measure(tmp_path, facade("two-walls") / "photo.jpg", spec)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_spec_reads_alike_as_notepad_saves_it(tmp_path, encoding):
    (tmp_path / "spec.json").write_text(json.dumps({"reference": LENGTH}), encoding)
    assert read_markup(tmp_path / "spec.json").references[0].length == 1


def test_a_coarse_mask_is_snapped_to_the_corners_of_its_object():
    true = np.array([[203, 150], [520, 180], [510, 290], [196, 250]])
    picture = cv2.fillConvexPoly(np.full((400, 800, 3), 200, np.uint8), true, (90, 40, 30))
    mask = cv2.fillConvexPoly(np.zeros((200, 400), np.uint8), true // 2 + [2, -1], 1)
    corners = corners_of(mask, Upright(picture, 800, 400))
    assert np.linalg.norm(corners[:, None] - true - 0.5, axis=2).min(axis=1).max() < 1.2
    assert np.linalg.norm(np.subtract(*Proposal("", 1, corners).ends)) == pytest.approx(317, abs=2)


def test_whatever_an_untrained_finder_sees_becomes_corners_in_the_photo(monkeypatch):
    import torch

    from pipelines.networks.mask_rcnn.recipe import InstanceFinder

    torch.manual_seed(0)
    tiny = {"picture_size": 64, "head_width": 8, "regions": 8}
    finder = InstanceFinder(MEASURE.trainer().parse_settings(tiny, small=True), ["none", "brick"])
    finder.network.eval().requires_grad_(False)
    finder.detect = partial(finder.detect, least_score=0)
    monkeypatch.setattr("pipelines.networks.training.saving.load_model", lambda *_: finder)
    found = propose(Upright.read(open_photo(facade("blank") / "photo.jpg", "")), None)
    assert {proposal.name for proposal in found} == {"brick"}
    assert all(((p.corners >= 0) & (p.corners <= (900, 600))).all() for p in found)


def test_a_found_rectangle_has_its_longer_size_along_its_longer_side(monkeypatch):
    corners = np.array([[0, 0], [60, 0], [60, 20], [0, 20]])
    monkeypatch.setattr(finding, "propose", lambda *_: [Proposal("Brick", 0.9, corners)])
    markup = Markup.parse({"reference": {"find": "brick", "width": 0.065, "height": 0.215}})
    [brick] = finding.place_references(markup, None, "model", finding.Progress()).references
    assert np.linalg.norm(np.subtract(*brick.points[:2])) == 20
