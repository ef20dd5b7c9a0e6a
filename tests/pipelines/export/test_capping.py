from dataclasses import replace

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st

from pipelines.export.capping import close_cut
from pipelines.files.geometry import Geometry, Material

BALL = trimesh.creation.icosphere(3)


def geometry(mesh):
    return Geometry(np.array(mesh.vertices), np.array(mesh.faces, np.int32))


def solid(mesh):
    return trimesh.Trimesh(mesh.vertices, mesh.faces)


@given(st.integers(0, 10_000), st.floats(0, 0.1))
def test_a_ragged_cut_is_closed_watertight(seed, raggedness):
    rng = np.random.default_rng(seed)
    direction = rng.normal(size=3)
    heights = BALL.triangles_center @ direction / np.linalg.norm(direction)
    keep = heights + raggedness * np.sin(9 * BALL.triangles_center[:, 0]) > -0.5
    closed = close_cut(geometry(BALL), keep)
    assert solid(closed).is_volume
    assert solid(closed).volume == pytest.approx(np.pi * 1.5**2 * 1.5 / 3, rel=0.08)
    np.testing.assert_array_equal(closed.vertices[closed.faces[: keep.sum()]], BALL.triangles[keep])


def test_a_ring_shaped_cut_keeps_its_hole():
    ring = trimesh.creation.torus(2, 0.5, major_sections=48, minor_sections=16)
    keep = ring.triangles_center[:, 2] > 0
    closed = solid(close_cut(geometry(ring), keep))
    assert (closed.is_volume, closed.euler_number) == (True, 0)
    assert closed.area_faces[keep.sum() :].sum() == pytest.approx(
        np.pi * (2.5**2 - 1.5**2), rel=0.01
    )


def test_a_concave_cut_is_not_overlapped():
    horseshoe = trimesh.creation.torus(2, 0.5, major_sections=48, minor_sections=16)
    keep = horseshoe.triangles_center[:, 2] > 0
    # Squeezing one side inwards makes both rims concave.
    vertices = horseshoe.vertices.copy()
    vertices[:, 1] += vertices[:, 0] ** 2
    closed = solid(close_cut(Geometry(vertices, np.array(horseshoe.faces, np.int32)), keep))
    assert (closed.face_normals[keep.sum() :, 2] < 1e-6).all()


def test_the_scans_own_holes_stay_open():
    heights = BALL.triangles_center[:, 2]
    holed = geometry(BALL).select(heights < 0.9)
    closed = solid(close_cut(holed, holed.element_centres()[:, 2] > -0.5))
    (opening,) = closed.outline().discrete
    assert opening[:, 2].min() > 0.8


def test_an_opening_that_is_mostly_a_gap_in_the_scan_is_closed_too():
    x, _, z = BALL.triangles_center.T
    joined_at_one_side = geometry(BALL).select((z > -0.5) | (x > 0.8))
    keep = joined_at_one_side.element_centres()[:, 2] > -0.5
    assert solid(close_cut(joined_at_one_side, keep)).is_volume
    assert close_cut(joined_at_one_side, keep, least_share=0.5).element_count == keep.sum()


def test_texture_seams_are_no_openings_and_the_cap_is_plain():
    count = len(BALL.faces)
    soup = Geometry(
        BALL.triangles.reshape(-1, 3), np.arange(3 * count, dtype=np.int32).reshape(-1, 3)
    )
    soup = replace(
        soup,
        normals=soup.vertices.astype(np.float32),
        uvs=np.ones((count, 3, 2), np.float32),
        face_materials=np.zeros(count, np.int32),
        materials=(Material("skin", texture=b"texture"),),
    )
    keep = BALL.triangles_center[:, 2] > -0.5
    closed = close_cut(soup, keep)
    assert solid(closed).is_volume
    assert [closed.materials[i].name for i in closed.face_materials[[0, -1]]] == ["skin", "cut"]
    assert closed.corner_normals[-1, :, 2].max() < -0.9


@pytest.mark.parametrize("kept", [True, False])
def test_without_a_cut_nothing_is_added(kept):
    keep = np.full(len(BALL.faces), kept)
    assert close_cut(geometry(BALL), keep).element_count == keep.sum()
