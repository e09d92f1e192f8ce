// The materials, textures and vertices that draw one shape with one set of the user's materials.

import {
  DataTexture,
  HalfFloatType,
  LinearFilter,
  type Material,
  RepeatWrapping,
  RGBAFormat,
  type Texture,
  UnsignedByteType,
} from "three";

import type { Surface } from "../parts.js";
import type { Model, Pass, Picture } from "../runtime.js";
import type { Disposable } from "../shared.js";
import type { Shaded } from "./backend.js";
import { Constants, type Shading } from "./programs.js";
import type { Stage } from "./stage.js";

export class Look {
  readonly #made = new Map<string, unknown>();
  readonly #owned: Disposable[] = [];

  constructor(readonly stage: Stage) {}

  /** Each thing is made when the first prop needs it. */
  once<T>(name: string, make: () => T): T {
    if (!this.#made.has(name)) this.#made.set(name, make());
    return this.#made.get(name) as T;
  }

  shaded(name: string, make: () => [Material, Shading]): Shaded {
    return this.once(name, () => {
      const shaded = this.stage.shade(...make());
      this.#owned.push({ dispose: () => this.stage.release(shaded) });
      return shaded;
    });
  }

  /** A texture that is sampled linearly. */
  texture(name: string, make: () => Texture): Texture {
    return this.once(name, () => {
      const texture = Object.assign(make(), { minFilter: LinearFilter, magFilter: LinearFilter, needsUpdate: true });
      this.#owned.push(texture);
      return texture;
    });
  }

  /** It repeats across. */
  picture(name: string, { width, height, bytes }: Picture): Texture {
    return this.texture(name, () => {
      const isHalf = bytes.length === 8 * width * height;
      const data = isHalf ? new Uint16Array(bytes.buffer) : bytes;
      const texture = new DataTexture(data, width, height, RGBAFormat, isHalf ? HalfFloatType : UnsignedByteType);
      return Object.assign(texture, { wrapS: RepeatWrapping });
    });
  }

  dispose(): void {
    this.#owned.forEach((own) => own.dispose());
  }
}

/** A lens's numbers, which follow a material. */
export class Glazing {
  readonly constants = new Constants();
  isFrosted = false;
  #given = "";

  constructor(
    private readonly model: Model,
    private readonly pass: Pass,
  ) {}

  follow(own: Surface, frost?: number): this {
    const { part, numbers, stain = [1, 1, 1] } = this.pass;
    const material: Partial<Surface> = this.pass.stain ? own : {};
    const glow = material.emissiveMap ? 0 : (material.emissiveIntensity ?? 0);
    const surface = {
      color: Float32Array.from(material.color ?? [1, 1, 1], (share, index) => share * stain[index]),
      emission: Float32Array.from(material.emissive ?? [], (share) => share * glow),
      attenuation: Float32Array.from(material.attenuationColor ?? []),
      distance: Math.min(material.attenuationDistance ?? Infinity, 1e30),
      // A map scales the factor, which is then usually left at 1.
      roughness: material.roughnessMap ? 0 : material.roughness,
      transmission: material.transmission,
      index: material.ior,
    };
    const given = [...Object.values(surface), frost].join();
    if (given !== this.#given) {
      const look = this.model.glaze(part, numbers, surface, frost) as { numbers: Float32Array; isFrosted: boolean };
      this.constants.set(look.numbers);
      [this.isFrosted, this.#given] = [look.isFrosted, given];
    }
    return this;
  }
}
