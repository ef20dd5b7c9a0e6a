// Where the photos were taken from: a frustum for each, and the photo itself on request.

import {
  BufferGeometry,
  DoubleSide,
  LineBasicMaterial,
  LineSegments,
  Mesh,
  MeshBasicMaterial,
  PlaneGeometry,
  SRGBColorSpace,
  TextureLoader,
  Vector2,
  Vector3,
} from "three";
import type { Preview } from "./preview";

export class Shot {
  readonly centre: Vector3;
  readonly forward: Vector3;
  readonly top: Vector3;

  constructor(
    private readonly preview: Preview,
    private readonly index: number,
  ) {
    this.centre = new Vector3().fromArray(preview.centres, 3 * index);
    this.forward = new Vector3().fromArray(preview.forwards, 3 * index);
    this.top = new Vector3().fromArray(preview.tops, 3 * index);
  }

  get photo(): { name: string; path: string } {
    return this.preview.photos[this.index];
  }

  /** The tangents of the angles, across and up, that hold the upright photo. */
  get reach(): Vector2 {
    const right = this.forward.clone().cross(this.top);
    const along = (axis: Vector3) => Math.max(...this.rays().map((ray) => Math.abs(ray.dot(axis))));
    return new Vector2(along(right), along(this.top));
  }

  /** Pairs of points: the edges of a pyramid whose base is `depth` away. */
  frustum(depth: number): Vector3[] {
    const side = this.preview.rayGrid;
    const points = this.pointsAt(depth);
    const corners = [0, side - 1, side * side - 1, side * (side - 1)].map((i) => points[i]);
    return corners.flatMap((corner, i) => [this.centre, corner, corner, corners[(i + 1) % 4]]);
  }

  /** The photo, bent as its lens bent it, so that from `centre` it lies exactly over the model. */
  async sheet(url: string, depth: number): Promise<Mesh<PlaneGeometry, MeshBasicMaterial>> {
    const map = await new TextureLoader().loadAsync(url).catch(() => {
      throw new Error(`${this.photo.name} cannot be shown.`);
    });
    map.colorSpace = SRGBColorSpace;
    const cells = this.preview.rayGrid - 1;
    const geometry = new PlaneGeometry(1, 1, cells, cells).setFromPoints(this.pointsAt(depth));
    const options = { map, transparent: true, depthTest: false, side: DoubleSide };
    return new Mesh(geometry, new MeshBasicMaterial(options));
  }

  private pointsAt(depth: number): Vector3[] {
    return this.rays().map((ray) => ray.multiplyScalar(depth).add(this.centre));
  }

  private rays(): Vector3[] {
    const length = this.preview.rayGrid ** 2;
    return Array.from({ length }, (_, ray) =>
      new Vector3().fromArray(this.preview.rays, 3 * (this.index * length + ray)),
    );
  }
}

export function frustumLines(shots: Shot[], depth: number): LineSegments {
  const geometry = new BufferGeometry().setFromPoints(shots.flatMap((shot) => shot.frustum(depth)));
  return new LineSegments(geometry, new LineBasicMaterial({ color: 0x5b82f0 }));
}
