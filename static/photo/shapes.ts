// The pixels that a shape covers: those whose centres lie inside it.

import type { Span } from "./mask";

/** In the photo's stored pixels, where the first pixel's centre is (0.5, 0.5). */
export interface Point {
  x: number;
  y: number;
}

// Any thinner, and a dab could fall between the centres of four pixels.
export const LEAST_RADIUS = 0.75;

export function disc({ x, y }: Point, radius: number): Span[] {
  return rowsBetween(y - radius, y + radius).map((row) => {
    const half = Math.sqrt(Math.max(radius ** 2 - (row + 0.5 - y) ** 2, 0));
    return span(row, x - half, x + half);
  });
}

/** Where it crosses itself, every second region is inside. */
export function polygon(corners: Point[]): Span[] {
  const crossings = new Map<number, number[]>();
  corners.forEach((from, index) => {
    const to = corners[(index + 1) % corners.length];
    for (const row of rowsBetween(Math.min(from.y, to.y), Math.max(from.y, to.y))) {
      const x = from.x + ((to.x - from.x) * (row + 0.5 - from.y)) / (to.y - from.y);
      crossings.set(row, [...(crossings.get(row) ?? []), x]);
    }
  });
  return [...crossings].flatMap(([row, xs]) =>
    xs.sort((a, b) => a - b).flatMap((x, i) => (i % 2 ? [span(row, xs[i - 1], x)] : [])),
  );
}

/** What a round brush covers on its way along `path`. */
export function stroke(path: Point[], radius: number): Span[] {
  return path.flatMap((to, index) => {
    const from = path[index - 1] ?? to;
    const length = Math.hypot(to.x - from.x, to.y - from.y);
    if (!length) return disc(to, radius);
    const [x, y] = [((from.y - to.y) * radius) / length, ((to.x - from.x) * radius) / length];
    const beside = (point: Point, side: number) => ({
      x: point.x + side * x,
      y: point.y + side * y,
    });
    const band = [beside(from, 1), beside(to, 1), beside(to, -1), beside(from, -1)];
    return [...polygon(band), ...disc(to, radius)];
  });
}

const firstCentreFrom = (position: number): number => Math.ceil(position - 0.5);

function span(row: number, left: number, right: number): Span {
  return [row, firstCentreFrom(left), firstCentreFrom(right)];
}

function rowsBetween(top: number, bottom: number): number[] {
  const first = Math.max(firstCentreFrom(top), 0);
  return Array.from({ length: firstCentreFrom(bottom) - first }, (_, index) => first + index);
}
