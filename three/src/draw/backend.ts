// What differs between three.js's two renderers.

import type { Camera, Material, Scene, Texture, Vector4 } from "three";

import type { Shading } from "./programs.js";
import type { View } from "./view.js";

/** Either renderer. Each backend knows its own. */
export interface Renderer {
  isWebGPURenderer?: boolean;
}

/** A material with its shading, and the ones that cast its shadow where a renderer needs those. */
export interface Shaded {
  material: Material;
  shading: Shading;
  depth?: Material;
  distance?: Material;
}

/** What every material of one `Wobble` reads. */
export interface Inputs {
  view: View;
  table: Texture;
  /** For a texture that a shader names and never reads. */
  blank: Texture;
}

export interface Backend {
  /** Whether pixels are counted from the bottom. */
  readonly countsUp: boolean;
  /** Makes a material run its program. */
  teach(shaded: Shaded): void;
  viewport(renderer: Renderer, target: Vector4): void;
  /** How many draw calls it has made. */
  draws(renderer: Renderer): number;
  /** Copies the picture so far, for refracting bodies to read. `isFirst` in each pass. */
  copy(renderer: Renderer, scene: Scene, camera: Camera, isFirst: boolean): void;
  dispose(): void;
}
