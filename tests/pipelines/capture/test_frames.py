import numpy as np
import pyproj
import pytest

from pipelines.capture.choice import CaptureChoice
from pipelines.capture.frames import similarity
from pipelines.capture.inventory import inspect_capture
from tests.pipelines.capture import camera_writers as writers
from tests.pipelines.capture.staging import NAMES, POINTS, orbit, write_mesh, write_pictures

LATITUDE, LONGITUDE = 39.97523, -83.00678
UTM, EARTH_CENTRED, DEGREES = 32617, 4978, 4979
ORIGIN = np.array([328_000.0, 4_426_000.0, 0.0])


def from_local(points, code):
    """East, north and up at the site -> the system with this EPSG code."""
    site = f"+proj=topocentric +ellps=WGS84 +lat_0={LATITUDE} +lon_0={LONGITUDE}"
    centred = pyproj.Transformer.from_pipeline(site).transform(*points.T, direction="INVERSE")
    onward = pyproj.Transformer.from_crs(EARTH_CENTRED, pyproj.CRS(code).to_3d(), always_xy=True)
    return np.column_stack(onward.transform(*centred))


def errors(folder, points, choice=None):
    """For each candidate frame, the largest miss in pixels."""
    write_pictures(folder, NAMES)
    write_mesh(folder / "Data/Tile_1/mesh.obj", points)
    capture = inspect_capture(folder, choice).capture()
    truth = np.array([camera.project(POINTS)[0] for camera in orbit().values()])
    seen = (
        [
            view.camera.in_frame(frame.matrix).project(capture.geometry.vertices)[0]
            for view in capture.views
        ]
        for frame in capture.frames
    )
    return [np.nan_to_num(np.abs(pixels - truth).max(), nan=np.inf) for pixels in seen]


@pytest.mark.parametrize("axes", [(0, 2, 1), (0, 1, 2)])
@pytest.mark.parametrize("sign", [1, -1])
def test_the_usual_changes_of_axes_are_among_the_candidates(tmp_path, axes, sign):
    writers.colmap_text(tmp_path, orbit())
    signs = (1, sign, sign if axes == (0, 1, 2) else -sign)
    assert min(errors(tmp_path, POINTS[:, axes] * signs)) < 1e-6


@pytest.mark.parametrize(("version", "signs"), [((1, 2, 0), (1, 1, 1)), ((1, 2, 3), (1, -1, -1))])
def test_meshrooms_flip_comes_first_from_the_version_that_has_it(tmp_path, version, signs):
    writers.meshroom(tmp_path, orbit(), version)
    assert errors(tmp_path, POINTS * signs)[0] < 1e-6


def test_a_mesh_may_be_in_the_chunks_own_coordinates(tmp_path):
    chunk = similarity(3 * np.eye(3)[[1, 2, 0]], (1, 2, 3))
    writers.metashape(tmp_path, None, writers.metashape_chunk(orbit(), chunk))
    assert min(errors(tmp_path, (POINTS - (1, 2, 3)) @ np.linalg.inv(chunk[:3, :3]).T)) < 1e-6


def test_a_mesh_in_utm_fits_metashapes_earth_centred_cameras(tmp_path):
    origin, *tips = from_local(np.vstack([np.zeros(3), 1e3 * np.eye(3)]), EARTH_CENTRED)
    to_earth = similarity((tips - origin).T / 1e3, origin)
    cameras = {name: camera.in_frame(np.linalg.inv(to_earth)) for name, camera in orbit().items()}
    wkt = pyproj.CRS(UTM).to_wkt("WKT1_GDAL")
    writers.metashape(tmp_path, None, writers.metashape_chunk(cameras, to_earth, wkt))
    assert errors(tmp_path, from_local(POINTS, UTM))[0] < 0.01


@pytest.mark.parametrize("cameras_in_degrees", [False, True])
def test_srs_origin_and_the_meshs_own_system_are_applied(tmp_path, cameras_in_degrees):
    if cameras_in_degrees:
        centres = from_local(np.array([camera.centre for camera in orbit().values()]), DEGREES)
        writers.blocks_exchange(tmp_path, orbit(), "EPSG:4326", centres)
    else:
        writers.blocks_exchange(tmp_path, orbit(), f"ENU:{LATITUDE},{LONGITUDE}")
    metadata = writers.tags(SRS=f"EPSG:{UTM}", SRSOrigin=writers.words(ORIGIN, separator=","))
    writers.write(tmp_path / "metadata.xml", writers.tags(ModelMetadata=metadata))
    assert errors(tmp_path, from_local(POINTS, UTM) - ORIGIN)[0] < 0.01


@pytest.mark.parametrize("shift", [ORIGIN, np.zeros(3)])
def test_opendronemaps_offset_applies_to_its_cloud_but_not_its_mesh(tmp_path, shift):
    writers.opensfm(tmp_path, orbit())
    writers.write(tmp_path / "odm_georeferencing/coords.txt", "WGS84 UTM 17N\n328000 4426000\n")
    assert errors(tmp_path, POINTS + shift)[0] < 1e-6


def test_the_users_transform_is_the_only_candidate(tmp_path):
    writers.colmap_text(tmp_path, orbit())
    choice = CaptureChoice(transform=similarity(np.eye(3) / 1000, (0, 0, 1)).ravel().tolist())
    assert errors(tmp_path, (POINTS - (0, 0, 1)) * 1000, choice) == [pytest.approx(0, abs=1e-6)]
    mirrored = CaptureChoice(transform=np.diag([1, 1, -1, 1]).ravel().tolist())
    assert "mirroring" in inspect_capture(tmp_path, mirrored).problem.mend
