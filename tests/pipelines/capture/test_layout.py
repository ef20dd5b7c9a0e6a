import pytest

from pipelines.capture.layout import is_litter, split_captures


def photos(*folders):
    return [f"{folder}/IMG_{number}.JPG".lstrip("/") for folder in folders for number in range(3)]


def under(folder, paths):
    return [f"{folder}/{path}" for path in paths]


COLMAP = [*photos("images", "masks"), "sparse/0/cameras.bin", "sparse/0/images.bin", "mesh.ply"]
FLAT = [*photos(""), "cameras.xml", "model.obj", "model.mtl", "model.jpg"]
LAYOUTS = {
    "colmap": COLMAP,
    "flat": FLAT,
    "photos alone": photos(""),
    "two passes alone": photos("top", "bottom"),
    "camera cards alone": photos("DCIM/100CANON", "DCIM/101CANON"),
    "photos and masks alone": photos("shoot", "shoot_masks"),
    "named photo folders": [*photos("monday", "tuesday"), "result/cameras.xml", "result/m.ply"],
    "dense workspaces": COLMAP + under("dense/0", COLMAP) + under("dense/1", COLMAP),
    "with truth": under("capture", COLMAP) + photos("truth/masks"),
    "masks beside the model": [*photos("shoot", "final/masks"), "final/cameras.xml", "final/m.ply"],
    "renders beside the model": [*photos("shoot", "web/renders"), "cameras.xml", "web/m.glb"],
    "an earlier result": [*photos("shoot", "result/masks"), "result/object.ply"],
    "textured ply": [*photos("shoot"), "web/m.ply", *(f"web/m{tile}.jpg" for tile in range(4))],
    "project among the photos": [*photos("shoot"), "shoot/a.psx", "web/cameras.xml", "web/m.ply"],
    "numbered raw and jpeg": photos("01 RAW files", "02 JPEG files"),
    "inside a tool's folder": under("Metashape", FLAT),
    "photos named like the model": ["a.ply", "a.xml", *(f"a_{n}.jpg" for n in range(20))],
    "two textured meshes": [
        *photos("photos"),
        "cameras.xml",
        *(f"{level}/m{end}" for level in ("fine", "coarse") for end in (".obj", ".mtl")),
        *(f"{level}/m{tile}.jpg" for level in ("fine", "coarse") for tile in range(4)),
    ],
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("wrapper", [".", "scans/vase"])
def test_one_capture_stays_one(layout, wrapper):
    paths = under(wrapper, [*LAYOUTS[layout], "README.txt"])
    assert split_captures([*paths, "__MACOSX/vase/._IMG_1.JPG"]) == {"": sorted(paths)}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_parent_folder_becomes_a_capture_for_each_object(layout):
    names = ["drop/room 1/vase", "drop/room 1/mask of gold", "drop/room 2/1897,0401.5", "drop/鼎"]
    expected = {name: under(name, LAYOUTS[layout]) for name in names}
    loose = ["drop/README.md", "drop/catalogue.csv", "drop/room 1/plan.png", "drop/notes/a.pdf"]
    found = split_captures([*loose, *(path for paths in expected.values() for path in paths)])
    assert found == {name: sorted(paths) for name, paths in expected.items()}


def test_objects_in_different_states_are_all_captures():
    paths = under("axe", COLMAP) + under("bowl", FLAT) + photos("coin") + ["dish/mesh.ply"]
    assert list(split_captures(paths)) == ["axe", "bowl", "coin", "dish"]


@pytest.mark.parametrize("parent", ["models", "photos", "export"])
def test_a_parent_folder_may_have_a_plain_name(parent):
    paths = [path for number in range(300) for path in under(f"{parent}/{number}", COLMAP)]
    assert len(split_captures(paths)) == 300


def test_litter_is_told_from_files_that_matter():
    assert all(map(is_litter, ["__MACOSX/a.jpg", "a/Thumbs.db", "a/._b.jpg", ".DS_Store"]))
    assert not any(map(is_litter, ["a/b.jpg", "layers/.mask/b.png", "thumbs/b.jpg"]))
