// A glowing liquid lights what is near it, with a point light of its own.

import { type JSONMeta, PointLight } from "three";

import type { Glow } from "../runtime.js";
import { placeholder } from "./helper.js";

export class GlowLamp extends PointLight {
  readonly isWobbleHelper = true;

  follow({ position, intensity, range }: Glow): void {
    this.color.fromArray(intensity);
    this.distance = range;
    this.matrixWorld.setPosition(position[0], position[1], position[2]);
  }

  /** It is placed in the world, whatever its parent. */
  override updateMatrixWorld(): void {
    return;
  }

  override updateWorldMatrix(): boolean {
    return false;
  }

  override clone(): this {
    return placeholder() as this;
  }

  override toJSON(meta?: JSONMeta): ReturnType<PointLight["toJSON"]> {
    return placeholder().toJSON(meta) as ReturnType<PointLight["toJSON"]>;
  }
}
