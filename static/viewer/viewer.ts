// A capture on a stage: its model in one of several modes, its cameras, and marked spots.

import {
  Group,
  type LineSegments,
  Mesh,
  MeshBasicMaterial,
  Sphere,
  SphereGeometry,
  Vector3,
} from "three";
import { frustumLines, Shot } from "./cameras";
import { Model, quantile } from "./model";
import { loadPreview, type Preview, type Triple } from "./preview";
import { MODES, type Mode } from "./shaders";
import { Stage } from "./stage";

// A click may miss a point or a camera by about this many pixels.
const PICK_SIDE = 11;
const CAMERA_REACH = 26;
// Shares of the usual distance from a camera to its subject.
const FRUSTUM_DEPTH = 0.1;
const SPOT_RADIUS = 0.006;
const NEARNESS = 0.04;

export interface Spot {
  at: Triple;
  colour: number;
}

export class Viewer {
  readonly stage: Stage;
  readonly shots: Shot[];
  /** The camera that is being looked through. */
  shotIndex?: number;
  private readonly distance: number;
  private readonly frusta: LineSegments;
  private readonly spots = new Group();
  private readonly winding: number;
  private sheet?: Awaited<ReturnType<Shot["sheet"]>>;
  private photoOpacity = 1;
  private bounds: Sphere;
  private showsCameras = false;

  static async open(canvas: HTMLCanvasElement, url: string, up?: Triple | null): Promise<Viewer> {
    const preview = await loadPreview(url);
    return new Viewer(canvas, preview, await Model.of(preview), up ?? preview.up);
  }

  private constructor(
    canvas: HTMLCanvasElement,
    private readonly preview: Preview,
    private readonly model: Model,
    up: Triple,
  ) {
    this.stage = new Stage(canvas, up);
    this.shots = preview.photos.map((_, index) => new Shot(preview, index));
    // The preview's origin is the point that the cameras aim at.
    const distances = this.shots.map((shot) => shot.centre.length());
    this.distance = quantile(distances, 0.5);
    this.bounds = new Sphere(new Vector3(), this.distance * Math.min(0.5, this.shots[0].reach.y));
    this.frusta = frustumLines(this.shots, FRUSTUM_DEPTH * this.distance);
    this.winding = model.windingTowards(this.shots[0].centre);
    this.stage.world.add(model.object, this.frusta, this.spots);
    this.stage.onDraw = (height) => this.prepare(height);
  }

  setVerdicts(verdicts: Uint8Array): void {
    this.model.setVerdicts(verdicts);
    this.bounds = this.model.objectBounds() ?? this.bounds;
    this.stage.draw();
  }

  setMode(mode: Mode): void {
    this.model.uniforms.mode.value = MODES.indexOf(mode);
    this.stage.draw();
  }

  setSpots(spots: Spot[]): void {
    const ball = new SphereGeometry(SPOT_RADIUS * this.distance);
    this.spots.clear();
    for (const { at, colour } of spots) {
      const marker = new Mesh(ball, new MeshBasicMaterial({ color: colour }));
      marker.position.set(...at).sub(new Vector3(...this.preview.origin));
      this.spots.add(marker);
    }
    this.stage.draw();
  }

  areNear(first: Triple, second: Triple): boolean {
    return new Vector3(...first).distanceTo(new Vector3(...second)) < NEARNESS * this.distance;
  }

  showCameras(show: boolean): void {
    this.showsCameras = show;
    const all = new Sphere().setFromPoints(this.shots.map((shot) => shot.centre));
    this.stage.frame(show ? all.union(this.bounds) : this.bounds);
  }

  /** Frames the subject from the camera that is nearest to the photographer's usual place. */
  reset(): void {
    const usual = this.shots.reduce((sum, shot) => sum.add(shot.forward), new Vector3());
    const isOneSided = usual.length() > 0.7 * this.shots.length;
    const typical = (shot: Shot) => (isOneSided ? shot.forward.dot(usual) : 0);
    const best = this.shots.reduce((a, b) => (typical(b) > typical(a) ? b : a));
    this.stage.frame(this.bounds, best.centre);
  }

  async lookThrough(index: number, photoUrl: string): Promise<void> {
    const shot = this.shots[index];
    this.shotIndex = index;
    const depth = shot.centre.distanceTo(this.bounds.center);
    const sheet = await shot.sheet(photoUrl, depth);
    if (this.shotIndex !== index) return;
    this.dropSheet();
    this.sheet = sheet;
    this.stage.world.add(sheet);
    const target = shot.centre.clone().addScaledVector(shot.forward, depth);
    this.stage.standAt(shot.centre, target, shot.top, shot.reach);
  }

  leavePhoto(): void {
    this.shotIndex = undefined;
    this.dropSheet();
    this.stage.draw();
  }

  setPhotoOpacity(opacity: number): void {
    this.photoOpacity = opacity;
    this.stage.draw();
  }

  /** The camera whose frustum is drawn at this spot of the canvas. */
  shotAt(x: number, y: number): number | undefined {
    if (!this.frusta.visible) return undefined;
    const misses = this.shots.map(({ centre, forward }) => {
      const middle = centre.clone().addScaledVector(forward, 0.7 * FRUSTUM_DEPTH * this.distance);
      const seen = this.stage.onCanvas(middle);
      return seen ? Math.hypot(seen.x - x, seen.y - y) : Infinity;
    });
    const least = Math.min(...misses);
    return least < CAMERA_REACH ? misses.indexOf(least) : undefined;
  }

  /** The surface at this spot of the canvas, in the geometry's own coordinates. */
  surfaceAt(x: number, y: number): Triple | undefined {
    const others = this.stage.world.children.filter((o) => o !== this.model.object && o.visible);
    const setPicking = (isPicking: boolean) => {
      this.model.uniforms.isPicking.value = isPicking;
      for (const other of others) other.visible = !isPicking;
    };
    setPicking(true);
    const pixels = new Uint32Array(this.stage.sample(x, y, PICK_SIDE).buffer);
    setPicking(false);
    const middle = (PICK_SIDE - 1) / 2;
    const miss = (i: number) =>
      Math.hypot((i % PICK_SIDE) - middle, Math.floor(i / PICK_SIDE) - middle);
    const [nearest] = [...pixels.keys()].filter((i) => pixels[i]).sort((a, b) => miss(a) - miss(b));
    if (nearest === undefined) return undefined;
    const centre = this.model.centreOf((pixels[nearest] & 0xffffff) - 1);
    return centre.add(new Vector3(...this.preview.origin)).toArray();
  }

  private prepare(height: number): void {
    this.frusta.visible = this.showsCameras && !this.sheet;
    this.model.uniforms.inside.value = this.frusta.visible ? this.winding : 0;
    this.model.uniforms.canvasHeight.value = height;
    if (this.sheet) this.sheet.material.opacity = this.photoOpacity;
  }

  private dropSheet(): void {
    this.sheet?.removeFromParent().geometry.dispose();
    this.sheet?.material.map?.dispose();
    this.sheet = undefined;
  }
}
