// Gets every edit to the server: at once where it can, and later where it cannot.

import { call, Refusal } from "../api";
import { type Draft, draftsOf, drop, type Edit, keep, keepAtOnce } from "./drafts";
import { itemPath, opening, type Revision } from "./opening";

type SaveState = "saved" | "saving" | "offline" | "signed-out" | "refused" | "conflict";

export interface Conflict {
  latest: Revision;
  yours: Revision;
}

export interface Listener {
  stateChanged(cause: string): void;
  saved(): void;
  conflicted(base: number | null, conflict: Conflict): void;
}

// Strokes in quick succession become one revision.
const SETTLING_MILLISECONDS = 500;
const RETRY_MILLISECONDS = 2000;

export class Saver {
  state: SaveState = "saved";
  private readonly key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  private readonly draft: Draft;
  // An edit that got no answer has to be sent again unchanged, for the server to know it.
  private isFirstUnanswered = false;
  private changes = 0;
  private changesKept = 0;
  private timer = 0;
  private sending: Promise<void> = Promise.resolve();

  constructor(private readonly listener: Listener) {
    const { user, item, of, name, head } = opening;
    this.draft = { user, item, of, name, parent: head, edits: [] };
    addEventListener("beforeunload", (event) => {
      if (this.isOnlyInMemory) event.preventDefault();
    });
    addEventListener("pagehide", () => this.isOnlyInMemory && keepAtOnce(this.key, this.draft));
  }

  /** The revision that the editor shows, once everything is saved. */
  get head(): number | null {
    return this.draft.parent;
  }

  /** Takes over what an earlier tab left unsaved, and returns its last edit. */
  async resume(): Promise<Edit | undefined> {
    const drafts = await draftsOf(opening.user).catch(() => []);
    const [key, left] = drafts.find(([, draft]) => belongsHere(draft)) ?? [];
    if (!key || !left) return undefined;
    const isSameSheet = left.of === opening.of;
    this.draft.parent = isSameSheet ? left.parent : null;
    this.draft.edits = left.edits.map((e) => (isSameSheet ? e : { ...e, restores: undefined }));
    this.isFirstUnanswered = true;
    await keep(this.key, this.draft);
    await drop(key);
    this.enter("saving");
    return left.edits.at(-1);
  }

  /** Sends what there is. Call it once a conflict can be shown. */
  start(): Promise<boolean> {
    addEventListener("online", () => this.flush());
    document.addEventListener("visibilitychange", () => this.flush());
    return this.flush();
  }

  add(edit: Omit<Edit, "version">): void {
    const { edits } = this.draft;
    const [unsent] = edits.splice(this.isFirstUnanswered ? 1 : 0);
    const assisted = edit.assisted || unsent?.assisted;
    edits.push({ ...unsent, ...edit, assisted, version: opening.version });
    this.keep();
    if (this.state === "saved") this.enter("saving");
    this.sendIn(SETTLING_MILLISECONDS);
  }

  /** Resolves once it has tried to send everything, with whether the server has it all. */
  async flush(): Promise<boolean> {
    clearTimeout(this.timer);
    this.sending = this.sending.then(() => this.sendAll());
    await this.sending;
    return this.state === "saved";
  }

  /** Carries on from someone else's revision. */
  rebase(theirs: number): Promise<void> {
    this.draft.parent = theirs;
    return this.discard();
  }

  discard(): Promise<void> {
    this.draft.edits = [];
    this.isFirstUnanswered = false;
    this.enter("saved");
    return this.keep();
  }

  private async sendAll(): Promise<void> {
    const { draft } = this;
    while (draft.edits.length && this.state !== "conflict") {
      this.isFirstUnanswered = true;
      try {
        const body = { ...draft.edits[0], parent: draft.parent, author: draft.user };
        draft.parent = (await call<Revision>("POST", itemPath("revisions"), body)).id;
      } catch (error) {
        // A conflicting edit is in the history all the same, and the next has to join it there.
        const isSetAside = error instanceof Refusal && error.status === 409;
        if (!isSetAside || draft.edits.length === 1) return this.fail(error as Error);
      }
      draft.edits.shift();
      this.isFirstUnanswered = false;
      await this.keep();
      this.enter(draft.edits.length ? "saving" : "saved");
      this.listener.saved();
    }
  }

  private fail(error: Error): void {
    const status = error instanceof Refusal ? error.status : 0;
    if (error instanceof Refusal && status === 409) {
      this.enter("conflict");
      this.listener.conflicted(this.draft.parent, JSON.parse(error.body));
      return;
    }
    // Once the cookies are gone too, the server misses its CSRF token before it misses the user.
    if (status === 401 || error.message.includes("CSRF")) this.enter("signed-out");
    else this.enter(status ? "refused" : "offline", error.message);
    // It was not stored, so a later edit may take its place.
    if (status === 422) this.draft.edits.splice(0, this.draft.edits.length - 1);
    this.sendIn(RETRY_MILLISECONDS);
  }

  private sendIn(milliseconds: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.flush(), milliseconds);
  }

  private async keep(): Promise<void> {
    const change = ++this.changes;
    try {
      await keep(this.key, this.draft);
      this.changesKept = change;
    } catch {
      // Where the browser stores nothing, saving still works, and leaving the page asks first.
    }
  }

  private get isOnlyInMemory(): boolean {
    return this.draft.edits.length > 0 && this.changesKept < this.changes;
  }

  private enter(state: SaveState, cause = ""): void {
    this.state = state;
    this.listener.stateChanged(cause);
  }
}

/** An assignment may have begun or ended since. Blind work with a sheet of its own stays on it. */
function belongsHere({ item, of, parent }: Draft): boolean {
  return item === opening.item && (of === opening.of || !of || !parent);
}
