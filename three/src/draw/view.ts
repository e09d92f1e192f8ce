// The camera that is being drawn for, as `view.wgsl` takes it.

import {
  type Camera,
  type Fog,
  type FogExp2,
  Matrix4,
  type PerspectiveCamera,
  type Scene,
  Vector3,
  Vector4,
  WebGLCoordinateSystem,
} from "three";

const forward = new Vector3();

export class View {
  readonly clip = new Matrix4();
  readonly camera = new Matrix4();
  readonly fog = new Matrix4();
  /** In pixels. */
  readonly viewport = new Vector4();
  readonly eye = new Vector3();

  /** `countsUp` says whether pixels are counted from the bottom. Set the viewport first. */
  follow(scene: Scene, camera: Camera, countsUp: boolean): void {
    const projection = camera.projectionMatrix.elements;
    // The depth buffer holds `scale · z / w + offset`, and the runtime's depth is 0 far off.
    const isSigned = camera.coordinateSystem === WebGLCoordinateSystem && !camera.reversedDepth;
    const [scale, offset] = isSigned ? [0.5, 0.5] : [1, 0];
    const [factor, shift] = camera.reversedDepth ? [1, 0] : [-1, 1];
    this.clip.set(1, 0, 0, 0, 0, countsUp ? -1 : 1, 0, 0, 0, 0, factor * scale, factor * offset + shift, 0, 0, 0, 1);
    this.clip.multiply(camera.projectionMatrix).multiply(camera.matrixWorldInverse);

    const near = projection[15] === 1 ? -1 : ((camera as Partial<PerspectiveCamera>).near ?? 0);
    this.eye.setFromMatrixPosition(camera.matrixWorld);
    forward.setFromMatrixColumn(camera.matrixWorld, 2).normalize().negate();
    const pixel = 2 / (Math.abs(projection[5]) * this.viewport.w);
    this.camera.fromArray([...this.viewport, ...this.eye, near, ...forward, pixel, 0, 0, 0, 0]);

    const fog = (scene.fog ?? {}) as Partial<Fog & FogExp2>;
    const { color = [0, 0, 0], near: start = 1e30, far: end = 2e30, density = 0 } = fog;
    this.fog.fromArray([...color, 0, start, end, density, 0, factor, shift, countsUp ? 1 : -1, 0, 0, 0, 0, 0]);
  }
}
