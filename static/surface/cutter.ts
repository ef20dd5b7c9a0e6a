// The cutting plane: placed, then turned about and adjusted at leisure, and then applied.

import type { Plane } from "three";
import { find, on } from "../dom";
import { levelsOf } from "../viewer/colours";
import { beyond } from "./planes";
import type { Workpiece } from "./workpiece";

export class Cutter {
  private placed?: Plane;
  private readonly bar: HTMLElement;
  private readonly slider: HTMLInputElement;

  /** `finish` ends the edit that a cut makes. */
  constructor(
    private readonly piece: Workpiece,
    private readonly finish: () => void,
  ) {
    this.bar = find(piece.desk.root, "[data-cut-bar]");
    this.slider = find(this.bar, "input");
    on(this.bar, "input", "input", () => this.show());
    on(this.bar, "click", "[data-flip]", () => this.place(this.plane?.negate()));
    on(this.bar, "click", "[data-apply]", () => this.apply());
    on(this.bar, "click", "[data-drop]", () => this.place(undefined));
  }

  get isPlaced(): boolean {
    return Boolean(this.placed);
  }

  place(plane: Plane | undefined): void {
    this.placed = plane;
    this.slider.valueAsNumber = 0;
    this.show();
  }

  nudge(steps: number): void {
    this.slider.stepUp(steps);
    this.show();
  }

  apply(): void {
    const { plane, piece } = this;
    this.place(undefined);
    if (!plane || piece.desk.isReadOnly) return;
    piece.paint(beyond(piece.viewer.elements, plane), piece.desk.palette.current);
    this.finish();
  }

  /** Stripes what would be painted. */
  show(): void {
    const { plane } = this;
    const { viewer, desk } = this.piece;
    const { cut, cutColour } = viewer.model.uniforms;
    this.bar.hidden = !plane;
    cut.value.fromArray(plane ? [...plane.normal, plane.constant] : [0, 0, 0, 0]);
    const colour = desk.palette.colours.get(desk.palette.current) ?? "#ffffff";
    cutColour.value = levelsOf(colour).map((level) => level / 255);
    viewer.stage.draw();
  }

  /** The slider is finest near its middle, and at its ends has moved by the subject's radius. */
  private get plane(): Plane | undefined {
    const plane = this.placed?.clone();
    const slid = this.slider.valueAsNumber;
    if (plane) plane.constant += slid * Math.abs(slid) * this.piece.viewer.subjectRadius;
    return plane;
  }
}
