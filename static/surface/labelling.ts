// The labels of the whole geometry, painted through the elements that are drawn, and their history.

import type { Runs } from "../editor/canvas";

// The oldest edits are forgotten past either of these. The latest always stays.
const MOST_EDITS = 500;
const MOST_REMEMBERED_ELEMENTS = 40_000_000;

/** In a reduced copy, the elements that each drawn one stands for. It shows the first one's label. */
export interface Groups {
  members: Int32Array;
  starts: Int32Array;
}

/** The labels that some elements had on the other side of an edit. */
interface Edit {
  elements: Int32Array;
  values: Uint8Array;
  pieces?: Pieces | null;
}

/** Imported instances. An element stays in its own for as long as it keeps that one's class. */
interface Pieces {
  numbers: Uint16Array;
  classes: Map<number, number>;
}

export class Labelling {
  /** One for each drawn element. */
  readonly shown: Uint8Array;
  private readonly labels: Uint8Array;
  private done: Edit[] = [];
  private undone: Edit[] = [];
  /** The edit under way is the start of this. */
  private readonly scratch: Edit;
  private length = 0;
  private pieces: Pieces | null = null;

  constructor(
    count: number,
    private readonly groups?: Groups,
  ) {
    this.labels = new Uint8Array(count);
    this.shown = groups ? new Uint8Array(groups.starts.length - 1) : this.labels;
    this.scratch = { elements: new Int32Array(count), values: new Uint8Array(count) };
  }

  /**
   * Adds to the edit under way, which has one `value`, and ends in `finish` or `abandon`.
   * `isOpen` says for each class whether it may be painted over.
   */
  paint(drawn: Int32Array, value: number, isOpen: Uint8Array): void {
    const { shown, groups } = this;
    if (!groups) {
      this.set(drawn, 0, drawn.length, value, isOpen);
      return;
    }
    for (const each of drawn) {
      if (!isOpen[shown[each]]) continue;
      this.set(groups.members, groups.starts[each], groups.starts[each + 1], value, isOpen);
      shown[each] = value;
    }
  }

  /** Whether the edit changed anything. */
  finish(): boolean {
    if (!this.length) return false;
    const { elements, values } = this.pending;
    this.done.push({ elements: elements.slice(), values: values.slice() });
    this.undone = [];
    this.length = 0;
    let remembered = this.done.reduce((sum, edit) => sum + edit.values.length, 0);
    while (this.done.length > (remembered > MOST_REMEMBERED_ELEMENTS ? 1 : MOST_EDITS)) {
      remembered -= (this.done.shift() as Edit).values.length;
    }
    return true;
  }

  abandon(): void {
    this.swap(this.pending);
    this.length = 0;
  }

  undo(): boolean {
    return this.move(this.done, this.undone);
  }

  redo(): boolean {
    return this.move(this.undone, this.done);
  }

  replace(runs: Runs, undoable: boolean): void {
    const { lengths, classes } = runs;
    for (let run = 0, element = 0; run < lengths.length; run++) {
      for (const end = element + lengths[run]; element < end; element++) {
        if (this.labels[element] !== classes[run]) this.setOne(element, classes[run]);
      }
    }
    if (this.finish()) (this.done.at(-1) as Edit).pieces = this.pieces;
    this.pieces = piecesOf(runs, this.labels.length);
    if (!undoable) [this.done, this.undone] = [[], []];
    this.refreshShown();
  }

  /** Without the edit under way, which may yet be abandoned. */
  runs(): Runs {
    this.swap(this.pending);
    const { labels, pieces } = this;
    const numbers = pieces?.numbers.map((n, i) => (pieces.classes.get(n) === labels[i] ? n : 0));
    const instances: number[] | null = numbers ? [] : null;
    const runs: Runs = { shape: [labels.length], lengths: [], classes: [], instances };
    for (let start = 0, end = 1; end <= labels.length; end++) {
      const isAlike = end < labels.length && labels[end] === labels[start];
      if (isAlike && (!numbers || numbers[end] === numbers[start])) continue;
      if (numbers) instances?.push(numbers[start]);
      runs.lengths.push(end - start);
      runs.classes.push(labels[start]);
      start = end;
    }
    this.swap(this.pending);
    return runs;
  }

  private get pending(): Edit {
    const { elements, values } = this.scratch;
    return { elements: elements.subarray(0, this.length), values: values.subarray(0, this.length) };
  }

  private set(
    elements: Int32Array,
    start: number,
    end: number,
    value: number,
    isOpen: Uint8Array,
  ): void {
    for (let i = start; i < end; i++) {
      const present = this.labels[elements[i]];
      if (present !== value && isOpen[present]) this.setOne(elements[i], value);
    }
  }

  private setOne(element: number, value: number): void {
    this.scratch.elements[this.length] = element;
    this.scratch.values[this.length++] = this.labels[element];
    this.labels[element] = value;
  }

  private move(from: Edit[], to: Edit[]): boolean {
    const edit = from.pop();
    if (!edit) return false;
    this.swap(edit);
    if (edit.pieces !== undefined) [edit.pieces, this.pieces] = [this.pieces, edit.pieces];
    to.push(edit);
    return true;
  }

  /** Doing this twice changes nothing, so it serves to undo and to redo. */
  private swap({ elements, values }: Edit): void {
    if (!elements.length) return;
    for (let i = 0; i < elements.length; i++) {
      const present = this.labels[elements[i]];
      this.labels[elements[i]] = values[i];
      values[i] = present;
    }
    this.refreshShown();
  }

  private refreshShown(): void {
    const { labels, shown, groups } = this;
    for (let drawn = 0; groups && drawn < shown.length; drawn++) {
      shown[drawn] = labels[groups.members[groups.starts[drawn]]];
    }
  }
}

function piecesOf({ lengths, classes, instances }: Runs, count: number): Pieces | null {
  if (!instances) return null;
  const numbers = new Uint16Array(count);
  for (let run = 0, start = 0; run < lengths.length; start += lengths[run++]) {
    numbers.fill(instances[run], start, start + lengths[run]);
  }
  return { numbers, classes: new Map(instances.map((number, run) => [number, classes[run]])) };
}
