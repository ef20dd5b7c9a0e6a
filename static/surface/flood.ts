// The fill: it spreads over one class from element to element, and stops at creases.

import { loadArrays } from "../viewer/preview";

/** From pipelines/preview/editing.py. An element's links run from its start to the next one's. */
export interface Links {
  starts: Int32Array;
  neighbours: Int32Array;
  /** The crease on each link, in degrees. */
  angles: Uint8Array;
}

export async function loadLinks(url: string): Promise<Links> {
  const { array } = await loadArrays(url);
  return {
    starts: array("starts", Int32Array),
    neighbours: array("neighbours", Int32Array),
    angles: array("angles", Uint8Array),
  } as Links;
}

/** The elements with the label of `seed` that it reaches over no crease sharper than `angle`. */
export function flood(links: Links, labels: Uint8Array, seed: number, angle: number): Int32Array {
  const { starts, neighbours, angles } = links;
  const queue = new Int32Array(labels.length);
  const isReached = new Uint8Array(labels.length);
  let length = 1;
  queue[0] = seed;
  isReached[seed] = 1;
  for (let i = 0; i < length; i++) {
    for (let link = starts[queue[i]]; link < starts[queue[i] + 1]; link++) {
      const next = neighbours[link];
      if (angles[link] > angle || isReached[next] || labels[next] !== labels[seed]) continue;
      isReached[next] = 1;
      queue[length++] = next;
    }
  }
  return queue.subarray(0, length);
}
