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
// Browsers compile a function that is called often sooner than one long loop.
const BATCH = 4096;

export interface View {
  width: number;
  height: number;
  /** Column by column, from the elements' frame to a canvas that runs from -1 to 1. */
  projection: number[];
  eye: number[];
  /** In radians. */
  pixelAngle: number;
}

/** Without `drawn`, a selection goes straight through. */
export interface Reach {
  /** One more than the element drawn in each pixel, rows from the bottom. */
  drawn?: Uint32Array;
  /** Whether to take a face that is only touched. Otherwise its centre has to be covered. */
  takesTouched: boolean;
}

export class Sight {
  /** Each element's distance in front of the eye. */
  private readonly depths: Float32Array;
  /** A linked list of the elements whose centres lie in each pixel. -1 ends it. */
  private readonly nexts: Int32Array;
  private firsts = new Int32Array();
  /** The pixels that the present edit has dealt with. */
  private isDone = new Uint8Array();
  private taken = new Int32Array();

  constructor(
    private readonly elements: Elements,
    public view: View,
  ) {
    this.depths = new Float32Array(elements.count);
    this.nexts = new Int32Array(elements.count);
    this.lookFrom(view);
  }

  /** The arrays are kept from view to view, since fresh memory costs as much as the work does. */
  lookFrom(view: View): void {
    this.view = view;
    if (this.firsts.length !== view.width * view.height) {
      this.firsts = new Int32Array(view.width * view.height);
      this.isDone = new Uint8Array(this.firsts.length);
      this.taken = new Int32Array(this.elements.count + this.firsts.length);
    }
    this.firsts.fill(-1);
    const { count } = this.elements;
    for (let start = 0; start < count; start += BATCH)
      this.sort(start, Math.min(start + BATCH, count));
  }

  /**
   * A function that gives the elements under some spans, and passes over pixels that it has had.
   * What it gives holds only until the next call.
   */
  selector(reach: Reach): (spans: Span[]) => Int32Array {
    const { width, height } = this.view;
    this.isDone.fill(0);
    return (spans) => {
      let count = 0;
      for (const [row, from, to] of spans) {
        if (row < 0 || row >= height) continue;
        const start = (height - 1 - row) * width;
        count = this.select(start + Math.max(from, 0), start + Math.min(to, width), reach, count);
      }
      return this.taken.subarray(0, count);
    };
  }

  private sort(start: number, end: number): void {
    const { firsts, nexts, depths } = this;
    const { centres } = this.elements;
    const { width, height, projection } = this.view;
    const [xx, xy, xz, xw, yx, yy, yz, yw, zx, zy, zz, zw, x0, y0, z0, w0] = projection;
    for (let element = start; element < end; element++) {
      const x = centres[3 * element];
      const y = centres[3 * element + 1];
      const z = centres[3 * element + 2];
      const depth = xw * x + yw * y + zw * z + w0;
      const scale = 0.5 / depth;
      const column = ((xx * x + yx * y + zx * z + x0) * scale + 0.5) * width;
      const row = ((xy * x + yy * y + zy * z + y0) * scale + 0.5) * height;
      depths[element] = depth;
      const isTooNear = xz * x + yz * y + zz * z + z0 < -depth;
      if (isTooNear || !(column >= 0 && column < width && row >= 0 && row < height)) continue;
      const pixel = (row | 0) * width + (column | 0);
      nexts[element] = firsts[pixel];
      firsts[pixel] = element;
    }
  }

  /** Adds to the `count` elements that are taken already, and returns the new count. */
  private select(start: number, end: number, reach: Reach, count: number): number {
    const { firsts, nexts, depths, isDone, taken } = this;
    const { radii, isCloud } = this.elements;
    const { drawn, takesTouched } = reach;
    const slackAngle = SLACK_PIXELS * this.view.pixelAngle;
    for (let pixel = start; pixel < end; pixel++) {
      if (isDone[pixel]) continue;
      isDone[pixel] = 1;
      const front = drawn ? drawn[pixel] - 1 : -1;
      // With nothing in front, nothing is hidden.
      let middle = Number.POSITIVE_INFINITY;
      let extent = 0;
      let slack = 0;
      if (front >= 0) {
        middle = depths[front];
        extent = isCloud ? POINT_REACH * radii[front] : radii[front];
        slack = slackAngle * middle + (isCloud ? SLACK_SPACINGS * radii[front] : 0);
        if (takesTouched && !isCloud) taken[count++] = front;
      }
      for (let element = firsts[pixel]; element >= 0; element = nexts[element]) {
        const depth = depths[element] - slack;
        // The plane matters only within the depths that the front element spans.
        if (depth > middle + extent) continue;
        const isBefore = depth <= middle - extent || element === front;
        if (isBefore || depth <= this.depthOnPlane(element, front)) taken[count++] = element;
      }
    }
    return count;
  }

  /** Where the ray to `element` meets the plane of `front`. */
  private depthOnPlane(element: number, front: number): number {
    const { centres, normals } = this.elements;
    const { eye } = this.view;
    let toPlane = 0;
    let toElement = 0;
    for (let axis = 0; axis < 3; axis++) {
      toPlane += (centres[3 * front + axis] - eye[axis]) * normals[3 * front + axis];
      toElement += (centres[3 * element + axis] - eye[axis]) * normals[3 * front + axis];
    }
    return toElement ? (this.depths[element] * toPlane) / toElement : this.depths[front];
  }
}
