// Which elements lie under each pixel of one view, and which of those can be seen.
//
// A drawn picture alone will not do: on a fine mesh most faces are smaller than a pixel and never
// appear in it. So an element counts as seen when it is hardly behind what was drawn in its pixel.

import type { Elements } from "../viewer/elements";
import type { Span } from "./spans";

// How far an element may lie behind the drawn surface: in pixels' widths, and for a cloud, whose
// points scatter about their surface, in spacings too.
const SLACK_PIXELS = 3;
const SLACK_SPACINGS = 2;
// A drawn point speaks for the surface to this many spacings in depth, which a steep slope needs.
const POINT_REACH = 6;

export interface View {
  width: number;
  height: number;
  /** Column by column, from the elements' frame to a canvas that runs from -1 to 1. */
  projection: number[];
  eye: number[];
  /** In radians. */
  pixelAngle: number;
}

export interface Reach {
  /** One more than the element drawn in each pixel, rows from the bottom. Null goes straight through. */
  drawn: Uint32Array | null;
  /** Whether to take a face that is only touched. Otherwise its centre has to be covered. */
  takesTouched: boolean;
}

export class Sight {
  /** A linked list of the elements whose centres lie in each pixel. -1 ends it. */
  private readonly firsts: Int32Array;
  private readonly nexts: Int32Array;

  constructor(
    private readonly elements: Elements,
    readonly view: View,
  ) {
    this.firsts = new Int32Array(view.width * view.height).fill(-1);
    this.nexts = new Int32Array(elements.count);
    sortIntoPixels(elements.centres, view, this.firsts, this.nexts);
  }

  /** A function that hands `take` the elements under some spans, passing over pixels it has had. */
  selector(
    { drawn, takesTouched }: Reach,
    take: (element: number) => void,
  ): (spans: Span[]) => void {
    const { firsts, nexts } = this;
    const { width, height } = this.view;
    const isDone = new Uint8Array(width * height);
    const touches = takesTouched && !this.elements.isCloud;
    return (spans) => {
      for (const [row, from, to] of spans) {
        if (row < 0 || row >= height) continue;
        const start = (height - 1 - row) * width;
        for (let pixel = start + Math.max(from, 0); pixel < start + Math.min(to, width); pixel++) {
          if (isDone[pixel]) continue;
          isDone[pixel] = 1;
          const front = drawn ? drawn[pixel] - 1 : -1;
          if (touches && front >= 0) take(front);
          for (let element = firsts[pixel]; element >= 0; element = nexts[element]) {
            if (front < 0 || element === front || !this.isBehind(element, front)) take(element);
          }
        }
      }
    };
  }

  /** Depths here are shares of the way from the eye to the element. */
  private isBehind(element: number, front: number): boolean {
    const { centres, normals, radii, isCloud } = this.elements;
    const { eye, pixelAngle } = this.view;
    let raySquared = 0;
    let frontOnRay = 0;
    let frontOnNormal = 0;
    let rayOnNormal = 0;
    for (let axis = 0; axis < 3; axis++) {
      const ray = centres[3 * element + axis] - eye[axis];
      const toFront = centres[3 * front + axis] - eye[axis];
      raySquared += ray * ray;
      frontOnRay += toFront * ray;
      frontOnNormal += toFront * normals[3 * front + axis];
      rayOnNormal += ray * normals[3 * front + axis];
    }
    const middle = frontOnRay / raySquared;
    const radius = radii[front] / Math.sqrt(raySquared);
    const extent = isCloud ? POINT_REACH * radius : radius;
    // Where the ray meets the front element's plane, but no further off than the element reaches.
    const onPlane = rayOnNormal ? frontOnNormal / rayOnNormal : middle;
    const surface = Math.min(Math.max(onPlane, middle - extent), middle + extent);
    return 1 - surface > SLACK_PIXELS * pixelAngle + (isCloud ? SLACK_SPACINGS * radius : 0);
  }
}

function sortIntoPixels(
  centres: Float32Array,
  view: View,
  firsts: Int32Array,
  nexts: Int32Array,
): void {
  const { width, height } = view;
  const m = Float64Array.from(view.projection);
  for (let element = 0; element < nexts.length; element++) {
    const x = centres[3 * element];
    const y = centres[3 * element + 1];
    const z = centres[3 * element + 2];
    const depth = m[3] * x + m[7] * y + m[11] * z + m[15];
    const isTooNear = m[2] * x + m[6] * y + m[10] * z + m[14] < -depth;
    const column = (((m[0] * x + m[4] * y + m[8] * z + m[12]) / depth + 1) * width) / 2;
    const row = (((m[1] * x + m[5] * y + m[9] * z + m[13]) / depth + 1) * height) / 2;
    if (isTooNear || !(column >= 0 && column < width && row >= 0 && row < height)) continue;
    const pixel = (row | 0) * width + (column | 0);
    nexts[element] = firsts[pixel];
    firsts[pixel] = element;
  }
}
