// The colours of labels.

/** Label value -> "#rrggbb". A value that is left out keeps the model's own colours. */
export type Palette = Record<number, string>;

/** From the Okabe-Ito palette; the legend in viewer.css has the same. */
export const OBJECT_AND_BACKGROUND: Palette = { 0: "#56b4e9", 1: "#e69f00" };

export function levelsOf(colour: string): number[] {
  return [1, 3, 5].map((start) => Number.parseInt(colour.slice(start, start + 2), 16));
}
