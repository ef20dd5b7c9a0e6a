// Which part of the photo is on the screen. The photo is shown upright, but every position is in
// its stored frame, so that no pixel of a mask is ever turned.

import type { Point } from "./shapes";

export interface Frame {
  width: number;
  height: number;
  orientation: number;
}

// By EXIF orientation: whether to mirror the stored pixels, then the quarter turns to the left.
const MIRRORED = [2, 4, 5, 7];
const TURNS = [0, 0, 0, 2, 2, 1, 3, 3, 1];
const MOST_SCALE = 40;
const MARGIN = 0.96;

export class View {
  /** Screen pixels for each of the photo's. */
  scale = 1;
  private middle: Point = { x: 0, y: 0 };
  // Many photos lie on their side with no EXIF to say so, and then all of a capture's do.
  private ownTurns: number;

  constructor(
    private readonly element: HTMLElement,
    readonly photo: Frame,
    private readonly capture: number,
    private readonly moved: () => void,
  ) {
    this.ownTurns = Number(sessionStorage.getItem(this.turnsKey));
  }

  /** From the photo to the element. */
  get matrix(): DOMMatrix {
    const { orientation } = this.photo;
    return new DOMMatrix()
      .translate(this.element.clientWidth / 2, this.element.clientHeight / 2)
      .rotate(-90 * this.turns)
      .scale(MIRRORED.includes(orientation) ? -this.scale : this.scale, this.scale)
      .translate(-this.middle.x, -this.middle.y);
  }

  /** The part of the photo that can be seen, in whole pixels. */
  get visible(): DOMRect {
    const { left, top, right, bottom } = this.element.getBoundingClientRect();
    const [a, b] = [this.fromClient({ x: left, y: top }), this.fromClient({ x: right, y: bottom })];
    const [x, y] = [Math.min(a.x, b.x), Math.min(a.y, b.y)].map((v) => Math.max(Math.floor(v), 0));
    const width = Math.min(Math.ceil(Math.max(a.x, b.x)), this.photo.width) - x;
    const height = Math.min(Math.ceil(Math.max(a.y, b.y)), this.photo.height) - y;
    return new DOMRect(x, y, Math.max(width, 1), Math.max(height, 1));
  }

  fromClient({ x, y }: Point): Point {
    const { left, top } = this.element.getBoundingClientRect();
    const point = this.matrix.inverse().transformPoint({ x: x - left, y: y - top });
    return { x: point.x, y: point.y };
  }

  fit(): void {
    this.look({ x: this.photo.width / 2, y: this.photo.height / 2 }, this.fittingScale);
  }

  /** Shows `radius` pixels around a point, with as much again for context. */
  frame(point: Point, radius: number): void {
    const side = Math.min(this.element.clientWidth, this.element.clientHeight);
    this.look(point, Math.max(side / (4 * radius), this.fittingScale));
  }

  /** Zooms by `factor`, and brings what was at the client position `from` to `to`. */
  drag(from: Point, to: Point, factor = 1): void {
    const held = this.fromClient(from);
    this.look(this.middle, this.scale * factor);
    const now = this.fromClient(to);
    this.look({ x: this.middle.x + held.x - now.x, y: this.middle.y + held.y - now.y }, this.scale);
  }

  zoom(factor: number): void {
    this.look(this.middle, this.scale * factor);
  }

  turn(): void {
    sessionStorage.setItem(this.turnsKey, String(++this.ownTurns));
    this.fit();
  }

  private get turnsKey(): string {
    return `facetry-turns-${this.capture}`;
  }

  private get turns(): number {
    return TURNS[this.photo.orientation] + 3 * this.ownTurns;
  }

  private get fittingScale(): number {
    const { width, height } = this.photo;
    const [across, down] = this.turns % 2 ? [height, width] : [width, height];
    return MARGIN * Math.min(this.element.clientWidth / across, this.element.clientHeight / down);
  }

  private look({ x, y }: Point, scale: number): void {
    const within = (value: number, low: number, high: number) =>
      Math.min(Math.max(value, low), high);
    this.scale = within(scale, this.fittingScale / 2, MOST_SCALE);
    this.middle = { x: within(x, 0, this.photo.width), y: within(y, 0, this.photo.height) };
    this.moved();
  }
}
