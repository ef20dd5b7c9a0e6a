// One item open in the editor: its canvas, its classes, and the saving of what is drawn.

import { fill } from "../api";
import { find, showFailure } from "../dom";
import type { Canvas, Desk, OpenCanvas, Runs, Spot } from "./canvas";
import { settleConflict } from "./conflict";
import type { Edit } from "./drafts";
import { itemPath, labelsOf, opening, orBlank } from "./opening";
import { ClassList } from "./palette";
import { spotOf } from "./review";
import { Saver } from "./saver";

type Origin = Pick<Edit, "source_run" | "restores" | "assisted">;

export class Session implements Desk {
  readonly root: HTMLElement;
  readonly item = opening.item;
  readonly version = opening.version;
  readonly shape = opening.shape;
  readonly palette: ClassList;
  readonly saver: Saver;
  canvas!: Canvas;
  /** What is being edited, while the canvas shows something else. */
  private putAway: Runs | null = null;
  private isOpen = false;
  private readonly expected = new Set<Promise<void>>();
  /** Where the labels on either side of a replacement came from, for when undo or redo returns. */
  private readonly origins = new Map<string, Origin>();

  constructor(readonly page: HTMLElement) {
    this.root = page.firstElementChild as HTMLElement;
    this.palette = new ClassList(find(page, "#classes"), () => this.canvas?.restyle());
    this.saver = new Saver({
      stateChanged: (cause) => {
        find(page, "[data-refusal]").textContent = cause;
        this.showSaving();
      },
      // Should this fail, the next save says why.
      saved: () => this.refresh().catch(() => {}),
      conflicted: (base, conflict) => settleConflict(this, base, conflict).catch(showFailure),
    });
  }

  async open(openCanvas: OpenCanvas): Promise<void> {
    const left = opening.mayEdit ? await this.saver.resume() : undefined;
    const [canvas, runs] = await Promise.all([
      openCanvas(this),
      left?.labels ?? labelsOf(opening.head),
    ]);
    this.canvas = canvas;
    this.show(orBlank(runs), false);
    // The server may have had that draft all along, and later work on top of it.
    if ((await this.saver.start()) && opening.head && opening.head > (this.saver.head ?? 0)) {
      this.show(orBlank(await labelsOf(opening.head)), false);
      this.saver.rebase(opening.head);
    }
    this.isOpen = true;
    this.showMode();
    this.showPins();
  }

  get isReadOnly(): boolean {
    return !this.isOpen || !opening.mayEdit || this.putAway !== null;
  }

  changed(options?: { assisted: boolean }): void {
    const labels = this.canvas.runs();
    const origin = this.origins.size ? this.origins.get(fingerprint(labels)) : undefined;
    this.saver.add({ labels, ...origin, ...options });
  }

  expect(work: Promise<void>): void {
    this.expected.add(work);
    this.showSaving();
    work.finally(() => {
      this.expected.delete(work);
      this.showSaving();
    });
  }

  get isSaving(): boolean {
    const { state } = this.saver;
    return state === "saving" || (state === "saved" && this.expected.size > 0);
  }

  /** Shows other labels, read-only, until `comeBack`. */
  lookAt(runs: Runs): void {
    this.putAway ??= this.canvas.runs();
    this.show(runs, false);
    this.showMode();
  }

  comeBack(): void {
    if (this.putAway) this.show(this.putAway, false);
    this.putAway = null;
    this.showMode();
  }

  /** Edits the labels into `runs`, in one step that can be undone. */
  replace(runs: Runs, origin: Origin = {}): void {
    this.comeBack();
    const { head } = this.saver;
    if (head && (origin.restores || origin.source_run)) {
      const cleared = { restores: undefined, source_run: undefined };
      this.origins.set(fingerprint(this.canvas.runs()), { ...cleared, restores: head });
      this.origins.set(fingerprint(runs), { ...cleared, ...origin });
    }
    this.show(runs, true);
    this.saver.add({ labels: runs, ...origin });
  }

  /** For what must act on exactly the labels that are shown. */
  async saveNow(): Promise<void> {
    await Promise.all(this.expected);
    if (!(await this.saver.flush())) throw new Error("Your latest edits are not saved yet.");
  }

  /** Fetches the labels' standing in review again. */
  async refresh(): Promise<void> {
    await fill(find(this.page, "#standing"), itemPath("standing"));
    this.page.dispatchEvent(new Event("refreshed"));
    this.showPins();
  }

  /** The open comments' pins, and one for a comment that is being written. */
  showPins(unsent: Spot | null = null): void {
    const pins = [...this.page.querySelectorAll<HTMLElement>("[data-spot]")].map((button) => ({
      number: Number(button.textContent),
      spot: spotOf(button),
    }));
    const number = this.page.querySelectorAll("[data-comment]").length + 1;
    this.canvas.showPins(unsent ? [...pins, { number, spot: unsent }] : pins);
  }

  private show(runs: Runs, undoable: boolean): void {
    this.palette.include(runs);
    this.canvas.show(runs, { undoable });
  }

  private showSaving(): void {
    this.page.dataset.saving = this.isSaving ? "saving" : this.saver.state;
  }

  private showMode(): void {
    this.page.dataset.mode = this.isReadOnly ? "looking" : "editing";
  }
}

function fingerprint({ lengths, classes }: Runs): string {
  return `${lengths} ${classes}`;
}
