// The meshes under an object, as the runtime's parts.

import {
  type BufferAttribute,
  type BufferGeometry,
  type InstancedMesh,
  type InterleavedBufferAttribute,
  type Material,
  Matrix4,
  type Mesh,
  type MeshPhysicalMaterial,
  type Object3D,
  type SkinnedMesh,
} from "three";

import { failure } from "./errors.js";
import { meshNames } from "./gltf.js";
import type { PartData } from "./runtime.js";

/** Any material, with the keys that it has if it is one of three.js's own. */
export type Surface = Material & Partial<Omit<MeshPhysicalMaterial, keyof Material>>;

/** A mesh, or one group of a mesh that has several materials. */
export interface Part {
  mesh: Mesh;
  geometry: BufferGeometry;
  material: Surface;
  /** Among the corners of its triangles. */
  start: number;
  count: number;
  names: string[];
  /** From its mesh to the prop, as it was when the mesh was first seen, so that animation does not change the shape. */
  rest: Matrix4;
  /** Whether it is a clear jelly. */
  refracts: boolean;
  /** The attribute that its UVs are read from. */
  uvs: string;
}

export function isMesh(object: Object3D): object is Mesh {
  return (object as Mesh).isMesh === true;
}

export function isInstanced(object: Object3D): object is InstancedMesh {
  return (object as InstancedMesh).isInstancedMesh === true;
}

export function isSkinned(object: Object3D): object is SkinnedMesh {
  return (object as SkinnedMesh).isSkinnedMesh === true;
}

export function isMorphed(mesh: Mesh): boolean {
  return mesh.morphTargetInfluences !== undefined;
}

/** Whether nothing shows through it. */
export function isSolid(material: Surface): boolean {
  return !material.transparent && !material.transmission;
}

/** Whether a jelly of this material is drawn by following rays. One with maps that would be lost keeps its shader. */
export function isClear(material: Surface): boolean {
  const maps = [material.normalMap, material.emissiveMap, material.roughnessMap, material.metalnessMap];
  return Boolean(material.transmission) && !material.transparent && !maps.some(Boolean);
}

/** Leaves out Wobble's own, and what lies under an object that `isApart`. */
export function visitMeshes(root: Object3D, isApart: (object: Object3D) => boolean, visit: (mesh: Mesh) => void): void {
  if (isMesh(root) && root.geometry.hasAttribute("position")) visit(root);
  for (const child of root.children) {
    if (!("isWobbleHelper" in child) && !isApart(child)) visitMeshes(child, isApart, visit);
  }
}

/** `rests` remembers where each mesh was first seen. */
export function partsOf(
  root: Object3D,
  meshes: Mesh[],
  rests: WeakMap<Mesh, Matrix4>,
  effect: "liquid" | "jelly" | "other",
): Part[] {
  if (meshes.some((mesh) => "isBatchedMesh" in mesh)) {
    throw failure("it has a BatchedMesh, whose parts cannot be told apart; use an InstancedMesh");
  }
  if (meshes.some(isInstanced) && !meshes.every(isInstanced)) {
    throw failure("it has both instanced and plain meshes; give each InstancedMesh the effect by itself");
  }
  return meshes.flatMap((mesh) => {
    const rest = rests.get(mesh) ?? restOf(root, mesh, meshes[0]);
    rests.set(mesh, rest);
    const { geometry } = mesh;
    const { start, count } = geometry.drawRange;
    const end = Math.min(start + count, (geometry.index ?? geometry.attributes.position).count);
    const groups = Array.isArray(mesh.material) ? geometry.groups : [{ start, count, materialIndex: 0 }];
    return groups.flatMap((group): Part[] => {
      const material: Surface | undefined = [mesh.material].flat().at(group.materialIndex ?? 0);
      if (!material) return [];
      const first = Math.max(group.start, start);
      const names = [...lineage(root, mesh).flatMap(namesOf), meshNames.get(geometry), material.name];
      const channel = effect === "liquid" ? material.map?.channel : 0;
      const part = {
        mesh,
        geometry,
        material,
        rest,
        start: first,
        count: Math.max(Math.min(group.start + group.count, end) - first, 0),
        names: [...new Set(names.filter((name): name is string => Boolean(name)))],
        refracts: effect === "jelly" && isClear(material),
        uvs: channel ? `uv${channel}` : "uv",
      };
      return [part];
    });
  });
}

