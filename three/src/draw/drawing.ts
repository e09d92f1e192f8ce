// The helpers that draw one prop, and the user's meshes that they stand in for.

import {
  type BufferGeometry,
  InstancedBufferAttribute,
  type Material,
  Matrix4,
  type Mesh,
  Sphere,
  Vector3,
} from "three";

import type { Context } from "../context.js";
import { isInstanced, type Part } from "../parts.js";
import type { Copies } from "../runtime.js";
import type { Lease } from "../shared.js";
import type { Shaded } from "./backend.js";
import { partGeometry, sharing } from "./geometry.js";
import { type Anchor, Helper, hide } from "./helper.js";
import type { Look } from "./look.js";
import { RECORD } from "./programs.js";

/** What every kind of drawing is made from. */
export interface Subject {
  context: Context;
  copies: Copies;
  /** For messages. */
  name: string;
  parts: Part[];
  look: Lease<Look>;
}

const [instance, eye, sphere] = [new Matrix4(), new Vector3(), new Sphere()];

export abstract class Drawing {
  /** For each instance, the address of its record and the kind of its top. */
  protected readonly records: InstancedBufferAttribute;
  protected readonly look: Look;
  /** What gives the user's meshes back. */
  readonly #undo: (() => void)[] = [];
  readonly #plain = new Map<Part, Helper>();
  readonly #helpers = new Map<Helper, BufferGeometry>();

  constructor(protected readonly subject: Subject) {
    const [{ mesh }] = subject.parts;
    const room = isInstanced(mesh) ? Math.max(mesh.instanceMatrix.count, 1) : 1;
    this.records = new InstancedBufferAttribute(new Float32Array(2 * room), 2);
    this.look = subject.look.value;
  }

  /** Where the prop is, if that is not where its object is. */
  anchor?: Anchor;

  /** After each step. */
  abstract follow(): void;

  setAddresses(first: number, addresses: Float32Array): void {
    addresses.forEach((address, index) => this.records.setXY(first + index, address, 0));
    this.records.needsUpdate = true;
  }

  /** It draws the last group of `shared`, with buffers that other props may have too. */
  protected add(part: Part, shared: BufferGeometry, drawn: Shaded | Material, anchor?: Anchor): Helper {
    const geometry = sharing(shared).setAttribute(RECORD, this.records);
    const helper = new Helper(this.subject.context.stage, part.mesh, geometry, drawn, anchor);
    this.#helpers.set(helper, shared);
    this.showLevel(helper, -1);
    part.mesh.add(helper);
    return helper;
  }

  protected showLevel(helper: Helper, level: number): void {
    const group = this.#helpers.get(helper)?.groups.at(level);
    if (group) helper.geometry.setDrawRange(group.start, group.count);
  }

  protected geometryOf(index: number): BufferGeometry {
    return this.look.once(`part ${index}`, () => partGeometry(this.subject.parts[index]));
  }

  /** Stops drawing these parts, and no others. The rest of their meshes is drawn by helpers, as it was. */
  protected replace(replaced: Part[]): void {
    this.#restore();
    const meshes = new Set<Mesh>(replaced.map((part) => part.mesh));
    meshes.forEach((mesh) => this.#undo.push(hide(mesh)));
    this.subject.parts.forEach((part, index) => {
      if (!meshes.has(part.mesh) || replaced.includes(part)) return;
      const helper = this.#plain.get(part) ?? this.add(part, this.geometryOf(index), part.material);
      this.#plain.set(part, helper);
      helper.visible = true;
    });
  }

  #restore(): void {
    this.#undo.splice(0).forEach((undo) => undo());
    this.#plain.forEach((helper) => (helper.visible = false));
  }

  /** A helper's matrix and its sphere, as the runtime takes them. Of instances, the nearest to a camera counts. */
  protected nearest(helper: Helper): [matrix: Float32Array, sphere: Float32Array] {
    instance.identity();
    if (isInstanced(helper)) {
      const matrices = helper.instanceMatrix.array;
      let [least, start] = [Infinity, 0];
      for (const camera of this.subject.context.stage.viewers.keys()) {
        eye.setFromMatrixPosition(camera.matrixWorld).applyMatrix4(instance.copy(helper.matrixWorld).invert());
        for (let at = 0; at < 16 * helper.count; at += 16) {
          const gap =
            (matrices[at + 12] - eye.x) ** 2 + (matrices[at + 13] - eye.y) ** 2 + (matrices[at + 14] - eye.z) ** 2;
          // An instance that is scaled to nothing is hidden.
          if (gap < least && (matrices[at] || matrices[at + 1] || matrices[at + 2])) [least, start] = [gap, at];
        }
      }
      instance.fromArray(matrices, start);
    }
    const { center, radius } = helper.geometry.boundingSphere ?? sphere;
    return [new Float32Array(instance.premultiply(helper.matrixWorld).elements), new Float32Array([...center, radius])];
  }

  /** Gives the user's meshes back. */
  detach(): void {
    this.#restore();
    for (const helper of this.#helpers.keys()) helper.removeFromParent();
  }

  dispose(): void {
    this.detach();
    // Disposing of a geometry frees its buffers, though others may have them.
    const isLast = this.subject.look.isSole();
    const users = this.subject.parts.flatMap(({ geometry }) => [geometry.index, ...Object.values(geometry.attributes)]);
    for (const { geometry } of this.#helpers.keys()) {
      for (const [name, attribute] of Object.entries(geometry.attributes)) {
        if (name !== RECORD && (!isLast || users.includes(attribute))) geometry.deleteAttribute(name);
      }
      if (!isLast || users.includes(geometry.index)) geometry.setIndex(null);
      geometry.dispose();
    }
    this.subject.look.dispose();
  }
}
