// The canvas, its camera, and moving that camera by pointer and keyboard.

import {
  Group,
  MathUtils,
  Matrix4,
  PerspectiveCamera,
  Ray,
  Scene,
  type Sphere,
  Spherical,
  type Vector2,
  Vector3,
  WebGLRenderer,
  WebGLRenderTarget,
} from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { Triple } from "./preview";

/** The layer of what `sample` draws. */
export const PICKABLE = 1;

const FIELD_OF_VIEW = 40;
const MARGIN = 1.25;
const KEY_TURN = MathUtils.degToRad(10);
const UP = new Vector3(0, 1, 0);

export class Stage {
  /** Holds everything in the preview's frame, turned upright. */
  readonly world = new Group();
  readonly camera = new PerspectiveCamera(FIELD_OF_VIEW);
  /** Called when the user takes hold of the camera. */
  onMove = () => {};
  /** Called before each picture. */
  onDraw = () => {};
  /** Called after each picture, to move what the page lays over it. */
  onDrawn = () => {};
  readonly controls: OrbitControls;
  private readonly scene = new Scene().add(this.world);
  private readonly renderer: WebGLRenderer;
  private twin?: Stage;
  private reach?: Vector2;
  private isDrawDue = false;

  constructor(
    readonly canvas: HTMLCanvasElement,
    up: Triple,
  ) {
    this.renderer = new WebGLRenderer({ canvas, antialias: true, alpha: true });
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.world.quaternion.setFromUnitVectors(new Vector3(...up), UP);
    this.world.updateMatrixWorld();
    this.controls = new OrbitControls(this.camera, canvas);
    this.controls.zoomToCursor = true;
    this.controls.addEventListener("start", () => this.release());
    this.controls.addEventListener("change", () => this.moved());
    canvas.addEventListener("keydown", (event) => this.steer(event));
    new ResizeObserver(() => this.draw()).observe(canvas);
  }

  /** Draws once before the next paint, however often it is asked. */
  draw(): void {
    if (this.isDrawDue) return;
    this.isDrawDue = true;
    requestAnimationFrame(() => {
      this.isDrawDue = false;
      this.renderer.setSize(this.canvas.clientWidth, this.canvas.clientHeight, false);
      this.fitLens();
      this.onDraw();
      this.renderer.render(this.scene, this.camera);
      this.canvas.dataset.drawn = "";
      this.onDrawn();
    });
  }

  /** From now on, both stages show the same view, whichever of them is moved. */
  link(twin: Stage): void {
    [this.twin, twin.twin] = [twin, this];
    this.moved();
  }

  /** Where the camera stands, in the preview's frame. */
  get eye(): Vector3 {
    return this.world.worldToLocal(this.camera.position.clone());
  }

  /** From the preview's frame to the canvas, which runs from -1 to 1, rightwards and up. */
  get projection(): Matrix4 {
    this.fitLens();
    this.camera.updateMatrixWorld();
    const { projectionMatrix, matrixWorldInverse } = this.camera;
    return new Matrix4()
      .multiplyMatrices(projectionMatrix, matrixWorldInverse)
      .multiply(this.world.matrixWorld);
  }

  /** Fills the view with `bounds`, seen from the side of `from`, or from where the camera is. */
  frame(bounds: Sphere, from?: Vector3): void {
    this.release();
    const centre = this.toScene(bounds.center);
    const side = from
      ? this.toScene(from).sub(centre)
      : this.camera.position.clone().sub(this.controls.target);
    const aspect = this.canvas.clientWidth / this.canvas.clientHeight;
    const halfView = MathUtils.degToRad(FIELD_OF_VIEW / 2) * Math.min(1, aspect);
    side.setLength((MARGIN * bounds.radius) / Math.sin(halfView));
    this.controls.target.copy(centre);
    this.camera.position.copy(centre).add(side);
    this.controls.update();
    this.moved();
  }

