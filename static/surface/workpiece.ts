// The model that is being labelled: what the tools select on, and paint through.

import { MathUtils } from "three";
import type { Desk } from "../editor/canvas";
import type { Viewer } from "../viewer/viewer";
import { Labelling } from "./labelling";
import { Sight, type View } from "./sight";
import type { Span } from "./spans";

export class Workpiece {
  readonly labelling: Labelling;
  /** These two are kept while the view stays as it is. */
  private sight?: Sight;
  private drawn?: Uint32Array;

  constructor(
    readonly desk: Desk,
    readonly viewer: Viewer,
  ) {
    const { members, memberStarts: starts } = viewer.preview;
    this.labelling = new Labelling(desk.shape[0], members && starts && { members, starts });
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

  /** Starts an edit, and gives the function that paints an element. */
  painter(value: number): (element: number) => void {
    return this.labelling.painter(value, (each) => this.desk.palette.mayPaintOver(each));
  }

  /** Starts an edit, and gives the function that paints what lies under a shape on the canvas. */
  shapePainter(value: number, isThrough: boolean, takesTouched: boolean): (spans: Span[]) => void {
    const { view } = this;
    if (!this.sight || JSON.stringify(view) !== JSON.stringify(this.sight.view)) {
      this.sight = new Sight(this.viewer.elements, view);
      this.drawn = undefined;
    }
    if (!isThrough) this.drawn ??= this.viewer.elementsIn(0, 0, view.width, view.height);
    const drawn = isThrough ? null : (this.drawn as Uint32Array);
    return this.sight.selector({ drawn, takesTouched }, this.painter(value));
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
    const { colours, hidden, opacity } = this.desk.palette;
    // The background keeps the model's own colours, so that painted parts stand out from it.
    this.viewer.setPalette({ ...Object.fromEntries(colours), 0: "" });
    this.viewer.setHidden(hidden);
    this.viewer.model.uniforms.cover.value = opacity;
    this.drawn = undefined;
  }
}
