// Joins the buttons of templates/parts/viewer.html to a Viewer.

import { find, on, onKeys, press } from "../dom";
import { showingFailure } from "./failure";
import type { Triple } from "./preview";
import { Ruler } from "./ruler";
import type { Mode } from "./shaders";
import { Viewer } from "./viewer";

// A press that moves further than this many pixels is a drag, not a click.
const CLICK_SLACK = 4;

export function encodePath(path: string): string {
  return path.split("/").map(encodeURIComponent).join("/");
}

export class Toolbar {
  /** The address of the pictures to look through, up to the photo's path. */
  pictures = "";
  /** Where this is set, a click picks a spot instead of a camera. */
  onPick?: (spot: Triple) => unknown;
  mode: Mode = "before";
  readonly ruler?: Ruler;

  static open(root: HTMLElement, preview: string, up?: Triple | null): Promise<Toolbar> {
    return showingFailure(
      root,
      async () => new Toolbar(root, await Viewer.open(find(root, "canvas"), preview, up)),
    );
  }

  private constructor(
    private readonly root: HTMLElement,
    readonly viewer: Viewer,
  ) {
    const opacity = find<HTMLInputElement>(root, "[name=opacity]");
    viewer.setPhotoOpacity(opacity.valueAsNumber);
    viewer.stage.onMove = () => this.leavePhoto();
    on(root, "input", "[name=opacity]", () => viewer.setPhotoOpacity(opacity.valueAsNumber));
    on(root, "click", "[data-mode]", (button) => this.setMode(button.dataset.mode as Mode));
    on(root, "click", "[data-cameras]", () => this.switchCameras());
    on(root, "click", "[data-reset]", () => viewer.reset());
    on(root, "click", "[data-step]", (button) => this.step(Number(button.dataset.step)));
    this.listenForClicks();
    const rulerBar = root.querySelector<HTMLElement>("[data-ruler-bar]");
    if (rulerBar) this.ruler = new Ruler(root, rulerBar, viewer);
    const modes = [...root.querySelectorAll<HTMLElement>("[data-mode]")];
    onKeys({
      ...Object.fromEntries(modes.map((button, index) => [index + 1, () => button.click()])),
      c: () => this.switchCameras(),
      f: () => viewer.reset(),
      "[": () => this.step(-1),
      "]": () => this.step(1),
    });
  }

  /** Frames the subject, and takes the loading notice away. */
  reveal(): void {
    this.viewer.reset();
    this.root.dataset.state = "ready";
  }

  setMode(mode: Mode): void {
    this.mode = mode;
    this.viewer.setMode(mode);
    this.root.dataset.shows = mode;
    press(this.root.querySelectorAll("[data-mode]"), (button) => button.dataset.mode === mode);
  }

  async lookThrough(index: number): Promise<void> {
    const { photo } = this.viewer.shots[index];
    await this.viewer.lookThrough(index, `${this.pictures}/stored/${encodePath(photo.path)}`);
    if (this.viewer.shotIndex !== index) return;
    find(this.root, "[data-photo-name]").textContent = photo.name;
    find(this.root, "[data-photo-bar]").hidden = false;
  }

  /** Whether that photo has a pose to look through. */
  lookThroughPhoto(path: string): Promise<void> | undefined {
    const index = this.viewer.shots.findIndex((shot) => shot.photo.path === path);
    return index < 0 ? undefined : this.lookThrough(index);
  }

  private step(by: number): Promise<void> {
    const { shots, shotIndex } = this.viewer;
    return this.lookThrough(
      shotIndex === undefined ? 0 : (shotIndex + by + shots.length) % shots.length,
    );
  }

  private leavePhoto(): void {
    this.viewer.leavePhoto();
    find(this.root, "[data-photo-bar]").hidden = true;
  }

  private switchCameras(): void {
    const button = find(this.root, "[data-cameras]");
    press([button], () => button.ariaPressed !== "true");
    this.viewer.showCameras(button.ariaPressed === "true");
  }

  private listenForClicks(): void {
    const { root, viewer } = this;
    let pressed = { x: 0, y: 0 };
    on(root, "pointerdown", "canvas", (_, event) => {
      pressed = { x: event.offsetX, y: event.offsetY };
    });
    on(root, "click", "canvas", (_, { offsetX: x, offsetY: y }) => {
      if (Math.hypot(x - pressed.x, y - pressed.y) <= CLICK_SLACK) return this.click(x, y);
    });
    on(root, "keydown", "canvas", (canvas, event) => {
      if (event.key === "Enter") return this.click(canvas.clientWidth / 2, canvas.clientHeight / 2);
    });
    on(root, "pointermove", "canvas", (canvas, event) => {
      const isOverShot = viewer.shotAt(event.offsetX, event.offsetY) !== undefined;
      canvas.classList.toggle("is-over-camera", isOverShot);
    });
  }

  private click(x: number, y: number): unknown {
    if (this.ruler?.isHeld) return this.ruler.click(x, y);
    if (this.onPick) {
      const spot = this.viewer.surfaceAt(x, y);
      return spot && this.onPick(spot);
    }
    const shot = this.viewer.shotAt(x, y);
    return shot === undefined ? undefined : this.lookThrough(shot);
  }
}
