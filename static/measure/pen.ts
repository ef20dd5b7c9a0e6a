// Placing the points of a new mark, and dragging those of any other.

import type { Point } from "../photo/shapes";
import type { Press, Tool } from "../photo/tools/tool";
import { KINDS, type Kind, type Mark, newKey, type Pixel } from "./marks";
import type { Store } from "./store";

/** A polyline is a segment that goes on until it is finished. */
export type Nib = Kind | "polyline";

// In the screen's pixels.
const GRIP = 10;
const SNAP = 7;
const LEAST_DRAG = 4;
const LEAST_STROKE = 30;
const MOST_POINTS = 200;

export interface Surface {
  readonly scale: number;
  readonly corners: Pixel[];
  toPixel(stored: Point): Pixel;
  /** Whether points snap, and the plane that new marks lie on. */
  readonly options: { snaps: boolean; plane: string };
  redraw(): void;
  choose(mark: Mark, isNew: boolean): void;
}

export class Pen implements Tool {
  nib: Nib = "segment";
  points: Pixel[] = [];
  /** Where the next point would go. */
  aim: Pixel | null = null;
  /** While Alt is down, nothing snaps. */
  isFree = false;
  private press?: { at: Pixel; aim: Pixel; hasMoved: boolean; held?: [Mark, number] };

  constructor(
    private readonly store: Store,
    private readonly surface: Surface,
    private readonly selected: () => Mark | undefined,
  ) {}

  get kind(): Kind {
    return this.nib === "polyline" ? "segment" : this.nib;
  }

  hover(stored: Point | null): void {
    this.aim = stored && this.snapped(this.surface.toPixel(stored));
    this.surface.redraw();
  }

  down(stored: Press): void {
    const at = this.surface.toPixel(stored);
    // Where marks share a point, the selected one's is taken.
    const marks = this.points.length ? [] : [this.selected() ?? [], this.store.marks].flat();
    const isHeld = (point: Pixel) => this.gap(point, at) < GRIP;
    const mark = marks.find(({ points }) => points.some(isHeld));
    const held = mark && ([mark, mark.points.findIndex(isHeld)] as [Mark, number]);
    this.hover(stored);
    this.press = { at, aim: this.aim as Pixel, hasMoved: false, held };
  }

  drag(stored: Point): void {
    const { press } = this;
    if (!press) return;
    press.hasMoved ||= this.gap(press.at, this.surface.toPixel(stored)) > LEAST_DRAG;
    this.hover(stored);
    if (press.held && press.hasMoved) this.store.sketch(this.moved(press.held));
  }

  up(): void {
    const { press, aim } = this;
    this.press = undefined;
    if (!press || !aim) return;
    if (press.held && press.hasMoved) {
      this.store.put(this.moved(press.held));
      this.surface.choose(press.held[0], false);
      return;
    }
    // A short slide only aims, as a finger has to; a long one draws a line.
    if (!this.points.length && this.gap(press.aim, aim) > LEAST_STROKE) this.add(press.aim);
    this.add(aim);
  }

  abandon(): void {
    this.press = undefined;
    this.store.sketch(undefined);
  }

  finish(): void {
    const { kind, points } = this;
    this.cancel();
    if (points.length < KINDS[kind].points) return;
    const plane = kind === "level" || kind === "upright" ? "" : this.surface.options.plane;
    const mark = { key: newKey(), kind, name: this.freshName(), points, plane, version: 0 };
    this.store.put(mark);
    this.surface.choose(mark, true);
  }

  cancel(): void {
    this.points = [];
    this.surface.redraw();
  }

  private add(point: Pixel): void {
    const { points, nib } = this;
    const isOpen = nib === "polyline" || nib === "area";
    const ends = nib === "area" ? [points.at(-1), points[0]] : [points.at(-1)];
    const isAgain = ends.some((end) => end && this.gap(end, point) < LEAST_DRAG);
    if (!isAgain) points.push(point);
    const isEnough = points.length >= KINDS[this.kind].points;
    if (isEnough && (!isOpen || isAgain || points.length === MOST_POINTS)) this.finish();
    this.surface.redraw();
  }

  private moved([mark, place]: [Mark, number]): Mark {
    const points = mark.points.map((point, n) => (n === place ? (this.aim as Pixel) : point));
    return { ...mark, points };
  }

  /** To a point of another mark, or else to a corner of the photo. */
  private snapped(pixel: Pixel): Pixel {
    if (this.isFree || !this.surface.options.snaps) return pixel;
    const others = this.store.marks.filter(({ key }) => key !== this.press?.held?.[0].key);
    const drawn = [...this.points, ...others.flatMap(({ points }) => points)];
    for (const points of [drawn, this.surface.corners]) {
      const near = points.filter((point) => this.gap(point, pixel) < SNAP);
      if (near.length) return near.sort((a, b) => this.gap(a, pixel) - this.gap(b, pixel))[0];
    }
    return pixel;
  }

  private freshName(): string {
    const names = new Set(this.store.marks.map(({ name }) => name));
    for (let number = this.kind === "wall" ? 2 : 1; ; number++) {
      const name = `${KINDS[this.kind].title} ${number}`;
      if (!names.has(name)) return name;
    }
  }

  private gap(first: Pixel, second: Pixel): number {
    return Math.hypot(first[0] - second[0], first[1] - second[1]) * this.surface.scale;
  }
}
