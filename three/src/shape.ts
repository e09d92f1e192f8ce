// A shape that is being prepared, or has been. Copies of a model share one.

import type { Matrix4 } from "three";

import type { Look } from "./draw/look.js";
import { dataOf, type Part } from "./parts.js";
import { readMask } from "./pixels.js";
import type { Preparer } from "./preparer.js";
import { Model, type Prepared } from "./runtime.js";
import type { Checked } from "./settings.js";
import { Shared } from "./shared.js";

export interface ReadyShape extends Prepared {
  model: Model;
  /** What it is drawn with, for each set of materials. */
  looks: Shared<Look>;
}

export class Shape {
  readonly ready: Promise<ReadyShape>;
  #model?: Model;
  #isWanted = true;

  constructor(preparer: Preparer, settings: Checked, parts: Part[], matrix: Matrix4) {
    this.ready = this.#prepare(preparer, settings, parts, new Float32Array(matrix.elements));
  }

  async #prepare(preparer: Preparer, settings: Checked, parts: Part[], matrix: Float32Array): Promise<ReadyShape> {
    const masks = [...settings.masks].map(async ([name, source]) => [name, await readMask(source)] as const);
    const files = Object.fromEntries(await Promise.all(masks));
    const prepared = await preparer.prepare(() =>
      this.#isWanted ? { settings: settings.sent, matrix, parts: parts.map(dataOf), files } : undefined,
    );
    this.#model = new Model(prepared.bytes);
    return { ...prepared, bytes: new Uint8Array(), model: this.#model, looks: new Shared() };
  }

  dispose(): void {
    this.#isWanted = false;
    const free = (): void => this.#model?.free();
    this.ready.then(free, free);
  }
}
