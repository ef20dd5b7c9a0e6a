// What is drawn on a photo, as webapp/measure/schemas.py has it.

import type { Frame } from "../photo/view";

/** In pixels of the upright photo. */
export type Pixel = [number, number];

export const KINDS = {
  segment: { title: "Length", points: 2, group: "measured" },
  area: { title: "Area", points: 3, group: "measured" },
  length: { title: "Known length", points: 2, group: "known" },
  rectangle: { title: "Known rectangle", points: 4, group: "known" },
  marker: { title: "Marker", points: 4, group: "known" },
  level: { title: "Level line", points: 2, group: "guide" },
  upright: { title: "Upright line", points: 2, group: "guide" },
  wall: { title: "Wall", points: 2, group: "guide" },
  ground: { title: "Ground", points: 2, group: "guide" },
} as const;
export type Kind = keyof typeof KINDS;

export interface Shape {
  kind: Kind;
  name: string;
  points: Pixel[];
}

export interface Mark extends Shape {
  key: string;
  plane: string;
  length?: string;
  width?: string;
  height?: string;
  tolerance?: string;
  taped?: string;
  removed?: boolean;
  version: number;
  editor?: string;
  step?: number;
}

export interface Setup {
  unit: string;
  focal_px: number | null;
  focal_35mm: number | null;
  principal_point: Pixel | null;
  cropped: boolean | null;
  right_angle: boolean;
  click_px: number;
  relief: string;
}

export interface Drawing {
  setup: Setup;
  marks: Mark[];
  stale: string[];
  notes?: string[];
}

/** From webapp/measure/views.py. */
export interface Opening {
  item: number;
  capture: number;
  version: number;
  user: string;
  mayEdit: boolean;
  photo: Frame & { path: string };
  drawing: Drawing;
}

export function isPlane({ kind }: Shape): boolean {
  return kind === "wall" || kind === "ground";
}

export function isClosed({ kind }: Shape): boolean {
  return KINDS[kind].points > 2;
}

export function newKey(): string {
  return [...crypto.getRandomValues(new Uint32Array(2))].map((n) => n.toString(36)).join("");
}
