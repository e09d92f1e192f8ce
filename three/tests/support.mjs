// What the tests share.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

import { Mesh, MeshStandardMaterial, Raycaster, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { Wobble } from "wobble-three";

export const ROOT = resolve(import.meta.dirname, "../..");

/** It is deleted when the tests end. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "wobble-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** What the studio's program prints. */
export function studio(...given) {
  return execFileSync(process.env.WOBBLE, given, { encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 });
}

export function loadModel(path) {
  return new GLTFLoader().parseAsync(new Uint8Array(readFileSync(path)).buffer, "");
}

/** A `Wobble` that lasts as long as a test. */
export async function world(test, settings) {
  const wobble = await Wobble.load(settings);
  test.after(() => wobble.dispose());
  return wobble;
}

export function mesh(geometry) {
  return new Mesh(geometry, new MeshStandardMaterial());
}

/** `move` is given the time before each frame. */
export function play(wobble, seconds, move = () => {}, rate = 60) {
  for (let frame = 1; frame <= Math.round(seconds * rate); frame++) {
    move(frame / rate);
    wobble.update(1 / rate);
  }
}

export function firstHit(object, from, along) {
  return new Raycaster(new Vector3(...from), new Vector3(...along)).intersectObject(object)[0];
}

export function near(found, wanted, margin, what = "it") {
  assert.ok(Math.abs(found - wanted) <= margin, `${what} is ${found}, and should be ${wanted} ± ${margin}`);
}

export function degreesBetween(a, b) {
  return (a.angleTo(b) * 180) / Math.PI;
}
