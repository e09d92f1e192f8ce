// Draws streams, drops and puddles.

import {
  BufferAttribute,
  BufferGeometry,
  CustomBlending,
  InstancedBufferAttribute,
  Matrix4,
  Object3D,
  OneFactor,
  SrcColorFactor,
  ZeroFactor,
} from "three";

import { lineage, type Surface } from "../parts.js";
import type { Poured, Runtime } from "../runtime.js";
import { standIn } from "./derive.js";
import { Helper } from "./helper.js";
import { Look } from "./look.js";
import { Constants, programOf, RECORD } from "./programs.js";
import type { Stage } from "./stage.js";

interface Pass {
  program: string;
  /** Vessels are drawn at 0. */
  order: number;
  changes?: Partial<Surface>;
  castsShadow?: boolean;
}

const MULTIPLY = {
  blending: CustomBlending,
  blendSrc: ZeroFactor,
  blendDst: SrcColorFactor,
  blendSrcAlpha: ZeroFactor,
  blendDstAlpha: OneFactor,
};

/** It darkens the ground, and then adds its own light. */
const PUDDLE: Pass[] = [
  { program: "tint", order: -4, changes: MULTIPLY },
  { program: "gloss", order: -3 },
];

/** Outside a vessel it is drawn half before the vessels and half after. Inside one, the vessel's rays find its depth. */
const STREAM: Pass[] = [
  { program: "stream", order: -2 },
  { program: "inner_stream", order: -1, changes: { depthWrite: true } },
  { program: "stream", order: 1, castsShadow: true },
];

interface Drawn {
  revision: number;
  geometry: BufferGeometry;
  helpers: Helper[];
  /** From its mesh to the world. */
  offset: Matrix4;
}

const WORLD = new Object3D();

export class PouredDrawing {
  #all = new Map<number, Drawn>();
  readonly #look: Look;
  /** The last that a prop was in. Liquid whose source has been taken away lies there. */
  #scene?: Object3D;

  constructor(stage: Stage) {
    this.#look = new Look(stage);
  }

  /** Returns the top of the tree that an object's liquid is to be drawn in. */
  notice(object: Object3D | undefined): Object3D | undefined {
    if (object?.parent) return this.notice(object.parent);
    if (object && "isScene" in object) this.#scene = object;
    return this.#scene ?? object;
  }

  /** `sourceOf` gives the mesh or the object that liquid with a tag comes from, while there is one. */
  follow(runtime: Runtime, sourceOf: (tag: number) => Object3D | undefined): void {
    const ended = this.#all;
    this.#all = new Map();
    for (const poured of runtime.poured((serial: number) => ended.get(serial)?.revision) as Poured[]) {
      const source = sourceOf(poured.source);
      const drawn = ended.get(poured.serial) ?? this.#start(poured, source);
      ended.delete(poured.serial);
      this.#all.set(poured.serial, drawn);
      if (poured.mesh) reshape(drawn, poured.mesh);
      drawn.revision = poured.revision;
      const isShown = !poured.hidesWithSource || !source || lineage(null, source).every((own) => own.visible);
      drawn.helpers.forEach((helper) => (helper.visible = isShown));
    }
    ended.forEach(end);
  }

  #start({ isPuddle }: Poured, source: Object3D | undefined): Drawn {
    const [geometry, offset] = [new BufferGeometry(), new Matrix4()];
    // It lies in the world, and outlasts its vessel.
    const root = this.notice(source);
    const helpers = (isPuddle ? PUDDLE : STREAM).map(({ program, order, changes, castsShadow }) => {
      const shaded = this.#look.shaded(program, () => [
        standIn(undefined, [], { depthWrite: false, ...changes }),
        { program: programOf({ program }), constants: new Constants() },
      ]);
      const own = Object.assign(new Object3D(), { renderOrder: order, frustumCulled: false, receiveShadow: true });
      own.castShadow = Boolean(castsShadow && source?.castShadow);
      own.layers.mask = source?.layers.mask ?? own.layers.mask;
      const helper = new Helper(this.#look.stage, own, geometry, shaded, { object: WORLD, offset });
      root?.add(helper);
      return helper;
    });
    return { revision: -1, geometry, helpers, offset };
  }

  dispose(): void {
    this.#all.forEach(end);
    this.#all.clear();
    this.#scene = undefined;
    this.#look.dispose();
  }
}

function reshape(drawn: Drawn, mesh: NonNullable<Poured["mesh"]>): void {
  const { positions: position, normals: normal, colors, glows, ripples, triangles, origin } = mesh;
  const columns = Object.entries({
    position,
    normal,
    wobble_colors: colors,
    wobble_glows: glows,
    wobble_ripples: ripples,
  });
  const count = position.length / 3;
  if (
    count > (drawn.geometry.attributes.position?.count ?? 0) ||
    triangles.length > (drawn.geometry.index?.count ?? 0)
  ) {
    // With room to spare, as it changes in every frame.
    drawn.geometry.dispose();
    const geometry = (drawn.geometry = new BufferGeometry());
    columns.forEach(([name, { length }]) =>
      geometry.setAttribute(name, new BufferAttribute(new Float32Array(2 * length), length / count)),
    );
    geometry.setAttribute(RECORD, new InstancedBufferAttribute(new Float32Array(2), 2));
    geometry.setIndex(new BufferAttribute(new Uint32Array(2 * triangles.length), 1));
    drawn.helpers.forEach((helper) => (helper.geometry = geometry));
  }
  const { geometry } = drawn;
  columns.forEach(([name, values]) => ((geometry.attributes[name] as BufferAttribute).set(values).needsUpdate = true));
  if (geometry.index) geometry.index.set(triangles).needsUpdate = true;
  geometry.setDrawRange(0, triangles.length);
  drawn.offset.setPosition(origin[0], origin[1], origin[2]);
}

function end({ geometry, helpers }: Drawn): void {
  helpers.forEach((helper) => helper.removeFromParent());
  geometry.dispose();
}
