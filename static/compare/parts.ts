// One part on a stage. Parts come in their standard pose and at one size, so that two line up.

import {
  BufferAttribute,
  BufferGeometry,
  DirectionalLight,
  DoubleSide,
  HemisphereLight,
  Mesh,
  MeshLambertMaterial,
  Sphere,
  Vector3,
} from "three";
import { find } from "../dom";
import { showingFailure } from "../viewer/failure";
import { loadArrays } from "../viewer/preview";
import { Stage } from "../viewer/stage";

const STEEL = 0xb2becd;
// As in the part's picture.
const FIRST_SIDE = new Vector3(0.7, -1, 0.8);

export class PartPane {
  readonly stage: Stage;
  private readonly mesh = new Mesh(
    new BufferGeometry(),
    // Files from elsewhere have faces that point either way.
    new MeshLambertMaterial({ color: STEEL, flatShading: true, side: DoubleSide }),
  );

  constructor(private readonly root: HTMLElement) {
    this.stage = new Stage(find(root, "canvas"), [0, 0, 1]);
    const lamp = new DirectionalLight(0xffffff, 1.7);
    this.stage.world.add(this.mesh, lamp, new HemisphereLight(0xffffff, 0x444444, 1.3));
    this.stage.onDraw = () => {
      const { world, camera } = this.stage;
      lamp.position.set(-0.35, 0.55, 0.76).applyQuaternion(camera.quaternion);
      world.worldToLocal(lamp.position);
    };
  }

  /** Reads the file that pipelines/shapes/views.py writes. The last part asked for stays. */
  async show(shape = this.root.dataset.shape): Promise<void> {
    const { root, mesh } = this;
    Object.assign(root.dataset, { shape, state: "loading" });
    mesh.visible = false;
    this.stage.draw();
    const { array } = await showingFailure(root, () => loadArrays(`/api/shapes/${shape}/mesh`));
    if (root.dataset.shape !== shape) return;
    const positions = new BufferAttribute(array("positions", Float32Array) as Float32Array, 3);
    const faces = new BufferAttribute(array("faces", Uint32Array) as Uint32Array, 1);
    mesh.geometry.dispose();
    mesh.geometry = new BufferGeometry().setAttribute("position", positions).setIndex(faces);
    mesh.visible = true;
    root.dataset.state = "ready";
    this.stage.draw();
  }

  frame(): void {
    this.mesh.geometry.computeBoundingSphere();
    const radius = 0.9 * (this.mesh.geometry.boundingSphere as Sphere).radius;
    this.stage.frame(new Sphere(new Vector3(), radius), FIRST_SIDE);
  }
}
