import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.samples.meshing import Grid
from pipelines.samples.solids import ball, blend, box, disc, lathe, slab, tube

SQUARE = [(-0.3, -0.3), (0.3, -0.3), (0.3, 0.3), (-0.3, 0.3)]
SOLIDS = {
    "ball": ball((0.2, 0.3, 0.4)),
    "box": box((-0.2, -0.3, -0.1), (0.3, 0.2, 0.4)),
    "disc": disc(0.3, -0.1, 0.2),
    "slab": slab(SQUARE, -0.1, 0.1),
    "lathe": lathe([(0, -0.2), (0.3, -0.2), (0.2, 0.3), (0, 0.3)]),
    "tube": tube([(-0.3, 0, 0, 0.1), (0, 0, 0, 0.1), (0.2, 0.3, 0, 0.1)], smooth=True),
    "blend": blend(ball(0.2), ball(0.2).moved(x=0.3), fillet=0.05),
}
points = st.tuples(*[st.floats(-1, 1)] * 3).map(np.array)


@pytest.mark.parametrize("name", SOLIDS)
@given(first=points, second=points)
def test_distance_changes_no_faster_than_a_point_moves(name, first, second):
    here, there = SOLIDS[name].at(np.array([first, second]))
    assert abs(here - there) <= 1.05 * np.linalg.norm(first - second) + 1e-3


@given(point=points)
def test_a_square_slab_is_a_box(point):
    same = box((-0.3, -0.3, -0.1), (0.3, 0.3, 0.1), rounding=0.01)
    distance = float(same.at(point[None])[0])
    # Away from the surface an outline's distance may fall short, which is safe.
    shortfall = distance - SOLIDS["slab"].at(point[None])[0]
    assert -0.01 < shortfall < 0.01 + 0.3 * max(distance, 0)


@pytest.mark.parametrize("name", SOLIDS)
def test_a_mesh_lies_on_its_solid_and_faces_outwards(name):
    solid, grid = SOLIDS[name].turned("x", 20).moved(z=0.1), Grid(np.zeros(3), nodes=48)
    vertices, faces = grid.surface(grid.sample(solid))
    first, second, third = vertices[faces.T]
    outwards = (np.cross(second - first, third - first) * solid.normals(first)).sum(axis=1)
    assert np.abs(solid.at(vertices)).max() < grid.finest_cell / 2
    assert (outwards >= 0).mean() > 0.99
