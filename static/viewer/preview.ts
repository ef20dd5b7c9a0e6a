// Reads the file that pipelines/preview/packing.py writes.

import { request } from "../api";

export type Triple = [number, number, number];

export interface Preview {
  /** Add this to a position to get the geometry's own coordinates. */
  origin: Triple;
  up: Triple;
  positions: Float32Array;
  faces?: Int32Array;
  colours?: Uint8Array;
  /** A cloud has these two: which way each point faces, and how far it is from the next. */
  normals?: Int8Array;
  spacings?: Float32Array;
  uvs?: Float32Array;
  faceMaterials?: Int32Array;
  materials: { colour: Triple; texture?: Uint8Array<ArrayBuffer> }[];
  photos: { name: string; path: string }[];
  centres: Float32Array;
  forwards: Float32Array;
  tops: Float32Array;
  /** For each photo, a square grid of rays that reach depth 1. */
  rays: Float32Array;
  rayGrid: number;
  /** The editor's copy of a very large geometry lists the elements that each of its own stands for. */
  members?: Int32Array;
  memberStarts?: Int32Array;
}

/** Reads a safetensors file. */
export async function loadArrays(url: string) {
  const buffer = await (await request(url)).arrayBuffer();
  const start = 8 + new DataView(buffer).getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(buffer.slice(8, start)));

  function array<T>(name: string, Type: new (buffer: ArrayBuffer) => T): T | undefined {
    const offsets: [number, number] | undefined = header[name]?.data_offsets;
    return offsets && new Type(buffer.slice(start + offsets[0], start + offsets[1]));
  }
  return { header, array };
}

export async function loadPreview(url: string): Promise<Preview> {
  const { header, array } = await loadArrays(url);
  const description = JSON.parse(header.__metadata__.description);
  const floats = (name: string) => array(name, Float32Array) as Float32Array;

  return {
    ...description,
    positions: floats("positions"),
    faces: array("faces", Int32Array),
    colours: array("colours", Uint8Array),
    normals: array("normals", Int8Array),
    spacings: array("spacings", Float32Array),
    uvs: array("uvs", Float32Array),
    faceMaterials: array("materials", Int32Array),
    materials: description.materials.map((colour: Triple, index: number) => ({
      colour,
      texture: array(`texture${index}`, Uint8Array),
    })),
    centres: floats("centres"),
    forwards: floats("forwards"),
    tops: floats("tops"),
    rays: floats("rays"),
    rayGrid: header.rays.shape[1],
    members: array("members", Int32Array),
    memberStarts: array("memberStarts", Int32Array),
  };
}
