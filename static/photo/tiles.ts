// Draws the photo from tiles at halving sizes, which webapp/datasets/tiles.py cuts.

import { pause, request } from "../api";
import type { View } from "./view";

const SIDE = 1024;
// Each takes 4 MB.
const MOST_TILES = 64;
// Closer than this, pixels are shown as squares, so that they can be labelled one by one.
const SHARP_SCALE = 4;

export class Tiles {
  /** The least recently drawn first. A tile is null until it has loaded. */
  private readonly tiles = new Map<string, ImageBitmap | null>();
  private readonly longest: number;
  private readonly topLevel: number;
  private whole?: ImageBitmap;

  constructor(
    private readonly version: number,
    private readonly path: string,
    private readonly view: View,
    private readonly loaded: () => void,
  ) {
    this.longest = Math.max(view.photo.width, view.photo.height);
    this.topLevel = Math.max(Math.ceil(Math.log2(this.longest / SIDE)), 0);
  }

  async open(): Promise<void> {
    this.whole = await this.fetch(`${this.topLevel}/0/0`);
  }

  /** `context` is in the photo's pixels. Coarser tiles stand in for those still loading. */
  draw(context: CanvasRenderingContext2D): void {
    const { photo, scale } = this.view;
    context.imageSmoothingEnabled = scale < SHARP_SCALE;
    if (this.whole) context.drawImage(this.whole, 0, 0, photo.width, photo.height);
    const wanted = Math.max(Math.floor(-Math.log2(scale * devicePixelRatio)), 0);
    for (let level = Math.min(wanted + 1, this.topLevel - 1); level >= wanted; level--) {
      const factor = this.longest / Math.ceil(this.longest / 2 ** level);
      for (const [column, row] of this.visibleTiles(SIDE * factor)) {
        const tile = this.get(`${level}/${column}/${row}`, level === wanted);
        const [x, y] = [column * SIDE * factor, row * SIDE * factor];
        if (tile) context.drawImage(tile, x, y, tile.width * factor, tile.height * factor);
      }
    }
  }

  private *visibleTiles(side: number): Generator<[number, number]> {
    const { left, top, right, bottom } = this.view.visible;
    // The shorter side is rounded at each level, and may end just before a tile would start.
    const slack = side / SIDE;
    for (let row = Math.floor(top / side); row * side <= bottom - slack; row++) {
      for (let column = Math.floor(left / side); column * side <= right - slack; column++) {
        yield [column, row];
      }
    }
  }

  private get(key: string, isWanted: boolean): ImageBitmap | null {
    const tile = this.tiles.get(key) ?? null;
    if (this.tiles.delete(key)) this.tiles.set(key, tile);
    else if (isWanted) this.load(key);
    return tile;
  }

  private async load(key: string): Promise<void> {
    this.tiles.set(key, null);
    for (const [oldest, tile] of [...this.tiles].slice(0, -MOST_TILES)) {
      tile?.close();
      this.tiles.delete(oldest);
    }
    try {
      this.tiles.set(key, await this.fetch(key));
    } catch {
      await pause(3000);
      this.tiles.delete(key);
    }
    this.loaded();
  }

  private async fetch(key: string): Promise<ImageBitmap> {
    const path = this.path.split("/").map(encodeURIComponent).join("/");
    const response = await request(`/api/versions/${this.version}/tiles/${key}/${path}`);
    return createImageBitmap(await response.blob());
  }
}
