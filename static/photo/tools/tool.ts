// What the photo's canvas asks of a tool.

import type { Marks } from "../marks";
import type { Span } from "../mask";
import type { Point } from "../shapes";

export interface Press extends Point {
  /** The right button, Alt, or a pen's eraser end. */
  isOpposite: boolean;
  /** Shift. */
  isAdding: boolean;
}

export interface Tool {
  down?(press: Press): void;
  drag?(point: Point): void;
  up?(press: Press): void;
  /** The press turned out to be something else, such as the start of a pinch. */
  abandon?(): void;
  /** Enter, or changing to another tool. */
  finish?(): void;
  /** Escape. */
  cancel?(): void;
  /** Delete or Backspace. */
  remove?(): void;
  draw?(marks: Marks, pointer: Point | null): void;
  readonly selection?: Span[];
}

// A press that moves less than this on the screen is a click.
const CLICK_PIXELS = 6;

export function isNear(first: Point, second: Point, scale: number): boolean {
  return Math.hypot(first.x - second.x, first.y - second.y) * scale < CLICK_PIXELS;
}
