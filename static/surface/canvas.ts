// The 3D editor, as the shell in static/editor sees it.

import { call, pause, Refusal, type Task } from "../api";
import { find, on, onKeys } from "../dom";
import type { Canvas, Desk, OpenCanvas, Pin, Runs, Spot } from "../editor/canvas";
import { showingFailure } from "../viewer/failure";
import type { Triple } from "../viewer/preview";
import { Viewer } from "../viewer/viewer";
import { loadLinks } from "./flood";
import { type Gesture, Pointers } from "./pointers";
import type { Point } from "./spans";
import { Tools } from "./tools";
import { Workpiece } from "./workpiece";

// Once the camera has been still for this long, the view is made ready for a stroke.
const REST_MILLISECONDS = 120;

export const openCanvas: OpenCanvas = (desk) =>
  showingFailure(desk.root, async () => {
    const copy = `/versions/${desk.version}/editing-copy`;
    await prepare(copy, find(desk.root, "[data-stage]"));
    const viewer = await Viewer.open(find(desk.root, "canvas"), `/api${copy}/arrays`);
    return new SurfaceCanvas(desk, viewer, `/api${copy}/links`);
  });

/** The first person to open a model waits for a worker to make the editor's copy. */
async function prepare(copy: string, notice: HTMLElement): Promise<void> {
  let task = await call<Task>("POST", copy);
  while (task.state === "queued" || task.state === "running") {
    notice.textContent = `${task.stage || "Waiting for a worker"}…`;
    await pause(200);
    task = await call<Task>("GET", copy);
  }
  if (task.state !== "succeeded") throw new Refusal(task.error);
  notice.textContent = "Loading the model…";
}

class SurfaceCanvas implements Canvas {
  private readonly piece: Workpiece;
  private readonly tools: Tools;
  private readonly pointers: Pointers;
  private pins: { spot: Triple; marker: HTMLElement }[] = [];
  private onPicked?: (spot: Spot | null) => void;
  /** Until the user or the shell moves the camera, it frames whatever labels are shown. */
  private isViewChosen = false;

  constructor(
    private readonly desk: Desk,
    private readonly viewer: Viewer,
    links: string,
  ) {
    this.piece = new Workpiece(desk, viewer);
    this.tools = new Tools(this.piece, () => loadLinks(links));
    this.pointers = new Pointers(viewer.stage, (point, isErasing) => this.begin(point, isErasing));
    let resting = 0;
    viewer.stage.onDrawn = () => {
      this.placePins();
      clearTimeout(resting);
      resting = setTimeout(() => this.pointers.isBusy || this.piece.look(), REST_MILLISECONDS);
    };
    on(desk.root, "click", "[data-reset]", () => this.frame());
    for (const type of ["pointerdown", "wheel", "keydown"] as const) {
      on(desk.root, type, "canvas", () => {
        this.isViewChosen = true;
      });
    }
    onKeys({ Home: () => this.frame() });
    // Others want Escape too, so it is not taken from them.
    on(document, "keydown", "body", (_, { key }) => key === "Escape" && this.escape());
    find(desk.root, "[data-reduced]").hidden = !viewer.preview.members;
    this.tools.take("brush");
    viewer.setMode("labels");
    this.restyle();
    this.frame();
    desk.root.dataset.state = "ready";
  }

  runs(): Runs {
    return this.piece.labelling.runs();
  }

  show(runs: Runs, { undoable }: { undoable: boolean }): void {
    this.pointers.cancel();
    this.piece.labelling.replace(runs, undoable);
    this.piece.redraw();
    if (!this.isViewChosen) this.frame();
  }

  undo(): void {
    this.pointers.cancel();
    if (!this.desk.isReadOnly && this.piece.labelling.undo()) this.piece.announce();
  }

  redo(): void {
    this.pointers.cancel();
    if (!this.desk.isReadOnly && this.piece.labelling.redo()) this.piece.announce();
  }

  restyle(): void {
    this.piece.restyle();
    this.tools.cutter.show();
  }

  pickSpot(): Promise<Spot | null> {
    this.escape();
    this.desk.root.dataset.picking = "";
    return new Promise((resolve) => {
      this.onPicked = (spot) => {
        this.onPicked = undefined;
        delete this.desk.root.dataset.picking;
        resolve(spot);
      };
    });
  }

  showPins(pins: Pin[]): void {
    this.pins = pins.map(({ number, spot }) => ({
      spot: spot as Triple,
      marker: Object.assign(document.createElement("span"), { textContent: number }),
    }));
    find(this.desk.root, ".surface-pins").replaceChildren(...this.pins.map((pin) => pin.marker));
    this.placePins();
  }

  goTo(spot: Spot, radius = 0): void {
    this.isViewChosen = true;
    this.viewer.frameSpot(spot as Triple, radius);
  }

  private begin(point: Point, isErasing: boolean): Gesture | undefined {
    if (!this.onPicked) return this.tools.begin(point, isErasing);
    const spot = this.viewer.surfaceAt(point.x, point.y);
    return spot && { end: () => this.onPicked?.(spot) };
  }

  private escape(): void {
    this.pointers.cancel();
    if (this.tools.cutter.isPlaced) this.tools.cutter.place(undefined);
    this.onPicked?.(null);
  }

  private frame(): void {
    this.viewer.setVerdicts(this.piece.labelling.shown);
    this.viewer.reset();
  }

  private placePins(): void {
    for (const { spot, marker } of this.pins) {
      const place = this.viewer.stage.onCanvas(this.viewer.toPreview(spot));
      marker.hidden = !place;
      if (place) marker.style.translate = `${place.x}px ${place.y}px`;
    }
  }
}
