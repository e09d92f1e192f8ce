// One of a scene's objects, with all its copies.

import {
  AnimationMixer,
  Box3,
  BufferAttribute,
  BufferGeometry,
  Group,
  InstancedMesh,
  Matrix4,
  type Mesh,
  MeshPhysicalMaterial,
  MeshStandardMaterial,
  type Object3D,
  type Texture,
  Vector3,
} from "three";
import type { GLTF } from "three/addons/loaders/GLTFLoader.js";
import { clone } from "three/addons/utils/SkeletonUtils.js";

import { failure } from "../src/errors.js";
import type { Prop, Settings } from "../src/index.js";
import { floatsOf, isMesh, isSkinned, lineage } from "../src/parts.js";
import { visitFiles } from "../src/settings.js";
import { nameOf } from "../src/saved.js";
import { completed, type SceneObject, settingsOf, type Style, type Triple } from "./format.js";
import type { Library } from "./library.js";

/** A grid of more than this is drawn as instances. */
const MOST_CLONES = 64;
const METRES = { m: 1, cm: 0.01, mm: 0.001, in: 0.0254 };

const matrix = new Matrix4();

export class Actor {
  readonly keys: SceneObject;
  /** One for each copy, or one for them all if they are instances. */
  readonly roots: Group[];
  props: Prop[] = [];
  /** Where the visitor has put it. Its keys no longer move it. */
  held?: Matrix4;
  readonly pose = new Matrix4();
  /** Of one copy, before its pose. */
  readonly bounds: Box3;
  readonly #offsets: Vector3[] = [];
  /** From the model as it was made to metres, with Y up. */
  readonly #fix = new Matrix4();
  readonly #instances: InstancedMesh[] = [];
  readonly #mixers: AnimationMixer[] = [];
  readonly #made: { dispose(): void }[] = [];

  constructor(table: Partial<SceneObject>, model: GLTF, texture: Texture | undefined) {
    const keys = (this.keys = { ...completed<SceneObject>("Object", table), name: nameOf(table) });
    const [across, up, deep] = keys.grid;
    for (let copy = 0; copy < across * up * deep; copy++) {
      const place = new Vector3(copy % across, Math.floor(copy / across) % up, Math.floor(copy / across / up));
      this.#offsets.push(
        place.sub(new Vector3(...keys.grid).subScalar(1).divideScalar(2)).multiplyScalar(keys.spacing),
      );
    }
    this.#fix
      .makeRotationX(keys.up.toLowerCase() === "z" ? -Math.PI / 2 : 0)
      .scale(new Vector3().setScalar(METRES[keys.units]));
    const pattern = new Group().add(clone(model.scene));
    pattern.applyMatrix4(this.#fix);
    pattern.updateMatrixWorld(true);
    this.bounds = new Box3().setFromObject(pattern);
    const meshes = pattern.getObjectsByProperty("isMesh", true) as Mesh[];
    meshes.forEach((mesh) => this.#dress(mesh, texture));
    const isInstanced = this.#offsets.length > MOST_CLONES && !meshes.some(isSkinned);
    this.roots = isInstanced
      ? [this.#instanced(pattern, meshes)]
      : this.#offsets.map(() => new Group().add(clone(pattern)));
    this.roots.forEach((root) => Object.assign(root, { name: keys.name, matrixAutoUpdate: false }));
    if (keys.animation === undefined) return;
    const clip = model.animations.find((own) => own.name === keys.animation);
    if (!clip)
      throw failure(
        `${keys.name} has no animation ${JSON.stringify(keys.animation)}; it has ${JSON.stringify(model.animations.map((own) => own.name))}.`,
      );
    this.#mixers.push(...this.roots.map((root) => new AnimationMixer(root).clipAction(clip).play().getMixer()));
  }

  #dress(mesh: Mesh, texture: Texture | undefined): void {
    const { material: style, part } = this.keys;
    mesh.castShadow = mesh.receiveShadow = true;
    if (!style || (part && !namesOf(mesh).includes(part))) return;
    mesh.material = restyled(mesh.material as MeshStandardMaterial, style, texture);
    this.#made.push(mesh.material);
  }

  #instanced(pattern: Group, meshes: Mesh[]): Group {
    for (const mesh of meshes) {
      // Its numbers may be too coarse to be moved in place.
      const geometry = new BufferGeometry().setIndex(mesh.geometry.index);
      for (const [name, own] of Object.entries(mesh.geometry.attributes))
        geometry.setAttribute(name, new BufferAttribute(floatsOf(own), own.itemSize));
      const instances = new InstancedMesh(geometry.applyMatrix4(mesh.matrixWorld), mesh.material, this.#offsets.length);
      const name = namesOf(mesh).find((own) => own === this.keys.part) ?? mesh.name;
      this.#instances.push(
        Object.assign(instances, { name, castShadow: true, receiveShadow: true, frustumCulled: false }),
      );
      this.#made.push(geometry, instances);
    }
    return new Group().add(...this.#instances);
  }

  get partNames(): string[] {
    const meshes = this.roots[0].getObjectsByProperty("isMesh", true).filter((own) => !("isWobbleHelper" in own));
    return [...new Set((meshes as Mesh[]).flatMap((mesh) => namesOf(mesh).slice(0, 2)))].filter(
      (name) => name && name !== this.keys.name,
    );
  }

  place(pose: Matrix4, seconds: number): void {
    this.#mixers.forEach((mixer) => mixer.setTime(seconds));
    if (pose.equals(this.pose) && this.roots[0].userData.isPlaced) return;
    this.pose.copy(pose);
    this.roots[0].userData.isPlaced = true;
    this.#offsets.forEach((offset, copy) => {
      matrix.copy(pose).setPosition(new Vector3().setFromMatrixPosition(pose).add(offset));
      this.#instances.forEach((mesh) => (mesh.setMatrixAt(copy, matrix).instanceMatrix.needsUpdate = true));
      if (this.#instances.length === 0)
        Object.assign(this.roots[copy], { matrixWorldNeedsUpdate: true }).matrix.copy(matrix);
    });
  }

