// The textures that the library reads in `WebGPURenderer`.

import {
  DataTexture,
  FloatType,
  type InstancedMesh,
  type Object3D,
  RGBAFormat,
  type SkinnedMesh,
  type Texture,
} from "three";
import { type Node, type NodeBuilder, type NodeFrame, type TextureNode, TSL, type WebGPURenderer } from "three/webgpu";

import type { Inputs } from "./backend.js";
import type { Hooks } from "./node-calls.js";
import type { Shading } from "./programs.js";

const { float, Fn, int, ivec2, mat4, texture, textureSize, vec2, vec3 } = TSL;

/** The copy of the picture, and of its depth, that refracting bodies read. */
export class NodeBackdrop {
  readonly #copiers = [TSL.viewportTexture(), TSL.viewportDepthTexture()];
  readonly picture: TextureNode;
  readonly depth: TextureNode;

  constructor(blank: Texture) {
    [this.picture, this.depth] = [texture(blank), texture(blank)];
  }

  copy(renderer: WebGPURenderer): void {
    [this.picture.value, this.depth.value] = this.#copiers.map((copier) => {
      const frame = { renderer } as unknown as NodeFrame;
      copier.updateReference(frame);
      copier.updateBefore(frame);
      return copier.value;
    });
  }

  dispose(): void {
    this.#copiers.forEach((copier) => copier.dispose());
  }
}

/** What `hooks.wgsl` lists. */
export function textureHooks({ table, blank }: Inputs, { textures = {} }: Shading, backdrop: NodeBackdrop): Hooks {
  const hooks: Hooks = {};
  const define = <Given extends Node[]>(
    name: string,
    type: string,
    samples: Given,
    body: (given: Given, builder: NodeBuilder) => Node,
  ): void => {
    // three.js keeps a function's code for each renderer, and the environment may change.
    const functions = new WeakMap<NodeBuilder, (...given: Given) => Node>();
    hooks[name] = (builder) => {
      const inputs = samples.map((sample, index) => ({ name: `given${index}`, type: sample.getNodeType(builder) }));
      const own =
        functions.get(builder) ??
        (Fn((given: Given) => body([...given] as Given, builder)).setLayout({ name, type, inputs }) as never);
      functions.set(builder, own);
      return own(...samples);
    };
  };
  const byTexel = (map: TextureNode, at: Node<"vec2">): Node =>
    map.sample(at.div(vec2(textureSize(map, int(0)) as never))).level(float(0));
  define("wb_table_at", "vec4", [ivec2(0)], ([at]) => texture(table).load(at));
  define("wb_wall_texel", "vec4", [vec2(0)], ([at]) => byTexel(texture(textures.walls ?? blank), at));
  define("wb_label_at", "vec4", [vec2(0)], ([at]) => texture(textures.labels ?? blank, at).level(float(0)));
  define("wb_field_at", "vec4", [vec3(0)], ([at]) => TSL.texture3D(textures.field as never, at, float(0)));
  define("wb_backdrop_color", "vec4", [vec2(0)], ([at]) => byTexel(backdrop.picture, at));
  define("wb_copied_depth", "float", [vec2(0)], ([at]) => backdrop.depth.load(ivec2(at)).x);
  define("wb_tone_mapped", "vec3", [vec3(0)], ([light]) => light);
  define("wb_encoded", "vec3", [vec3(0)], ([color]) => color);
  define(
    "wb_environment",
    "vec3",
    [vec3(0), float(0)] as [Node<"vec3">, Node<"float">],
    ([heading, roughness], builder) => {
      const map = (builder.material as { envMap?: Texture | null }).envMap ?? builder.scene?.environment;
      return map ? TSL.pmremTexture(map, heading, roughness).mul(TSL.materialEnvIntensity) : vec3(0);
    },
  );
  return hooks;
}

/** An instance's matrix, or a vertex's skin. three.js has applied both, but keeps them to itself. */
export function innerMatrix({ object }: NodeBuilder): Node {
  const matrices = texture(matricesOf(object));
  TSL.OnObjectUpdate((frame) => {
    if (frame.object) matrices.value = matricesOf(frame.object);
  });
  const matrixAt = (index: Node<"uint">): Node<"mat4"> => {
    const [width, first] = [ivec2(textureSize(matrices, int(0)) as never).x, int(index).mul(4)];
    const [a, b, c, d] = [0, 1, 2, 3].map((column) =>
      matrices.load(ivec2(first.mod(width).add(column), first.div(width))),
    );
    return mat4(a, b, c, d);
  };
  if (!("isSkinnedMesh" in object)) return matrixAt(TSL.instanceIndex);
  const [joints, weights] = [TSL.attribute("skinIndex", "uvec4"), TSL.attribute("skinWeight", "vec4")];
  const blend = (["x", "y", "z", "w"] as const)
    .map((axis) => matrixAt(joints[axis]).mul(weights[axis]))
    .reduce((sum, own) => sum.add(own));
  const [from, to] = ["bindMatrixInverse", "bindMatrix"].map(
    (key) => TSL.reference(key, "mat4", null as never) as unknown as Node<"mat4">,
  );
  return from.mul(blend).mul(to);
}

/** In texels. */
const WIDTH = 1024;
/** A texture, as a second set of attributes would pass the 16 that a vertex can have. */
const instanceTextures = new WeakMap<object, DataTexture>();

function matricesOf(object: Object3D): Texture {
  const { skeleton, instanceMatrix } = object as SkinnedMesh & InstancedMesh;
  if ("isSkinnedMesh" in object) return skeleton.boneTexture ?? (skeleton.computeBoneTexture().boneTexture as Texture);
  let map = instanceTextures.get(instanceMatrix);
  if (!map) {
    const height = Math.ceil((4 * instanceMatrix.count) / WIDTH);
    map = new DataTexture(new Float32Array(4 * WIDTH * height), WIDTH, height, RGBAFormat, FloatType);
    instanceTextures.set(instanceMatrix, map);
  }
  if (map.userData.version !== instanceMatrix.version) {
    (map.image.data as Float32Array).set(instanceMatrix.array);
    [map.userData.version, map.needsUpdate] = [instanceMatrix.version, true];
  }
  return map;
}
