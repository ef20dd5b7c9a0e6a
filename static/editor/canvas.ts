// What the editor's shell and its two canvases, for photos and for surfaces, know of each other.

export const BACKGROUND = 0;
export const UNSURE = 255;

/** An item's labels row by row, as the API has them: always for the whole photo or geometry. */
export interface Runs {
  shape: number[];
  lengths: number[];
  classes: number[];
  instances: number[] | null;
}

/** x and y in the photo's stored pixels, or x, y and z in the model's own coordinates. */
export type Spot = number[];

export interface Pin {
  number: number;
  spot: Spot;
}

export interface Palette {
  /** The class that tools paint with. */
  readonly current: number;
  /** "#rrggbb" by class, the background and "unsure" included. */
  readonly colours: ReadonlyMap<number, string>;
  readonly hidden: ReadonlySet<number>;
  /** How strongly labels cover the picture, from 0 to 1. */
  readonly opacity: number;
  /** Whether painting leaves other classes, and other instances, as they are. */
  readonly protects: boolean;
  /** False for hidden, locked and protected classes. */
  mayPaintOver(value: number): boolean;
  choose(value: number): void;
}

export interface Desk {
  /** The canvas's template, with its tools. Those marked `when-editing` hide while read-only. */
  readonly root: HTMLElement;
  readonly item: number;
  readonly version: number;
  readonly shape: number[];
  readonly palette: Palette;
  /** While this holds, a canvas changes no label. */
  readonly isReadOnly: boolean;
  /** Call this after each finished edit, undo and redo. The shell then saves `runs()`. */
  changed(options?: { assisted: boolean }): void;
  /** An edit has been asked for, and is made by the time that `work` ends. */
  expect(work: Promise<void>): void;
}

/**
 * The shell takes the keys 0 to 9, U, D, F, H, ?, Ctrl+Z and Ctrl+Y; the rest are the canvas's.
 * A canvas starts with nothing but background.
 */
export interface Canvas {
  runs(): Runs;
  /** Shows other labels without calling `changed`. Undo takes it back only where `undoable`. */
  show(runs: Runs, options: { undoable: boolean }): void;
  undo(): void;
  redo(): void;
  /** The palette has changed. */
  restyle(): void;
  /** The next click places a comment instead of painting. Escape gives null. */
  pickSpot(): Promise<Spot | null>;
  showPins(pins: Pin[]): void;
  /** `radius` is how much to show around the spot, in the spot's own units. */
  goTo(spot: Spot, radius?: number): void;
}

/** What static/photo/canvas.ts and static/surface/canvas.ts each export as `openCanvas`. */
export type OpenCanvas = (desk: Desk) => Promise<Canvas>;