  /** What `Wobble.add` is to be given for these keys. The file's points are in the model's space. */
  settings(table: Partial<SceneObject>, library: Library): Settings {
    const settings = visitFiles(settingsOf(table), (_, path) => library.urlOf(path as string)) as Settings;
    const fixed = (triple: unknown): Triple | undefined =>
      triple ? new Vector3(...(triple as Triple)).applyMatrix4(this.#fix).toArray() : undefined;
    const { liquid, source, flag, wind } = settings;
    for (const own of [...(liquid?.outlet ?? []), ...(source ? [source] : [])])
      [own.position, own.direction] = [fixed(own.position), fixed(own.direction)];
    if (liquid) [liquid.opening, liquid.frost] = [fixed(liquid.opening), liquid.frost ?? table.material?.roughness];
    if (flag) flag.pin_points = flag.pin_points?.flatMap((point) => [fixed(point) ?? []]) as Triple[] | undefined;
    if (wind) wind.direction = fixed(wind.direction);
    return settings;
  }

  dispose(): void {
    this.props.forEach((prop) => prop.remove());
    this.roots.forEach((root) => root.removeFromParent());
    this.#made.forEach((own) => own.dispose());
  }
}

function namesOf(mesh: Mesh): string[] {
  const nameOfNode = (node: Object3D): string => String(node.userData.name ?? "");
  return [
    [mesh.material].flat()[0].name,
    ...lineage(null, mesh)
      .filter((own) => isMesh(own) || own.name)
      .map(nameOfNode),
  ].filter(Boolean);
}

function restyled(old: MeshStandardMaterial, style: Style, texture: Texture | undefined): MeshStandardMaterial {
  const material = style.transmission === undefined || "transmission" in old ? old.clone() : new MeshPhysicalMaterial();
  if (material.type !== old.type)
    Object.assign(MeshStandardMaterial.prototype.copy.call(material, old), { defines: { STANDARD: "", PHYSICAL: "" } });
  const color = style.color ?? (texture && "#ffffff");
  const changes = {
    color,
    map: texture,
    roughness: style.roughness,
    metalness: style.metallic,
    transmission: style.transmission,
    emissive: style.emissive,
  };
  material.setValues(Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== undefined)));
  return material;
}
