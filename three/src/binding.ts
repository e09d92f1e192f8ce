// Keeps a prop's shape and its drawing in step with its settings and its meshes.

import { type InstancedMesh, Matrix4, type Mesh, type Object3D } from "three";

import { type Context, MOST_INSTANCES, NONE, numbers } from "./context.js";
import { DeformedDrawing } from "./draw/deformed.js";
import type { Drawing } from "./draw/drawing.js";
import { Look } from "./draw/look.js";
import { VesselDrawing } from "./draw/vessel.js";
import { failure, messageOf } from "./errors.js";
import {
  isClear,
  isInstanced,
  isSolid,
  type Part,
  partsOf,
  refreshMatrices,
  signatureOf,
  type Surface,
  versionOf,
  visitMeshes,
} from "./parts.js";
import { Copies, type Recipe, still_fits, type Stoppers } from "./runtime.js";
import type { Checked } from "./settings.js";
import { type ReadyShape, Shape } from "./shape.js";
import type { Lease } from "./shared.js";
import { unseated } from "./stoppers.js";
import { followRays } from "./surface.js";

/** What settings ask of the meshes that an object has now. */
export interface Wish {
  settings: Checked;
  parts: Part[];
  recipe?: Recipe;
}

/** What is being drawn. */
interface Attached {
  parts: Part[];
  shape: ReadyShape;
  lease: Lease<Shape>;
  drawing: Drawing;
  stoppers: Stoppers;
  unseated: string;
  stopRays?: () => void;
}

const NO_STOPPERS: Stoppers = { parts: [], hidden: [] };
const pose = new Matrix4();

export class Binding {
  readonly copies: Copies;
  /** Settles once the last wish has been met, or cannot be. */
  ready: Promise<void> = Promise.resolve();
  attached?: Attached;
  wish: Wish;
  #asked = "";
  #pending?: Lease<Shape>;
  readonly #rests = new WeakMap<Mesh, Matrix4>();
  /** All that the parts were gathered from, to notice a change by. */
  readonly #watched: unknown[] = [];
  readonly #placed = { matrix: new Matrix4(), rest: "" };
  /** Of the instances. */
  count = 0;
  isRemoved = false;

  /** `equip` gives a new instance its settings. */
  constructor(
    readonly context: Context,
    readonly object: Object3D,
    readonly serial: number,
    settings: Checked,
    private readonly equip: (index: number) => void,
  ) {
    this.wish = this.wishFor(settings);
    this.copies = new Copies(serial * MOST_INSTANCES);
  }

  get name(): string {
    return this.object.name ? JSON.stringify(this.object.name) : `${this.object.type} ${this.object.id}`;
  }

  /** The mesh whose instances are the props, if there is one. */
  get instanced(): InstancedMesh | undefined {
    const mesh = this.wish.parts.at(0)?.mesh;
    return mesh && isInstanced(mesh) ? mesh : undefined;
  }

