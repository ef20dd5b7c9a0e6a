// What webapp/comparisons/presenting.py hands to the page.

import type { Palette } from "../viewer/colours";
import type { Triple } from "../viewer/preview";

export type Subject = "surface" | "photos";
export type View = "errors" | "classes" | "plain";

export interface Pane {
  /** Below this lie its labels and pictures. */
  address: string;
  hasSurface: boolean;
  /** Its class values -> those of the page's legend. */
  values: number[];
}

export interface Mistake {
  spot: Triple;
  radius: number;
  /** These two are for a mistake on a photo. */
  path: string;
  upright: number[];
}

export interface Shown {
  preview: string;
  up: Triple | null;
  version: number;
  panes: Pane[];
  palettes: Record<"default" | "published", Palette>;
  mistakes: Partial<Record<Subject, Mistake[]>>;
  photos: { name: string; path: string }[];
}
