// The distance between two spots on the model, and setting the model's scale from it.

import { Vector3 } from "three";
import { call } from "../api";
import { find, on, onKeys, press } from "../dom";
import type { Triple } from "./preview";
import type { Viewer } from "./viewer";

/** From webapp/datasets/models.py. */
interface Scale {
  start: Triple;
  end: Triple;
  unit: string;
  factor: number;
}

export class Ruler {
  private ends: Triple[] = [];
  private readonly scale: Scale | null;

  constructor(
    private readonly root: HTMLElement,
    private readonly bar: HTMLElement,
    private readonly viewer: Viewer,
  ) {
    this.scale = JSON.parse(find(bar, "#scale").textContent as string);
    if (this.scale) this.ends = [this.scale.start, this.scale.end];
    viewer.stage.onDrawn = () => this.draw();
    on(root, "click", "[data-ruler]", () => this.hold(!this.isHeld));
    on(bar, "submit", "form", (form, event) => {
      event.preventDefault();
      const [start, end] = this.ends;
      const typed = Object.fromEntries(new FormData(form as HTMLFormElement));
      return this.save("PUT", { start, end, ...typed });
    });
    on(bar, "click", "[data-unscale]", () => this.save("DELETE"));
    onKeys({ m: () => this.hold(!this.isHeld) });
    this.describe();
  }

  get isHeld(): boolean {
    return !this.bar.hidden;
  }

  hold(isHeld: boolean): void {
    this.bar.hidden = !isHeld;
    this.root.toggleAttribute("data-measuring", isHeld);
    press(this.root.querySelectorAll("[data-ruler]"), () => isHeld);
    this.draw();
  }

  /** A third click starts another distance. */
  click(x: number, y: number): void {
    const spot = this.viewer.surfaceAt(x, y);
    if (!spot) return;
    this.ends = this.ends.length === 1 ? [this.ends[0], spot] : [spot];
    this.describe();
    this.draw();
  }

  private describe(): void {
    const [start, end] = this.ends.map((spot) => new Vector3(...spot));
    const { factor, unit } = this.scale ?? { factor: 1, unit: "of the model’s units" };
    const length = end && factor * start.distanceTo(end);
    find(this.bar, "output").textContent = end
      ? `${length.toLocaleString("en", { maximumSignificantDigits: 4 })} ${unit}`
      : `Click the ${start ? "second" : "first"} end`;
    this.bar.querySelector("form")?.toggleAttribute("hidden", !end);
  }

  private draw(): void {
    const { viewer } = this;
    const seen = this.ends.flatMap((spot) => viewer.stage.onCanvas(viewer.toPreview(spot)) ?? []);
    const points = [...seen, ...seen.slice(-1)].map(({ x, y }) => `${x},${y}`).join(" ");
    for (const line of this.root.querySelectorAll(".ruler polyline")) {
      line.setAttribute("points", this.isHeld ? points : "");
    }
  }

  /** Lengths and downloads all over the page depend on the scale. */
  private async save(method: string, body?: object): Promise<void> {
    await call(method, `/previews/${this.bar.dataset.preview}/scale`, body);
    location.reload();
  }
}
