// Runs programs in `WebGPURenderer`, as nodes: in WGSL, or in GLSL where that falls back to WebGL2.

import { type Material, type Matrix4, Vector4 } from "three";
import {
  LightingModel,
  type Node,
  type NodeBuilder,
  type NodeMaterial,
  PhysicalLightingModel,
  TSL,
  type WebGPURenderer,
} from "three/webgpu";

import type { Backend, Inputs, Renderer, Shaded } from "./backend.js";
import { own } from "./derive.js";
import { Calls, type Values } from "./node-calls.js";
import { innerMatrix, NodeBackdrop, textureHooks } from "./node-textures.js";
import { pixelStage, type Program, RECORD, VARYINGS, vertexStage } from "./programs.js";

const {
  attribute,
  cameraWorldMatrix,
  diffuseColor,
  Fn,
  normalLocal,
  positionLocal,
  tangentLocal,
  uniform,
  vec3,
  vec4,
} = TSL;

type Vector = Node<"vec3">;

const varyings = VARYINGS.map((name) => TSL.varyingProperty("vec4", `v${name}`));
const record = TSL.varying(attribute(RECORD, "vec2")).setInterpolation("flat");

export class NodeBackend implements Backend {
  readonly countsUp = false;
  readonly #backdrop: NodeBackdrop;

  constructor(private readonly inputs: Inputs) {
    this.#backdrop = new NodeBackdrop(inputs.blank);
  }

