import csv
import json

import numpy as np
import openpyxl
import pytest
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.mask import area

from pipelines.fragments.records import PHOTO_LIST
from pipelines.fragments.trend import trend_of
from tests.belts import DISCS, belt, jpeg, write_video
from webapp.cli import main


@pytest.fixture
def photos(tmp_path):
    (folder := tmp_path / "shift" / "images").mkdir(parents=True)
    (folder / "=late.jpg").write_bytes(jpeg(belt(DISCS[:3]), "2026:03:01 10:30:00"))
    sideways = np.rot90(belt())
    (folder / "early.jpg").write_bytes(jpeg(sideways, "2026:03:01 10:00:00", orientation=6))
    return folder.parent


@pytest.fixture
def size(tmp_path):
    def size(source, *options, status=0):
        out = tmp_path / "out"
        command = ["fragments", source, "--out", out, "--overwrite", "--method", "otsu", *options]
        assert main(list(map(str, command))) == status
        return out

    return size


def rows(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def listed(out):
    return PHOTO_LIST.validate_json((out / "photos.json").read_bytes())


def test_outlines_and_sizes_agree_with_the_upright_photos_and_with_each_other(photos, size):
    out = size(photos, "--mm-per-px", 2, "--oversize", 150, "--report")
    coco, lumps = COCO(out / "instances.json"), rows(out / "fragments.csv")
    assert [(i["file_name"], i["width"], i["height"]) for i in coco.imgs.values()] == [
        ("=late.jpg", 320, 200),
        ("early.jpg", 320, 200),
    ]
    assert len(lumps) == len(coco.anns) == 9
    for lump in lumps:
        assert float(lump["area_mm2"]) == 4 * area(coco.anns[int(lump["id"])]["segmentation"])
    whole = [row for row in lumps if (row["photo"], row["cut"]) == ("early.jpg", "0")]
    diameters = sorted(float(row["equivalent_diameter_mm"]) for row in whole)
    assert diameters == pytest.approx(sorted(4 * disc[2] for disc in DISCS[:-1]), abs=4)
    [flagged] = [row for row in lumps if row["oversize"] == "1"]
    assert (flagged["cut"], flagged["grade"], flagged["stands_for"]) == ("1", "5", "0")
    assert lumps[0]["photo"] == "'=late.jpg"
    curve = [list(map(float, row.values())) for row in rows(out / "passing.csv")]
    assert (curve[0], curve[-1]) == ([45, 0], [125, 100])
    assert json.loads((out / "result.json").read_text())["mm_per_px"] == 2
    assert {path.name for path in (out / "overlays").iterdir()} == {"=late.jpg", "early.jpg"}
    trend = trend_of(listed(out))
    assert trend.span[1] - trend.span[0] == 1800
    assert "01 Mar 2026" in (out / "trend.svg").read_text()
    oversize = list(openpyxl.load_workbook(out / "report.xlsx")["Oversize"].values)
    assert oversize[1][:2] == ("early.jpg", pytest.approx(float(flagged["length_mm"]), abs=0.01))


def test_without_a_scale_everything_says_pixels_and_nothing_is_flagged(photos, size):
    out = size(photos)
    for name in ("fragments.csv", "photos.csv", "passing.csv", "passing.svg", "trend.svg"):
        text = (out / name).read_text()
        assert "px" in text
        assert "mm" not in text.replace("ammler", "")
    sizes = json.loads((out / "result.json").read_text())["sizes"]
    assert (sizes["unit"], sizes["oversize"], sizes["oversize_limit"]) == ("px", 0, None)


def test_given_outlines_are_sized_anew_and_the_other_photos_are_searched(photos, size, tmp_path):
    earlier = json.loads((size(photos) / "instances.json").read_text())
    del earlier["images"][0]
    earlier["annotations"] = [a for a in earlier["annotations"] if a["image_id"] == 2][:2]
    (labels := tmp_path / "corrected.json").write_text(json.dumps(earlier))
    out = size(photos, "--labels", labels, "--mm-per-px", 2)
    assert [photo.sizes.lumps for photo in listed(out)] == [3, 2]
    areas = [float(row["area_mm2"]) for row in rows(out / "fragments.csv")[3:]]
    assert areas == [4 * annotation["area"] for annotation in earlier["annotations"]]


def test_an_empty_belt_is_a_result_and_not_a_fault(tmp_path, size):
    (tmp_path / "empty.jpg").write_bytes(jpeg(belt([])))
    result = json.loads((size(tmp_path / "empty.jpg", "--report") / "result.json").read_text())
    assert result["warnings"] == ["No lump was found."]
    assert (result["sizes"]["d50"], result["sizes"]["unresolved_share"]) == (None, 1)


@pytest.mark.parametrize(("name", "codec"), [("belt.mp4", "mp4v"), ("带.avi", "MJPG")])
def test_a_video_is_sampled_at_the_chosen_rate(tmp_path, size, name, codec):
    out = size(write_video(tmp_path / name, codec=codec), "--rate", 2)
    frames = listed(out)
    assert [frame.seconds for frame in frames] == [0, 0.5, 1, 1.5, 2, 2.5]
    assert [frame.sizes.d50.value for frame in frames] == pytest.approx(range(40, 100, 10), abs=2)
    assert (out / "frames" / frames[1].photo).name == f"{name}_00000.500s.jpg"
    assert trend_of(frames).title == "Seconds into the video"


def test_a_broken_video_is_refused_and_a_shortened_one_is_pointed_out(tmp_path, size, capsys):
    (tmp_path / "notes.mp4").write_text("Not a video")
    size(tmp_path / "notes.mp4", status=2)
    assert "notes.mp4: This is not a video" in capsys.readouterr().err
    video = write_video(tmp_path / "belt.avi", codec="MJPG")
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    size(video)
    assert "belt.avi breaks off" in capsys.readouterr().err


def test_a_phones_clip_and_bad_files_do_not_spoil_the_photos(photos, size):
    write_video(photos / "images" / "early.mov", 1)
    (photos / "notes.mp4").write_text("Not a video")
    Image.fromarray(belt()).save(cut := photos / "images" / "cut.bmp")
    cut.write_bytes(cut.read_bytes()[:999])
    result = json.loads((size(photos) / "result.json").read_text())
    assert (result["photos"], len(result["warnings"])) == (2, 3)


def test_a_photo_that_the_scale_does_not_fit_is_named(photos, size, capsys):
    size(photos, "--mm-per-px", 1, "--photo-size", 100, 100, status=2)
    assert "early.jpg: This photo is 320 x 200" in capsys.readouterr().err
