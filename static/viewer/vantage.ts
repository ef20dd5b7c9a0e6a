// From which side a spot on a model can be seen best.

import { type Sphere, Vector3 } from "three";
import type { Elements } from "./elements";

const DIRECTIONS = 60;
const SAMPLE = 20_000;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/**
 * A unit vector from the spot to a good place for the eye: square on to the surface there, with
 * nothing in the way, and if possible near to where a photo was taken.
 */
export function vantage(elements: Elements, spot: Sphere, cameras: Vector3[]): Vector3 {
  const towardsCameras = cameras.map((camera) => camera.clone().sub(spot.center));
  const reach = Math.min(...towardsCameras.map((each) => each.length()));
  const within = patchesWithin(elements, spot.center, spot.radius);
  const around = patchesWithin(elements, spot.center, reach);
  const withinArea = within.reduce((sum, { area }) => sum + area, 0) || 1;
  // The middle of the view matters most.
  const beam = spot.radius / 2;

  function merit(side: Vector3): number {
    const shown = ({ normal, area }: Patch) => area * Math.abs(normal.dot(side));
    const isInTheWay = ({ offset }: Patch) =>
      offset.dot(side) > beam && offset.lengthSq() - offset.dot(side) ** 2 < beam ** 2;
    const facing = within.reduce((sum, patch) => sum + shown(patch), 0) / withinArea;
    const blocked = around.filter(isInTheWay).reduce((sum, patch) => sum + shown(patch), 0);
    const strangeness = Math.min(...towardsCameras.map((each) => each.angleTo(side)));
    return facing - blocked / (Math.PI * beam ** 2) - 0.4 * strangeness;
  }

  const sides = Array.from({ length: DIRECTIONS }, (_, i) =>
    new Vector3().setFromSphericalCoords(
      1,
      Math.acos(1 - (2 * i + 1) / DIRECTIONS),
      i * GOLDEN_ANGLE,
    ),
  );
  const merits = sides.map(merit);
  return sides[merits.indexOf(Math.max(...merits))];
}

interface Patch {
  offset: Vector3;
  normal: Vector3;
  area: number;
}

/** A sample of the elements near `centre`, with the area of those left out shared among them. */
function patchesWithin(elements: Elements, centre: Vector3, radius: number): Patch[] {
  const near: number[] = [];
  const place = new Vector3();
  for (let element = 0; element < elements.count; element++) {
    if (place.fromArray(elements.centres, 3 * element).distanceTo(centre) < radius)
      near.push(element);
  }
  const step = Math.ceil(near.length / SAMPLE);
  return near
    .filter((_, i) => i % step === 0)
    .map((element) => ({
      offset: new Vector3().fromArray(elements.centres, 3 * element).sub(centre),
      normal: new Vector3().fromArray(elements.normals, 3 * element),
      area: step * elements.areas[element],
    }));
}
