import assert from "node:assert/strict";
import { test } from "node:test";
import { Labelling } from "../../static/surface/labelling";

test("a stroke takes only the faces under it out of their instances", () => {
  const imported = { shape: [6], lengths: [3, 2, 1], classes: [1, 1, 0], instances: [7, 8, 0] };
  const labelling = new Labelling(6);
  labelling.replace(imported, false);

  labelling.paint(Int32Array.of(0), 2, new Uint8Array(256).fill(1));
  labelling.finish();
  assert.deepEqual(labelling.runs().instances, [0, 7, 8, 0]);

  labelling.replace({ shape: [6], lengths: [6], classes: [1], instances: null }, true);
  assert.equal(labelling.runs().instances, null);
  labelling.undo();
  labelling.undo();
  assert.deepEqual(labelling.runs(), imported);
});
