// Picking pieces to merge, delete or give another class, and cutting them apart.

import type { Board } from "../board";
import type { Marks } from "../marks";
import { classOf, type Mask, type Span } from "../mask";
import { contains, join, type Piece, pieceAt, split } from "../pieces";
import type { Point } from "../shapes";
import type { Press, Tool } from "./tool";

export class Select implements Tool {
  private picked: Piece[] = [];
  private pickedOn: Mask | null = null;

  constructor(private readonly board: Board) {}

  get selection(): Span[] {
    return this.pieces.flatMap((piece) => piece.spans);
  }

  /** Each click adds a piece or takes it away, so that fingers need no Shift. */
  up(press: Press): void {
    const { pieces, board } = this;
    const others = pieces.filter((piece) => !contains(piece, press));
    const piece = pieceAt(board.settled, press);
    if (!piece) this.picked = [];
    else if (!board.desk.palette.mayPaintOver(classOf(piece.code))) return;
    else this.picked = others.length < pieces.length ? others : [...pieces, piece];
    this.pickedOn = board.settled;
    board.redraw();
  }

  merge(): void {
    const [first] = this.pieces;
    if (first) this.board.commit(join(this.board.settled, this.pieces, classOf(first.code)));
  }

  /** Each stays a piece of its own. */
  reclass(value = this.board.desk.palette.current): void {
    const { board } = this;
    board.commit(this.pieces.reduce((mask, piece) => join(mask, [piece], value), board.settled));
  }

  remove(): void {
    this.reclass(0);
  }

  cancel(): void {
    this.picked = [];
  }

  /** Any edit ends the selection. */
  private get pieces(): Piece[] {
    return this.pickedOn === this.board.settled ? this.picked : [];
  }
}

export class Knife implements Tool {
  private path: Point[] = [];

  constructor(private readonly board: Board) {}

  down(press: Press): void {
    this.path = [press];
  }

  drag(point: Point): void {
    this.path.push(point);
    this.board.redraw();
  }

  up(): void {
    const { board } = this;
    board.commit(
      split(board.settled, this.path, (value) => board.desk.palette.mayPaintOver(value)),
    );
    this.abandon();
  }

  abandon(): void {
    this.path = [];
  }

  draw(marks: Marks): void {
    marks.line(this.path);
  }
}
