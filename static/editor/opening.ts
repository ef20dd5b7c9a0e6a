// What the editor's page was opened on, and the API's records.

import { call } from "../api";
import { find } from "../dom";
import type { Runs } from "./canvas";

export interface Opening {
  item: number;
  name: string;
  capture: number;
  version: number;
  user: string;
  /** The blind annotator whose sheet this is. */
  of: string | null;
  shape: number[];
  head: number | null;
  /** The run whose untouched proposal the labels are. */
  proposedBy: number | null;
  mayEdit: boolean;
  photo: { path: string; width: number; height: number; orientation: number } | null;
  /** The photos that come next. */
  ahead: number[];
}

export interface Revision {
  id: number;
  author: string;
  source_run_id: number | null;
  assisted: boolean;
}

export const opening: Opening = JSON.parse(find(document, "#opening").textContent as string);

/** A path below this item, on the sheet that is open. */
export function itemPath(rest: string): string {
  const whose = opening.of ? `?of=${encodeURIComponent(opening.of)}` : "";
  return `/items/${opening.item}/${rest}${whose}`;
}

export function fits(runs: Runs): boolean {
  return runs.shape.join() === opening.shape.join();
}

/** Nothing but background where there is no revision. */
export async function labelsOf(revision: number | null): Promise<Runs> {
  return revision ? call<Runs>("GET", `/revisions/${revision}/labels`) : blank();
}

/** Labels of a file that has been replaced by one of another size cannot be shown. */
export function orBlank(runs: Runs): Runs {
  return fits(runs) ? runs : blank();
}

function blank(): Runs {
  const { shape } = opening;
  return { shape, lengths: [shape.reduce((a, b) => a * b)], classes: [0], instances: null };
}
