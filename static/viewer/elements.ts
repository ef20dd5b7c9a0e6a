// The faces or points of a preview as one kind of thing: each has a place, a direction and a size.

import type { Preview } from "./preview";

export class Elements {
  readonly count: number;
  readonly isCloud: boolean;
  /** Three numbers for each element. A normal may point either way. */
  readonly centres: Float32Array;
  readonly normals: Float32Array;
  readonly areas: Float32Array;
  /** From a face's centre to its farthest corner, or from a point to the next. */
  readonly radii: Float32Array;

  constructor(preview: Pick<Preview, "positions" | "faces" | "normals" | "spacings">) {
    const { positions, faces } = preview;
    this.count = (faces ?? positions).length / 3;
    this.isCloud = !faces;
    this.centres = faces ? new Float32Array(faces.length) : positions;
    this.normals = new Float32Array(3 * this.count);
    this.areas = new Float32Array(this.count);
    this.radii = preview.spacings ?? new Float32Array(this.count);
    if (faces) this.measureFaces(positions, faces);
    else this.measurePoints(preview.normals as Int8Array);
  }

  private measurePoints(normals: Int8Array): void {
    for (let i = 0; i < normals.length; i++) this.normals[i] = normals[i] / 127;
    for (let point = 0; point < this.count; point++) this.areas[point] = this.radii[point] ** 2;
  }

  private measureFaces(positions: Float32Array, faces: Int32Array): void {
    const { centres, normals } = this;
    for (let face = 0, i = 0; face < this.count; face++, i += 3) {
      const a = 3 * faces[i];
      const b = 3 * faces[i + 1];
      const c = 3 * faces[i + 2];
      for (let axis = 0; axis < 3; axis++) {
        const u = (axis + 1) % 3;
        const v = (axis + 2) % 3;
        centres[i + axis] = (positions[a + axis] + positions[b + axis] + positions[c + axis]) / 3;
        normals[i + axis] =
          (positions[b + u] - positions[a + u]) * (positions[c + v] - positions[a + v]) -
          (positions[b + v] - positions[a + v]) * (positions[c + u] - positions[a + u]);
      }
      const doubled = Math.sqrt(normals[i] ** 2 + normals[i + 1] ** 2 + normals[i + 2] ** 2);
      for (let axis = 0; axis < 3; axis++) normals[i + axis] /= doubled || 1;
      this.areas[face] = doubled / 2;
      this.radii[face] = Math.max(
        distance(centres, i, positions, a),
        distance(centres, i, positions, b),
        distance(centres, i, positions, c),
      );
    }
  }
}

function distance(these: Float32Array, i: number, those: Float32Array, j: number): number {
  return Math.sqrt(
    (these[i] - those[j]) ** 2 +
      (these[i + 1] - those[j + 1]) ** 2 +
      (these[i + 2] - those[j + 2]) ** 2,
  );
}
