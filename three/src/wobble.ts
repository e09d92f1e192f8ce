// The world of props.

import { type Camera, EventDispatcher, type Object3D, Ray, Vector3 } from "three";

import { Checker } from "./check.js";
import { Context, MOST_INSTANCES, numbers } from "./context.js";
import { DeformedDrawing } from "./draw/deformed.js";
import { PouredDrawing } from "./draw/poured.js";
import { VesselDrawing } from "./draw/vessel.js";
import { failure, messageOf } from "./errors.js";
import { converted, type RawEvent, type WobbleEvent, type WobbleEvents } from "./events.js";
import { definitions } from "./generated/facts.js";
import type { Ingredient, Settings, Wind } from "./generated/settings.js";
import { type Gltf, rootOf } from "./gltf.js";
import type { Amounts } from "./liquid.js";
import { bindPose, isSkinned, lineage, refreshMatrices, relativePose } from "./parts.js";
import { Pointers } from "./pointer.js";
import { Prop } from "./prop.js";
import { type AmountPairs, loadRuntime, type Runtime } from "./runtime.js";
import { SHARED_KEYS } from "./saved.js";
import { merged } from "./settings.js";

/** What every prop shares. */
export interface WorldSettings {
  /** What flags and foliage feel. */
  wind?: Wind | null;
  /** The liquids that `contents` and `source` name. One that is not described is like water. */
  ingredient?: Record<string, Ingredient | null> | null;
  /** In m/s². Default: the Earth's, along −Y. */
  gravity?: readonly [number, number, number] | Vector3 | null;
  /** The height at which spilled liquid lies in puddles. Default: it vanishes a metre under the lowest open vessel. */
  floor?: number | null;
  /** The depth that puddles lose in a second, in metres. With 0 they stay. */
  drying?: number | null;
  /** The most glowing liquids that get a point light. Each one more makes three.js compile the scene's shaders again. Default: 2. */
  lamps?: number | null;
}

export interface LoadOptions extends WorldSettings {
  /** Where `wobble.wasm` is served, if that is not beside the package's scripts. */
  wasm?: string | URL;
  /** With a `WebGPURenderer` here, its shaders are ready for the first frame. Otherwise they load when it is first seen. */
  renderer?: object;
}

/** The volumes that are in no vessel, in m³. What vessels hold + `inFlight` + `spilled` + `taken` − `added` is constant. */
export interface Totals {
  inFlight: number;
  spilled: number;
  /** How much of what was spilled has not dried yet. */
  puddled: number;
  added: number;
  taken: number;
}

/** A game's own physics. It gives the first thing that a ray meets within `reach` metres, but for the vessels. It cannot ask Wobble anything, and finds props at rest. */
export type RayCaster = (ray: Ray, reach: number) => { distance: number; normal: Vector3 } | null | undefined;

const NUMBER = { type: "number" };
const WORLD_KEYS = {
  ...SHARED_KEYS,
  gravity: { type: "array", least: 3, most: 3, each: NUMBER },
  floor: NUMBER,
  drying: { ...NUMBER, least: 0 },
  lamps: { type: "integer", least: 0, most: 16 },
};

/** In seconds. A longer frame, as after a hidden tab, is a pause. */
const LONGEST_FRAME = 0.25;

export class Wobble extends EventDispatcher<WobbleEvents> {
  /** The keys that settings can have. */
  static readonly keys: readonly string[] = Object.keys(definitions.Settings.keys);
  /** Streams and drops also land on whatever this finds. */
  rayCaster: RayCaster | null = null;
  readonly #context: Context;
  readonly #poured: PouredDrawing;
  readonly #props = new Map<Object3D, Prop>();
  readonly #bySerial = new Map<number, Prop>();
  readonly #pointers = new Set<Pointers>();
  #settings: WorldSettings = {};
  #events: WobbleEvent[] = [];
  #serials = 0;
  #longFrames = 0;
  #isDisposed = false;

  /** Loads the runtime, and gives a world with no props. */
  static async load({ wasm, renderer, ...settings }: LoadOptions = {}): Promise<Wobble> {
    const wobble = new Wobble(await loadRuntime(wasm));
    wobble.set(settings);
    if (renderer) await wobble.#context.stage.meet(renderer);
    return wobble;
  }

