// Sizes on a plane that the server has solved, for a mark that it has not seen yet.

import type { Pixel } from "./marks";

export interface Lens {
  focal: number;
  centre: Pixel;
  bend: number;
  bend_centre: Pixel;
}

export interface Plane {
  origin: number[];
  axes: number[][];
}

/** NaN past the plane's horizon. */
export function sizeOf(lens: Lens, plane: Plane, pixels: Pixel[], isArea: boolean): number {
  const points = pixels.map((pixel) => locate(lens, plane, pixel));
  let size = 0;
  for (const [place, [x, y]] of points.entries()) {
    const [nextX, nextY] = points[place + 1] ?? (isArea ? points[0] : [x, y]);
    size += isArea ? (x * nextY - nextX * y) / 2 : Math.hypot(nextX - x, nextY - y);
  }
  return Math.abs(size);
}

function locate(lens: Lens, { origin, axes }: Plane, pixel: Pixel): Pixel {
  const offsets = pixel.map((value, axis) => value - lens.bend_centre[axis]);
  const squeeze = 1 + lens.bend * dot(offsets, offsets);
  const straight = offsets.map((offset, axis) => lens.bend_centre[axis] + offset / squeeze);
  const ray = [...straight.map((value, axis) => (value - lens.centre[axis]) / lens.focal), 1];
  const depth = dot(origin, axes[2]) / dot(ray, axes[2]);
  return depth > 0 ? [depth * dot(ray, axes[0]), depth * dot(ray, axes[1])] : [NaN, NaN];
}

function dot(first: number[], second: number[]): number {
  return first.reduce((sum, value, axis) => sum + value * second[axis], 0);
}
