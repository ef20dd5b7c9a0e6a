// The capture's mesh or cloud, with a label on each element.

import {
  Box3,
  BufferAttribute,
  BufferGeometry,
  DoubleSide,
  Mesh,
  Plane,
  Points,
  type Ray,
  RepeatWrapping,
  ShaderMaterial,
  Sphere,
  Texture,
  Triangle,
  Vector3,
  Vector4,
} from "three";
import { BACKGROUND, UNSURE } from "../editor/canvas";
import { levelsOf, OBJECT_AND_BACKGROUND, type Palette } from "./colours";
import type { Preview } from "./preview";
import { fragmentShader, vertexShader } from "./shaders";
import { PICKABLE } from "./stage";
import { Table } from "./table";

const CLAY = 215;
const LABEL_VALUES = 256;
// Framing looks at this many elements, and ignores the outermost few, which may be stray.
const FRAMING_SAMPLE = 20_000;
const STRAY_SHARE = 0.001;

export class Model {
  readonly object: Mesh | Points;
  readonly uniforms = {
    mode: { value: 1 },
    isPicking: { value: false },
    inside: { value: 0 },
    viewHeight: { value: 1 },
    /** How fully the labels' colours cover the model's own. */
    cover: { value: 1 },
    /** What lies on the positive side of this plane is striped. */
    cut: { value: new Vector4(0, 0, 0, 0) },
    cutColour: { value: [0, 0, 0] },
  };
  readonly count: number;
  private readonly corners: number;
  private readonly tables: Record<"labels" | "doubts" | "palette" | "hidden", Table>;
  private labels: Uint8Array = new Uint8Array();
  private areLabelsNew = false;

  static async of(preview: Preview): Promise<Model> {
    const textures = preview.materials.map(({ texture }) => texture && decode(texture));
    return new Model(preview, await Promise.all(textures));
  }

  private constructor(
    private readonly preview: Preview,
    textures: (Texture | undefined)[],
  ) {
    this.corners = preview.faces ? 3 : 1;
    this.count = (preview.faces ?? preview.positions).length / 3;
    this.tables = {
      labels: new Table(this.count),
      doubts: new Table(this.count),
      palette: new Table(LABEL_VALUES, 4),
      hidden: new Table(LABEL_VALUES),
    };
    this.setPalette(OBJECT_AND_BACKGROUND);
    const geometry = new BufferGeometry();
    this.fill(geometry, this.groupByMaterial(geometry));

    const materials = preview.materials.map((each, i) => this.material(each.colour, textures[i]));
    const plain = this.material([1, 1, 1]);
    this.object = preview.faces
      ? new Mesh(geometry, preview.faceMaterials ? materials : plain)
      : new Points(geometry, plain);
    this.object.frustumCulled = false;
    this.object.layers.enable(PICKABLE);
    this.object.onBeforeRender = (renderer) => {
      if (this.areLabelsNew) this.tables.labels.set(this.labels);
      this.areLabelsNew = false;
      this.uniforms.viewHeight.value = renderer.getCurrentViewport(new Vector4()).height;
    };
  }

  /** They are read at the next picture. */
  setLabels(labels: Uint8Array): void {
    this.labels = labels;
    this.areLabelsNew = true;
  }

  setDoubts(doubts: Uint8Array): void {
    this.tables.doubts.set(doubts);
  }

  setPalette(palette: Palette): void {
    const entry = (value: number) =>
      palette[value] ? [...levelsOf(palette[value]), 255] : [0, 0, 0, 0];
    this.tables.palette.set(
      Array.from({ length: LABEL_VALUES }, (_, value) => entry(value)).flat(),
    );
  }

  setHidden(hidden: ReadonlySet<number>): void {
    this.tables.hidden.set(Array.from({ length: LABEL_VALUES }, (_, value) => +hidden.has(value)));
  }

  centreOf(element: number): Vector3 {
    const centre = new Vector3();
    for (let corner = 0; corner < this.corners; corner++) centre.add(this.corner(element, corner));
    return centre.divideScalar(this.corners);
  }

  /** Where `ray` meets a triangle, or comes closest to it. A point is its own spot. */
  spotOn(element: number, ray: Ray): Vector3 {
    if (this.corners === 1) return this.centreOf(element);
    const [a, b, c] = [0, 1, 2].map((corner) => this.corner(element, corner));
    const triangle = new Triangle(a, b, c);
    const hit = ray.intersectPlane(triangle.getPlane(new Plane()), new Vector3());
    return hit ? triangle.closestPointToPoint(hit, new Vector3()) : this.centreOf(element);
  }

