"""Properties of the 3D editor's geometry, which runs here in a blank page."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

ROOT = Path(__file__).parents[2]
MODULES = ("surface/spans", "surface/labelling", "surface/planes", "viewer/elements")
SIDE = 48

places = st.integers(-100, 10 * SIDE + 100).map(lambda tenths: tenths / 10 + 0.013)
points = st.tuples(places, places)
PIXELS = np.stack(np.meshgrid(np.arange(SIDE), np.arange(SIDE)), axis=-1) + 0.5


@pytest.fixture(scope="module")
def script(browser):
    """Calls a function, given as JavaScript, that has the modules' exports in `ours`."""
    bundle = subprocess.check_output(
        [ROOT / "node_modules/.bin/esbuild", "--bundle", "--global-name=ours"],
        input="".join(f'export * from "./static/{module}.ts";' for module in MODULES),
        text=True,
        cwd=ROOT,
    )
    page = browser.new_page()
    page.add_script_tag(content=bundle)
    return page.evaluate


def covered(spans):
    mask = np.zeros((SIDE, SIDE), bool)
    for row, start, end in np.array(spans, int).reshape(-1, 3):
        if 0 <= row < SIDE:
            mask[row, max(start, 0) : max(end, 0)] = True
    return mask


def distances(start, end):
    """(SIDE, SIDE): from each pixel's centre to a segment."""
    along = np.subtract(end, start)
    shares = ((PIXELS - start) @ along / max(along @ along, 1e-12)).clip(0, 1)
    return np.linalg.norm(PIXELS - start - shares[..., None] * along, axis=-1)


def as_points(pairs):
    return [{"x": x, "y": y} for x, y in pairs]


@given(points, points, st.floats(1, 30))
def test_a_brush_covers_the_pixels_within_its_radius_of_its_path(script, start, end, radius):
    mask = covered(script("given => ours.sweptSpans(...given)", [*as_points([start, end]), radius]))
    away = distances(start, end)
    assert mask[away < radius - 0.1].all()
    assert not mask[away > radius + 1e-6].any()


@given(st.lists(points, min_size=1, max_size=8))
def test_a_lasso_covers_the_pixels_that_it_winds_round(script, outline):
    mask = covered(script("outline => ours.outlineSpans(outline)", as_points(outline)))
    sides = list(zip(outline, np.roll(outline, -1, axis=0), strict=True))
    turns = sum(np.angle(((b - PIXELS) @ (1, 1j)) / ((a - PIXELS) @ (1, 1j))) for a, b in sides)
    is_clear = np.min([distances(a, b) for a, b in sides], axis=0) > 1e-6
    assert np.array_equal(mask[is_clear], np.abs(turns[is_clear]) > np.pi)


EDITS = """([start, groups, steps]) => {
  const labelling = new ours.Labelling(start.length, groups ?? undefined);
  labelling.replace({ lengths: start.map(() => 1), classes: start }, false);
  return steps.map(([step, value, locked, drawn]) => {
    if (step === "undo" || step === "redo") labelling[step]();
    else labelling.paint(drawn, value, new Uint8Array(256).map((_, each) => each !== locked));
    const meanwhile = labelling.runs();
    if (step === "finish" || step === "abandon") labelling[step]();
    return [meanwhile, labelling.runs(), [...labelling.shown]];
  });
}"""
values = st.sampled_from([0, 1, 2, 255])
steps = st.tuples(
    st.sampled_from(["finish", "finish", "abandon", "undo", "redo"]),
    values,
    values,
    st.lists(st.integers(0, 3), max_size=5),
)


@given(st.lists(values, min_size=12, max_size=12), st.booleans(), st.lists(steps, max_size=12))
def test_edits_change_only_unlocked_elements_under_them_and_undo_exactly(
    script, start, is_reduced, steps
):
    members = np.random.default_rng(0).permutation(12) if is_reduced else np.arange(12)
    starts = [0, 1, 5, 7, 12] if is_reduced else list(range(13))
    groups = {"members": members.tolist(), "starts": starts} if is_reduced else None
    outcomes = script(EDITS, [start, groups, [list(step) for step in steps]])
    history, place = [np.array(start)], 0
    for (step, value, locked, drawn), (meanwhile, runs, shown) in zip(steps, outcomes, strict=True):
        before, labels = history[place], history[place].copy()
        for group in (members[starts[each] : starts[each + 1]] for each in drawn):
            if labels[group[0]] != locked:
                labels[group[labels[group] != locked]] = value
        if step == "finish" and (labels != before).any():
            history, place = [*history[: place + 1], labels], place + 1
        place = np.clip(place + (step == "redo") - (step == "undo"), 0, len(history) - 1)
        assert np.array_equal(np.repeat(runs["classes"], runs["lengths"]), history[place])
        assert shown == history[place][members[starts[:-1]]].tolist()
        if step in ("finish", "abandon"):
            assert np.array_equal(np.repeat(meanwhile["classes"], meanwhile["lengths"]), before)


CUT = """([positions, faces, seed, eye]) => {
  const elements = new ours.Elements({
    positions: Float32Array.from(JSON.parse(positions)), faces: Int32Array.from(JSON.parse(faces)),
  });
  const plane = ours.planeOn(elements, seed, { eye, pixelAngle: 0.001 });
  return ours.beyond(elements, plane).join();
}"""


@given(st.integers(0, 1000), st.sampled_from([0, 0.02, 0.1]))
def test_a_click_lays_the_plane_just_over_a_rough_table(script, seed, roughness):
    random, (x, y) = np.random.default_rng(seed), np.mgrid[:41, :41].reshape(2, -1)
    heights = np.maximum(0, 16 - 2 * np.hypot(x - 20, y - 20))
    turn = np.linalg.qr(random.normal(size=(3, 3)))[0]
    positions = np.column_stack([x, y, heights + random.normal(0, roughness, len(x))]) @ turn
    corners = np.flatnonzero((x < 40) & (y < 40))[:, None]
    faces = np.vstack([corners + steps for steps in ((0, 41, 1), (1, 41, 42))])
    rise = heights[faces].mean(axis=1)
    clicked = int(random.choice(np.flatnonzero(rise == 0)))
    eye = (np.array([20, -40, 80]) @ turn).tolist()
    taken = script(
        CUT, [str(positions.ravel().tolist()), str(faces.ravel().tolist()), clicked, eye]
    )
    is_taken = np.isin(np.arange(len(faces)), np.array(taken.split(","), int))
    assert is_taken[rise == 0].mean() > 0.99
    assert not is_taken[rise > 0.7].any()
