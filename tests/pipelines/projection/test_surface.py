import numpy as np
import pytest

from pipelines.capture.camera import Camera
from pipelines.capture.lens import Lens
from pipelines.files.geometry import Geometry
from pipelines.projection.patches import divide
from pipelines.projection.proxy import make_proxy
from pipelines.projection.silhouettes import Silhouettes
from pipelines.projection.surface import surface_of
from pipelines.projection.visibility import Scene
from pipelines.projection.voting import Tally, observe

# Five above the origin, looking down.
ABOVE = Camera(Lens.pinhole(100, 100, 200), np.diag([1.0, -1, -1]), np.array([0, 0, 5.0]))


def sheet(height=lambda x: 0 * x, cells=20, half_width=1.0):
    """A square that faces up."""
    x, y = np.meshgrid(*[np.linspace(-half_width, half_width, cells + 1)] * 2)
    a = np.arange(x.size).reshape(x.shape)[:-1, :-1].ravel()
    b, c, d = a + 1, a + cells + 2, a + cells + 1
    faces = np.vstack([np.column_stack([a, b, c]), np.column_stack([a, c, d])])
    return Geometry(np.stack([x, y, height(x)], axis=-1).reshape(-1, 3), faces.astype(np.int32))


def lid_over_floor(lid_faces_up=True):
    floor, lid = sheet(), sheet(lambda x: 0 * x + 1, half_width=0.4)
    faces = len(floor.vertices) + (lid.faces if lid_faces_up else lid.faces[:, ::-1])
    mesh = Geometry(np.vstack([floor.vertices, lid.vertices]), np.vstack([floor.faces, faces]))
    return mesh, np.arange(mesh.element_count) < floor.element_count


def test_faces_are_neighbours_across_texture_seams():
    mesh = sheet()
    split = Geometry(mesh.vertices[mesh.faces.ravel()], np.arange(mesh.faces.size).reshape(-1, 3))
    assert (surface_of(split).graph.matrix() != surface_of(mesh).graph.matrix()).nnz == 0


def test_a_valley_is_cheap_to_cut_and_a_ridge_is_not():
    assert surface_of(sheet(np.abs)).crease_prices().min() < 0.15
    assert surface_of(sheet(lambda x: -np.abs(x))).crease_prices().min() > 0.8


def test_a_cloud_has_the_area_and_normals_of_the_surface_it_samples():
    surface = surface_of(Geometry(np.random.default_rng(0).uniform(0, (2, 2, 0), (3000, 3))))
    assert surface.areas.sum() == pytest.approx(4, rel=0.15)
    assert np.abs(surface.normals[:, 2]).min() > 0.999


def test_every_patch_is_connected():
    surface = surface_of(lid_over_floor()[0])
    patches = divide(surface, 30, np.ones(surface.graph.size))
    assert all(surface.graph.components(patches == p).max() == 0 for p in range(patches.max() + 1))


def test_a_picture_votes_only_on_what_it_shows():
    mesh, is_floor = lid_over_floor()
    surface, tally = surface_of(mesh), Tally(mesh.element_count, 1)
    tally.add(observe(surface, Scene(mesh).look(ABOVE)), np.array([[0.0, 1.0]]))
    votes, (x, y, _) = tally.means()[:, 0], surface.centres.T
    assert np.isnan(votes[is_floor & (np.maximum(abs(x), abs(y)) < 0.45)]).all()
    assert (votes[~is_floor] == (x[~is_floor] > 0)).all()


@pytest.mark.parametrize(("lid_faces_up", "pixels"), [(True, 80**2 - 40**2), (False, 80**2)])
def test_only_a_surface_that_faces_the_camera_hides_the_part(lid_faces_up, pixels):
    mesh, is_floor = lid_over_floor(lid_faces_up)
    assert Silhouettes(Scene(mesh), surface_of(mesh), is_floor).mask(ABOVE).sum() == pixels


def test_a_clouds_mask_has_the_outline_of_its_surface():
    cloud = Geometry(np.random.default_rng(0).uniform((-1, -1, 0), (1, 1, 0), (1500, 3)))
    mask = Silhouettes(Scene(cloud), surface_of(cloud), np.ones(1500, bool)).mask(ABOVE)
    assert mask.sum() == pytest.approx(80**2, rel=0.05)


@pytest.mark.parametrize("is_cloud", [False, True])
def test_a_proxy_has_an_element_near_each_one_of_the_full_geometry(is_cloud):
    full = sheet(np.abs, cells=150)
    full = Geometry(full.element_centres()) if is_cloud else full
    proxy = make_proxy(full, 3000, detailed_radius=1)
    assert 2000 < proxy.geometry.element_count < 4500
    places = proxy.to_full(proxy.geometry.element_centres())
    assert np.linalg.norm(places - full.element_centres(), axis=1).max() < 0.2
