// The marks, with undo. Every edit is kept in the browser until the server has it.

import { call, Refusal } from "../api";
import { type Drawing, type Mark, newKey, type Opening, type Setup } from "./marks";

interface Unsent {
  setup: Partial<Setup>;
  marks: Record<string, Mark>;
}

const RETRY_MILLISECONDS = 2000;
// How often other people's marks are fetched.
const LOOKING_MILLISECONDS = 10_000;

export class Store extends EventTarget {
  state: "saved" | "saving" | "offline" | "signed-out" | "refused" = "saved";
  refusal = "";
  saved: Drawing;
  /** A mark as it is being dragged, which is not an edit yet. */
  private sketched?: Mark;
  private readonly unsent: Unsent = { setup: {}, marks: {} };
  private readonly editor = newKey();
  private readonly prefix: string;
  private step = 0;
  private past: Mark[] = [];
  private future: Mark[] = [];
  private timer = 0;
  private sending: Promise<void> = Promise.resolve();

  constructor(private readonly opening: Opening) {
    super();
    this.saved = opening.drawing;
    this.prefix = `facetry-marks ${opening.item} ${opening.user} `;
    // What another tab left unsent. Sending an edit twice does no harm.
    for (const [key, text] of Object.entries(localStorage)) {
      if (!key.startsWith(this.prefix)) continue;
      const left: Unsent = JSON.parse(text);
      Object.assign(this.unsent.setup, left.setup);
      Object.assign(this.unsent.marks, left.marks);
      this.keep();
      localStorage.removeItem(key);
    }
    addEventListener("online", () => this.flush());
    document.addEventListener("visibilitychange", () => this.flush());
    this.flush();
  }

  get setup(): Setup {
    return { ...this.saved.setup, ...this.unsent.setup };
  }

  get marks(): Mark[] {
    const all = [...this.saved.marks, ...Object.values(this.unsent.marks), this.sketched ?? []];
    const latest = new Map(all.flat().map((mark) => [mark.key, mark]));
    return [...latest.values()].filter((mark) => !mark.removed);
  }

  find(key: string | undefined): Mark | undefined {
    return this.marks.find((mark) => mark.key === key);
  }

  sketch(mark: Mark | undefined): void {
    this.sketched = mark;
    this.dispatchEvent(new Event("change"));
  }

  put(mark: Mark): void {
    this.sketched = undefined;
    this.future = [];
    this.edit(mark, this.past);
  }

  set(setup: Partial<Setup>): void {
    this.unsent.setup = { ...this.unsent.setup, ...setup };
    this.changed();
  }

  undo(back: boolean): void {
    const [from, to] = back ? [this.past, this.future] : [this.future, this.past];
    const mark = from.pop();
    if (mark) this.edit(mark, to);
  }

  discard(): void {
    Object.assign(this.unsent, { setup: {}, marks: {} });
    this.changed();
  }

  /** Resolves once it has tried to send everything, with whether the server has it all. */
  async flush(): Promise<boolean> {
    this.sending = this.sending.then(() => this.exchange());
    await this.sending;
    return this.state === "saved";
  }

  private edit(mark: Mark, history: Mark[]): void {
    history.push(this.find(mark.key) ?? { ...mark, removed: true });
    this.unsent.marks[mark.key] = { ...mark, editor: this.editor, step: ++this.step };
    this.changed();
  }

  private changed(): void {
    this.flush();
    if (this.state === "saved") this.state = "saving";
    this.dispatchEvent(new Event("change"));
    this.keep();
  }

  private get isUnsent(): boolean {
    return Object.values(this.unsent).some((part) => Object.keys(part).length);
  }

  private keep(): void {
    const key = this.prefix + this.editor;
    if (this.isUnsent) localStorage.setItem(key, JSON.stringify(this.unsent));
    else localStorage.removeItem(key);
  }

  private async exchange(): Promise<void> {
    clearTimeout(this.timer);
    const [path, { setup }] = [`/items/${this.opening.item}/marks`, this.unsent];
    const marks = Object.values(this.unsent.marks);
    try {
      if (this.isUnsent) this.saved = await call("PATCH", path, { setup, marks });
      else if (!document.hidden) this.saved = await call("GET", path);
      for (const mark of marks) {
        if (this.unsent.marks[mark.key] === mark) delete this.unsent.marks[mark.key];
      }
      if (this.unsent.setup === setup) this.unsent.setup = {};
      this.state = this.isUnsent ? "saving" : "saved";
      this.keep();
    } catch (error) {
      const { status = 0, message } = error as Refusal;
      const isSignedOut = status === 401 || message.includes("CSRF");
      this.state = isSignedOut ? "signed-out" : error instanceof Refusal ? "refused" : "offline";
      this.refusal = message;
    }
    const wait = this.state === "saved" ? LOOKING_MILLISECONDS : RETRY_MILLISECONDS;
    this.timer = setTimeout(() => this.flush(), wait);
    this.dispatchEvent(new Event("change"));
  }
}
