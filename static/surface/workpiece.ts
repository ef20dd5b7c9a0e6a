// The model that is being labelled: what the tools select on, and paint through.

import { MathUtils } from "three";
import type { Desk } from "../editor/canvas";
import type { Viewer } from "../viewer/viewer";
import { Labelling } from "./labelling";
import { Sight, type View } from "./sight";
import type { Span } from "./spans";

export class Workpiece {
  readonly labelling: Labelling;
  private readonly sight: Sight;
  /** What is in front in each pixel, kept while the view stays as it is. */
  private drawn?: Uint32Array;
  /** For each class, whether it may be painted over. */
  private isOpen = new Uint8Array(256);

  constructor(
    readonly desk: Desk,
    readonly viewer: Viewer,
  ) {
    const { members, memberStarts: starts } = viewer.preview;
    this.labelling = new Labelling(desk.shape[0], members && starts && { members, starts });
    this.sight = new Sight(viewer.elements, this.view);
  }

  get view(): View {
    const { canvas, camera, projection, eye } = this.viewer.stage;
    return {
      width: canvas.clientWidth,
      height: canvas.clientHeight,
      projection: projection.elements,
      eye: eye.toArray(),
      pixelAngle: MathUtils.degToRad(camera.fov) / canvas.clientHeight,
    };
  }

  /** Sorts the elements into pixels, unless that has been done for this view. */
  look(): void {
    const { view } = this;
    if (JSON.stringify(view) === JSON.stringify(this.sight.view)) return;
    this.sight.lookFrom(view);
    this.drawn = undefined;
  }

  paint(elements: Int32Array, value: number): void {
    this.labelling.paint(elements, value, this.isOpen);
  }

  /** Starts an edit, and gives the function that paints what lies under a shape on the canvas. */
  shapePainter(value: number, isThrough: boolean, takesTouched: boolean): (spans: Span[]) => void {
    this.look();
    const { width, height } = this.sight.view;
    if (!isThrough) this.drawn ??= this.viewer.elementsIn(0, 0, width, height);
    const select = this.sight.selector({ drawn: isThrough ? undefined : this.drawn, takesTouched });
    return (spans) => this.paint(select(spans), value);
  }

  /** Whether the edit changed anything. */
  finish(): boolean {
    const isChanged = this.labelling.finish();
    if (isChanged) this.announce();
    return isChanged;
  }

  abandon(): void {
    this.labelling.abandon();
    this.redraw();
  }

  announce(): void {
    this.redraw();
    this.desk.changed();
  }

  redraw(): void {
    // An element that joins or leaves a hidden class changes what is in front.
    if (this.desk.palette.hidden.size) this.drawn = undefined;
    this.viewer.setLabels(this.labelling.shown);
  }

  restyle(): void {
    const { palette } = this.desk;
    const { colours, hidden, opacity } = palette;
    this.isOpen = this.isOpen.map((_, value) => +palette.mayPaintOver(value));
    // The background keeps the model's own colours, so that painted parts stand out from it.
    this.viewer.setPalette({ ...Object.fromEntries(colours), 0: "" });
    this.viewer.setHidden(hidden);
    // Shading takes some of a colour's strength, which a photo's labels do not lose.
    this.viewer.model.uniforms.cover.value = Math.sqrt(opacity);
    this.drawn = undefined;
  }
}
