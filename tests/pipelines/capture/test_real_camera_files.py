"""Real tools' files, against the checks in each one's SOURCE.txt."""

import csv
import json
from collections import defaultdict

import numpy as np
import pycolmap
import pytest

from pipelines.capture import geodesy
from pipelines.capture.camera_files import find_exports
from pipelines.capture.formats.text import parse_xml
from pipelines.capture.georeference import known_frames
from pipelines.capture.inventory import inspect_capture
from pipelines.files.geometry_io import read_geometry
from pipelines.files.paths import list_files


@pytest.fixture
def formats(public_data):
    return public_data / "formats"


def read_solve(folder, name):
    files = list_files(folder)
    export = next(export for export in find_exports(files) if export.format.name == name)
    return export.read(files)[0]


def cameras_of(solve, size=(0, 0)):
    return {shot.name: shot.camera(*size) for shot in solve.shots}


def median_error(cameras, sightings):
    """`sightings` are (camera key, point, pixel)."""
    rows = defaultdict(list)
    for key, point, pixel in sightings:
        rows[key].append([*point, *pixel])
    tables = {key: np.array(table, float) for key, table in rows.items()}
    misses = [cameras[key].project(t[:, :3])[0] - t[:, 3:] for key, t in tables.items()]
    return np.median(np.linalg.norm(np.vstack(misses), axis=1))


def share_in_view(cameras, points):
    def share(camera):
        pixels = camera.project(points)[0] / (camera.lens.width, camera.lens.height)
        return ((pixels >= 0) & (pixels <= 1)).all(axis=1).mean()

    return np.median([share(camera) for camera in cameras.values()])


def track_sightings(words, count, to_pixel):
    words = iter(words)
    for _ in range(count):
        *point, _, _, _, seen = (next(words) for _ in range(7))
        for _ in range(int(seen)):
            camera, _, x, y = (float(next(words)) for _ in range(4))
            yield int(camera), point, to_pixel(x, y)


@pytest.mark.parametrize(
    ("folder", "error"), [("binary-rigs-frames", 0.298), ("sceaux-text-subfolders", 0.488)]
)
def test_colmap_reprojects(formats, folder, error):
    model = pycolmap.Reconstruction(formats / "colmap" / folder)
    sightings = [
        (image.name, model.points3D[seen.point3D_id].xyz, seen.xy)
        for image in model.images.values()
        for seen in image.get_observation_points2D()
    ]
    cameras = cameras_of(read_solve(formats / "colmap" / folder, "colmap"))
    assert median_error(cameras, sightings) == pytest.approx(error, abs=0.001)


def test_bundler_reprojects(formats):
    folder = formats / "bundler/platypus"
    words = (folder / "bundle/bundle.out").read_text().split()[4:]
    sightings = track_sightings(words[2 + 15 * 6 :], 3217, lambda x, y: (1824 + x, 1368 - y))
    cameras = cameras_of(read_solve(folder, "bundler"), (3648, 2736))
    assert next(iter(cameras)) == "./IMG_6192.jpg"
    assert median_error([*cameras.values()], sightings) == pytest.approx(0.196, abs=0.001)


def unsqueezed(x, y):
    """OpenSfM scales y by the height, though it is a fraction of the width."""
    return x, (y / 225 - 0.5) * 400 + 225 / 2


@pytest.mark.parametrize(
    ("file", "size", "to_pixel", "error"),
    [
        ("nvm/centre-origin-tabs/model.nvm", (1920, 1080), lambda x, y: (x + 960, y + 540), 0.762),
        ("nvm/sceaux-corner-origin/VisualSFM_example.nvm", (2832, 2128), lambda *xy: xy, 0.485),
        (
            "opensfm/odm-2020-with-nvm/opensfm/undistorted/reconstruction.nvm",
            (400, 225),
            unsqueezed,
            0.155,
        ),
    ],
)
def test_nvm_reprojects(formats, file, size, to_pixel, error):
    cameras = [*cameras_of(read_solve((formats / file).parent, "nvm"), size).values()]
    count, *words = (formats / file).read_text().split()[2 + 11 * len(cameras) :]
    assert median_error(cameras, track_sightings(words, int(count), to_pixel)) <= error


@pytest.mark.parametrize(
    ("folder", "error"), [("berlin", 0.796), ("odm-2020-with-nvm/opensfm", 0.102)]
)
def test_opensfm_reprojects(formats, folder, error):
    folder = formats / "opensfm" / folder
    cameras = cameras_of(read_solve(folder, "opensfm"))
    points = json.loads((folder / "reconstruction.json").read_text())[0]["points"]
    lens = next(iter(cameras.values())).lens
    rows = [*csv.reader((folder / "tracks.csv").read_text().splitlines()[1:], delimiter="\t")]
    sightings = [
        (
            name,
            points[track]["coordinates"],
            np.array([x, y], float) * lens.width + (lens.width / 2, lens.height / 2),
        )
        for name, track, _, x, y, *_ in rows
        if track in points and name in cameras
    ]
    assert median_error(cameras, sightings) == pytest.approx(error, abs=0.001)