  /** Stands where a photo was taken; `reach` holds the tangents of the angles to show. */
  standAt(centre: Vector3, target: Vector3, top: Vector3, reach: Vector2): void {
    this.reach = reach;
    this.controls.target.copy(this.toScene(target));
    this.camera.position.copy(this.toScene(centre));
    this.camera.up.copy(this.toScene(top));
    this.camera.lookAt(this.controls.target);
    this.camera.up.copy(UP);
    this.moved();
  }

  /** Where a point of the preview lies on the canvas, or nothing where it is behind the camera. */
  onCanvas(point: Vector3): { x: number; y: number } | undefined {
    const { x, y, z } = this.toScene(point).project(this.camera);
    const { clientWidth: width, clientHeight: height } = this.canvas;
    return Math.abs(z) < 1 ? { x: ((1 + x) * width) / 2, y: ((1 - y) * height) / 2 } : undefined;
  }

  /** From the camera through this spot of the canvas, in the preview's frame. */
  rayAt(x: number, y: number): Ray {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const seen = new Vector3((2 * x) / width - 1, 1 - (2 * y) / height, 0);
    return new Ray(this.eye).lookAt(seen.applyMatrix4(this.projection.invert()));
  }

  /** Draws what can be picked in a part of the canvas, off screen. Rows run from the bottom up. */
  sample(left: number, top: number, width: number, height: number): Uint32Array {
    const { camera, canvas, renderer } = this;
    const target = new WebGLRenderTarget(width, height);
    const pixels = new Uint8Array(4 * width * height);
    camera.setViewOffset(canvas.clientWidth, canvas.clientHeight, left, top, width, height);
    camera.layers.set(PICKABLE);
    renderer.setRenderTarget(target);
    renderer.render(this.scene, camera);
    renderer.readRenderTargetPixels(target, 0, 0, width, height, pixels);
    renderer.setRenderTarget(null);
    camera.layers.enableAll();
    camera.clearViewOffset();
    target.dispose();
    return new Uint32Array(pixels.buffer);
  }

  private moved(): void {
    const { twin } = this;
    this.draw();
    if (!twin) return;
    twin.reach = this.reach;
    twin.camera.position.copy(this.camera.position);
    twin.camera.quaternion.copy(this.camera.quaternion);
    twin.controls.target.copy(this.controls.target);
    twin.draw();
  }

  private toScene(point: Vector3): Vector3 {
    return point.clone().applyQuaternion(this.world.quaternion);
  }

  private release(): void {
    this.reach = undefined;
    this.onMove();
    this.twin?.onMove();
  }

  private fitLens(): void {
    const { camera, canvas, reach } = this;
    camera.aspect = canvas.clientWidth / canvas.clientHeight;
    const tangent = reach && 1.02 * Math.max(reach.y, reach.x / camera.aspect);
    camera.fov = tangent ? MathUtils.radToDeg(2 * Math.atan(tangent)) : FIELD_OF_VIEW;
    const distance = camera.position.distanceTo(this.controls.target);
    camera.near = distance / 100;
    camera.far = distance * 1000;
    camera.updateProjectionMatrix();
  }

  /** Arrows turn the model, or with Shift slide it; plus and minus zoom. */
  private steer(event: KeyboardEvent): void {
    const across = Number(event.key === "ArrowRight") - Number(event.key === "ArrowLeft");
    const up = Number(event.key === "ArrowUp") - Number(event.key === "ArrowDown");
    const closer = Number(event.key === "+" || event.key === "=") - Number(event.key === "-");
    if (!(across || up || closer) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    this.release();
    const { camera, controls } = this;
    const orbit = new Spherical().setFromVector3(camera.position.clone().sub(controls.target));
    if (event.shiftKey) {
      const slide = new Vector3(-across, -up, 0).applyQuaternion(camera.quaternion);
      controls.target.addScaledVector(slide, orbit.radius / 50);
    } else {
      orbit.theta -= across * KEY_TURN;
      orbit.phi += up * KEY_TURN;
    }
    orbit.radius *= 0.85 ** closer;
    camera.position.setFromSpherical(orbit.makeSafe()).add(controls.target);
    controls.update();
  }
}
