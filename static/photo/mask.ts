// A photo's labels at full resolution, as runs in each row. A mask is never changed: an edit makes
// a new one that shares its untouched rows, so that undo is free and 50 megapixels stay light.

import type { Runs } from "../editor/canvas";

/** A class in the low byte, and an instance number above it. */
export type Code = number;
/** For each run, the column after its last and its code. */
export type Row = readonly number[];
export type Mask = readonly Row[];
/** The pixels of row `y` from column `from` up to, but not including, `to`. */
export type Span = readonly [y: number, from: number, to: number];

const MOST_INSTANCES = 65_000;

export const classOf = (code: Code): number => code & 255;
export const instanceOf = (code: Code): number => code >> 8;

export function fromRuns({ shape: [, width], lengths, classes, instances }: Runs): Mask {
  const rows: Row[] = [];
  let [row, column] = [[] as number[], 0];
  lengths.forEach((length, index) => {
    const code = classes[index] | ((instances?.[index] ?? 0) << 8);
    for (let left = length; left > 0; ) {
      const step = Math.min(left, width - column);
      left -= step;
      column += step;
      extend(row, column, code);
      if (column < width) continue;
      rows.push(row);
      [row, column] = [[], 0];
    }
  });
  return rows;
}

export function toRuns(mask: Mask): Runs {
  const lengths: number[] = [];
  const codes: Code[] = [];
  forEachRun(mask, (_, from, to, code) => {
    if (codes.at(-1) === code) lengths[lengths.length - 1] += to - from;
    else {
      lengths.push(to - from);
      codes.push(code);
    }
  });
  const instances = codes.map(instanceOf);
  return {
    shape: [mask.length, mask[0].at(-2) as number],
    lengths,
    classes: codes.map(classOf),
    instances: instances.some(Boolean) ? instances : null,
  };
}

/** Spans may overlap, and may reach outside the photo. */
export function paint(mask: Mask, spans: Iterable<Span>, recode: (old: Code) => Code): Mask {
  const rows = [...mask];
  for (const [y, from, to] of spans) if (rows[y]) rows[y] = paintRow(rows[y], from, to, recode);
  return rows;
}

export function areEqual(first: Mask, second: Mask): boolean {
  return first.every((row, y) => row === second[y] || row.join() === second[y].join());
}

export function codeAt(mask: Mask, x: number, y: number): Code {
  const row = mask[Math.floor(y)] ?? [];
  for (let index = 0; index < row.length && x >= 0; index += 2) {
    if (x < row[index]) return row[index + 1];
  }
  return 0;
}

export function spansOf(mask: Mask, wanted: Code): Span[] {
  const spans: Span[] = [];
  forEachRun(mask, (y, from, to, code) => code === wanted && spans.push([y, from, to]));
  return spans;
}

/** The code of an instance that is not in the mask yet. */
export function newInstance(mask: Mask, value: number): Code {
  let last = 0;
  forEachRun(mask, (_y, _from, _to, code) => {
    last = Math.max(last, instanceOf(code));
  });
  if (last >= MOST_INSTANCES) throw new Error("A photo can hold 65,000 pieces.");
  return value | ((last + 1) << 8);
}

function forEachRun(mask: Mask, visit: (y: number, from: number, to: number, code: Code) => void) {
  mask.forEach((row, y) => {
    for (let index = 0; index < row.length; index += 2) {
      visit(y, index ? row[index - 2] : 0, row[index], row[index + 1]);
    }
  });
}

function paintRow(row: Row, from: number, to: number, recode: (old: Code) => Code): Row {
  const painted: number[] = [];
  for (let index = 0, start = 0; index < row.length; start = row[index], index += 2) {
    const [end, code] = [row[index], row[index + 1]];
    const [first, last] = [Math.max(start, from), Math.min(end, to)];
    if (first < last) {
      extend(painted, first, code);
      extend(painted, last, recode(code));
    }
    extend(painted, end, code);
  }
  return painted;
}

/** Carries a row on to column `end`, without empty runs or equal neighbours. */
function extend(row: number[], end: number, code: Code): void {
  if (end <= (row.at(-2) ?? 0)) return;
  if (row.at(-1) === code) row[row.length - 2] = end;
  else row.push(end, code);
}
