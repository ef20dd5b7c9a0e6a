// The mask that is being edited, with its undo and redo.

import type { Desk } from "../editor/canvas";
import { areEqual, type Code, classOf, instanceOf, type Mask, newInstance } from "./mask";
import { canBeInstance } from "./pieces";

const MOST_STEPS = 200;

export class Board {
  /** What is shown, which a stroke may still be adding to. */
  mask: Mask;
  /** As the last finished edit left it. */
  settled: Mask;
  private past: Mask[] = [];
  private future: Mask[] = [];

  constructor(
    readonly desk: Desk,
    private readonly separate: HTMLInputElement,
    readonly redraw: () => void,
  ) {
    const [height, width] = desk.shape;
    this.mask = this.settled = new Array(height).fill([width, 0]);
  }

  /** What to paint with. While pieces are separate: the piece `under` the tool, or a new one. */
  ink(under: Code = 0): Code {
    const value = this.desk.palette.current;
    if (!this.separate.checked || !canBeInstance(value)) return value;
    return instanceOf(under) && classOf(under) === value ? under : newInstance(this.mask, value);
  }

  /** How painting with `ink` changes each code. */
  over(ink: Code): (old: Code) => Code {
    const { palette } = this.desk;
    const isOtherPiece = (old: Code) => palette.protects && ink && instanceOf(old) && old !== ink;
    return (old) => (palette.mayPaintOver(classOf(old)) && !isOtherPiece(old) ? ink : old);
  }

  sketch(mask: Mask): void {
    this.mask = mask;
    this.redraw();
  }

  commit(mask: Mask, options?: { assisted: boolean }): void {
    if (this.desk.isReadOnly || areEqual(mask, this.settled)) {
      this.sketch(this.settled);
      return;
    }
    this.show(mask, true);
    this.desk.changed(options);
  }

  show(mask: Mask, undoable: boolean): void {
    if (undoable) {
      this.past = [...this.past.slice(1 - MOST_STEPS), this.settled];
      this.future = [];
    }
    this.settled = mask;
    this.sketch(mask);
  }

  step(back: boolean): void {
    const [from, to] = back ? [this.past, this.future] : [this.future, this.past];
    const mask = from.pop();
    if (!mask) return;
    to.push(this.settled);
    this.show(mask, false);
    this.desk.changed();
  }
}