  teach({ material, shading }: Shaded): void {
    const { program, constants } = shading;
    const { view } = this.inputs;
    const [a, b, c, clip, camera, fog] = [...constants.matrices, view.clip, view.camera, view.fog].map((own: Matrix4) =>
      uniform(own),
    );
    const calls = new Calls(
      program,
      textureHooks(this.inputs, shading, this.#backdrop),
      inputsOf(material, { a, b, c, clip, camera, fog }),
    );
    const source = material as Partial<NodeMaterial>;
    const [earlier, earlierMask] = [source.positionNode, source.maskNode];
    const isReceived = Boolean(program.pixel ?? program.shades);
    const vertex = (statements: string[]): Node =>
      Fn((builder: NodeBuilder) => place(builder, calls, statements, earlier, isReceived))();
    const shows = (test: string): Node =>
      Fn((builder: NodeBuilder) => {
        receive(builder, calls, program, isReceived);
        const result = calls.value(builder, test, "bool");
        return earlierMask ? result.and(earlierMask as Node<"bool">) : result;
      })();
    const key = material.customProgramCacheKey.bind(material);
    own(material, {
      positionNode: vertex(program.vertex),
      castShadowPositionNode: vertex(program.casting ?? program.vertex),
      // Its nodes hold its own uniforms, so it cannot share them with a material that is like it.
      customProgramCacheKey: () => `${key()} ${material.uuid}`,
      ...(program.shows && { maskNode: shows(program.shows) }),
      ...(program.shades && { maskShadowNode: shows(program.shades) }),
      ...(program.pixel && ownPixel(calls, program, program.pixel)),
      ...(program.glows && { setupLightingModel: glowing(calls, program) }),
    });
    material.needsUpdate = true;
  }

  viewport(renderer: Renderer, target: Vector4): void {
    const own = renderer as WebGPURenderer;
    target
      .copy(own.getRenderTarget()?.viewport ?? own.getViewport(new Vector4()).multiplyScalar(own.getPixelRatio()))
      .floor();
  }

  draws(renderer: Renderer): number {
    return (renderer as WebGPURenderer).info.render.drawCalls;
  }

  copy(renderer: Renderer): void {
    this.#backdrop.copy(renderer as WebGPURenderer);
  }

  dispose(): void {
    this.#backdrop.dispose();
  }
}

/** What each `$name` of a statement is. */
function inputsOf(material: Material & { map?: unknown }, uniforms: Record<string, Node>): Values {
  const inputs: Record<string, ((builder: NodeBuilder) => Node) | undefined> = {
    model: () => TSL.modelWorldMatrix,
    inner: innerMatrix,
    position: () => positionLocal,
    normal: () => normalLocal,
    tangent: (builder) => (builder.geometry?.hasAttribute("tangent") ? tangentLocal : vec3(0)),
    rest: () => TSL.positionGeometry,
    restNormal: () => TSL.normalGeometry,
    forward: () => TSL.transformDirection(vec3(0, 0, -1), cameraWorldMatrix),
    pixel: () => vec4(TSL.screenCoordinate, TSL.depth, 1),
    front: () => TSL.frontFacing,
    color: () => diffuseColor.rgb.max(0),
    mapped: () => (material.map ? TSL.texture(material.map as never).level(TSL.float(0)).rgb : vec3(1)),
  };
  return (name, builder) =>
    uniforms[name] ?? inputs[name]?.(builder) ?? attribute(name, name === RECORD ? "vec2" : "vec4");
}

/** The vertex has been morphed, skinned and instanced by now. `earlier` is the user's own node for its position. */
function place(
  builder: NodeBuilder,
  calls: Calls,
  statements: string[],
  earlier: Node | null | undefined,
  isReceived: boolean,
): Node {
  if (earlier) positionLocal.assign(earlier);
  const isNested = "isInstancedMesh" in builder.object || "isSkinnedMesh" in builder.object;
  calls.run(builder, vertexStage(statements, isNested));
  if (isReceived) VARYINGS.forEach((name, index) => varyings[index].assign(calls.value(builder, name, "vec4")));
  normalLocal.assign(calls.value(builder, "wb_out_normal", "vec3"));
  if (builder.geometry?.hasAttribute("tangent")) tangentLocal.assign(calls.value(builder, "wb_out_tangent", "vec3"));
  return calls.value(builder, "wb_out_position", "vec3");
}

function receive(builder: NodeBuilder, calls: Calls, program: Program, isReceived: boolean): void {
  const given = {
    ...Object.fromEntries(VARYINGS.map((name, index) => [name, varyings[index]])),
    wb_v_record: vec4(record, 0, 0),
  };
  if (isReceived)
    calls.run(
      builder,
      Object.keys(given).map((name) => `${name} = $${name}`),
      given,
    );
  calls.run(builder, pixelStage(program));
}

function addFill(
  builder: NodeBuilder,
  calls: Calls,
  radianceAt: (direction: Vector, roughness: Node<"float">) => Vector,
): void {
  const [above, below] = [1, -1].map((up) => radianceAt(vec3(0, up, 0), TSL.float(1)));
  calls.run(builder, ["wb_add_fill($above, $below)"], { above, below });
}

interface Direct {
  lightDirection: Vector;
  lightColor: Vector;
}

/** The methods of a material that Wobble shades itself. */
function ownPixel(calls: Calls, program: Program, pixel: string): object {
  const gatherer = Object.assign(new LightingModel(), {
    direct: ({ lightDirection, lightColor: color }: Direct, builder: NodeBuilder) => {
      const toward = TSL.transformDirection(lightDirection, cameraWorldMatrix);
      calls.run(builder, ["wb_add_lamp($toward, $light)"], { toward, light: color });
    },
    indirectRadiance: (radianceAt: Parameters<typeof addFill>[2], builder: NodeBuilder) =>
      addFill(builder, calls, radianceAt),
  });
  return {
    setupVariants: () => undefined,
    setupOutput: (builder: NodeBuilder) => calls.value(builder, "wb_out_color", "vec4"),
    setupLighting: (builder: NodeBuilder & { lightsNode: never }) => {
      receive(builder, calls, program, true);
      if (program.light) {
        calls.run(builder, program.light);
        const point = calls.value(builder, "wb_lit_point", "vec3");
        const positionView = TSL.cameraViewMatrix.mul(vec4(point, 1)).xyz;
        const lamps = TSL.lightingContext(builder.lightsNode, gatherer, [] as never);
        TSL.context(lamps, { positionView, shadowPositionWorld: point }).toStack();
      }
      calls.run(builder, [pixel]);
      if (program.writesDepth && !builder.renderer.logarithmicDepthBuffer) {
        TSL.depth.assign(calls.value(builder, "wb_out_depth", "float")).toStack();
      }
      return vec3(0);
    },
  };
}

/** Makes a standard material's lighting add what comes through cloth. */
function glowing(calls: Calls, program: Program): (this: NodeMaterial) => LightingModel {
  return function () {
    const model =
      (Object.getPrototypeOf(this) as NodeMaterial).setupLightingModel.call(this) ?? new PhysicalLightingModel();
    const base = Object.getPrototypeOf(model) as Record<string, (...given: unknown[]) => void>;
    return Object.assign(model, {
      start: (own: NodeBuilder) => {
        receive(own, calls, program, false);
        base.start.call(model, own);
      },
      direct: (light: Direct, own: NodeBuilder) => {
        base.direct.call(model, light, own);
        const given = { facing: TSL.normalView, toward: light.lightDirection, light: light.lightColor };
        calls.run(own, ["wb_add_backlight($facing, $toward, $light)"], given);
      },
      indirectRadiance: (radianceAt: Parameters<typeof addFill>[2], own: NodeBuilder) => {
        base.indirectRadiance.call(model, radianceAt, own);
        addFill(own, calls, radianceAt);
      },
      finish: (own: NodeBuilder) => {
        base.finish.call(model, own);
        const { outgoingLight, reflectedLight } = own.context as {
          outgoingLight: Vector;
          reflectedLight: Record<string, Vector>;
        };
        const lost = reflectedLight.directDiffuse
          .add(reflectedLight.indirectDiffuse)
          .mul(calls.value(own, "wb_cloth_keeps()", "float").oneMinus());
        const glow = calls.value(own, "wb_cloth_glow($facing)", "vec3", { facing: TSL.normalWorld });
        outgoingLight.addAssign(glow.mul(diffuseColor.rgb).mul(TSL.metalness.oneMinus()).sub(lost));
      },
    });
  };
}
