// SAM's outline from clicks or a box. Each answer is an edit like any other, so it is saved at once
// and undo takes back one click. Further clicks redraw the same object, until Enter.

import { call, pause } from "../../api";
import { showFailure } from "../../dom";
import type { Runs } from "../../editor/canvas";
import type { Board } from "../board";
import type { Marks } from "../marks";
import { type Code, classOf, fromRuns, type Mask, paint, spansOf } from "../mask";
import type { Point } from "../shapes";
import type { View } from "../view";
import { isNear, type Press, type Tool } from "./tool";

/** A click, or with `to` a box. */
interface Hint extends Point {
  to?: Point;
  isOutside: boolean;
}

interface Step {
  hints: Hint[];
  /** The mask without this object, and with it. */
  base: Mask;
  result: Mask;
  ink: Code;
}

const INSIDE_COLOUR = "#0072b2";
const OUTSIDE_COLOUR = "#d55e00";

export class Assist implements Tool {
  private steps: Step[] = [];
  private waiting: Hint[] = [];
  private pressed: Hint | null = null;
  private queue: Promise<void> = Promise.resolve();
  private preparing: Promise<void> | null = null;

  constructor(
    private readonly board: Board,
    private readonly view: View,
    private readonly ahead: number[],
    private readonly excludes: HTMLInputElement,
  ) {}

  /** Has the server look at this photo and then at the next ones, while the user looks too. */
  prepare(): Promise<void> {
    this.preparing ??= this.untilReady().catch((error) => {
      this.preparing = null;
      throw error;
    });
    return this.preparing;
  }

  down(press: Press): void {
    const isOutside = press.isOpposite || press.isAdding || this.excludes.checked;
    this.pressed = { x: press.x, y: press.y, isOutside };
  }

  drag(point: Point): void {
    if (!this.pressed) return;
    this.pressed.to = isNear(point, this.pressed, this.view.scale) ? undefined : point;
    this.board.redraw();
  }

  up(): void {
    const hint = this.pressed;
    this.pressed = null;
    if (!hint) return;
    this.waiting.push(hint);
    this.board.redraw();
    this.enqueue(() => this.follow(hint).finally(() => this.waiting.shift()));
    this.board.desk.expect(this.queue);
  }

  abandon(): void {
    this.pressed = null;
  }

  finish(): void {
    this.enqueue(() => this.steps.splice(0));
  }

  cancel(): void {
    this.finish();
  }

  draw(marks: Marks): void {
    const hints = [...(this.step?.hints ?? []), ...this.waiting];
    for (const { x, y, to, isOutside } of this.pressed?.to ? [...hints, this.pressed] : hints) {
      if (to) marks.line([{ x, y }, { x: to.x, y }, to, { x, y: to.y }, { x, y }]);
      else if (isOutside) marks.badge({ x, y }, OUTSIDE_COLOUR, "−");
      else marks.badge({ x, y }, INSIDE_COLOUR, "+");
    }
  }

  /** The step that made the present mask, unless the user has done something else since. */
  private get step(): Step | undefined {
    return this.steps.findLast((step) => step.result === this.board.settled);
  }

  private enqueue(action: () => unknown): void {
    this.queue = this.queue.then(action).catch(showFailure).then(this.board.redraw);
  }

  private async follow(hint: Hint): Promise<void> {
    await this.prepare();
    const { board, step } = this;
    const isSameClass = !step?.ink || classOf(step.ink) === board.desk.palette.current;
    const last = !hint.to && isSameClass ? step : undefined;
    const hints = [...(last?.hints ?? []), hint];
    const ink = last?.ink ?? (hint.isOutside ? 0 : board.ink());
    const outline = fromRuns(await call<Runs>("POST", this.path("outline"), promptOf(hints)));
    const base = last && last === this.step ? last.base : board.settled;
    board.commit(paint(base, spansOf(outline, 1), board.over(ink)), { assisted: true });
    this.steps.push({ hints, base, result: board.settled, ink });
  }

  private async untilReady(): Promise<void> {
    const { root } = this.board.desk;
    const ask = () => call<{ ready: boolean }>("POST", this.path("prepare"), { ahead: this.ahead });
    root.dataset.assist = "preparing";
    try {
      while (!(await ask()).ready) await pause(300);
      root.dataset.assist = "ready";
    } catch (error) {
      root.dataset.assist = "failed";
      throw error;
    }
  }

  private path(action: string): string {
    return `/items/${this.board.desk.item}/${action}`;
  }
}

/** Where the first hint says "not this", the outline is of what is to be taken away. */
function promptOf(hints: Hint[]): object {
  const pair = ({ x, y }: Point) => [x, y];
  const clicks = hints.filter((hint) => !hint.to);
  const [first] = hints;
  return {
    inside: clicks.filter((click) => click.isOutside === first.isOutside).map(pair),
    outside: clicks.filter((click) => click.isOutside !== first.isOutside).map(pair),
    box: first.to ? [first, first.to].map(pair) : null,
  };
}
