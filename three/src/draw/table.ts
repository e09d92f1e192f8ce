// The texture that holds every prop's record.

import { DataTexture, FloatType, RGBAFormat } from "three";

import { tableWidth } from "../generated/facts.js";
import type { Runtime } from "../runtime.js";

export class Table {
  #floats = new Float32Array(4 * tableWidth);
  readonly texture = new DataTexture(this.#floats, tableWidth, 1, RGBAFormat, FloatType);

  /** It is sent whole, so that any renderer can take it up, and one that has lost its context too. */
  follow(runtime: Runtime): void {
    const height = runtime.table_height();
    if (height !== this.texture.image.height) {
      this.#floats = new Float32Array(4 * tableWidth * height);
      this.texture.dispose();
      this.texture.image = { data: this.#floats, width: tableWidth, height };
    }
    if (runtime.copy_table(this.#floats)) this.texture.needsUpdate = true;
  }
}
