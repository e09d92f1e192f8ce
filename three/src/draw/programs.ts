// What each kind of surface runs, as calls into the library that read alike in GLSL and WGSL.
//
// A renderer fills in each `$name`. A vertex has `model`, `inner` (its skin or instance, within that), `position`,
// `normal` and `tangent` (in the space of `model`), `rest` and `restNormal` (as they are stored), `forward` (the way that
// the camera looks) and Wobble's attributes. A pixel has `pixel`, `front`, `color` and `mapped`. Both have the
// uniforms `a`, `b`, `c`, `clip`, `camera` and `fog`.

import { Matrix4, type Texture } from "three";

import { deformers } from "../generated/facts.js";
import type { Switches } from "./link.js";

export interface Program {
  vertex: string[];
  /** In place of `vertex`, in shadow maps. */
  casting?: string[];
  /** Sets the point that lights are worked out at. */
  light?: string[];
  /** Sets the colour, in place of the material's own shading. */
  pixel?: string;
  writesDepth?: boolean;
  /** Whether a pixel is drawn at all. */
  shows?: string;
  /** Whether a pixel of a shadow map is. */
  shades?: string;
  /** Whether light comes through from behind. */
  glows?: boolean;
  switches?: Switches;
}

/** A program with one material's own inputs. */
export interface Shading {
  program: Program;
  constants: Constants;
  textures?: Partial<Record<"walls" | "labels" | "field", Texture>>;
}

/** Twelve vectors, as three matrices. */
export class Constants {
  /** A lens's record, or a cavity's map. */
  static readonly SHAPE = 0;
  /** From the vessel's space to that of a mesh of its skin. */
  static readonly VESSEL = 16;
  /** The glass's colour in the texture, and 1 if that has labels. */
  static readonly GLASS = 40;
  /** 1 if there is glass; the share of light that passes cloth; how far behind itself that casts its shadow. */
  static readonly EXTRAS = 44;

  readonly matrices = [0, 1, 2].map(() => new Matrix4().multiplyScalar(0));

  set(start: number, numbers: ArrayLike<number>): this {
    for (let i = 0; i < numbers.length; i++) this.matrices[(start + i) >> 4].elements[(start + i) & 15] = numbers[i];
    return this;
  }
}

export const RECORD = "wobble_record";
export const VARYINGS = ["point", "normal", "x", "y", "z"].map((name) => `wb_v_${name}`);

const UNIFORMS = ["wb_set_constants($a, $b, $c)", "wb_set_view($clip, $camera, $fog)"];
const STAND = "wb_stand($position, $normal, $tangent)";

/** The whole of a vertex stage. */
export function vertexStage(statements: string[], isNested: boolean): string[] {
  const begin = [`wb_begin_vertex($model, $${RECORD})`, ...(isNested ? ["wb_nest($inner)"] : [])];
  return [...UNIFORMS, ...begin, ...statements, "wb_end_vertex()"];
}

/** What a pixel does first, once it has its varyings. */
export function pixelStage({ switches }: Program): string[] {
  return [...UNIFORMS, ...(switches?.WAVY === "varies" ? ["wb_choose_top()"] : [])];
}

/** For a mesh with these attributes. */
function deforming(attributes: string[]): string[] {
  const input = (name: string): string => (attributes.includes(name) ? `$wobble_${name}` : "vec4(0.0)");
  const steps = deformers
    .filter((name) => attributes.includes(`${name}_mask`))
    .map((name) => `wb_step_${name}(${["outward", `${name}_mask`, `${name}_0`, `${name}_1`].map(input).join(", ")})`);
  return ["wb_begin_deformers()", STAND, ...steps];
}

export function deformed(attributes: string[], isCloth: boolean, glows: boolean): Program {
  const vertex = deforming(attributes);
  return { vertex, casting: isCloth ? [...vertex, "wb_draw_back($forward)"] : vertex, glows };
}

export function core(attributes: string[]): Program {
  const vertex = [...deforming(attributes), "wb_pass_surface()", "wb_core_vertex($wobble_pulse_mask)"];
  return { vertex, pixel: "wb_core_pixel()" };
}

export function jelly(attributes: string[], switches: Switches): Program {
  return {
    vertex: [...deforming(attributes), "wb_pass_surface()", "wb_jelly_vertex($rest)"],
    light: ["wb_light_jelly()"],
    pixel: "wb_jelly_pixel($pixel, $color)",
    shades: "wb_jelly_shades($pixel)",
    switches: { ...switches, GLAZED: true },
  };
}

const STIRRED: Switches = { WAVY: "varies", THROWN: "varies" };
const OWN_SPACE = "wb_own_vessel_vertex($rest, $restNormal)";

/** Waves need no shader of their own, which would stall the page to compile as they start. */
export function hull(switches: Switches): Program {
  return {
    vertex: [OWN_SPACE, "wb_hull_vertex()"],
    casting: [OWN_SPACE],
    light: ["wb_light_vessel()", "wb_spare_own_lamp()"],
    pixel: "wb_hull_pixel($pixel)",
    writesDepth: !switches.GLAZED,
    shades: "wb_vessel_shades($pixel)",
    switches: { ...switches, ...STIRRED, HOLLOW: true },
  };
}

export function walls(switches: Switches, isStirred: boolean): Program {
  return {
    vertex: [OWN_SPACE, "wb_walls_vertex($restNormal)"],
    casting: [OWN_SPACE],
    light: switches.FLAT ? undefined : ["wb_light_vessel()"],
    pixel: "wb_walls_pixel($pixel, $front)",
    writesDepth: isStirred,
    shades: "wb_vessel_shades($pixel)",
    switches: { ...switches, ...(isStirred && STIRRED) },
  };
}

export function skin(switches: Switches, isStirred: boolean): Program {
  return {
    vertex: ["wb_vessel_vertex($b, $rest, $restNormal)"],
    light: ["wb_light_vessel()"],
    pixel: "wb_skin_pixel($color, $mapped)",
    shades: "wb_vessel_shades($pixel)",
    switches: { ...switches, ...(isStirred && STIRRED) },
  };
}

const SURFACE = [STAND, "wb_pass_surface()"];
const LIT = ["wb_light_surface()"];

export const glass: Program = {
  vertex: SURFACE,
  light: LIT,
  pixel: "wb_glass_pixel($color, $mapped)",
  shades: "wb_glass_shades($pixel)",
};

export const labels: Program = { vertex: [STAND], shows: "wb_is_on_label($mapped)" };

export function poured(pixel: string): Program {
  const vertex = [...SURFACE, "wb_stream_vertex($wobble_colors, $wobble_glows, $wobble_ripples)"];
  return { vertex, light: LIT, pixel, shades: "wb_stream_shades($pixel)" };
}
