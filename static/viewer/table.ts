// An array of bytes that the shader looks values up in, so that changing one costs no new mesh.

import { DataTexture, RedFormat, RGBAFormat } from "three";

/** Entries in a row of the texture. Every WebGL 2 allows 2048 rows of these. */
export const ROW = 2048;

export class Table {
  readonly texture: DataTexture;
  private readonly bytes: Uint8Array;

  constructor(entries: number, channels: 1 | 4 = 1) {
    const rows = Math.ceil(entries / ROW);
    this.bytes = new Uint8Array(ROW * rows * channels);
    this.texture = new DataTexture(this.bytes, ROW, rows, channels === 1 ? RedFormat : RGBAFormat);
    this.texture.needsUpdate = true;
  }

  /** Entries past the end of `values` become 0. */
  set(values: ArrayLike<number>): void {
    this.bytes.fill(0, values.length).set(values);
    this.texture.needsUpdate = true;
  }
}
