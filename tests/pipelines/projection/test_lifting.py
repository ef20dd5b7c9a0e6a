from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.capture.camera import Camera
from pipelines.capture.capture import Capture, View
from pipelines.capture.lens import Lens
from pipelines.core.errors import InputError
from pipelines.files.geometry import Geometry
from pipelines.files.photos import Photo
from pipelines.projection.canvas import Canvas
from pipelines.projection.graph import Graph
from pipelines.projection.lifting import lift
from pipelines.projection.sightings import sighting_of

SIDE = 400


@pytest.fixture(scope="module")
def sheet():
    """A grey sheet of points from pixel 50 to 350, square to the one camera, and their pixels."""
    rng = np.random.default_rng(0)
    pixels = rng.uniform(50, 350, (20_000, 2))
    points = np.column_stack([pixels / SIDE - 0.5, np.ones(len(pixels))])
    colours = rng.integers(120, 126, points.shape, np.uint8)
    camera = Camera(Lens.pinhole(SIDE, SIDE, SIDE), np.eye(3), np.zeros(3))
    view = View(Photo("photo.jpg", Path("photo.jpg"), SIDE, SIDE), camera)
    return Canvas.of(Capture([view], [], Geometry(points, colours=colours), ".ply", [])), pixels


def lifted(canvas, picture):
    return lift(canvas, [sighting_of(canvas, canvas.site.views[0].camera, picture)]).labels


def halves():
    picture = np.zeros((SIDE, SIDE), np.uint8)
    picture[50:350, 50:200], picture[50:350, 200:350] = 3, 7
    return picture


def test_a_pose_that_is_off_by_pixels_moves_no_border(sheet):
    canvas, pixels = sheet
    labels = lifted(canvas, np.roll(halves(), (3, -5), axis=(0, 1)))
    assert np.mean(labels == np.where(pixels[:, 0] < 200, 3, 7)) > 0.995


def test_a_small_part_of_the_same_colour_survives_the_smoothing(sheet):
    canvas, pixels = sheet
    picture = halves()
    picture[100:109, 100:109] = 5
    labels = lifted(canvas, picture)
    is_part = ((pixels >= 100) & (pixels < 109)).all(axis=1)
    assert np.mean(labels[is_part] == 5) > 0.8
    assert np.sum(labels == 5) < 1.5 * is_part.sum()


def test_chances_at_any_size_give_the_labels_of_their_likeliest_classes(sheet):
    canvas, pixels = sheet
    chances = 0.02 + 0.84 * np.eye(8, dtype=np.float32)[halves()[::2, ::2]]
    assert np.mean(lifted(canvas, chances) == np.where(pixels[:, 0] < 200, 3, 7)) > 0.995


def test_a_network_votes_by_its_chances_and_not_by_its_likeliest_class(sheet):
    canvas, pixels = sheet
    chances = np.eye(8, dtype=np.float32)[halves()]
    chances[halves() == 3] = (0, 0, 0, 0.6, 0, 0, 0, 0.4)
    sighting = sighting_of(canvas, canvas.site.views[0].camera, chances)
    votes = sighting.votes()[np.abs(pixels[sighting.seen.elements] - (120, 200)).max(axis=1) < 50]
    assert votes.sum(axis=0) / votes.sum() == pytest.approx((0, 0.6, 0.4), abs=0.02)


def test_a_small_part_wins_where_a_network_doubts_between_it_and_a_large_one(sheet):
    canvas, pixels = sheet
    chances = np.eye(8, dtype=np.float32)[halves().clip(max=3)]
    chances[170:230, 170:230] = (0, 0, 0, 0.55, 0, 0.45, 0, 0)
    labels, offsets = lifted(canvas, chances), np.abs(pixels - 200).max(axis=1)
    assert np.mean(labels[offsets < 20] == 5) > 0.9
    assert (labels[offsets > 40] == 3).all()


def test_a_networks_background_keeps_the_surroundings_out(sheet):
    canvas, pixels = sheet
    chances = 0.02 + 0.84 * np.eye(8, dtype=np.float32)[halves()[::2, ::2] % 7]
    assert np.mean(lifted(canvas, chances) == np.where(pixels[:, 0] < 200, 3, 0)) > 0.98


@given(st.integers(0, 999))
def test_no_label_can_take_any_nodes_and_gain_by_it(seed):
    rng = np.random.default_rng(seed)
    edges = np.array(np.triu_indices(6, 1), np.int32)[:, rng.random(15) < 0.5]
    graph, gains = Graph(6, edges, rng.random(edges.shape[1])), rng.random((6, 3))

    def worth(labels):
        return gains[np.arange(6), labels].sum() - graph.costs @ np.not_equal(*labels[edges])

    labels = graph.label(gains)
    moves = product(np.unique(gains.argmax(axis=1)), product([False, True], repeat=6))
    best = max(worth(np.where(nodes, rival, labels)) for rival, nodes in moves)
    assert worth(labels) > best - 1e-4


def test_labels_that_lie_beside_the_model_are_refused(sheet):
    picture = np.zeros((SIDE, SIDE), np.uint8)
    picture[:20, :20] = 1
    with pytest.raises(InputError, match="Nothing on the model"):
        lifted(sheet[0], picture)
