// A capture on a stage: its model in one of several modes, its cameras, spots and boxes.

import {
  Group,
  type LineSegments,
  Mesh,
  MeshBasicMaterial,
  Sphere,
  SphereGeometry,
  Vector3,
} from "three";
import { type Box, boxLines } from "./boxes";
import { frustumLines, Shot } from "./cameras";
import type { Palette } from "./colours";
import { Elements } from "./elements";
import { Model, quantile } from "./model";
import { loadPreview, type Preview, type Triple } from "./preview";
import { MODES, type Mode } from "./shaders";
import { Stage } from "./stage";
import { vantage } from "./vantage";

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
  private readonly boxes = new Group();
  private hidden: ReadonlySet<number> = new Set();
  private readonly winding: number;
  private sheet?: Awaited<ReturnType<Shot["sheet"]>>;
  private measured?: Elements;
  private photoOpacity = 1;
  private bounds: Sphere;
  private showsCameras = false;

  static async open(canvas: HTMLCanvasElement, url: string, up?: Triple | null): Promise<Viewer> {
    const preview = await loadPreview(url);
    return new Viewer(canvas, preview, await Model.of(preview), up ?? preview.up);
  }

  private constructor(
    canvas: HTMLCanvasElement,
    readonly preview: Preview,
    readonly model: Model,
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
    this.stage.world.add(model.object, this.frusta, this.spots, this.boxes);
    this.stage.onDraw = () => this.prepare();
  }

  get elements(): Elements {
    this.measured ??= new Elements(this.preview);
    return this.measured;
  }

  get subjectRadius(): number {
    return this.bounds.radius;
  }

  /** Leaves the subject's frame as it is, and so is quick enough for every move of a brush. */
  setLabels(labels: Uint8Array): void {
    this.model.setLabels(labels);
    this.stage.draw();
  }

  /** `verdicts` holds every element's label, and then perhaps every element's uncertainty. */
  setVerdicts(verdicts: Uint8Array): void {
    const { model } = this;
    model.setLabels(verdicts.subarray(0, model.count));
    model.setDoubts(verdicts.subarray(model.count));
    this.bounds = model.objectBounds() ?? this.bounds;
    this.stage.draw();
  }

  setPalette(palette: Palette): void {
    this.model.setPalette(palette);
    this.stage.draw();
  }

  setHidden(labels: Iterable<number>): void {
    this.hidden = new Set(labels);
    this.model.setHidden(this.hidden);
    this.stage.draw();
  }

  setBoxes(boxes: Box[]): void {
    this.boxes.clear();
    for (const box of boxes) this.boxes.add(boxLines(box, this.preview.origin));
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
      marker.position.copy(this.toPreview(at));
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

  /** Goes to a spot, given in the geometry's own coordinates, from a side where it can be seen. */
  frameSpot(at: Triple, radius: number): void {
    const spot = new Sphere(this.toPreview(at), Math.max(radius, NEARNESS * this.distance));
    const cameras = this.shots.map((shot) => shot.centre);
    this.stage.frame(spot, vantage(this.elements, spot, cameras).add(spot.center));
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
    const element = this.elementAt(x, y);
    if (element === undefined) return undefined;
    return this.model
      .spotOn(element, this.stage.rayAt(x, y))
      .add(new Vector3(...this.preview.origin))
      .toArray();
  }

  elementAt(x: number, y: number): number | undefined {
    const pixels = this.elementsIn(x - PICK_SIDE / 2, y - PICK_SIDE / 2, PICK_SIDE, PICK_SIDE);
    const middle = (PICK_SIDE - 1) / 2;
    const miss = (i: number) =>
      Math.hypot((i % PICK_SIDE) - middle, Math.floor(i / PICK_SIDE) - middle);
    const [nearest] = [...pixels.keys()].filter((i) => pixels[i]).sort((a, b) => miss(a) - miss(b));
    return nearest === undefined ? undefined : pixels[nearest] - 1;
  }

  /** One more than the element that is seen in each pixel, or 0. Rows run from the bottom up. */
  elementsIn(left: number, top: number, width: number, height: number): Uint32Array {
    this.model.uniforms.isPicking.value = true;
    const pixels = this.stage.sample(left, top, width, height);
    this.model.uniforms.isPicking.value = false;
    return pixels;
  }

  /** From the geometry's own coordinates. */
  toPreview(at: Triple): Vector3 {
    return new Vector3(...at).sub(new Vector3(...this.preview.origin));
  }

  private prepare(): void {
    for (const box of this.boxes.children) box.visible = !this.hidden.has(box.userData.label);
    this.frusta.visible = this.showsCameras && !this.sheet;
    this.model.uniforms.inside.value = this.frusta.visible ? this.winding : 0;
    if (this.sheet) this.sheet.material.opacity = this.photoOpacity;
  }

  private dropSheet(): void {
    this.sheet?.removeFromParent().geometry.dispose();
    this.sheet?.material.map?.dispose();
    this.sheet = undefined;
  }
}
