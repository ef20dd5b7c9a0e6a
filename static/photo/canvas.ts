// The editor's canvas for a photo.

import { find, on, onKeys, remember } from "../dom";
import type { Canvas, Desk, Pin, Runs, Spot } from "../editor/canvas";
import { type Opening, opening } from "../editor/opening";
import { Board } from "./board";
import { followGestures } from "./gestures";
import { Layer, type Painter } from "./layers";
import { Marks } from "./marks";
import { fromRuns, paint, toRuns } from "./mask";
import { Overlay, SELECTED } from "./overlay";
import type { Point } from "./shapes";
import { Tiles } from "./tiles";
import { Toolbox } from "./toolbox";
import type { Tool } from "./tools/tool";
import { View } from "./view";

const PIN_COLOUR = "#b3261e";

export async function openCanvas(desk: Desk): Promise<Canvas> {
  const canvas = new PhotoCanvas(desk, opening.photo as NonNullable<Opening["photo"]>);
  try {
    await canvas.open();
  } catch (error) {
    desk.root.dataset.state = "failed";
    throw error;
  }
  desk.root.dataset.state = "ready";
  return canvas;
}

class PhotoCanvas implements Canvas {
  private readonly surface: HTMLElement;
  private readonly view: View;
  private readonly tiles: Tiles;
  private readonly board: Board;
  private readonly toolbox: Toolbox;
  private readonly layers: Record<"photo" | "mask" | "marks", Layer>;
  private pins: Pin[] = [];
  private pointer: Point | null = null;
  private picker: Tool | null = null;
  private hasMetPieces = false;

  constructor(
    private readonly desk: Desk,
    photo: NonNullable<Opening["photo"]>,
  ) {
    const { root } = desk;
    this.surface = find(root, ".photo-surface");
    const layer = (name: string, paint: Painter) => new Layer(find(root, `.of-${name}`), paint);
    this.view = new View(this.surface, photo, opening.capture, () => this.redrawAll());
    this.tiles = new Tiles(desk.version, photo.path, this.view, () =>
      this.layers.photo.invalidate(),
    );
    const overlay = new Overlay(this.view, desk.palette);
    this.layers = {
      photo: layer("photo", (context) => this.tiles.draw(this.inPhoto(context))),
      mask: layer("mask", (context) => overlay.draw(this.inPhoto(context), this.shownMask)),
      marks: layer("marks", (context) => this.drawMarks(new Marks(context, this.view.matrix))),
    };
    this.board = new Board(desk, remember(find(root, "[name=separate]")), () => this.restyle());
    this.toolbox = new Toolbox(this.board, this.view, this.surface);
    this.offerViewing();
  }

  async open(): Promise<void> {
    await this.tiles.open();
    this.view.fit();
    this.surface.focus({ preventScroll: true });
  }

  runs(): Runs {
    return toRuns(this.board.settled);
  }

  show(runs: Runs, { undoable }: { undoable: boolean }): void {
    this.board.show(fromRuns(runs), undoable);
    if (!this.hasMetPieces) this.carryOnPieces(runs);
  }

  undo(): void {
    this.board.step(true);
  }

  redo(): void {
    this.board.step(false);
  }

  restyle(): void {
    this.layers.mask.invalidate();
    this.layers.marks.invalidate();
  }

  async pickSpot(): Promise<Spot | null> {
    this.surface.classList.add("is-picking");
    this.surface.focus({ preventScroll: true });
    const spot = await new Promise<Spot | null>((resolve) => {
      this.picker = { up: ({ x, y }) => resolve([x, y]), cancel: () => resolve(null) };
    });
    this.picker = null;
    this.surface.classList.remove("is-picking");
    return spot;
  }

  showPins(pins: Pin[]): void {
    this.pins = pins;
    this.layers.marks.invalidate();
  }

  goTo([x, y]: Spot, radius = 0): void {
    const least = Math.max(...this.desk.shape) / (radius ? 100 : 20);
    this.view.frame({ x, y }, Math.max(radius, least));
  }

  private get shownMask() {
    const selection = this.toolbox.current?.selection ?? [];
    return paint(this.board.mask, selection, (code) => code | SELECTED);
  }

  /** Whoever corrects separate pieces means to draw more of the same. */
  private carryOnPieces({ classes, instances }: Runs): void {
    const used = classes.filter((_, run) => instances?.[run]);
    if (!used.length) return;
    this.hasMetPieces = true;
    const { root, palette } = this.desk;
    find<HTMLInputElement>(root, "[name=separate]").checked = true;
    if (!used.includes(palette.current)) palette.choose(used[0]);
  }

  private offerViewing(): void {
    const { surface, view, layers } = this;
    const { root } = this.desk;
    const hovered = (at: Point | null) => {
      this.pointer = at;
      layers.marks.invalidate();
    };
    followGestures(surface, view, () => this.picker ?? this.toolbox.current, hovered);
    new ResizeObserver(() => this.redrawAll()).observe(surface);
    on(surface, "keydown", "*", (_, event) => event.key === "Escape" && this.picker?.cancel?.());
    on(root, "click", "[data-fit]", () => view.fit());
    on(root, "click", "[data-turn]", () => view.turn());
    const zoomIn = () => view.zoom(1.5);
    onKeys({
      "+": zoomIn,
      "=": zoomIn,
      "-": () => view.zoom(1 / 1.5),
      z: () => view.fit(),
      r: () => view.turn(),
    });

    const sliders = ["brightness", "contrast"].map((name) =>
      remember(find(root, `[name=${name}]`)),
    );
    const adjust = () => {
      const moved = sliders.filter((slider) => slider.valueAsNumber);
      const filters = moved.map((slider) => `${slider.name}(${2 ** slider.valueAsNumber})`);
      layers.photo.canvas.style.filter = filters.join(" ");
    };
    for (const slider of sliders) slider.addEventListener("input", adjust);
    adjust();
  }

  private redrawAll(): void {
    for (const layer of Object.values(this.layers)) layer.invalidate();
  }

  private inPhoto(context: CanvasRenderingContext2D): CanvasRenderingContext2D {
    context.setTransform(context.getTransform().multiply(this.view.matrix));
    return context;
  }

  private drawMarks(marks: Marks): void {
    if (!this.picker) this.toolbox.current?.draw?.(marks, this.pointer);
    for (const { number, spot } of this.pins) {
      marks.badge({ x: spot[0], y: spot[1] }, PIN_COLOUR, String(number), 11);
    }
  }
}
