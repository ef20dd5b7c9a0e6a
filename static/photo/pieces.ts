// Pieces of a mask: an instance, or else one connected patch of a class.

import { BACKGROUND, UNSURE } from "../editor/canvas";
import {
  type Code,
  classOf,
  codeAt,
  instanceOf,
  type Mask,
  newInstance,
  paint,
  type Span,
  spansOf,
} from "./mask";
import { LEAST_RADIUS, type Point, stroke } from "./shapes";

export interface Piece {
  code: Code;
  spans: Span[];
}

export function pieceAt(mask: Mask, point: Point): Piece | undefined {
  const code = codeAt(mask, point.x, point.y);
  return code ? piecesOf(mask, code).find((piece) => contains(piece, point)) : undefined;
}

export function contains({ spans }: Piece, point: Point): boolean {
  return spans.some(
    ([y, from, to]) => y === Math.floor(point.y) && from <= point.x && point.x < to,
  );
}

export function canBeInstance(value: number): boolean {
  return value !== BACKGROUND && value !== UNSURE;
}

/** Makes the pieces one instance of the class `value`. */
export function join(mask: Mask, pieces: Piece[], value: number): Mask {
  const kept = pieces.find(({ code }) => instanceOf(code) && classOf(code) === value);
  const code = kept?.code ?? (canBeInstance(value) ? newInstance(mask, value) : value);
  return paint(
    mask,
    pieces.flatMap((piece) => piece.spans),
    () => code,
  );
}

/** Parts each piece that `path` runs across into instances. No pixel changes its class. */
export function split(mask: Mask, path: Point[], maySplit: (value: number) => boolean): Mask {
  const crossed = new Set<Code>();
  const line = stroke(path, LEAST_RADIUS);
  paint(mask, line, (code) => {
    if (canBeInstance(classOf(code)) && maySplit(classOf(code))) crossed.add(code);
    return code;
  });
  let result = mask;
  for (const piece of [...crossed].flatMap((code) => piecesOf(mask, code))) {
    const alone = paint(blankLike(mask), piece.spans, () => 1);
    const [, ...smaller] = patches(
      spansOf(
        paint(alone, line, () => 0),
        1,
      ),
    );
    if (!smaller.length) continue;
    // The largest part keeps the piece's number, and the pixels under the line.
    result = join(result, [piece], classOf(piece.code));
    for (const spans of smaller) {
      const code = newInstance(result, classOf(piece.code));
      result = paint(result, spans, () => code);
    }
  }
  return result;
}

/** The connected groups of spans that come in reading order, the largest first. */
export function patches(spans: Span[]): Span[][] {
  const leaders = spans.map((_, index) => index);
  function leader(index: number): number {
    let at = index;
    for (; leaders[at] !== at; at = leaders[at]) leaders[at] = leaders[leaders[at]];
    return at;
  }
  let above = 0;
  spans.forEach(([y, from, to], index) => {
    while (spans[above][0] < y - 1 || (spans[above][0] < y && spans[above][2] <= from)) above++;
    for (let other = above; spans[other][0] < y && spans[other][1] < to; other++) {
      leaders[leader(other)] = leader(index);
    }
  });
  const groups = new Map<number, Span[]>(spans.map((_, index) => [leader(index), []]));
  for (const [index, span] of spans.entries()) groups.get(leader(index))?.push(span);
  const area = (group: Span[]) => group.reduce((sum, [, from, to]) => sum + to - from, 0);
  return [...groups.values()].sort((first, second) => area(second) - area(first));
}

function piecesOf(mask: Mask, code: Code): Piece[] {
  const spans = spansOf(mask, code);
  return (instanceOf(code) ? [spans] : patches(spans)).map((spans) => ({ code, spans }));
}

function blankLike(mask: Mask): Mask {
  return new Array(mask.length).fill([mask[0].at(-2), 0]);
}
