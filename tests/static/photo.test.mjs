import assert from "node:assert/strict";
import { test } from "node:test";
import { merge } from "../../static/editor/merge";
import { classOf, fromRuns, instanceOf, paint, spansOf, toRuns } from "../../static/photo/mask";
import { join, patches, pieceAt, split } from "../../static/photo/pieces";
import { polygon, stroke } from "../../static/photo/shapes";

const [HEIGHT, WIDTH] = [17, 23];
const BLANK = new Array(HEIGHT).fill([WIDTH, 0]);
const CENTRES = Array.from({ length: HEIGHT * WIDTH }, (_, at) => ({
  x: (at % WIDTH) + 0.5,
  y: Math.floor(at / WIDTH) + 0.5,
}));

let seed = 1;
function random(limit = 1) {
  seed = (seed * 16807) % 2147483647;
  return (seed / 2147483647) * limit;
}
// Some fall outside the photo.
const points = (length) =>
  Array.from({ length }, () => ({ x: random(WIDTH + 8) - 4, y: random(HEIGHT + 8) - 4 }));
const scribble = (mask, codes) =>
  codes.reduce((drawn, code) => paint(drawn, stroke(points(2), 1 + random(3)), () => code), mask);
const property = (name, check) => test(name, () => Array.from({ length: 60 }, check));

function pixels(mask) {
  const { lengths, classes, instances } = toRuns(mask);
  return lengths.flatMap((n, i) => new Array(n).fill(classes[i] | ((instances?.[i] ?? 0) << 8)));
}

property("a mask comes back from its runs", () => {
  const mask = scribble(BLANK, [1, 255, 2 | (64000 << 8), 0]);
  assert.deepEqual(fromRuns(toRuns(mask)), mask);
  assert.deepEqual(toRuns(mask).shape, [HEIGHT, WIDTH]);
});

property("a stroke covers the pixels within its radius", () => {
  const [[a, b], radius] = [points(2), 0.75 + random(5)];
  const covered = CENTRES.map(({ x, y }) => {
    const [dx, dy] = [b.x - a.x, b.y - a.y];
    const along = Math.min(Math.max(((x - a.x) * dx + (y - a.y) * dy) / (dx * dx + dy * dy), 0), 1);
    return Number(Math.hypot(x - a.x - along * dx, y - a.y - along * dy) < radius);
  });
  assert.deepEqual(pixels(paint(BLANK, stroke([a, b], radius), () => 1)), covered);
});

property("a polygon covers the pixels with an odd number of its edges above them", () => {
  const corners = points(3 + Math.floor(random(5)));
  const covered = CENTRES.map(({ x, y }) => {
    const above = corners.filter((a, index) => {
      const b = corners.at(index - 1);
      return a.x < x !== b.x < x && a.y + ((b.y - a.y) * (x - a.x)) / (b.x - a.x) < y;
    });
    return above.length % 2;
  });
  assert.deepEqual(pixels(paint(BLANK, polygon(corners), () => 1)), covered);
});

property("patches are the groups that a flood would find", () => {
  const mask = scribble(BLANK, [1, 1, 1, 0, 0]);
  const left = new Set(pixels(mask).flatMap((code, at) => (code ? [at] : [])));
  const flood = (at) => {
    if (!left.delete(at)) return 0;
    const beside = [at % WIDTH ? at - 1 : -1, (at + 1) % WIDTH ? at + 1 : -1];
    return [...beside, at - WIDTH, at + WIDTH].reduce((sum, next) => sum + flood(next), 1);
  };
  const expected = [...left].map(flood).filter(Boolean);
  const areas = patches(spansOf(mask, 1)).map((p) => p.reduce((n, [, a, b]) => n + b - a, 0));
  assert.deepEqual(
    areas,
    expected.sort((a, b) => b - a),
  );
});

property("a line across a piece parts it, and merging undoes that", () => {
  const mask = paint(BLANK, stroke([{ x: 11, y: 8 }], 7), () => 3);
  const line = [
    { x: 9 + random(4), y: -1 },
    { x: 9 + random(4), y: 20 },
  ];
  const parted = split(mask, line, () => true);
  const halves = [5, 17].map((x) => pieceAt(parted, { x, y: 8 }));
  assert.deepEqual(halves.map(({ code }) => instanceOf(code)).sort(), [1, 2]);
  assert.deepEqual(pixels(parted).map(classOf), pixels(mask));
  assert.equal(new Set(pixels(join(parted, halves, 3))).size, 2);
  assert.equal(
    split(mask, line, () => false),
    mask,
  );
});

property("combining keeps my changes, and theirs where I made none", () => {
  const base = scribble(BLANK, [1, 1 | (1 << 8)]);
  // Both have numbered a new piece 2.
  const [mine, theirs] = [scribble(base, [0, 1 | (2 << 8)]), scribble(base, [255, 2 | (2 << 8)])];
  const merged = pixels(fromRuns(merge(...[base, mine, theirs].map(toRuns))));
  const [was, own, other] = [base, mine, theirs].map(pixels);
  const expected = own.map((code, at) => (code === was[at] ? other[at] : code));
  assert.deepEqual(merged.map(classOf), expected.map(classOf));
  assert.equal(
    new Set(merged.map(instanceOf).filter(Boolean)).size,
    new Set(expected.filter(instanceOf)).size,
  );
});
