// The meshes that Wobble draws in place of the user's, which keep their own geometry and material.

import {
  Box3,
  type BufferGeometry,
  type Camera,
  type Frustum,
  type JSONMeta,
  type Material,
  Matrix4,
  Mesh,
  type MeshJSON,
  Object3D,
  Sphere,
  Vector3,
} from "three";

import { isInstanced, isSkinned } from "../parts.js";
import type { Shaded } from "./backend.js";
import { follow } from "./derive.js";
import type { Stage } from "./stage.js";

/** Where a helper is, if that is not where its source is. */
export interface Anchor {
  object: Object3D;
  offset: Matrix4;
}

/** What the user has set a hidden mesh's `frustumCulled` to. */
const culls = new WeakMap<Object3D, boolean>();

/** Keeps a mesh from being drawn, and leaves its children and its ray casts. Returns what undoes that. */
export function hide(mesh: Mesh): () => void {
  culls.set(mesh, mesh.frustumCulled);
  const set = (value: boolean): unknown => culls.set(mesh, value);
  Object.defineProperty(mesh, "frustumCulled", { get: () => true, set });
  const show = override(mesh, "intersectsFrustum", () => false);
  return () => {
    show();
    Object.defineProperty(mesh, "frustumCulled", { value: culls.get(mesh), writable: true });
    culls.delete(mesh);
  };
}

/** Gives an object a method of its own. Returns what undoes that. */
export function override<T extends object, Key extends keyof T>(object: T, key: Key, method: T[Key]): () => void {
  const old = Object.getOwnPropertyDescriptor(object, key);
  object[key] = method;
  return () => (old ? Object.defineProperty(object, key, old) : Reflect.deleteProperty(object, key));
}

/** What a helper is in a copy of its model, which has no effect until it is given one. */
export function placeholder(): Object3D {
  return Object.assign(new Object3D(), { isWobbleHelper: true });
}

const [sphere, box, point, inverse] = [new Sphere(), new Box3(), new Vector3(), new Matrix4()];

/** A child of its source. It has that one's layers, shadows and instances, and with no anchor its skin and morphs. */
export class Helper extends Mesh<BufferGeometry, Material> {
  readonly isWobbleHelper = true;
  /** Whether it reads a copy of the picture. */
  refracts = false;
  /** How far it may move beyond its bounds, in its source's space. */
  padding = 0;
  /** The share of its radius by which it is sorted as farther than it is. */
  setback = 0;
  readonly boundingSphere = new Sphere();
  readonly #stage: Stage;
  readonly #source: Object3D;
  readonly #anchor?: Anchor;
  #material: Material;

  constructor(stage: Stage, source: Object3D, geometry: BufferGeometry, drawn: Shaded | Material, anchor?: Anchor) {
    super(geometry);
    [this.#stage, this.#source, this.#anchor, this.#material] = [stage, source, anchor, this.material];
    this.name = "Wobble";
    // A traversal that gives every mesh a material must not undo the effect.
    Object.defineProperty(this, "material", { get: () => this.#material, set: () => undefined });
    // Nor one that turns culling off, as `intersectsFrustum` does more than that. Its source says whether it is culled.
    Object.defineProperty(this, "frustumCulled", { get: () => true, set: () => undefined });
    this.show(drawn);
    const keys = ["layers", "castShadow", "receiveShadow", "renderOrder"];
    if (isInstanced(source)) keys.push("isInstancedMesh", "instanceMatrix", "instanceColor", "morphTexture", "count");
    if (!anchor) keys.push("matrixWorld", "morphTargetInfluences");
    if (!anchor && isSkinned(source))
      keys.push("isSkinnedMesh", "skeleton", "bindMode", "bindMatrix", "bindMatrixInverse");
    follow(this, source, keys);
    this.updateMatrixWorld();
  }

  show(drawn: Shaded | Material): void {
    const { material, depth, distance } =
      "shading" in drawn ? drawn : { material: drawn, depth: undefined, distance: undefined };
    [this.#material, this.customDepthMaterial, this.customDistanceMaterial] = [material, depth, distance];
  }

  override updateMatrixWorld(): void {
    if (this.#anchor) this.matrixWorld.multiplyMatrices(this.#anchor.object.matrixWorld, this.#anchor.offset);
  }

  override updateWorldMatrix(): boolean {
    this.updateMatrixWorld();
    return false;
  }

  /** Its source answers for it. */
  override raycast(): void {
    return;
  }

  override clone(): this {
    return placeholder() as this;
  }

  override toJSON(meta?: JSONMeta): MeshJSON {
    return placeholder().toJSON(meta) as MeshJSON;
  }

  /** `Box3` asks instanced and skinned meshes for this. */
  get boundingBox(): Box3 {
    const source = this.#source;
    if (!isInstanced(source)) return restBox(this.geometry);
    if (!source.boundingBox) source.computeBoundingBox();
    return source.boundingBox ?? restBox(this.geometry);
  }

  override intersectsFrustum(frustum: Frustum): boolean {
    if (this.refracts && this.#stage.isCopying) return false;
    // A joint may have been moved after its mesh was.
    this.updateMatrixWorld();
    this.boundingSphere.copy(this.#restSphere()).radius += this.padding;
    sphere.copy(this.boundingSphere).applyMatrix4(this.matrixWorld);
    const isCulled = culls.get(this.#source) ?? this.#source.frustumCulled;
    if (isCulled && !frustum.intersectsSphere(sphere)) return false;
    if (this.setback > 0 && "planes" in frustum) {
      point.copy(sphere.center).addScaledVector(frustum.planes[5].normal, this.setback * sphere.radius);
      this.boundingSphere.center.copy(point.applyMatrix4(inverse.copy(this.matrixWorld).invert()));
    }
    this.#stage.found(this);
    return true;
  }

  #restSphere(): Sphere {
    const source = this.#source;
    const owner = isInstanced(source) || (isSkinned(source) && !this.#anchor) ? source : this.geometry;
    if (!owner.boundingSphere) owner.computeBoundingSphere();
    return owner.boundingSphere ?? sphere;
  }

  override onBeforeRender(...given: Parameters<Mesh["onBeforeRender"]>): void {
    if (this.#standsIn) this.#source.onBeforeRender(...given);
    this.#stage.prepare(this, given[0] as object, given[1], given[2]);
  }

  override onAfterRender(...given: Parameters<Mesh["onAfterRender"]>): void {
    if (this.#standsIn) this.#source.onAfterRender(...given);
  }

  /** Whether the user's own callbacks are to hear of this draw. */
  get #standsIn(): boolean {
    return culls.has(this.#source) && !this.#stage.isCopying;
  }

  /** What three.js sorts it by. */
  depthIn(camera: Camera): number {
    return -point
      .copy(this.boundingSphere.center)
      .applyMatrix4(this.matrixWorld)
      .applyMatrix4(camera.matrixWorldInverse).z;
  }

  /** Its matrix, and then the corners of its box. */
  placedBox(): number[] {
    box.copy(this.boundingBox).expandByScalar(this.padding);
    return [...this.matrixWorld.elements, ...box.min, ...box.max];
  }
}

export function restBox(geometry: BufferGeometry): Box3 {
  if (!geometry.boundingBox) geometry.computeBoundingBox();
  return geometry.boundingBox ?? box;
}
