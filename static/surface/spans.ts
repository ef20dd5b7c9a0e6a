// Shapes on the canvas, as the pixels whose centres they hold.

export interface Point {
  x: number;
  y: number;
}

/** A row, and the columns from the first up to but not including the last. */
export type Span = [row: number, from: number, to: number];

/** What a round brush covers on its way from `start` to `end`. */
export function sweptSpans(start: Point, end: Point, radius: number): Span[] {
  const heading = Math.atan2(end.y - start.y, end.x - start.x);
  // Enough for the outline to stay within a tenth of a pixel of the circle.
  const steps = Math.ceil(4 * Math.sqrt(radius));
  const cap = ({ x, y }: Point, from: number) =>
    Array.from({ length: steps + 1 }, (_, step) => {
      const angle = from + (Math.PI * step) / steps;
      return { x: x + radius * Math.cos(angle), y: y + radius * Math.sin(angle) };
    });
  return outlineSpans([...cap(end, heading - Math.PI / 2), ...cap(start, heading + Math.PI / 2)]);
}

/** What a closed outline winds round, so that a lasso which overshoots its start leaves no hole. */
export function outlineSpans(outline: Point[]): Span[] {
  const crossings = new Map<number, { column: number; turn: number }[]>();
  outline.forEach((a, i) => {
    const b = outline[(i + 1) % outline.length];
    for (let row = firstPixel(Math.min(a.y, b.y)); row < firstPixel(Math.max(a.y, b.y)); row++) {
      const column = firstPixel(a.x + ((row + 0.5 - a.y) * (b.x - a.x)) / (b.y - a.y));
      if (!crossings.has(row)) crossings.set(row, []);
      crossings.get(row)?.push({ column, turn: Math.sign(b.y - a.y) });
    }
  });
  const spans: Span[] = [];
  for (const [row, inRow] of crossings) {
    let winding = 0;
    inRow.sort((a, b) => a.column - b.column);
    inRow.forEach(({ column, turn }, i) => {
      winding += turn;
      if (winding) spans.push([row, column, inRow[i + 1].column]);
    });
  }
  return spans;
}

/** The first whose centre is not before `place`. */
function firstPixel(place: number): number {
  return Math.ceil(place - 0.5);
}
