// The photo with its marks, its planes' grids and the magnifier.

import { find, on, onKeys, press, remember } from "../dom";
import { followGestures } from "../photo/gestures";
import { Layer } from "../photo/layers";
import type { Point } from "../photo/shapes";
import { Tiles } from "../photo/tiles";
import { type Frame, View } from "../photo/view";
import { Painter } from "./drawing";
import type { Gauge } from "./gauge";
import { isClosed, KINDS, type Mark, type Opening, type Pixel } from "./marks";
import type { Panel } from "./panel";
import { type Nib, Pen, type Surface } from "./pen";
import type { Store } from "./store";

const MAGNIFICATION = 4;
const LEAST_MAGNIFIED_SCALE = 3;

/** From upright pixels to stored ones, by EXIF orientation. */
function toStored({ width: w, height: h, orientation }: Frame): DOMMatrix {
  const matrices = [
    [1, 0, 0, 1, 0, 0],
    [-1, 0, 0, 1, w, 0],
    [-1, 0, 0, -1, w, h],
    [1, 0, 0, -1, 0, h],
    [0, 1, 1, 0, 0, 0],
    [0, -1, 1, 0, 0, h],
    [0, -1, -1, 0, w, h],
    [0, 1, -1, 0, w, 0],
  ];
  return new DOMMatrix(matrices[orientation - 1]);
}

/** A canvas that shows the photo through a view of its own. */
class Pane {
  readonly view: View;
  readonly tiles: Tiles;
  readonly layer: Layer;

  constructor(canvas: HTMLCanvasElement, opening: Opening, moved = () => {}) {
    this.layer = new Layer(canvas, (context) => {
      context.setTransform(context.getTransform().multiply(this.view.matrix));
      this.tiles.draw(context);
    });
    this.view = new View(canvas, opening.photo, opening.capture, () => {
      this.layer.invalidate();
      moved();
    });
    this.tiles = new Tiles(opening.version, opening.photo.path, this.view, () =>
      this.layer.invalidate(),
    );
  }
}

export class Canvas implements Surface {
  corners: Pixel[] = [];
  readonly pen: Pen;
  private readonly main: Pane;
  private readonly loupe: Pane;
  private readonly marks: Layer;
  private readonly stored: DOMMatrix;
  private readonly snap: HTMLInputElement;
  private readonly grid: HTMLInputElement;

  constructor(
    private readonly root: HTMLElement,
    private readonly opening: Opening,
    private readonly store: Store,
    private readonly gauge: Gauge,
    private readonly panel: Panel,
  ) {
    this.stored = toStored(opening.photo);
    this.marks = new Layer(find(root, ".of-marks"), (context) => this.paint(context));
    this.main = new Pane(find(root, ".of-photo"), opening, () => this.redraw());
    this.loupe = new Pane(find(root, ".magnifier canvas"), opening);
    this.snap = remember(find(root, "[name=snap]"));
    this.grid = remember(find(root, "[name=grid]"));
    this.pen = new Pen(store, this, () => panel.selected);
    for (const source of [store, gauge, panel, this.grid]) {
      source.addEventListener("change", () => this.redraw());
    }
    this.listen(find(root, ".photo-surface"));
  }

  get scale(): number {
    return this.main.view.scale;
  }

  get options() {
    return { snaps: this.snap.checked, plane: this.panel.plane };
  }

  async open(): Promise<void> {
    await Promise.all([this.main.tiles.open(), this.loupe.tiles.open()]);
    this.root.dataset.state = "ready";
    this.main.view.fit();
  }

  take(tool: Nib | "move"): void {
    this.pen.finish();
    if (tool !== "move") this.pen.nib = tool;
    this.root.dataset.using = tool;
    press(document.querySelectorAll("[data-take]"), (button) => button.dataset.take === tool);
    for (const hint of this.root.querySelectorAll<HTMLElement>("[data-for]")) {
      hint.hidden = !hint.dataset.for?.split(" ").includes(tool);
    }
  }

