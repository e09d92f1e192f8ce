// Takes a loaded glTF for its scene.

import type { BufferGeometry, Mesh, Object3D } from "three";

import { failure } from "./errors.js";

/** What `GLTFLoader` gives. */
export interface Gltf {
  scene: Object3D;
  parser?: { json: unknown; associations: Map<unknown, { meshes?: number } | undefined> };
}

/** `GLTFLoader` drops the name of a mesh for its node's. */
export const meshNames = new WeakMap<BufferGeometry, string>();

export function rootOf(model: Object3D | Gltf): Object3D {
  if ((model as Object3D | undefined)?.isObject3D) return model as Object3D;
  const { scene, parser } = (model ?? {}) as Partial<Gltf>;
  if (!scene?.isObject3D) throw failure("`add` needs an Object3D or a loaded glTF; await the loader first");
  for (const [object, source] of parser?.associations ?? []) {
    const name = (parser?.json as { meshes?: { name?: string }[] }).meshes?.[source?.meshes ?? -1]?.name;
    if (name !== undefined && (object as Mesh).isMesh) meshNames.set((object as Mesh).geometry, name);
  }
  return scene;
}
