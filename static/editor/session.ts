// One item open in the editor: its canvas, its classes, and the saving of what is drawn.

import { fill } from "../api";
import { find, showFailure } from "../dom";
import type { Canvas, Desk, OpenCanvas, Runs, Spot } from "./canvas";
import { settleConflict } from "./conflict";
import type { Edit } from "./drafts";
import { fits, itemPath, labelsOf, opening, orBlank } from "./opening";
import { ClassList } from "./palette";
import { spotOf } from "./review";
import { Saver } from "./saver";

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

  constructor(readonly page: HTMLElement) {
    this.root = page.firstElementChild as HTMLElement;
    this.palette = new ClassList(find(page, "#classes"), () => this.canvas?.restyle());
    this.saver = new Saver({
      stateChanged: (state, cause) => {
        page.dataset.saving = state;
        find(page, "[data-refusal]").textContent = cause;
      },
      // Should this fail, the next save says why.
      saved: () => this.refresh().catch(() => {}),
      conflicted: (base, theirs) => settleConflict(this, base, theirs).catch(showFailure),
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
    // A draft that cannot be shown has to be saved before a new edit takes its place.
    const resumed = this.saver.flush();
    if (!fits(runs)) await resumed;
    this.isOpen = true;
    this.showMode();
    this.showPins();
  }

  get isReadOnly(): boolean {
    return !this.isOpen || !opening.mayEdit || this.putAway !== null;
  }

  changed(options?: { assisted: boolean }): void {
    this.saver.add({ labels: this.canvas.runs(), ...options });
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
  replace(runs: Runs, origin: Pick<Edit, "source_run" | "restores"> = {}): void {
    this.comeBack();
    this.show(runs, true);
    this.saver.add({ labels: runs, ...origin });
  }

  /** For what must act on exactly the labels that are shown. */
  async saveNow(): Promise<void> {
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

  private showMode(): void {
    this.page.dataset.mode = this.isReadOnly ? "looking" : "editing";
  }
}
