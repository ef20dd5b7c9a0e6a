// The capture's mesh or cloud, with a label on each element.

import {
  Box3,
  BufferAttribute,
  BufferGeometry,
  DoubleSide,
  Mesh,
  Points,
  RepeatWrapping,
  ShaderMaterial,
  Sphere,
  Texture,
  Vector3,
} from "three";
import type { Preview } from "./preview";
import { fragmentShader, vertexShader } from "./shaders";

const CLAY = 215;
// Framing looks at this many elements, and ignores the outermost few, which may be stray.
const FRAMING_SAMPLE = 20_000;
const STRAY_SHARE = 0.001;

export class Model {
  readonly object: Mesh | Points;
  readonly uniforms = {
    mode: { value: 1 },
    isPicking: { value: false },
    inside: { value: 0 },
    canvasHeight: { value: 1 },
  };
  private readonly count: number;
  private readonly corners: number;
  /** The element that each drawn vertex belongs to. */
  private readonly elements: Float32Array;
  private readonly verdicts: BufferAttribute;
  private labels?: Uint8Array;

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
    const geometry = new BufferGeometry();
    const order = this.groupByMaterial(geometry);
    this.elements = new Float32Array(this.count * this.corners).map(
      (_, drawn) => order[Math.floor(drawn / this.corners)],
    );
    this.verdicts = new BufferAttribute(new Uint8Array(this.elements.length * 2), 2, true);
    this.fill(geometry.setAttribute("verdict", this.verdicts));

    const materials = preview.materials.map((each, i) => this.material(each.colour, textures[i]));
    const plain = this.material([1, 1, 1]);
    this.object = preview.faces
      ? new Mesh(geometry, preview.faceMaterials ? materials : plain)
      : new Points(geometry, plain);
    this.object.frustumCulled = false;
  }

  /** `verdicts` holds every element's label, and then every element's uncertainty. */
  setVerdicts(verdicts: Uint8Array): void {
    this.labels = verdicts.subarray(0, this.count);
    const array = this.verdicts.array;
    this.elements.forEach((element, drawn) => {
      array[2 * drawn] = verdicts[element];
      array[2 * drawn + 1] = verdicts[this.count + element];
    });
    this.verdicts.needsUpdate = true;
  }

  centreOf(element: number): Vector3 {
    const centre = new Vector3();
    for (let corner = 0; corner < this.corners; corner++) centre.add(this.corner(element, corner));
    return centre.divideScalar(this.corners);
  }

  /** Around the object where there is one, and otherwise nothing. */
  objectBounds(): Sphere | undefined {
    const kept = [...(this.labels?.keys() ?? [])].filter((element) => this.labels?.[element]);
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
  private fill(geometry: BufferGeometry): void {
    const { faces, positions, colours, uvs, materials, normals, spacings } = this.preview;
    const total = this.elements.length;
    const isTextured = materials.some(({ texture }) => texture);
    const drawnPositions = new Float32Array(3 * total);
    const drawnColours = new Uint8Array(3 * total).fill(isTextured ? 255 : CLAY);
    const drawnUvs = new Float32Array(2 * total);
    this.elements.forEach((element, drawn) => {
      const corner = this.corners * element + (drawn % this.corners);
      const vertex = faces ? faces[corner] : element;
      for (let axis = 0; axis < 3; axis++) {
        drawnPositions[3 * drawn + axis] = positions[3 * vertex + axis];
        if (colours && !isTextured) drawnColours[3 * drawn + axis] = colours[3 * vertex + axis];
        if (uvs && axis < 2) drawnUvs[2 * drawn + axis] = uvs[2 * corner + axis];
      }
    });
    geometry.setAttribute("position", new BufferAttribute(drawnPositions, 3));
    geometry.setAttribute("colour", new BufferAttribute(drawnColours, 3, true));
    geometry.setAttribute("uv", new BufferAttribute(drawnUvs, 2));
    geometry.setAttribute("element", new BufferAttribute(this.elements, 1));
    if (normals) geometry.setAttribute("normal", new BufferAttribute(normals, 3, true));
    if (spacings) geometry.setAttribute("spacing", new BufferAttribute(spacings, 1));
  }

  private material(colour: number[], map?: Texture): ShaderMaterial {
    // A photographed surface brings its own light; a bare one needs ours.
    const hasOwnColours = Boolean(map ?? this.preview.colours);
    return new ShaderMaterial({
      vertexShader,
      fragmentShader,
      side: DoubleSide,
      defines: { TEXTURED: Boolean(map), CLOUD: !this.preview.faces },
      uniforms: {
        ...this.uniforms,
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
