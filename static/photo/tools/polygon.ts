// Click corners, or drag to trace. Enter, or a click on the first or the last corner, fills it.

import type { Board } from "../board";
import type { Marks } from "../marks";
import { paint } from "../mask";
import { type Point, polygon } from "../shapes";
import type { View } from "../view";
import { isNear, type Press, type Tool } from "./tool";

export class Polygon implements Tool {
  private corners: Point[] = [];
  private countAtPress = 0;
  private erases = false;

  constructor(
    private readonly board: Board,
    private readonly view: View,
  ) {}

  down(press: Press): void {
    if (!this.corners.length) this.erases = press.isOpposite;
    this.countAtPress = this.corners.length;
    this.drag(press);
  }

  drag(point: Point): void {
    if (!this.isAt(point, -1)) this.corners.push(point);
    this.board.redraw();
  }

  up(press: Press): void {
    const isRepeated = this.corners.length === this.countAtPress;
    if (this.corners.length > 2 && (isRepeated || this.isAt(press, 0))) this.finish();
  }

  abandon(): void {
    this.corners.length = Math.min(this.countAtPress, this.corners.length);
  }

  finish(): void {
    const { board } = this;
    const ink = this.erases ? 0 : board.ink();
    board.commit(paint(board.settled, polygon(this.corners), board.over(ink)));
    this.cancel();
  }

  cancel(): void {
    this.corners = [];
  }

  remove(): void {
    this.corners.pop();
  }

  draw(marks: Marks, pointer: Point | null): void {
    if (!this.corners.length) return;
    marks.line(pointer ? [...this.corners, pointer] : this.corners);
    marks.ring(this.corners[0], 6);
  }

  private isAt(point: Point, index: number): boolean {
    const corner = this.corners.at(index);
    return corner !== undefined && isNear(point, corner, this.view.scale);
  }
}
