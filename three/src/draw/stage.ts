// Follows the renderers and cameras that props are drawn by, which the user never has to name.

import { type Camera, DataTexture, LinearFilter, type Material, type Scene } from "three";

import { messageOf, type Warnings } from "../errors.js";
import { fresh_copies } from "../runtime.js";
import type { Backend, Inputs, Renderer, Shaded } from "./backend.js";
import type { Helper } from "./helper.js";
import type { Shading } from "./programs.js";
import { Table } from "./table.js";
import { View } from "./view.js";
import { WebGLBackend } from "./webgl.js";

/** With the pixels of its picture's height. */
export type Viewers = Map<Camera, number>;

export class Stage implements Inputs {
  readonly view = new View();
  readonly records = new Table();
  readonly table = this.records.texture;
  readonly blank = new DataTexture(new Uint8Array(4));
  /** The cameras that drew anything since the update before last, or else the last that did. */
  viewers: Viewers = new Map();
  /** Whether the picture's depth is being drawn, which refracting bodies are left out of. */
  isCopying = false;

  readonly #webgl = new WebGLBackend(this);
  #nodes?: Backend;
  #loading?: Promise<void>;
  readonly #shaded = new Set<Shaded>();
  #seen: Viewers = new Map();
  /** Of the pass that is being drawn. There is none while a renderer is finding what to draw. */
  #camera?: Camera;
  /** The refracting bodies that may be drawn in it. */
  readonly #bodies = new Set<Helper>();
  #copiers?: Set<Helper>;
  /** The renderer's count of draws, if nothing is drawn after the last body. */
  #drawsAfterBody = 0;

  constructor(private readonly warnings: Warnings) {
    this.blank.magFilter = this.blank.minFilter = LinearFilter;
    this.blank.needsUpdate = true;
  }

  /** Only a page that has the node renderer downloads it. */
  async meet(renderer: Renderer): Promise<void> {
    if (!renderer.isWebGPURenderer) return;
    await (this.#loading ??= import("./nodes.js").then(({ NodeBackend }) => {
      this.#nodes = new NodeBackend(this);
      this.#shaded.forEach((shaded) => this.#nodes?.teach(shaded));
    }));
  }

  shade(material: Material, shading: Shading): Shaded {
    const shaded: Shaded = { material, shading };
    this.#shaded.add(shaded);
    this.#webgl.teach(shaded);
    this.#nodes?.teach(shaded);
    return shaded;
  }

  release(shaded: Shaded): void {
    this.#shaded.delete(shaded);
    [shaded.material, shaded.depth, shaded.distance].forEach((material) => material?.dispose());
  }

  /** Before each step. */
  turn(): void {
    if (this.#seen.size > 0) [this.viewers, this.#seen] = [this.#seen, new Map<Camera, number>()];
    this.#camera = undefined;
    this.#bodies.clear();
  }

  /** A renderer has found a helper in view. */
  found(helper: Helper): void {
    if (this.isCopying) return;
    this.#camera = undefined;
    if (helper.refracts) this.#bodies.add(helper);
  }

  /** A renderer is about to draw it. */
  prepare(helper: Helper, renderer: Renderer, scene: Scene, camera: Camera): void {
    if (this.isCopying || (scene.overrideMaterial && "isShadowPassMaterial" in scene.overrideMaterial)) return;
    const backend = renderer.isWebGPURenderer ? this.#nodes : this.#webgl;
    if (!backend) {
      this.meet(renderer).catch((error: unknown) => {
        this.warnings.say("WebGPURenderer", `its shaders did not load (${messageOf(error)}); map "three/webgpu"`);
      });
      return;
    }
    if (camera !== this.#camera) {
      [this.#camera, this.#copiers] = [camera, undefined];
      backend.viewport(renderer, this.view.viewport);
      this.view.follow(scene, camera, backend.countsUp);
      this.#seen.set(camera, this.view.viewport.w);
    }
    if (!helper.refracts || scene.overrideMaterial) return;
    const isFirst = !this.#copiers;
    this.#copiers ??= this.#planCopies(camera);
    if (isFirst || this.#copiers.has(helper) || backend.draws(renderer) !== this.#drawsAfterBody) {
      this.isCopying = true;
      try {
        backend.copy(renderer, scene, camera, isFirst);
      } finally {
        this.isCopying = false;
      }
    }
    this.#drawsAfterBody = backend.draws(renderer) + 1;
  }

  #planCopies(camera: Camera): Set<Helper> {
    const depths = [...this.#bodies].map((body) => ({ body, depth: body.depthIn(camera) }));
    const bodies = depths.sort((a, b) => b.depth - a.depth).map(({ body }) => body);
    const boxes = new Float32Array(bodies.flatMap((body) => body.placedBox()));
    const [view, projection] = [camera.matrixWorldInverse, camera.projectionMatrix].map(
      (own) => new Float32Array(own.elements),
    );
    const copies = fresh_copies(boxes, view, projection, this.view.viewport.z, this.view.viewport.w);
    return new Set(Array.from(copies, (index) => bodies[index]));
  }

  dispose(): void {
    [this.#webgl, this.#nodes, this.table, this.blank].forEach((own) => own?.dispose());
  }
}
