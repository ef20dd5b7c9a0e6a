// Cutting planes. What lies on a plane's positive side is what gets painted.

import { Matrix4, Plane, Vector3 } from "three";
import type { Elements } from "../viewer/elements";
import type { View } from "./sight";
import type { Point } from "./spans";

// A flat surface is fitted within this many pixels of a click, and then twice as far, and so on.
const FIRST_REACH = 20;
const DOUBLINGS = 5;
const MOST_SAMPLED = 300_000;
// An element belongs to it while their normals agree to this cosine, and while it is off the plane
// by less than so many times the surface's roughness, or by less than this share of the reach.
const LEAST_AGREEMENT = 0.9;
const ROUGHNESSES = 3.5;
const LEAST_THICKNESS = 0.005;

/** The plane that is seen edge on as this line. Drawn rightwards, it takes what is below it. */
export function planeAlong(start: Point, end: Point, view: View): Plane {
  const toElements = new Matrix4().fromArray(view.projection).invert();
  const [first, second] = [start, end].map(({ x, y }) =>
    new Vector3((2 * x) / view.width - 1, 1 - (2 * y) / view.height, 0.9).applyMatrix4(toElements),
  );
  return new Plane().setFromCoplanarPoints(new Vector3().fromArray(view.eye), first, second);
}

/** The plane that lies just over the flat surface around `seed`, and takes it and all under it. */
export function planeOn(elements: Elements, seed: number, view: View): Plane {
  const { centres, normals, areas, radii, count } = elements;
  const eye = new Vector3().fromArray(view.eye);
  const spot = new Vector3().fromArray(centres, 3 * seed);
  const plane = new Plane().setFromNormalAndCoplanarPoint(
    new Vector3().fromArray(normals, 3 * seed),
    spot,
  );
  const [centre, normal] = [new Vector3(), new Vector3()];
  const step = Math.ceil(count / MOST_SAMPLED);
  let reach = Math.max(FIRST_REACH * view.pixelAngle * eye.distanceTo(spot), radii[seed]);
  let thickness = reach / 4;
  let roughness = 0;

  for (let round = 0; round < DOUBLINGS; round++, reach *= 2) {
    const flat = [seed];
    for (let element = 0; element < count; element += step) {
      centre.fromArray(centres, 3 * element);
      if (centre.distanceTo(spot) > reach || Math.abs(plane.distanceToPoint(centre)) > thickness)
        continue;
      const agreement = normal.fromArray(normals, 3 * element).dot(plane.normal);
      if (Math.abs(agreement) > LEAST_AGREEMENT) flat.push(element);
    }
    const [middle, facing] = [new Vector3(), new Vector3()];
    for (const element of flat) {
      middle.addScaledVector(centre.fromArray(centres, 3 * element), 1 / flat.length);
      normal.fromArray(normals, 3 * element);
      facing.addScaledVector(normal, areas[element] * Math.sign(normal.dot(plane.normal)));
    }
    plane.setFromNormalAndCoplanarPoint(facing.normalize(), middle);
    const squares = flat.map(
      (element) => plane.distanceToPoint(centre.fromArray(centres, 3 * element)) ** 2,
    );
    roughness = Math.sqrt(squares.reduce((sum, square) => sum + square) / flat.length);
    thickness = Math.max(ROUGHNESSES * roughness, LEAST_THICKNESS * reach);
  }
  if (plane.distanceToPoint(eye) > 0) plane.negate();
  // Even a perfect surface needs a little room, against rounding.
  plane.constant += Math.max(ROUGHNESSES * roughness, 1e-5 * reach);
  return plane;
}

export function beyond({ centres, count }: Elements, { normal, constant }: Plane): Int32Array {
  const { x, y, z } = normal;
  const taken = new Int32Array(count);
  let length = 0;
  for (let element = 0, i = 0; element < count; element++, i += 3) {
    if (x * centres[i] + y * centres[i + 1] + z * centres[i + 2] + constant > 0)
      taken[length++] = element;
  }
  return taken.subarray(0, length);
}