  private constructor(module: WebAssembly.Module) {
    super();
    if (!(module instanceof WebAssembly.Module)) throw failure("make a Wobble with `await Wobble.load()`");
    this.#context = new Context(module, () => {
      if (!this.#isDisposed) this.#step(0);
    });
    this.#poured = new PouredDrawing(this.#context.stage);
  }

  get #runtime(): Runtime {
    if (this.#isDisposed) throw failure("this Wobble has been disposed of; load another");
    return this.#context.runtime;
  }

  /** Gives a mesh, a group or a loaded glTF its effects. If it has some already, this is `set` on its prop. */
  add(model: Object3D | Gltf, settings: Settings = {}): Prop {
    const object = this.#runtime && rootOf(model);
    const known = this.#props.get(object);
    known?.set(settings);
    if (known) return known;
    const serial = ++this.#serials;
    const prop = new Prop(this.#context, object, serial, settings, () => {
      this.#props.delete(object);
      this.#bySerial.delete(serial);
    });
    this.#props.set(object, prop);
    this.#bySerial.set(serial, prop);
    // An ancestor must let go of these meshes before this takes them.
    this.propOf(object.parent)?.binding.gatherAgain();
    return prop;
  }

  /** Takes an object's effects away, and leaves it as it was. */
  remove(own: Prop | Object3D | Gltf): void {
    (own instanceof Prop ? own : this.#props.get(rootOf(own)))?.remove();
  }

  /** The prop that an object is, or is a part of. */
  propOf(object: Object3D | null): Prop | undefined {
    return object ? (this.#props.get(object) ?? this.propOf(object.parent)) : undefined;
  }

  get props(): Prop[] {
    return [...this.#props.values()];
  }

  get settings(): Readonly<WorldSettings> {
    return this.#settings;
  }

  /** Changes what every prop shares. What is left out stays, and `null` puts a key back to its default. */
  set(changes: WorldSettings): void {
    this.replace(merged(this.#settings, changes));
  }

  /** The same, with the default for what is left out. */
  replace(given: WorldSettings): void {
    const [checker, runtime] = [new Checker(), this.#runtime];
    const settings = checker.plain(given, { keys: WORLD_KEYS }, "") as WorldSettings;
    checker.confirm(() => runtime.surround({ ...settings, gravity: Float32Array.from(settings.gravity ?? []) }));
    this.#settings = settings;
  }

  /** Advances the effects by so many seconds. Call it in each frame, after moving things and before drawing. */
  update(seconds: number): void {
    if (typeof seconds !== "number")
      throw failure("`update` needs the frame's length in seconds, as in `wobble.update(timer.getDelta())`");
    const [runtime, context] = [this.#runtime, this.#context];
    const isPause = seconds > LONGEST_FRAME;
    this.#longFrames = seconds > 4 ? this.#longFrames + 1 : 0;
    if (this.#longFrames > 9)
      context.warnings.say("update", "every frame is many seconds long; give seconds, and not milliseconds");
    context.retired.splice(0).forEach((own) => own.dispose());
    context.stage.turn();
    const cameras = [...context.stage.viewers].flatMap(([camera, height]) => [
      ...camera.projectionMatrix.elements,
      ...camera.matrixWorld.elements.slice(12, 15),
      height,
    ]);
    runtime.set_viewers(new Float32Array(cameras));

    const carried = new Set(this.props.flatMap((prop) => [...prop.carried.keys()]));
    const isCarried = ({ object }: Prop): boolean =>
      carried.size > 0 && lineage(null, object).some((own) => carried.has(own));
    const stopsItself = (object: Object3D): boolean =>
      Boolean(this.#props.get(object)?.settings.liquid ?? this.#props.get(object)?.settings.flag);
    for (const prop of this.#props.values()) {
      refreshMatrices(prop.object);
      prop.binding.watch();
      prop.binding.place(isCarried(prop), prop.velocity && numbers(prop.velocity));
      prop.followSurroundings(stopsItself);
      if (isPause) prop.teleport();
    }
    const step = Math.min(seconds, LONGEST_FRAME);
    this.#pointers.forEach((pointers) => pointers.hold(step));
    this.#step(step, isCarried);
    for (const event of this.#events.splice(0)) {
      event.prop?.dispatchEvent(event);
      this.dispatchEvent(event as never);
    }
  }

  #step(seconds: number, isCarried?: (prop: Prop) => boolean): void {
    const runtime = this.#runtime;
    runtime.pose_bones(this.#poseOfBone);
    runtime.step(seconds, this.rayCaster && this.#cast);
    if (isCarried) {
      const depth = (prop: Prop): number => lineage(null, prop.object).length;
      const carriers = this.props.filter((prop) => prop.carried.size > 0).sort((a, b) => depth(a) - depth(b));
      for (const carrier of carriers) {
        carrier.carried.forEach((own) => own.follow());
        this.props
          .filter(isCarried)
          .forEach((prop) => prop.binding.place(true, prop.velocity && numbers(prop.velocity)));
      }
    }
    runtime.finish_step();
    this.#context.steps++;
    this.#events.push(...(runtime.take_events() as RawEvent[]).map((raw) => converted(raw, this.#find)));
    this.#draw(runtime);
  }

  #draw(runtime: Runtime): void {
    const drawingOf = (prop: Prop | undefined): unknown => prop?.binding.attached?.drawing;
    for (const tag of runtime.take_new_covers()) {
      const [prop, index] = this.#find(tag);
      const drawing = drawingOf(prop);
      if (drawing instanceof DeformedDrawing) drawing.cover(index);
    }
    for (const drawing of this.props.map(drawingOf)) if (drawing instanceof VesselDrawing) drawing.calm();
    const tops = runtime.draw_tops();
    for (let at = 0; at < tops.length; at += 2) {
      const [prop, index] = this.#find(tops[at]);
      const drawing = drawingOf(prop);
      if (drawing instanceof VesselDrawing) drawing.stir(index, tops[at + 1]);
    }
    let lamps = this.#settings.lamps ?? 2;
    for (const prop of this.#props.values()) {
      if (prop.settings.liquid ?? prop.settings.source) this.#poured.notice(prop.object);
      prop.binding.attached?.drawing.follow();
      lamps -= Number(prop.glow(lamps > 0));
    }
    this.#poured.follow(runtime, (tag) => {
      const [prop] = this.#find(tag);
      const drawing = drawingOf(prop);
      return drawing instanceof VesselDrawing ? drawing.holder.mesh : prop?.object;
    });
    this.#context.stage.records.follow(runtime);
  }

  readonly #find = (tag: number): [Prop | undefined, number] => [
    this.#bySerial.get(Math.floor(tag / MOST_INSTANCES)),
    tag % MOST_INSTANCES,
  ];

  readonly #poseOfBone = (tag: number, part: number, joint?: number): Float32Array | undefined => {
    const binding = this.#find(tag)[0]?.binding;
    const { mesh, rest } = binding?.attached?.parts.at(part) ?? {};
    if (!binding || !mesh || binding.instanced) return rest && numbers(rest);
    if (!isSkinned(mesh)) return numbers(relativePose(binding.object, mesh));
    return numbers(relativePose(binding.object, mesh.skeleton.bones[joint ?? 0]).multiply(bindPose(mesh, joint ?? 0)));
  };

  readonly #cast = (given: Float32Array): Float32Array | undefined => {
    this.#context.isCasting = true;
    try {
      const hit = this.rayCaster?.(
        new Ray(new Vector3().fromArray(given), new Vector3().fromArray(given, 3)),
        given[6],
      );
      return hit ? new Float32Array([...hit.normal, hit.distance]) : undefined;
    } catch (error) {
      this.#context.warnings.say("rayCaster", `it failed, so streams pass through (${messageOf(error)})`);
      return undefined;
    } finally {
      this.#context.isCasting = false;
    }
  };

  /** Lets a mouse or a finger on this element poke, press and pull jellies. Returns what undoes that. */
  connect(element: HTMLElement, camera: Camera): () => void {
    const pointers = new Pointers(element, camera, this.#props);
    this.#pointers.add(pointers);
    return () => {
      if (this.#pointers.delete(pointers)) pointers.dispose();
    };
  }

  /** The air's velocity at a point, with its gusts and its local sources. */
  windAt(point: Vector3): Vector3 {
    return new Vector3().fromArray(this.#runtime.wind_at(numbers(point)) as Float32Array);
  }

  /** Soaks up the puddles within `radius` metres of a point. */
  wipe(point: Vector3, radius: number): Amounts {
    return Object.fromEntries(this.#runtime.wipe(numbers(point), radius) as AmountPairs);
  }

  get totals(): Totals {
    return this.#runtime.totals() as Totals;
  }

  /** Removes every prop, and frees all that Wobble has made. */
  dispose(): void {
    if (this.#isDisposed) return;
    const { retired, preparer, stage, runtime } = this.#context;
    this.#pointers.forEach((pointers) => pointers.dispose());
    this.#pointers.clear();
    this.props.forEach((prop) => prop.remove());
    [...retired.splice(0), this.#poured, stage].forEach((own) => own.dispose());
    preparer.stop();
    runtime.free();
    this.#isDisposed = true;
  }
}
