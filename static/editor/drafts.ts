// Edits that the server does not have yet, kept in the browser so that they outlast their tab.

import { createStore, del, entries, set } from "idb-keyval";
import type { Runs } from "./canvas";

/** One save, as the API takes it. */
export interface Edit {
  labels: Runs;
  version: number;
  assisted?: boolean;
  source_run?: number;
  restores?: number;
}

export interface Draft {
  user: string;
  item: number;
  of: string | null;
  name: string;
  parent: number | null;
  /** The first may have reached the server without its answer coming back. */
  edits: Edit[];
}

const store = createStore("facetry", "drafts");
const HURRIED = "facetry-draft-";

/** By key. Each tab has a key of its own, so that two never write over each other. */
export async function draftsOf(user: string): Promise<[string, Draft][]> {
  const drafts = new Map(await entries<string, Draft>(store));
  for (const [name, text] of Object.entries(localStorage)) {
    if (name.startsWith(HURRIED)) drafts.set(name.slice(HURRIED.length), JSON.parse(text));
  }
  return [...drafts].filter(([, draft]) => draft.user === user);
}

/** For a tab that is closing, and has no time left to finish `keep`. It holds only a few MB. */
export function keepAtOnce(key: string, draft: Draft): void {
  localStorage.setItem(HURRIED + key, JSON.stringify(draft));
}

export function keep(key: string, draft: Draft): Promise<void> {
  localStorage.removeItem(HURRIED + key);
  return draft.edits.length ? set(key, draft, store) : drop(key);
}

export function drop(key: string): Promise<void> {
  localStorage.removeItem(HURRIED + key);
  return del(key, store);
}
