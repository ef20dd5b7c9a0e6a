// The canvas, its camera, and moving that camera by pointer and keyboard.

import {
  Group,
  MathUtils,
  PerspectiveCamera,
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
  /** Called before each picture, with the canvas's height in pixels. */
  onDraw = (_height: number) => {};
  private readonly scene = new Scene().add(this.world);
  private readonly renderer: WebGLRenderer;
  private readonly controls: OrbitControls;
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
    this.controls.addEventListener("change", () => this.draw());
    canvas.addEventListener("keydown", (event) => this.steer(event));
    new ResizeObserver(() => this.draw()).observe(canvas);
  }

  /** Draws once before the next paint, however often it is asked. */
  draw(): void {
    if (this.isDrawDue) return;
    this.isDrawDue = true;
    requestAnimationFrame(() => {
      this.isDrawDue = false;
      this.fitLens();
      this.onDraw(this.canvas.height);
      this.renderer.render(this.scene, this.camera);
      this.canvas.dataset.drawn = "";
    });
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
    this.draw();
  }

  /** Stands where a photo was taken; `reach` holds the tangents of the angles to show. */
  standAt(centre: Vector3, target: Vector3, top: Vector3, reach: Vector2): void {
    this.reach = reach;
    this.controls.target.copy(this.toScene(target));
    this.camera.position.copy(this.toScene(centre));
    this.camera.up.copy(this.toScene(top));
    this.camera.lookAt(this.controls.target);
    this.camera.up.copy(UP);
    this.draw();
  }

  /** Where a point of the preview lies on the canvas, or nothing where it is behind the camera. */
  onCanvas(point: Vector3): { x: number; y: number } | undefined {
    const { x, y, z } = this.toScene(point).project(this.camera);
    const { clientWidth: width, clientHeight: height } = this.canvas;
    return Math.abs(z) < 1 ? { x: ((1 + x) * width) / 2, y: ((1 - y) * height) / 2 } : undefined;
  }

  /** Draws `side` by `side` pixels about a spot, off screen, and returns them as RGBA. */
  sample(x: number, y: number, side: number): Uint8Array {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const target = new WebGLRenderTarget(side, side);
    const pixels = new Uint8Array(4 * side * side);
    this.camera.setViewOffset(width, height, x - side / 2, y - side / 2, side, side);
    this.renderer.setRenderTarget(target);
    this.renderer.render(this.scene, this.camera);
    this.renderer.readRenderTargetPixels(target, 0, 0, side, side, pixels);
    this.renderer.setRenderTarget(null);
    this.camera.clearViewOffset();
    target.dispose();
    return pixels;
  }

  private toScene(point: Vector3): Vector3 {
    return point.clone().applyQuaternion(this.world.quaternion);
  }

  private release(): void {
    this.reach = undefined;
    this.onMove();
  }

  private fitLens(): void {
    const { camera, canvas, reach } = this;
    this.renderer.setSize(canvas.clientWidth, canvas.clientHeight, false);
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
