// Draws a mask as tinted, outlined regions. The work grows with the screen, not with the photo.

import { type Palette, UNSURE } from "../editor/canvas";
import { type Code, classOf, instanceOf, type Mask } from "./mask";
import type { View } from "./view";

/** Marks the codes of selected pieces, above any instance number. */
export const SELECTED = 1 << 24;

const STRIPE_PIXELS = 5;
const WHITE = 0xffffffff;

export class Overlay {
  private readonly buffer = new OffscreenCanvas(1, 1);

  constructor(
    private readonly view: View,
    private readonly palette: Palette,
  ) {}

  /** `context` is in the photo's pixels. */
  draw(context: CanvasRenderingContext2D, mask: Mask): void {
    if (!this.palette.opacity) return;
    const area = this.view.visible;
    const [width, height] = [area.width, area.height].map((n) => Math.ceil(n * this.view.scale));
    const picture = this.colour(this.sample(mask, area, width, height), width, height);
    Object.assign(this.buffer, { width, height });
    this.buffer.getContext("2d")?.putImageData(picture, 0, 0);
    context.imageSmoothingEnabled = false;
    context.drawImage(this.buffer, area.x, area.y, area.width, area.height);
  }

  private sample(mask: Mask, area: DOMRect, width: number, height: number): Int32Array {
    const codes = new Int32Array(width * height);
    const column = (x: number) =>
      Math.min(Math.max(Math.round(((x - area.x) * width) / area.width), 0), width);
    for (let y = 0; y < height; y++) {
      const row = mask[Math.floor(area.y + ((y + 0.5) * area.height) / height)] ?? [];
      for (let index = 0; index < row.length; index += 2) {
        const code = row[index + 1];
        if (!code || this.palette.hidden.has(classOf(code))) continue;
        codes.fill(code, y * width + column(row[index - 2] ?? 0), y * width + column(row[index]));
      }
    }
    return codes;
  }

  private colour(codes: Int32Array, width: number, height: number): ImageData {
    const picture = new ImageData(width, height);
    const pixels = new Uint32Array(picture.data.buffer);
    const inks = new Map<Code, number[]>();
    let [last, fill, dash] = [0, 0, 0];
    for (let at = 0; at < codes.length; at++) {
      const code = codes[at];
      if (!code) continue;
      if (code !== last) {
        if (!inks.has(code)) inks.set(code, this.inksOf(code));
        [last, fill, dash] = [code, ...(inks.get(code) as number[])];
      }
      const isInner =
        at >= width &&
        at + width < codes.length &&
        codes[at - 1] === code &&
        codes[at + 1] === code &&
        codes[at - width] === code &&
        codes[at + width] === code;
      if (!isInner) pixels[at] = isOnStripe(at, width) ? WHITE : dash;
      else if (classOf(code) !== UNSURE || isOnStripe(at, width)) pixels[at] = fill;
    }
    return picture;
  }

  /** The fill, and the dashes that alternate with white so that an outline shows on anything. */
  private inksOf(code: Code): number[] {
    const hex = this.palette.colours.get(classOf(code)) as string;
    // Neighbouring numbers get far-apart shades of their class's colour.
    const shade = instanceOf(code) ? 0.45 * ((instanceOf(code) * 0.618) % 1) : 0;
    const white = code & SELECTED ? 0.7 : shade;
    const channels = [1, 3, 5].map((at) => Number.parseInt(hex.slice(at, at + 2), 16));
    const tint = channels.map((channel) => channel + (255 - channel) * white);
    const dark = channels.map((channel) => channel / 3);
    const bytes = new Uint8ClampedArray([...tint, 255 * this.palette.opacity, ...dark, 255]);
    return [...new Uint32Array(bytes.buffer)];
  }
}

function isOnStripe(at: number, width: number): boolean {
  return ((at % width) + Math.floor(at / width)) % (2 * STRIPE_PIXELS) < STRIPE_PIXELS;
}
