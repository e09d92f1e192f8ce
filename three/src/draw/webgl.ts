// Runs programs in `WebGLRenderer`, within the shaders of three.js's own materials.

import {
  type Camera,
  type Material,
  MeshDepthMaterial,
  MeshDistanceMaterial,
  type Scene,
  SRGBColorSpace,
  type Vector4,
  type WebGLProgramParametersWithUniforms,
  type WebGLRenderer,
} from "three";

import items from "../generated/glsl.js";
import type { Backend, Inputs, Renderer, Shaded } from "./backend.js";
import { own } from "./derive.js";
import { filled, link } from "./link.js";
import { pixelStage, type Program, type Shading, VARYINGS, vertexStage } from "./programs.js";
import { WebGLBackdrop } from "./webgl-backdrop.js";
import { BACKLIGHT, gatherLamps, GLOW, hooks, LAMP_UNIFORMS } from "./webgl-chunks.js";

type Shader = WebGLProgramParametersWithUniforms;

const MAIN = /void\s+main\s*\(\s*(void)?\s*\)\s*\{/;
const UNIFORMS = ["a", "b", "c", "clip", "camera", "fog"];

/** What each `$name` is, where that is not a uniform or an attribute. */
const INPUTS: Record<string, string | undefined> = {
  model: "wobbleModel",
  inner: "skinMatrix",
  position: "transformed",
  normal: "objectNormal",
  tangent: "wobbleTangent",
  rest: "position",
  restNormal: "normal",
  forward: "-vec3(viewMatrix[0][2], viewMatrix[1][2], viewMatrix[2][2])",
  pixel: "gl_FragCoord",
  front: "gl_FrontFacing",
  color: "max(diffuseColor.rgb, 0.0)",
  mapped: "wobbleMapped",
};

export class WebGLBackend implements Backend {
  readonly countsUp = true;
  readonly #backdrop = new WebGLBackdrop();

  constructor(private readonly inputs: Inputs) {}

  teach(shaded: Shaded): void {
    const { material, shading } = shaded;
    [shaded.depth, shaded.distance] = [new MeshDepthMaterial(), new MeshDistanceMaterial()];
    const source = Object.getPrototypeOf(material) as Material;
    const extend = (target: Material, isCaster: boolean): void => {
      // The user's own changes to the shader come first.
      const base = isCaster || !source.isMaterial ? undefined : source;
      const key = JSON.stringify(shading.program);
      own(target, {
        onBeforeCompile: (shader: Shader, renderer: WebGLRenderer) => {
          base?.onBeforeCompile(shader, renderer);
          this.#compile(shader, shading, isCaster);
        },
        customProgramCacheKey: () => `${base?.customProgramCacheKey()} ${key}`,
      });
    };
    extend(material, false);
    extend(shaded.depth, true);
    extend(shaded.distance, true);
  }

  #compile(shader: Shader, { program, constants, textures = {} }: Shading, isCaster: boolean): void {
    const { view, table, blank } = this.inputs;
    const matrices = [...constants.matrices, view.clip, view.camera, view.fog];
    const values = {
      table,
      labels: blank,
      ...textures,
      ...Object.fromEntries(UNIFORMS.map((name, index) => [name, matrices[index]])),
    };
    const uniforms = Object.entries(values).map(
      ([name, value]) => [`wobble_${name}`, { value: value ?? blank }] as const,
    );
    shader.uniforms = { ...shader.uniforms, ...Object.fromEntries(uniforms), ...this.#backdrop.uniforms };

    const switches = { ...program.switches, HAS_DEPTH: !shader.logarithmicDepthBuffer };
    const defined = hooks(shader.outputColorSpace === SRGBColorSpace);
    const linked = (code: string): string =>
      link(code, { language: "glsl", items, switches, hook: (name) => defined[name] });
    const pixel = pixelCode(program, isCaster);
    const needed = linked(pixel.join("\n"));
    const varyings = VARYINGS.filter((name) => needed.includes(name));
    const shared = [
      ...UNIFORMS.map((name) => `uniform mat4 wobble_${name};`),
      ...varyings.map((name) => `varying vec4 v${name};`),
      "flat varying vec2 vWobbleRecord;",
    ].join("\n");

    const statements = (isCaster && program.casting) || program.vertex;
    const vertex = vertexCode(shader, statements, varyings);
    const attributes = [...new Set(statements.join().match(/(?<=\$)wobble_\w+/g))].map(
      (name) => `attribute vec4 ${name};`,
    );
    const declared = [shared, "attribute vec2 wobble_record;", ...attributes, linked(vertex)].join("\n");
    shader.vertexShader = shader.vertexShader
      .replace(/#include <(morphnormal|skinbase|skinnormal|morphtarget|skinning)_vertex>/g, "")
      .replace(MAIN, (main) => `${declared}\n${main}\n${vertex}\n`);

    if (pixel.length === 0) return;
    const received = [
      ...varyings.map((name) => `${name} = v${name};`),
      "wb_v_record = vec4(vWobbleRecord, 0.0, 0.0);",
    ].join("\n");
    const [start, rest = ""] = pixel;
    const head = [shared, program.light && !isCaster ? LAMP_UNIFORMS : "", linked(received + pixel.join("\n"))].join(
      "\n",
    );
    shader.fragmentShader = shader.fragmentShader.replace(MAIN, (main) => `${head}\n${main}\n${received}\n${start}\n`);
    if (program.pixel && !isCaster) {
      shader.fragmentShader = shader.fragmentShader.replace(/vec4 diffuseColor = [^]*/, () => `${rest}\n}`);
    } else if (program.glows && !isCaster) {
      shader.fragmentShader = shader.fragmentShader
        .replace("#include <lights_fragment_begin>", `${BACKLIGHT}\n$&`)
        .replace("#include <aomap_fragment>", `${GLOW}\n$&`);
    }
  }

  viewport(renderer: Renderer, target: Vector4): void {
    (renderer as WebGLRenderer).getCurrentViewport(target);
  }

  draws(renderer: Renderer): number {
    return (renderer as WebGLRenderer).info.render.calls;
  }

  copy(renderer: Renderer, scene: Scene, camera: Camera, isFirst: boolean): void {
    this.#backdrop.copy(renderer as WebGLRenderer, scene, camera, isFirst);
  }

  dispose(): void {
    this.#backdrop.dispose();
  }
}

function lines(statements: string[]): string {
  const valueOf = (name: string): string => INPUTS[name] ?? (name.startsWith("wobble_") ? name : `wobble_${name}`);
  return statements.map((statement) => `${filled(statement, valueOf)};`).join("\n");
}

/** It morphs and skins the vertex first. The rest of the shader then reads the result as if that were the mesh. */
function vertexCode(shader: Shader, statements: string[], varyings: string[]): string {
  const [morphs, skins] = ["morphtarget", "skinning"].map((name) =>
    shader.vertexShader.includes(`<${name}_pars_vertex>`),
  );
  const chunks = [
    ...["beginnormal", "begin"],
    ...(morphs ? ["morphinstance", "morphnormal", "morphtarget"] : []),
    ...(skins ? ["skinbase", "skinnormal", "skinning"] : []),
  ];
  return `{
${chunks.map((chunk) => `#include <${chunk}_vertex>`).join("\n")}
mat4 wobbleModel = modelMatrix${shader.instancing ? " * instanceMatrix" : ""};
vec3 wobbleTangent = ${shader.vertexTangents ? "objectTangent" : "vec3(0.0)"};
${lines(vertexStage(statements, skins && shader.skinning))}
${varyings.map((name) => `v${name} = ${name};`).join("\n")}
vWobbleRecord = wobble_record;
}
vec3 position = wb_out_position;
vec3 normal = wb_out_normal;
${shader.vertexTangents ? "vec4 tangent = vec4(wb_out_tangent, tangent.w);" : ""}`;
}

/** What goes at the start of `main`, and then what goes later. There is none if the material's own pixels will do. */
function pixelCode(program: Program, isCaster: boolean): string[] {
  const shows = (isCaster && program.shades) || program.shows;
  const start = `vec3 wobbleMapped = vec3(1.0);
#ifdef USE_MAP
wobbleMapped = textureLod(map, vMapUv, 0.0).rgb;
#endif
${lines([...pixelStage(program), ...(shows ? [`if (!${shows}) discard`] : [])])}`;
  if (isCaster || !(program.pixel ?? program.glows)) return shows ? [start] : [];
  if (!program.pixel) return [start, BACKLIGHT + GLOW];
  const own = `vec4 diffuseColor = vec4(diffuse, 1.0);
#include <clipping_planes_fragment>
#include <logdepthbuf_fragment>
#include <map_fragment>
#include <color_fragment>
${program.light ? lines(program.light) + gatherLamps : ""}
${lines([program.pixel])}
gl_FragColor = wb_out_color;
${program.writesDepth ? "if (wb_HAS_DEPTH) gl_FragDepth = wb_out_depth;" : ""}`;
  return [start, own];
}
