// Loads the runtime, and gives the types of the plain objects that it returns.

import { readBytes } from "./files.js";
import init from "./generated/wobble.js";

export * from "./generated/wobble.js";

let compiled: Promise<WebAssembly.Module> | undefined;

/** Every `Wobble` and the worker share one module. */
export function loadRuntime(source?: string | URL): Promise<WebAssembly.Module> {
  compiled ??= start(source ?? new URL("./wobble.wasm", import.meta.url)).catch((error: unknown) => {
    compiled = undefined;
    throw error;
  });
  return compiled;
}

async function start(url: string | URL): Promise<WebAssembly.Module> {
  try {
    const module = await WebAssembly.compile(await readBytes(url));
    await init({ module_or_path: module });
    return module;
  } catch (cause) {
    const fix = "serve wobble-three/wobble.wasm, and give its URL as `Wobble.load({ wasm })`";
    throw new Error(`Wobble's runtime did not load from ${String(url)}; ${fix}`, { cause });
  }
}

/** The least corner of a box, and then the greatest. */
export type Corners = Float32Array;
export type AmountPairs = [name: string, litres: number][];

export interface Recipe {
  key: string;
  style: string;
  /** The scale that it is for, if that matters. */
  scale?: number;
  warning?: string;
}

export interface PartData {
  positions: Float32Array;
  triangles: Uint32Array;
  matrix: Float32Array;
  normals?: Float32Array;
  uvs?: Float32Array;
  colors?: Float32Array;
  joints?: Float32Array;
  weights?: Float32Array;
  names?: string[];
  jointNames?: string[];
  /** Whether it is a clear jelly. */
  refracts?: boolean;
}

export interface Picture {
  width: number;
  height: number;
  bytes: Uint8Array;
}

/** As in the runtime's `passes.rs`. */
export interface Pass {
  program: string;
  part: number;
  mesh: string;
  switches: string[];
  numbers: Float32Array;
  stain?: Float32Array;
  showsBacks: boolean;
}

export interface ShadedMesh {
  positions: Float32Array;
  normals: Float32Array;
  triangles: Uint32Array;
}

export interface Forms {
  fine: ShadedMesh;
  coarse?: ShadedMesh;
  /** The width that the coarse one is good up to. */
  pixels?: number;
}

export interface VesselMeshes {
  meshes: Record<string, Forms>;
  walls?: Picture;
  field?: { texels: Uint8Array; size: Uint32Array };
  width: number;
}

export interface PreparedMesh {
  positions: Float32Array;
  normals: Float32Array;
  /** A joint and its weight, four times for each vertex. */
  skin: Float32Array;
  attributes: [name: string, values: Float32Array][];
  /** The statements that deform it. */
  deforming: string[];
  edges: Float32Array;
  levels: Uint32Array[];
  /** Three of the part's own vertices for each, and how much each of those counts. */
  sources: Uint32Array;
  shares: Float32Array;
}

export interface DeformedPart {
  skin: PreparedMesh;
  core?: PreparedMesh;
  sides: "given" | "one" | "both";
  translucency: number;
  bounds: Corners;
  dropsColors: boolean;
  passes: Pass[];
  walls?: Picture;
}

export interface Prepared {
  bytes: Uint8Array;
  vessel?: VesselMeshes;
  deformed?: (DeformedPart | undefined)[];
  warning?: string;
}

export interface VesselPlan {
  holder: number;
  kept: boolean[];
  passes: Pass[];
  labels?: Picture;
}

export interface Stoppers {
  parts: number[];
  hidden: number[];
  warning?: string;
}

export interface Poured {
  serial: number;
  revision: number;
  source: number;
  isPuddle: boolean;
  hidesWithSource: boolean;
  mesh?: ShadedMesh & Record<"origin" | "colors" | "glows" | "ripples", Float32Array>;
}

export interface Glow {
  position: Float32Array;
  intensity: Float32Array;
  range: number;
}
