// The runtime's programs, with one material's switches and inputs.
//
// Besides the `$name`s that those list, a vertex has `model` and `inner` (its skin or instance, within that), and both
// stages have the view as `clip`, `camera` and `fog`.

import { Matrix4, type Texture } from "three";

import { programs } from "../generated/facts.js";
import type { Switches } from "./link.js";

/** As in the runtime's `programs.rs`. */
export interface Program {
  vertex: string[];
  casting: string[] | null;
  light: string[] | null;
  pixel: string | null;
  shows: string | null;
  shades: string | null;
  switches: Switches;
  writesDepth?: boolean;
  /** Whether light comes through from behind. */
  glows?: boolean;
}

/** A program with one material's own inputs. */
export interface Shading {
  program: Program;
  constants: Constants;
  textures?: Partial<Record<"walls" | "labels" | "field", Texture>>;
}

/** A pass's numbers. */
export class Constants {
  readonly matrices = [0, 1, 2].map(() => new Matrix4());

  constructor(numbers: ArrayLike<number> = new Float32Array(48)) {
    this.set(numbers);
  }

  set(numbers: ArrayLike<number>): void {
    this.matrices.forEach((matrix, index) => matrix.fromArray(numbers, 16 * index));
  }
}

export const RECORD = "wobble_record";
export const VARYINGS = ["point", "normal", "x", "y", "z"].map((name) => `wb_v_${name}`);

const UNIFORMS = ["wb_set_constants($a, $b, $c)", "wb_set_view($clip, $camera, $fog)"];

/** The whole of a vertex stage. */
export function vertexStage(statements: string[], isNested: boolean): string[] {
  const begin = [`wb_begin_vertex($model, $${RECORD})`, ...(isNested ? ["wb_nest($inner)"] : [])];
  return [...UNIFORMS, ...begin, ...statements, "wb_end_vertex()"];
}

/** What a pixel does first, once it has its varyings. */
export function pixelStage({ switches }: Program): string[] {
  return [...UNIFORMS, ...(switches.WAVY === "varies" ? ["wb_choose_top()"] : [])];
}

/** A pass's, with `more` switches than its own. A deformed mesh's statements go `first`. */
export function programOf(
  pass: { program: string; switches?: string[] },
  more: Switches = {},
  first: string[] = [],
): Program {
  const own = programs.find(({ name }) => name === pass.program) ?? programs[0];
  const switches = { ...Object.fromEntries(pass.switches?.map((name) => [name, true]) ?? []), ...more };
  return { ...own, vertex: [...first, ...own.vertex], casting: own.casting && [...first, ...own.casting], switches };
}
