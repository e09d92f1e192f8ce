// Materials that follow the user's own, with a few keys changed.

import { Material, MeshStandardMaterial } from "three";

import type { Surface } from "../parts.js";

/** What a material has of its own, whatever it follows. */
const IDENTITY = ["id", "uuid", "version", "_listeners"];

/** `source` as it is at any time, but for `changes`. Writing to any other key writes to the source. */
export function derive<T extends Material>(source: T, changes: Partial<Surface> = {}): T {
  const derived = Object.create(source) as T;
  const keys = Object.keys(source).filter((key) => !IDENTITY.includes(key) && !(key in changes));
  follow(derived, source, keys);
  const { id, uuid } = new Material() as Material & { id: number };
  own(derived, { ...changes, id, uuid, _listeners: undefined });
  let edits = 0;
  return Object.defineProperty(derived, "version", {
    get: () => source.version + edits,
    set: (version: number) => (edits = version - source.version),
  });
}

/** For what Wobble shades itself. It is lit as a standard material is, and takes these keys from `source`. */
export function standIn(source: Surface | undefined, keys: (keyof Surface)[], changes: Partial<Surface>): Surface {
  // With no opacity, a renderer that has yet to be given its shader draws nothing.
  const base = new MeshStandardMaterial({ transparent: true, premultipliedAlpha: true, opacity: 0 });
  base.forceSinglePass = true;
  const shared: (keyof Surface)[] = [
    "visible",
    "fog",
    "toneMapped",
    "clippingPlanes",
    "clipIntersection",
    "clipShadows",
  ];
  const lighting: (keyof Surface)[] = source?.isMeshStandardMaterial
    ? ["envMap", "envMapIntensity", "envMapRotation"]
    : [];
  if (source)
    follow(
      base,
      source,
      [...shared, ...lighting, ...keys].filter((key) => source[key] !== undefined),
    );
  return Object.assign(base, changes);
}

export function follow(follower: object, source: object, keys: string[]): void {
  const values = source as Record<string, unknown>;
  for (const key of keys) {
    const set = (value: unknown): unknown => (values[key] = value);
    Object.defineProperty(follower, key, { get: () => values[key], set, enumerable: true, configurable: true });
  }
}

/** Gives a material keys of its own, where assigning them would reach its source. */
export function own(material: object, values: object): void {
  for (const [key, value] of Object.entries(values) as [string, unknown][]) {
    // The node renderer copies every key that it can list, and an id cannot be written to.
    Object.defineProperty(material, key, { value, writable: true, enumerable: key !== "id", configurable: true });
  }
}
