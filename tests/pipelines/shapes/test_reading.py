import numpy as np
import pytest

from pipelines.core.errors import InputError
from pipelines.core.progress import Progress
from pipelines.files.formats import step
from pipelines.files.geometry import Geometry
from pipelines.files.geometry_io import read_geometry, write_geometry
from pipelines.samples.shapes.families import box
from pipelines.shapes.describing import Describer
from pipelines.shapes.moments_hmm.moments import MomentDescriber
from pipelines.shapes.part import read_part
from pipelines.shapes.surfaces import Triangles
from pipelines.shapes.views import mesh_file, picture
from tests.pipelines.files.damage import damaged
from tests.shapes import mesh_of, see_coarsely, step_rod

PYRAMID = "0 0 0\n2 0 0\n2 2 0\n0 2 0\n1 1 3\n4 3 2 1 0\n3 0 1 4\n3 1 2 4\n3 2 3 4\n3 3 0 4\n"


@pytest.fixture(scope="module", autouse=True)
def _no_mesher_left():
    yield
    step.mesher.stop()


def saved(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize(
    "text",
    [
        f"OFF\n5 5 8\n{PYRAMID}",
        f"OFF5 5 0\n{PYRAMID}",
        f"\ufeff# A note\nCOFF\n\n5 5 0\n{PYRAMID}".replace("1 1 3", "1 1 3 9 9 9 255")
        .replace("3 0 1 4", "3 0 1 4 0.5 0.5 0.5 # red")
        .replace("\n", "\r\n"),
    ],
    ids=["plain", "modelnet", "coloured"],
)
def test_off_is_read_as_people_save_it(tmp_path, text):
    mesh = read_geometry(saved(tmp_path / "a.OFF", text))
    assert mesh.vertices[4].tolist() == [1, 1, 3]
    assert mesh.faces[:3].tolist() == [[3, 2, 1], [3, 1, 0], [0, 1, 4]]


def test_a_damaged_file_is_described_or_refused_but_never_a_bug(tmp_path, monkeypatch):
    see_coarsely(monkeypatch)
    copies = damaged(f"OFF\n5 5 8\n{PYRAMID}".encode(), 40)
    files = [saved(tmp_path / f"{number}.off", data) for number, data in enumerate(copies)]
    results = list(Describer(Progress()).describe(files))
    sound = [one for one in results if not isinstance(one, InputError)]
    assert 0 < len(sound) < len(results)
    assert all(np.isfinite(one.row).all() for one in sound)


@pytest.mark.parametrize("describer", [Describer, MomentDescriber])
def test_a_sheet_a_wire_and_a_cloud_are_parts(tmp_path, monkeypatch, describer):
    see_coarsely(monkeypatch)
    shapes = [
        mesh_of(np.array([[[0.0, 0, 0], [3, 0, 0], [0, 2, 0]]])),
        mesh_of(box((1000, 0.01, 0.01))),
        Geometry(Triangles.of(box((40, 20, 10))).samples().positions[::4]),
    ]
    for number, shape in enumerate(shapes):
        write_geometry(tmp_path / f"{number}.ply", shape)
    sheet, wire, cloud = describer(Progress()).describe(sorted(tmp_path.iterdir()))
    for one in (sheet, wire, cloud):
        assert np.isfinite(one.row).all()
        assert picture(one.part).startswith(b"RIFF")
        assert mesh_file(one.part)
    assert cloud.part.size == pytest.approx([40, 20, 10], abs=2.5)


@pytest.mark.parametrize("text", ["OFF 3 1 0\n0 0 0\n1 1 1\n2 2 2\n3 0 1 2", "OFF 1 0 0\n1 2 3"])
def test_a_line_or_a_point_is_no_part(tmp_path, text):
    with pytest.raises(InputError, match="holds no surface"):
        read_part(saved(tmp_path / "a.off", text))


@pytest.mark.parametrize(("unit", "factor"), [("mm", 1), ("m", 1000), ("inch", 25.4)])
def test_step_has_its_size_in_millimetres(tmp_path, unit, factor):
    part = read_part(saved(tmp_path / "rod.stp", step_rod(1, 5, unit)))
    assert part.size == pytest.approx(factor * np.array([5, 2, 2]), rel=0.01)


def test_glb_is_in_metres_and_stl_in_millimetres(tmp_path):
    for name, size in (("a.glb", 3000), ("a.stl", 3)):
        write_geometry(tmp_path / name, mesh_of(box((3, 2, 1))))
        assert read_part(tmp_path / name).size[0] == pytest.approx(size, rel=1e-3)


def test_a_broken_step_file_is_refused(tmp_path):
    for data in (step_rod(1, 5)[:900], step_rod(1, 5).replace(b"#53=", b"#99=")):
        with pytest.raises(InputError, match=r"rod\.step: This"):
            read_part(saved(tmp_path / "rod.step", data))


def test_a_crash_of_the_step_reader_costs_one_file(tmp_path, monkeypatch):
    rod = saved(tmp_path / "rod.step", step_rod(1, 5))
    read_part(rod)
    process, pipe = step.mesher.running
    monkeypatch.setattr(pipe, "send_bytes", lambda _: process.kill())
    with pytest.raises(InputError, match="crashed the reader"):
        read_part(rod)
    assert read_part(rod).size[0] == pytest.approx(5, rel=1e-3)