  /** Around what has a class, and otherwise nothing. */
  objectBounds(): Sphere | undefined {
    const kept: number[] = [];
    this.labels.forEach((label, element) => {
      if (label !== BACKGROUND && label !== UNSURE) kept.push(element);
    });
    if (!kept.length) return undefined;
    const step = Math.ceil(kept.length / FRAMING_SAMPLE);
    const points = kept.filter((_, i) => i % step === 0).map((element) => this.centreOf(element));
    const box = new Box3();
    for (const axis of ["x", "y", "z"] as const) {
      const values = points.map((point) => point[axis]);
      [box.min[axis], box.max[axis]] = [STRAY_SHARE, 1 - STRAY_SHARE].map((share) =>
        quantile(values, share),
      );
    }
    const centre = box.getCenter(new Vector3());
    const distances = points.map((point) => point.distanceTo(centre));
    return new Sphere(centre, quantile(distances, 1 - STRAY_SHARE));
  }

  /** 1 where faces turn their fronts to `viewpoint`, and -1 where the file winds them the other way. */
  windingTowards(viewpoint: Vector3): number {
    let solidAngle = 0;
    const step = Math.ceil(this.count / FRAMING_SAMPLE);
    for (let face = 0; this.preview.faces && face < this.count; face += step) {
      const [a, b, c] = [0, 1, 2].map((i) => this.corner(face, i).sub(viewpoint).normalize());
      solidAngle -= a.dot(b.cross(c));
    }
    return Math.sign(solidAngle);
  }

  private corner(element: number, corner: number): Vector3 {
    const vertex = this.preview.faces?.[3 * element + corner] ?? element;
    return new Vector3().fromArray(this.preview.positions, 3 * vertex);
  }

  /** The order to draw the elements in: each material's together, so that it takes one call. */
  private groupByMaterial(geometry: BufferGeometry): Uint32Array {
    const order = new Uint32Array(this.count).map((_, element) => element);
    const materials = this.preview.faceMaterials;
    if (!materials) return order;
    order.sort((a, b) => materials[a] - materials[b] || a - b);
    for (let start = 0, end = 1; end <= this.count; end++) {
      if (end < this.count && materials[order[end]] === materials[order[start]]) continue;
      geometry.addGroup(3 * start, 3 * (end - start), materials[order[start]]);
      start = end;
    }
    return order;
  }

  /** Faces get vertices of their own, since WebGL has no other way to label a face. */
  private fill(geometry: BufferGeometry, order: Uint32Array): void {
    const { faces, positions, colours, uvs, materials, normals, spacings } = this.preview;
    const { corners } = this;
    const total = this.count * corners;
    const isTextured = materials.some(({ texture }) => texture);
    const elements = new Float32Array(total);
    const drawnPositions = new Float32Array(3 * total);
    const drawnColours = new Uint8Array(3 * total).fill(isTextured ? 255 : CLAY);
    const drawnUvs = new Float32Array(isTextured ? 2 * total : 0);
    for (let drawn = 0; drawn < total; drawn++) {
      const element = order[Math.floor(drawn / corners)];
      const corner = corners * element + (drawn % corners);
      const vertex = faces ? faces[corner] : element;
      elements[drawn] = element;
      for (let axis = 0; axis < 3; axis++) {
        drawnPositions[3 * drawn + axis] = positions[3 * vertex + axis];
        if (colours && !isTextured) drawnColours[3 * drawn + axis] = colours[3 * vertex + axis];
        if (uvs && isTextured && axis < 2) drawnUvs[2 * drawn + axis] = uvs[2 * corner + axis];
      }
    }
    geometry.setAttribute("position", new BufferAttribute(drawnPositions, 3));
    geometry.setAttribute("colour", new BufferAttribute(drawnColours, 3, true));
    geometry.setAttribute("element", new BufferAttribute(elements, 1));
    if (isTextured) geometry.setAttribute("uv", new BufferAttribute(drawnUvs, 2));
    if (normals) geometry.setAttribute("normal", new BufferAttribute(normals, 3, true));
    if (spacings) geometry.setAttribute("spacing", new BufferAttribute(spacings, 1));
  }

  private material(colour: number[], map?: Texture): ShaderMaterial {
    // A photographed surface brings its own light; a bare one needs ours.
    const hasOwnColours = Boolean(map ?? this.preview.colours);
    const tables = Object.entries(this.tables).map(([name, { texture }]) => [
      name,
      { value: texture },
    ]);
    return new ShaderMaterial({
      vertexShader,
      fragmentShader,
      side: DoubleSide,
      defines: { TEXTURED: Boolean(map), CLOUD: !this.preview.faces },
      uniforms: {
        ...this.uniforms,
        ...Object.fromEntries(tables),
        relief: { value: hasOwnColours ? 0.15 : 1 },
        tint: { value: hasOwnColours ? [1, 1, 1] : colour },
        map: { value: map },
      },
    });
  }
}

async function decode(jpeg: Uint8Array<ArrayBuffer>): Promise<Texture> {
  const picture = await createImageBitmap(new Blob([jpeg]), { imageOrientation: "flipY" });
  const texture = new Texture(picture, undefined, RepeatWrapping, RepeatWrapping);
  texture.needsUpdate = true;
  return texture;
}

export function quantile(values: number[], share: number): number {
  return Float64Array.from(values).sort()[Math.round(share * (values.length - 1))];
}
