// A canvas's pixels.

import { writeFileSync } from "node:fs";

import { PNG } from "pngjs";

export class Picture {
  /** From a PNG, or a data URL of one. */
  constructor(source) {
    this.bytes = typeof source === "string" ? Buffer.from(source.split(",")[1], "base64") : source;
    const { width, height, data } = PNG.sync.read(this.bytes);
    Object.assign(this, { width, height, data });
  }

  /** Red, green and blue, from 0 to 255. */
  at(x, y) {
    const start = 4 * (Math.floor(y) * this.width + Math.floor(x));
    return [...this.data.subarray(start, start + 3)];
  }

  /** The places whose colours pass a test. */
  where(test) {
    const places = Array.from({ length: this.width * this.height }, (_, at) => [
      at % this.width,
      Math.floor(at / this.width),
    ]);
    return places.filter(([x, y]) => test(this.at(x, y), x, y));
  }

  share(test) {
    return this.where(test).length / (this.width * this.height);
  }

  /** The share of its pixels that plainly differ from another's. */
  difference(other) {
    return this.share((own, x, y) => own.some((value, channel) => Math.abs(value - other.at(x, y)[channel]) > 24));
  }

  save(path) {
    writeFileSync(path, this.bytes);
  }
}
