// The brush and the eraser. Their size is on the screen, so zooming in makes them finer.

import type { Board } from "../board";
import type { Marks } from "../marks";
import { type Code, codeAt, paint } from "../mask";
import { LEAST_RADIUS, type Point, stroke } from "../shapes";
import type { View } from "../view";
import type { Press, Tool } from "./tool";

export class Brush implements Tool {
  private last: Point | null = null;
  private ink: Code = 0;

  constructor(
    private readonly board: Board,
    private readonly view: View,
    private readonly size: HTMLInputElement,
    private readonly erases: boolean,
  ) {}

  down(press: Press): void {
    const under = codeAt(this.board.mask, press.x, press.y);
    this.ink = this.erases || press.isOpposite ? 0 : this.board.ink(under);
    this.last = press;
    this.drag(press);
  }

  drag(point: Point): void {
    if (!this.last || this.board.desk.isReadOnly) return;
    const spans = stroke([this.last, point], this.radius);
    this.board.sketch(paint(this.board.mask, spans, this.board.over(this.ink)));
    this.last = point;
  }

  up(): void {
    this.last = null;
    this.board.commit(this.board.mask);
  }

  abandon(): void {
    this.last = null;
    this.board.sketch(this.board.settled);
  }

  draw(marks: Marks, pointer: Point | null): void {
    if (pointer) marks.ring(pointer, this.radius * this.view.scale);
  }

  private get radius(): number {
    return Math.max(2 ** this.size.valueAsNumber / this.view.scale, LEAST_RADIUS);
  }
}