def test_blocks_exchange_puts_the_mesh_at_the_stated_depths(formats):
    folder = formats / "blocksexchange/contextcapture-great-wall"
    cameras = cameras_of(read_solve(folder, "blocksexchange"))
    vertices = read_geometry(folder / "mesh-vertices.obj").vertices
    ratios = []
    for photo in parse_xml((folder / "AT.xml").read_bytes()).iter("Photo"):
        camera = cameras.get(photo.findtext("ImagePath"))
        if camera and share_in_view({0: camera}, vertices) > 0.5:
            depth = np.median(camera.project(vertices)[1])
            assert float(photo.findtext("NearDepth")) < depth < float(photo.findtext("FarDepth"))
            ratios.append(depth / float(photo.findtext("MedianDepth")))
    assert len(ratios) >= 200
    assert np.median(ratios) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(
    ("folder", "name", "geometry", "share"),
    [
        ("2021-with-mesh", "meshroom", "mesh.obj", 0.99),
        ("nerfstudio-with-ply", "transforms-json", "sparse_pc.ply", 0.80),
    ],
)
def test_the_geometry_is_in_view(formats, folder, name, geometry, share):
    folder = formats / name / folder
    vertices = read_geometry(folder / geometry).vertices
    seen = share_in_view(cameras_of(read_solve(folder, name)), vertices)
    assert seen == pytest.approx(share, abs=0.01)


def test_georeferenced_metashape_cameras_lie_at_their_gps_fixes(formats):
    folder = formats / "metashape/georeferenced-drone"
    solve = read_solve(folder, "metashape")
    listed = parse_xml((folder / "cameras.xml").read_bytes()).iterfind("chunk/cameras//camera")
    fixes = {c.get("label"): [c.find("reference").get(axis) for axis in "xyz"] for c in listed}
    (utm,) = set(solve.other_crs)
    stated = geodesy.convert(
        np.array([fixes[s.name] for s in solve.shots], float), "EPSG:4326", utm
    )
    solved = geodesy.convert(np.array([s.centre for s in solve.shots]), solve.crs, utm)
    assert (len(solve.shots), len(solve.unaligned), utm) == (915, 7, "EPSG:26910")
    assert np.median(np.linalg.norm((solved - stated)[:, :2], axis=1)) == pytest.approx(
        2.8, abs=0.1
    )


def test_an_older_opendronemap_frame_takes_the_gps_fixes_to_the_cameras(formats):
    folder = formats / "opensfm/odm-2020-with-nvm"
    solve = read_solve(folder, "opensfm")
    fixes = np.loadtxt(folder / "odm_georeferencing/coords.txt", skiprows=2)
    frames, _ = known_frames(solve, fixes, folder / "model.obj", list_files(folder))
    moved = fixes @ frames[0].matrix[:3, :3].T + frames[0].matrix[:3, 3]
    centres = np.array([shot.centre for shot in solve.shots])
    assert np.linalg.norm(moved[:, None] - centres, axis=2).min(axis=1).max() < 2


def test_realitycapture_agrees_with_metashape(formats):
    folder = formats / "realitycapture/csv-with-metashape-twin"
    ours, theirs = (
        [*cameras_of(read_solve(folder, name), (8688, 5792)).values()]
        for name in ("realitycapture", "metashape")
    )
    fit = pycolmap.estimate_sim3d([c.centre for c in ours], [c.centre for c in theirs])
    turns = [
        a.rotation.T @ b.rotation @ fit.rotation.matrix() for a, b in zip(ours, theirs, strict=True)
    ]
    angles = np.degrees(np.arccos((np.trace(turns, axis1=1, axis2=2) - 1) / 2))
    assert np.median(angles) == pytest.approx(0.18, abs=0.01)
    assert ours[0].lens.matrix[0, 0] == pytest.approx(theirs[0].lens.matrix[0, 0], rel=0.005)


def test_pmvs_matrices_split_into_visualsfms_cameras(formats):
    solve = read_solve(formats / "projection-matrices/pmvs-from-visualsfm", "projection-matrices")
    camera = solve.shots[0].camera(4797, 3598)
    assert camera.lens.params == pytest.approx(
        (1962.48474121, 1962.48474121, 2398.5, 1799), abs=0.01
    )
    assert camera.centre == pytest.approx((5.60862398148, 0.852237820625, 2.8955476284), abs=1e-5)


@pytest.mark.parametrize(
    ("path", "cameras"),
    [
        ("blocksexchange/contextcapture-enu-excerpt/AT.xml", 1),
        ("colmap/binary-rigs-frames/images.bin", 2),
        ("meshroom/2020-video-frames/cameras.sfm", 553),
        ("meshroom/2023/cameras.sfm", 18),
        ("projection-matrices/middlebury-dino-sparse-ring/dinoSR_par.txt", 16),
        ("realitycapture/xmp-brown3t2/reality_capture.xmp", 1),
    ],
)
def test_a_camera_file_alone_can_be_inspected(formats, path, cameras):
    summary = inspect_capture(formats / path).summary()
    assert (summary["format"], summary["cameras"]) == (path.split("/")[0], cameras)
    assert (summary["photos"], summary["warnings"]) == (0, [])


def test_an_export_made_before_alignment_is_explained(formats):
    problem = inspect_capture(formats / "metashape/nothing-aligned").problem
    assert "cameras.xml: None of the 120 photos" in str(problem)


def test_the_published_photoscan_export_makes_a_capture(public_data):
    found = inspect_capture(public_data / "exports/axe-photoscan")
    assert (found.problem, found.format, found.camera_count) == (None, "metashape", 50)
    assert len(found.views) == len(found.photos) == len(found.masks) == 16
    assert (
        share_in_view(dict(enumerate(v.camera for v in found.views)), found.geometry.vertices) > 0.9
    )
