// The list of classes: which one is painted, and which are hidden or locked.

import { closest, find, on, onKeys, press, remember } from "../dom";
import { BACKGROUND, type Palette, type Runs, UNSURE } from "./canvas";

// For a class that was added after this page was loaded.
const UNKNOWN_COLOUR = "#808080";
const CHOSEN = "facetry-class";

export class ClassList implements Palette {
  current = BACKGROUND;
  readonly colours = new Map<number, string>();
  readonly hidden = new Set<number>();
  private readonly locked = new Set<number>();
  private readonly rows: HTMLElement[];
  private readonly protect: HTMLInputElement;
  private readonly cover: HTMLInputElement;
  private isPeeking = false;

  constructor(
    root: HTMLElement,
    private readonly changed: () => void,
  ) {
    this.rows = [...root.querySelectorAll<HTMLElement>("[data-class]")];
    for (const row of this.rows) this.colours.set(classOf(row), row.dataset.colour as string);
    this.protect = remember(find(root, "[name=protect]"));
    this.cover = remember(find(root, "[name=cover]"));
    const offered = this.rows.filter((row) => !row.hidden).map(classOf);
    const last = Number(sessionStorage.getItem(CHOSEN) ?? Number.NaN);
    this.choose(offered.includes(last) ? last : offered[0]);

    on(root, "click", "[data-choose]", (button) => this.choose(classOf(button)));
    on(root, "click", "[data-hide]", (button) => this.toggle(this.hidden, button));
    on(root, "click", "[data-lock]", (button) => this.toggle(this.locked, button));
    on(root, "input", "[name=cover], [name=protect]", changed);
    const numbered = offered.filter((value) => value !== UNSURE && value !== BACKGROUND);
    onKeys({
      ...Object.fromEntries(numbered.slice(0, 9).map((v, i) => [i + 1, () => this.choose(v)])),
      0: () => this.choose(BACKGROUND),
      u: () => this.choose(UNSURE),
      h: () => {
        this.isPeeking = !this.isPeeking;
        changed();
      },
    });
  }

  get opacity(): number {
    return this.isPeeking ? 0 : this.cover.valueAsNumber;
  }

  get protects(): boolean {
    return this.protect.checked;
  }

  mayPaintOver(value: number): boolean {
    if (this.hidden.has(value) || this.locked.has(value)) return false;
    return !this.protects || value === BACKGROUND || value === this.current;
  }

  /** Lists removed classes too, where the labels hold them. Returns whether all are known. */
  include(runs: Runs): boolean {
    const used = new Set(runs.classes);
    for (const row of this.rows) if (used.has(classOf(row))) row.hidden = false;
    const unknown = [...used].filter((value) => !this.colours.has(value));
    for (const value of unknown) this.colours.set(value, UNKNOWN_COLOUR);
    if (unknown.length) this.changed();
    return !unknown.length;
  }

  choose(value: number): void {
    this.current = value;
    sessionStorage.setItem(CHOSEN, String(value));
    const buttons = this.rows.map((row) => find(row, "[data-choose]"));
    press(buttons, (button) => classOf(button) === value);
    this.changed();
  }

  private toggle(values: Set<number>, button: HTMLElement): void {
    const value = classOf(button);
    if (!values.delete(value)) values.add(value);
    press([button], () => values.has(value));
    this.changed();
  }
}

function classOf(element: HTMLElement): number {
  return Number(closest(element, "[data-class]").dataset.class);
}
