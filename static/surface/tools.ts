// The tools of templates/annotations/surface_canvas.html, and what a press does with each.

import { find, on, onKeys, press } from "../dom";
import { BACKGROUND } from "../editor/canvas";
import { Cutter } from "./cutter";
import { flood, type Links } from "./flood";
import { planeAlong, planeOn } from "./planes";
import type { Gesture } from "./pointers";
import { outlineSpans, type Point, sweptSpans } from "./spans";
import type { Workpiece } from "./workpiece";

const KEYS = { v: "move", b: "brush", e: "eraser", l: "lasso", c: "plane", g: "fill" } as const;
type Tool = (typeof KEYS)[keyof typeof KEYS];

// A line shorter than this many pixels is a click.
const SHORTEST_LINE = 8;
const SIZE_STEP = 1.25;

export class Tools {
  readonly cutter: Cutter;
  private tool: Tool = "move";
  private links?: Promise<Links>;
  private readonly root: HTMLElement;

  constructor(
    private readonly piece: Workpiece,
    private readonly loadLinks: () => Promise<Links>,
  ) {
    const { root } = piece.desk;
    this.root = root;
    this.cutter = new Cutter(piece, () => this.finish());
    on(root, "click", "button[data-tool]", ({ dataset }) => this.take(dataset.tool as Tool));
    on(root, "click", "[data-through]", (button) => press([button], () => !this.isThrough));
    on(root, "input", "input", () => this.showSettings());
    // Keys belong to the model again once a setting has been made by hand.
    on(root, "pointerup", ".floating", () => find(root, "canvas").focus());
    on(root, "pointermove", "canvas", (_, { clientX, clientY }) => {
      find(root, ".brush-ring").style.translate = `${clientX}px ${clientY}px`;
    });
    onKeys({
      ...Object.fromEntries(
        Object.entries(KEYS).map(([key, tool]) => [key, () => this.take(tool)]),
      ),
      x: () => find(root, "[data-through]").click(),
      "[": () => this.adjust(-1),
      "]": () => this.adjust(1),
    });
    on(root, "keydown", "canvas", (_, { key }) => key === "Enter" && this.cutter.apply());
    this.showSettings();
  }

  take(tool: Tool): void {
    this.tool = tool;
    this.root.dataset.holds = tool;
    press(
      this.root.querySelectorAll("button[data-tool]"),
      (button) => button.dataset.tool === tool,
    );
    this.say("");
    if (tool !== "plane") this.cutter.place(undefined);
  }

  begin(point: Point, isErasing: boolean): Gesture | undefined {
    const { current } = this.piece.desk.palette;
    if (this.piece.desk.isReadOnly) return undefined;
    if (isErasing || this.tool === "eraser") return this.brush(point, BACKGROUND);
    if (this.tool === "brush") return this.brush(point, current);
    if (this.tool === "lasso") return this.lasso(point, current);
    if (this.tool === "plane") return this.plane(point);
    if (this.tool === "fill") return { end: () => this.fill(point, current) };
    return undefined;
  }

  say(text: string): void {
    find(this.root, "[data-remark]").textContent = text;
  }

  private brush(start: Point, value: number): Gesture {
    const paint = this.piece.shapePainter(value, this.isThrough, true);
    const radius = this.setting("size").valueAsNumber / 2;
    let last = start;
    const move = (point: Point) => {
      paint(sweptSpans(last, point, radius));
      last = point;
      this.piece.redraw();
    };
    move(start);
    return { move, end: () => this.finish(), cancel: () => this.piece.abandon() };
  }

  private lasso(start: Point, value: number): Gesture {
    const outline = [start];
    return {
      move: (point) => {
        outline.push(point);
        this.trace(outline);
      },
      end: () => {
        this.trace([]);
        this.piece.shapePainter(value, this.isThrough, false)(outlineSpans(outline));
        this.finish();
      },
      cancel: () => this.trace([]),
    };
  }

  private plane(start: Point): Gesture {
    const { piece, cutter } = this;
    return {
      move: (point) => this.trace([start, point]),
      end: (end) => {
        this.trace([]);
        if (Math.hypot(end.x - start.x, end.y - start.y) >= SHORTEST_LINE) {
          return cutter.place(planeAlong(start, end, piece.view));
        }
        const element = piece.viewer.elementAt(start.x, start.y);
        if (element !== undefined)
          cutter.place(planeOn(piece.viewer.elements, element, piece.view));
      },
      cancel: () => this.trace([]),
    };
  }

  private async fill({ x, y }: Point, value: number): Promise<void> {
    const { piece } = this;
    const seed = piece.viewer.elementAt(x, y);
    if (seed === undefined) return;
    const links = await this.fetchLinks();
    // The first fill waits for a download, and is dropped where the user has moved on meanwhile.
    if (this.tool !== "fill" || piece.desk.isReadOnly) return;
    const angle = this.setting("angle").valueAsNumber;
    piece.paint(flood(links, piece.labelling.shown, seed, angle), value);
    this.finish();
  }

  private fetchLinks(): Promise<Links> {
    if (!this.links) this.say("Loading the creases…");
    this.links ??= this.loadLinks().catch((error) => {
      this.links = undefined;
      this.say("");
      throw error;
    });
    return this.links;
  }

  private finish(): void {
    this.say(
      this.piece.finish() ? "" : "Nothing changed. What is there is locked, or has this class.",
    );
  }

  private get isThrough(): boolean {
    return find(this.root, "[data-through]").ariaPressed === "true";
  }

  private setting(name: "size" | "angle"): HTMLInputElement {
    return find(this.root, `[name=${name}]`);
  }

  /** Moves the slider that belongs to the tool in hand. */
  private adjust(direction: number): void {
    const size = this.setting("size");
    if (this.tool === "plane") this.cutter.nudge(direction);
    else if (this.tool === "fill") this.setting("angle").stepUp(direction);
    else size.valueAsNumber = size.valueAsNumber * SIZE_STEP ** direction + direction;
    this.showSettings();
  }

  private showSettings(): void {
    this.root.style.setProperty("--brush", `${this.setting("size").value}px`);
    find(this.root, "[data-angle]").textContent = `${this.setting("angle").value}°`;
  }

  private trace(points: Point[]): void {
    const listed = points.map(({ x, y }) => `${x},${y}`).join(" ");
    find(this.root, ".trace polygon").setAttribute("points", listed);
  }
}
