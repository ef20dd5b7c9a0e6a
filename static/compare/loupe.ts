// Pictures of one photo side by side, which zoom and slide as one.

import { find } from "../dom";

const MOST_ZOOM = 40;
// Going to a spot shows this many of its radii across, and zooms no further than this.
const RADII_SHOWN = 3;
const MOST_SPOT_ZOOM = 8;

export class Loupe {
  private zoom = 1;
  /** The place on the photo that is in the middle of each frame, as shares of its sides. */
  private middle = { x: 0.5, y: 0.5 };
  private readonly pointers = new Map<number, PointerEvent>();
  private readonly pictures: HTMLImageElement[];

  constructor(private readonly frames: HTMLElement[]) {
    this.pictures = frames.map((frame) => find(frame, "img"));
    for (const frame of frames) {
      frame.addEventListener("wheel", (event) => {
        event.preventDefault();
        this.zoomAbout(frame, event, 2 ** (-Math.sign(event.deltaY) / 3));
      });
      frame.addEventListener("pointerdown", (event) => {
        if ((event.target as Element).closest(".floating")) return;
        frame.setPointerCapture(event.pointerId);
        this.pointers.set(event.pointerId, event);
      });
      frame.addEventListener("pointermove", (event) => this.drag(frame, event));
      frame.addEventListener("lostpointercapture", (event) =>
        this.pointers.delete(event.pointerId),
      );
      frame.addEventListener("load", () => this.place(), { capture: true });
      new ResizeObserver(() => this.place()).observe(frame);
    }
  }

  /** One address for each frame. */
  show(addresses: string[]): void {
    this.pictures.forEach((picture, i) => {
      picture.src = addresses[i];
    });
  }

  /** Without a spot, the whole photo. `radius` is a share of its longer side. */
  goTo([x, y, radius]: number[] = [0.5, 0.5, 1]): void {
    this.middle = { x, y };
    this.zoom = clamp(1 / (RADII_SHOWN * radius), 1, MOST_SPOT_ZOOM);
    this.place();
  }

  /** The size of the photo on the page. */
  private get size(): { x: number; y: number } {
    const { naturalWidth: width, naturalHeight: height } = this.pictures[0];
    const { clientWidth, clientHeight } = this.frames[0];
    const scale = this.zoom * Math.min(clientWidth / width, clientHeight / height);
    return { x: scale * width, y: scale * height };
  }

  private drag(frame: HTMLElement, event: PointerEvent): void {
    const before = this.pointers.get(event.pointerId);
    if (!before) return;
    this.pointers.set(event.pointerId, event);
    const other = [...this.pointers.values()].find((each) => each !== event);
    const gap = (from: PointerEvent, to: PointerEvent) =>
      Math.hypot(from.clientX - to.clientX, from.clientY - to.clientY) || 1;
    if (other) this.zoomAbout(frame, other, gap(event, other) / gap(before, other));
    else this.slide(event.clientX - before.clientX, event.clientY - before.clientY);
  }

  private zoomAbout(frame: HTMLElement, { clientX, clientY }: MouseEvent, wanted: number): void {
    const { left, top, width, height } = frame.getBoundingClientRect();
    const factor = clamp(this.zoom * wanted, 1, MOST_ZOOM) / this.zoom;
    this.zoom *= factor;
    this.slide(
      (1 - factor) * (clientX - left - width / 2),
      (1 - factor) * (clientY - top - height / 2),
    );
  }

  private slide(right: number, down: number): void {
    const { middle, size } = this;
    if (!size.x) return;
    this.middle = {
      x: clamp(middle.x - right / size.x, 0, 1),
      y: clamp(middle.y - down / size.y, 0, 1),
    };
    this.place();
  }

  private place(): void {
    const { x, y } = this.middle;
    for (const { style } of this.pictures) {
      style.width = `${this.size.x}px`;
      style.translate = `${-100 * x}% ${-100 * y}%`;
    }
  }
}

function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}
