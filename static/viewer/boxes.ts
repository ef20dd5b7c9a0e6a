// Oriented boxes, drawn by their edges.

import {
  BoxGeometry,
  EdgesGeometry,
  LineBasicMaterial,
  LineSegments,
  Matrix4,
  Vector3,
} from "three";
import type { Triple } from "./preview";

/** In the geometry's own coordinates. */
export interface Box {
  centre: Triple;
  /** Three unit vectors, and the box's whole length along each. */
  axes: [Triple, Triple, Triple];
  size: Triple;
  colour: string;
  /** The box is hidden while this class is. */
  label?: number;
}

const UNIT_BOX = new EdgesGeometry(new BoxGeometry());

export function boxLines(box: Box, origin: Triple): LineSegments {
  const lines = new LineSegments(UNIT_BOX, new LineBasicMaterial({ color: box.colour }));
  const [x, y, z] = box.axes.map((axis, i) => new Vector3(...axis).multiplyScalar(box.size[i]));
  const centre = new Vector3(...box.centre).sub(new Vector3(...origin));
  lines.matrixAutoUpdate = false;
  lines.matrix = new Matrix4().makeBasis(x, y, z).setPosition(centre);
  lines.userData.label = box.label;
  return lines;
}