  /** Kept inside the photo. */
  toPixel({ x, y }: Point): Pixel {
    const { width, height } = this.opening.photo;
    const inside = { x: Math.min(Math.max(x, 0), width), y: Math.min(Math.max(y, 0), height) };
    const point = this.stored.inverse().transformPoint(inside);
    return [Math.round(100 * point.x) / 100, Math.round(100 * point.y) / 100];
  }

  redraw(): void {
    this.marks.invalidate();
  }

  choose(mark: Mark, isNew: boolean): void {
    this.panel.select(mark.key, isNew);
    const isRepeated = KINDS[mark.kind].group === "measured" || this.isGuiding(mark);
    if (isNew && !isRepeated) this.take("segment");
    else if (isNew && mark.kind === "level" && this.count(mark) === 2) this.take("upright");
  }

  /** Whether more parallel lines are still needed. */
  private isGuiding(mark: Mark): boolean {
    return mark.kind === "level" || (mark.kind === "upright" && this.count(mark) < 2);
  }

  private count({ kind }: Mark): number {
    return this.store.marks.filter((mark) => mark.kind === kind).length;
  }

  private get isDrawing(): boolean {
    return this.root.dataset.using !== "move";
  }

  private listen(surface: HTMLElement): void {
    const { view, layer } = this.main;
    const { pen } = this;
    // Before the gestures' own listeners, so that they find it set.
    for (const type of ["pointerdown", "pointermove"] as const) {
      surface.addEventListener(type, (event) => {
        pen.isFree = event.altKey;
      });
    }
    followGestures(
      surface,
      view,
      () => (this.isDrawing ? pen : undefined),
      (at) => pen.hover(at),
    );
    new ResizeObserver(() => [layer, this.marks].map((each) => each.invalidate())).observe(surface);
    on(this.root, "click", "[data-fit]", () => view.fit());
    on(this.root, "click", "[data-finish]", () => pen.finish());
    const zoomIn = () => view.zoom(1.5);
    onKeys({ "+": zoomIn, "=": zoomIn, "-": () => view.zoom(1 / 1.5), z: () => view.fit() });
    onKeys({ Escape: () => pen.cancel() });
    on(surface, "keydown", "*", (_, event) => event.key === "Enter" && pen.finish());
  }

  private paint(context: CanvasRenderingContext2D): void {
    const { pen, gauge, panel } = this;
    const matrix = this.main.view.matrix.multiply(this.stored);
    const [painter, { marks }] = [new Painter(context, matrix), this.store];
    const planes = this.grid.checked ? Object.values(gauge.answer?.planes ?? {}) : [];
    for (const plane of planes) painter.grid(plane.grid);
    for (const offer of panel.offers)
      painter.shape(offer, { isOffer: true, isSelected: offer === panel.pointedAt });
    for (const mark of marks) painter.shape(mark, { isSelected: mark.key === panel.selected?.key });
    for (const mark of marks) {
      const sizes = [mark.length, mark.width, mark.height].filter(Boolean).join(" × ");
      painter.label(mark.points, gauge.textOf(mark) || sizes, isClosed(mark));
    }
    const aim = this.isDrawing ? pen.aim : null;
    if (pen.points.length) {
      const points = aim ? [...pen.points, aim] : pen.points;
      const draft = { key: "", name: "", kind: pen.kind, plane: panel.plane, points };
      painter.shape(draft);
      painter.label(points, gauge.textOf(draft), isClosed(draft));
    }
    if (aim) painter.ring(aim);
    this.magnify(aim, matrix);
  }

  /** The magnifier stands on the side of the screen where the pointer is not. */
  private magnify(aim: Pixel | null, matrix: DOMMatrix): void {
    const frame = find(this.root, ".magnifier");
    frame.hidden = !aim;
    if (!aim) return;
    const point = { x: aim[0], y: aim[1] };
    frame.classList.toggle("is-right", matrix.transformPoint(point).x < this.root.clientWidth / 2);
    const scale = Math.max(MAGNIFICATION * this.scale, LEAST_MAGNIFIED_SCALE);
    this.loupe.view.frame(this.stored.transformPoint(point), frame.clientWidth / 4 / scale);
  }
}