  /** It changes nothing, and throws if the settings cannot suit the meshes. */
  wishFor(settings: Checked): Wish {
    const { object, context } = this;
    const meshes: Mesh[] = [];
    refreshMatrices(object);
    visitMeshes(object, context.isApart, (mesh) => meshes.push(mesh));
    const { liquid, jelly } = settings.given;
    try {
      const [first] = meshes;
      const matrix =
        meshes.length > 0 && isInstanced(first)
          ? first.getMatrixAt(0, pose).premultiply(first.matrixWorld)
          : object.matrixWorld;
      if (!settings.runtime.needs_shape()) return { settings, parts: [] };
      const parts = partsOf(object, meshes, this.#rests, liquid ? "liquid" : jelly ? "jelly" : "other");
      const names = parts.map((part) => part.names);
      const recipe =
        parts.length > 0 ? (context.runtime.recipe(settings.runtime, numbers(matrix), names) as Recipe) : undefined;
      return { settings, parts, recipe };
    } catch (error) {
      throw failure(`${this.name}: ${messageOf(error)}`);
    }
  }

  /** Starts on whatever is new in a wish. Until that is ready, the prop is drawn as it was. */
  grant(wish: Wish): void {
    const { settings, parts, recipe } = (this.wish = wish);
    const { context } = this;
    this.#hasChanged();
    this.resize();
    context.warnings.say(this.name, recipe?.warning);
    const needsShape = settings.runtime.needs_shape();
    const key = recipe && [recipe.key, ...parts.map(signatureOf)].join("\n");
    const style = [recipe?.style, ...parts.map(({ material }) => styleOf(material))].join("\n");
    const asked = [
      needsShape,
      key,
      style,
      this.instanced?.instanceMatrix.count,
      ...parts.map(({ mesh }) => mesh.id),
    ].join();
    if (asked === this.#asked) return;
    this.#asked = asked;
    const earlier = this.#pending;
    this.#pending =
      key === undefined
        ? undefined
        : context.shapes.lease(key, () => new Shape(context.preparer, settings, parts, this.poseOf(0, pose)));
    earlier?.dispose();
    const ready = (this.ready = this.#pending ? this.#meet(this.#pending, style) : this.#goWithout(needsShape));
    ready.catch((error: unknown) => {
      if (ready === this.ready) context.warnings.say(this.name, messageOf(error).replace(`${this.name}: `, ""));
    });
  }

  async #goWithout(needsShape: boolean): Promise<void> {
    this.#detach();
    if (needsShape) throw failure(`${this.name}: it has no meshes; add the effect once its model has loaded`);
    await this.context.settle();
  }

  async #meet(lease: Lease<Shape>, style: string): Promise<void> {
    try {
      const shape = await lease.value.ready;
      if (lease !== this.#pending) return await this.ready;
      this.#attach(lease, shape, style);
      this.#pending = undefined;
    } catch (error) {
      if (lease !== this.#pending) return await this.ready;
      [this.#pending] = [undefined, lease.dispose(), this.#detach()];
      throw failure(`${this.name}: ${messageOf(error)}`);
    }
    await this.context.settle();
  }

  #attach(lease: Lease<Shape>, shape: ReadyShape, style: string): void {
    const { context, copies, name } = this;
    const { settings, parts } = this.wish;
    const addresses = context.runtime.set_shape(copies, 0, shape.model);
    const stoppers = shape.vessel ? this.#stoppers([]) : NO_STOPPERS;
    const old = this.attached;
    old?.stopRays?.();
    old?.drawing.detach();
    const subject = { context, copies, name, parts, look: shape.looks.lease(style, () => new Look(context.stage)) };
    const drawing = shape.vessel
      ? new VesselDrawing(subject, shape.model, shape.vessel, settings)
      : new DeformedDrawing(subject, shape.model, shape.deformed ?? []);
    drawing.setAddresses(0, addresses);
    if (old) context.retired.push(old.drawing, old.lease);
    const stopRays = drawing instanceof DeformedDrawing ? followRays(this, drawing) : undefined;
    this.attached = { parts, shape, lease, drawing, stoppers, unseated: "", stopRays };
    this.followStoppers(true);
    context.warnings.say(name, shape.warning);
    this.#placed.rest = "";
    this.placeAgain();
  }

  #stoppers(taken: number[]): Stoppers {
    const stoppers = this.context.runtime.stoppers(this.copies, new Uint32Array(taken)) as Stoppers;
    this.context.warnings.say(this.name, stoppers.warning);
    return stoppers;
  }

  /** Opens a vessel whose cork the game has taken away, and hides one that the settings have. */
  followStoppers(hasNewSettings: boolean): void {
    const { attached } = this;
    if (!(attached?.drawing instanceof VesselDrawing)) return;
    const taken = unseated(this.object, attached.parts, attached.stoppers.parts, attached.drawing.holder);
    if (!hasNewSettings && taken.join() === attached.unseated) return;
    [attached.stoppers, attached.unseated] = [this.#stoppers(taken), taken.join()];
    attached.drawing.hideStoppers(attached.stoppers.hidden);
  }

  #detach(): void {
    const { attached } = this;
    this.attached = undefined;
    this.context.runtime.clear_shape(this.copies);
    attached?.stopRays?.();
    attached?.drawing.dispose();
    attached?.lease.dispose();
  }

  /** One runtime prop for each instance that is drawn. */
  resize(): void {
    const [old, mesh] = [this.count, this.instanced];
    this.count = mesh ? Math.min(mesh.count, mesh.instanceMatrix.count) : 1;
    if (this.count === old) return;
    this.context.runtime.resize(this.copies, this.count);
    for (let index = old; index < this.count; index++) this.equip(index);
    const { attached } = this;
    if (attached && this.count > old && !this.#pending) {
      attached.drawing.setAddresses(old, this.context.runtime.set_shape(this.copies, old, attached.shape.model));
    }
  }

  /** Lets go at once of any mesh that is no longer its own. */
  gatherAgain(): void {
    const wish = this.wishFor(this.wish.settings);
    if (this.attached?.parts.some(({ mesh }) => !wish.parts.some((part) => part.mesh === mesh))) this.#detach();
    this.grant(wish);
  }

  /** Notices new meshes, materials and instances, and a scale that needs another shape. */
  watch(): void {
    try {
      const scale = this.wish.recipe?.scale;
      const isOutgrown = scale !== undefined && !still_fits(scale, numbers(this.poseOf(0, pose)));
      // A mesh that changes in every frame must not keep every shape from being finished.
      if (!this.#pending && (this.#hasChanged() || isOutgrown)) this.grant(this.wishFor(this.wish.settings));
      this.resize();
      this.followStoppers(false);
    } catch (error) {
      this.context.warnings.say(this.name, messageOf(error).replace(`${this.name}: `, ""));
    }
  }

  #hasChanged(): boolean {
    const watched = this.#watched;
    let [next, hasChanged] = [0, false];
    const note = (value: unknown): void => {
      hasChanged ||= watched[next] !== value;
      watched[next++] = value;
    };
    const noteMaterial = (material: Surface): void => {
      [
        material,
        material.map,
        material.map?.image,
        isSolid(material),
        material.transmission && isClear(material),
      ].forEach(note);
    };
    visitMeshes(this.object, this.context.isApart, (mesh) => {
      [mesh, mesh.geometry, versionOf(mesh.geometry), (mesh as Partial<InstancedMesh>).instanceMatrix].forEach(note);
      if (Array.isArray(mesh.material)) mesh.material.forEach(noteMaterial);
      else noteMaterial(mesh.material);
    });
    hasChanged ||= watched.length !== next;
    watched.length = next;
    return hasChanged;
  }

  /** From the space that the instances are in, or from the prop's own, to the world. */
  #base(target: Matrix4): Matrix4 {
    const anchor = this.instanced ? undefined : this.attached?.drawing.anchor;
    if (anchor) return target.multiplyMatrices(anchor.object.matrixWorld, anchor.offset);
    return target.copy((this.instanced ?? this.object).matrixWorld);
  }

  /** From one instance's space to the world. */
  poseOf(index: number, target: Matrix4): Matrix4 {
    this.#base(target);
    return this.instanced ? target.multiply(this.instanced.getMatrixAt(index, new Matrix4())) : target;
  }

  /** For a prop that no update has placed yet. */
  placeAgain(): void {
    if (this.#placed.rest !== "") return;
    refreshMatrices(this.object);
    this.place(false, null);
  }

  /** Tells the runtime where it is, unless that is where it was. */
  place(isCarried: boolean, velocity: Float32Array | null): void {
    const matrices = this.instanced?.instanceMatrix;
    const rest = `${isCarried} ${velocity?.join()} ${matrices?.version} ${this.count}`;
    if (this.#base(pose).equals(this.#placed.matrix) && rest === this.#placed.rest) return;
    this.#placed.matrix.copy(pose);
    this.#placed.rest = rest;
    const instances = (matrices?.array as Float32Array | undefined)?.subarray(0, 16 * this.count);
    this.context.runtime.place(this.copies, numbers(pose), instances ?? NONE, velocity ?? NONE, isCarried);
  }

  dispose(): void {
    const pending = this.#pending;
    [this.#pending, this.ready] = [undefined, Promise.resolve()];
    pending?.dispose();
    this.context.runtime.resize(this.copies, 0);
    this.#detach();
    [this.count, this.isRemoved] = [0, true];
  }
}

/** What, of a material, decides which of Wobble's stand for it. */
function styleOf(material: Surface): string {
  return [material.uuid, material.map?.uuid, Boolean(material.map?.image), isSolid(material)].join();
}