/** For an object and all that is under it, which may have been moved since they were drawn. */
export function refreshMatrices(object: Object3D): void {
  object.parent?.updateWorldMatrix(true, false);
  // Only this one keeps a skinned mesh's own matrices up too.
  object.updateMatrixWorld(true);
}

/** From an object up to `root`, or up to the top if that is no ancestor. */
export function lineage(root: Object3D | null, object: Object3D): Object3D[] {
  const all = [object];
  for (let own = object; own !== root && own.parent; own = own.parent) all.push(own.parent);
  return all;
}

/** `GLTFLoader` takes the dots and spaces out of a name, and keeps it whole here. */
function namesOf(object: Object3D): (string | undefined)[] {
  const whole: unknown = object.userData.name;
  return [typeof whole === "string" ? whole : undefined, object.name];
}

/** From an object's space to that of `root`. It holds even while `root` is scaled to nothing. */
export function relativePose(root: Object3D, object: Object3D): Matrix4 {
  const [all, pose] = [lineage(root, object), new Matrix4()];
  if (all.pop() === root) return all.reduce((below, own) => below.premultiply(own.matrix), pose);
  object.updateWorldMatrix(true, false);
  return pose.copy(root.matrixWorld).invert().multiply(object.matrixWorld);
}

/** From a skinned mesh's space to that of one of its joints. */
export function bindPose(mesh: SkinnedMesh, joint: number): Matrix4 {
  return mesh.skeleton.boneInverses[joint].clone().multiply(mesh.bindMatrix);
}

/** The props of instanced meshes are the instances of the `first`. A skinned mesh is placed by its joints. */
function restOf(root: Object3D, mesh: Mesh, first: Mesh): Matrix4 {
  if (isInstanced(mesh) && isInstanced(first)) {
    const instance = (own: InstancedMesh): Matrix4 =>
      relativePose(root, own).multiply(own.getMatrixAt(0, new Matrix4()));
    return mesh === first ? new Matrix4() : instance(first).invert().multiply(instance(mesh));
  }
  if (isSkinned(mesh)) return relativePose(root, mesh.skeleton.bones[0]).multiply(bindPose(mesh, 0));
  return relativePose(root, mesh);
}

/** What its shape depends on. */
export function signatureOf({ geometry, start, count, rest, refracts, uvs }: Part): string {
  const pose = rest.elements.map((number) => Math.round(number * 1e5));
  return [geometry.id, versionOf(geometry), start, count, refracts, uvs, ...pose].join();
}

/** It changes when the triangles do. */
export function versionOf({ attributes: { position }, index }: BufferGeometry): number {
  return ("data" in position ? position.data : position).version + (index?.version ?? 0);
}

export function dataOf(part: Part): PartData {
  const { mesh, geometry } = part;
  const read = (name: string, size: number): Float32Array | undefined =>
    geometry.hasAttribute(name) ? floatsOf(geometry.attributes[name], size) : undefined;
  const skin = isSkinned(mesh) && {
    joints: read("skinIndex", 4),
    weights: read("skinWeight", 4),
    jointNames: mesh.skeleton.bones.map((bone) => namesOf(bone).find(Boolean) ?? ""),
  };
  const { names, refracts } = part;
  return {
    ...trianglesOf(part),
    normals: read("normal", 3),
    uvs: read(part.uvs, 2),
    colors: read("color", 4),
    names,
    refracts,
    ...skin,
  };
}

export function trianglesOf({
  geometry,
  start,
  count,
  rest,
}: Pick<Part, "geometry" | "start" | "count" | "rest">): PartData {
  const triangles = new Uint32Array(count);
  for (let corner = 0; corner < count; corner++)
    triangles[corner] = geometry.index?.getX(start + corner) ?? start + corner;
  return { positions: floatsOf(geometry.attributes.position, 3), triangles, matrix: new Float32Array(rest.elements) };
}

/** It may be interleaved or quantized. Numbers that it lacks are 1. */
export function floatsOf(
  attribute: BufferAttribute | InterleavedBufferAttribute,
  size = attribute.itemSize,
): Float32Array {
  const floats = new Float32Array(attribute.count * size).fill(1);
  const getters = (["getX", "getY", "getZ", "getW"] as const).slice(0, Math.min(size, attribute.itemSize));
  getters.forEach((getter, axis) => {
    for (let vertex = 0; vertex < attribute.count; vertex++) floats[vertex * size + axis] = attribute[getter](vertex);
  });
  return floats;
}
