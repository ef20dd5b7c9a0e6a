// Joins the rows of templates/parts/legend_row.html to viewers: their colours, hiding and isolating.

import { closest, find, on } from "../dom";
import type { Viewer } from "./viewer";

export class Legend {
  private hidden = new Set<number>();

  /** `root` is any element that holds the rows. */
  constructor(
    private readonly root: HTMLElement,
    private readonly viewers: Viewer[],
  ) {
    const labelAt = (button: HTMLElement) => Number(closest(button, "[data-label]").dataset.label);
    on(root, "click", "[data-hide]", (button) => this.switchHiding(labelAt(button)));
    on(root, "click", "[data-isolate]", (button) => this.switchIsolation(labelAt(button)));
    this.refresh();
  }

  /** Reads the rows' colours again. */
  refresh(): void {
    const palette = Object.fromEntries(
      this.rows.map(({ dataset }) => [dataset.label, dataset.colour]),
    );
    for (const viewer of this.viewers) {
      viewer.setPalette(palette);
      viewer.setHidden(this.hidden);
    }
    for (const row of this.rows) {
      const label = Number(row.dataset.label);
      row.style.setProperty("--swatch", row.dataset.colour as string);
      find(row, "[data-hide]").ariaPressed = String(this.hidden.has(label));
      find(row, "[data-isolate]").ariaPressed = String(this.isAlone(label));
    }
  }

  private get rows(): HTMLElement[] {
    return [...this.root.querySelectorAll<HTMLElement>("[data-label]")];
  }

  private othersThan(label: number): number[] {
    return this.rows.map((row) => Number(row.dataset.label)).filter((other) => other !== label);
  }

  private isAlone(label: number): boolean {
    const areOthersHidden = this.othersThan(label).every((other) => this.hidden.has(other));
    return this.hidden.size > 0 && !this.hidden.has(label) && areOthersHidden;
  }

  private switchHiding(label: number): void {
    if (!this.hidden.delete(label)) this.hidden.add(label);
    this.refresh();
  }

  private switchIsolation(label: number): void {
    this.hidden = new Set(this.isAlone(label) ? [] : this.othersThan(label));
    this.refresh();
  }
}
