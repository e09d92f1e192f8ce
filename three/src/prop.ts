// An object with its effects, as the user holds it.

import { EventDispatcher, type Object3D, type Vector3 } from "three";

import { Binding } from "./binding.js";
import { Carried, type CarryOptions } from "./carried.js";
import { Checker } from "./check.js";
import { type Context, MOST_INSTANCES, NONE, numbers } from "./context.js";
import { GlowLamp } from "./draw/glow.js";
import { VesselDrawing } from "./draw/vessel.js";
import { failure } from "./errors.js";
import type { WobbleEvents } from "./events.js";
import type { Settings } from "./generated/settings.js";
import { ask, RunningLiquid } from "./liquid.js";
import { Obstacle } from "./obstacle.js";
import { lineage } from "./parts.js";
import type { Blower, Glow } from "./runtime.js";
import { Checked, type Kept, keptBetween, keptThrough, merged } from "./settings.js";

export interface PokeOptions {
  /** The way that the body is pushed, in the world. Default: toward its middle. */
  direction?: Vector3;
  /** A multiple of the jelly's amplitude. */
  strength?: number;
}

/** One instance of an `InstancedMesh`, with a state of its own. Points are in the world. */
export interface Instance {
  /** Its liquid, once that is running. */
  readonly liquid: RunningLiquid | undefined;
  /** Changes some settings. Each effect keeps the keys that are left out, and `null` takes an effect or a key away. */
  set(changes: Settings): void;
  /** Dents a jelly. */
  poke(point: Vector3, options?: PokeOptions): void;
  /** Holds a jelly until `release`. `pull` is how far the spot is moved; with none, it is pressed. */
  grip(point: Vector3, pull?: Vector3): void;
  release(): void;
  /** Says that its move in this frame is a jump, so that nothing sloshes. A large jump needs no such word. */
  teleport(): void;
}

/** What `Wobble.add` gives. For an `InstancedMesh`, `set` and `teleport` are for every instance, and the rest for the first. */
export class Prop extends EventDispatcher<WobbleEvents> implements Instance {
  /** In m/s, to use in place of what Wobble measures from its motion. */
  velocity: Vector3 | null = null;
  /** @internal */
  readonly binding: Binding;
  /** @internal */
  readonly carried = new Map<Object3D, Carried>();
  #settings: Checked;
  /** What single instances have been given. */
  readonly #own = new Map<number, Settings>();
  #obstacle?: Obstacle;
  #blower?: Blower;
  #lamp?: GlowLamp;
  readonly #rejoin: () => void;
  readonly #forget: () => void;

  /** @internal */
  constructor(
    context: Context,
    readonly object: Object3D,
    serial: number,
    settings: Settings,
    forget: () => void,
  ) {
    super();
    this.#settings = new Checked(settings);
    this.binding = new Binding(context, object, serial, this.#settings, (index) => this.#equip(index, [false, false]));
    [this.#rejoin, this.#forget] = [context.setApart(object), forget];
    this.binding.grant(this.binding.wish);
    this.#surround(true);
  }

  /** Settles when its effects are running as they were last set. It rejects if they cannot, and says why. */
  get ready(): Promise<void> {
    return this.binding.ready;
  }

  /** As they were given. `liquid` says what pouring has made of them. */
  get settings(): Readonly<Settings> {
    return this.#settings.given;
  }

  get liquid(): RunningLiquid | undefined {
    return this.#liquidOf(0);
  }

  set(changes: Settings): void {
    this.#adopt(new Checked(merged(this.settings, changes)), keptThrough(changes), changes.wind !== undefined);
  }

  /** Gives it other settings whole. A vessel keeps what it holds, unless they differ in that. */
  replace(settings: Settings): void {
    const checked = new Checked(settings);
    this.#adopt(checked, keptBetween(this.settings, checked.given), false);
  }

  poke(point: Vector3, options?: PokeOptions): void {
    this.instance(0).poke(point, options);
  }

  grip(point: Vector3, pull?: Vector3): void {
    this.instance(0).grip(point, pull);
  }

  release(): void {
    this.instance(0).release();
  }

  teleport(): void {
    for (let index = 0; index < this.binding.count; index++)
      this.binding.context.runtime.teleport(this.binding.copies, index);
  }

  instance(index: number): Instance {
    const { binding } = this;
    ask(binding, () => binding.resize());
    if (!(Number.isInteger(index) && index >= 0 && index < binding.count)) {
      throw failure(`${binding.name} has no instance ${index}; its count is ${binding.count}`);
    }
    const liquid = (): RunningLiquid | undefined => this.#liquidOf(index);
    return {
      get liquid() {
        return liquid();
      },
      set: (changes) => this.#setInstance(index, changes),
      poke: (point, { direction, strength = 1 } = {}) => {
        binding.placeAgain();
        ask(binding, (runtime, copies) => runtime.poke(copies, index, numbers(point), numbers(direction), strength));
      },
      grip: (point, pull) =>
        ask(binding, (runtime, copies) => runtime.grip(copies, index, numbers(point), numbers(pull))),
      release: () => ask(binding, (runtime, copies) => runtime.grip(copies, index, NONE, NONE)),
      teleport: () => ask(binding, (runtime, copies) => runtime.teleport(copies, index)),
    };
  }

  /** Makes a child float on its liquid, or ride its deformed surface. The child's own transform says where it starts. */
  carry(child: Object3D, options: CarryOptions = {}): void {
    const rule = { keys: { density: { type: "number", least: 0 }, radius: { type: "number", least: 0 } } };
    const checked = new Checker().plain(options, rule, "") as CarryOptions;
    ask(this.binding, () => {
      if (child === this.object || !lineage(null, child).includes(this.object))
        throw failure("it can carry only what is under it; add that as its child first");
      if (this.binding.instanced) throw failure("it is instanced, and so cannot carry anything; use a plain Mesh");
    });
    this.setDown(child);
    this.carried.set(child, new Carried(this.binding, child, checked));
    this.binding.gatherAgain();
  }

  /** Puts a child that it carried back where its transform says. */
  setDown(child: Object3D): void {
    this.carried.get(child)?.dispose();
    this.carried.delete(child);
  }

  /** Takes its effects away, and leaves the object as it was. */
  remove(): void {
    if (this.binding.isRemoved) return;
    [...this.carried.keys()].forEach((child) => this.setDown(child));
    this.binding.dispose();
    this.#surround(true);
    this.glow(false);
    this.#rejoin();
    this.#forget();
  }

  #liquidOf(index: number): RunningLiquid | undefined {
    const isRunning =
      this.binding.attached?.drawing instanceof VesselDrawing && this.settings.liquid && index < this.binding.count;
    return isRunning ? new RunningLiquid(this.binding, index) : undefined;
  }

  /** Nothing changes if this throws. */
  #adopt(settings: Checked, kept: Kept, restartsWind: boolean): void {
    ask(this.binding, () => undefined);
    const wish = this.binding.wishFor(settings);
    const old = this.#settings;
    this.#settings = settings;
    for (let index = 0; index < this.binding.count; index++) this.#equip(index, kept);
    this.binding.grant(wish);
    this.binding.followStoppers(true);
    this.#surround(restartsWind);
    old.runtime.free();
  }

  #setInstance(index: number, changes: Settings): void {
    const own = merged(this.#own.get(index) ?? {}, changes);
    const settings = new Checked(merged(this.settings, own));
    const [{ recipe }, shared] = [this.binding.wishFor(settings), this.binding.wishFor(this.#settings).recipe];
    settings.runtime.free();
    if (recipe?.key !== shared?.key || recipe?.style !== shared?.style) {
      throw failure(
        `${this.binding.name}: instances share their shape and materials, which that would change; set it on the prop`,
      );
    }
    this.#own.set(index, own);
    this.#equip(index, keptThrough(changes));
  }

  #equip(index: number, kept: Kept): void {
    const own = this.#own.get(index);
    const settings = own ? new Checked(merged(this.settings, own)) : this.#settings;
    const { runtime, warnings } = this.binding.context;
    runtime.set(this.binding.copies, index, settings.runtime, ...kept);
    if (own || index === 0) warnings.say(this.binding.name, runtime.warning(settings.runtime));
    if (own) settings.runtime.free();
  }

  /** A blast that is set again starts again. */
  #surround(restartsWind: boolean): void {
    const { context, serial, isRemoved } = this.binding;
    const { obstacle, wind }: Settings = isRemoved ? {} : this.settings;
    if (!obstacle) this.#obstacle?.dispose();
    this.#obstacle = obstacle
      ? (this.#obstacle ?? new Obstacle(context.runtime, this.object, serial * MOST_INSTANCES))
      : undefined;
    if (this.#blower && (restartsWind || !wind)) context.runtime.remove_blower(this.#blower);
    this.#blower = wind ? (!restartsWind && this.#blower) || context.runtime.add_blower() : undefined;
  }

  /** @internal Tells the runtime of it before a step. An obstacle leaves out what `isApart`. */
  followSurroundings(isApart: (object: Object3D) => boolean): void {
    this.#obstacle?.follow(isApart);
    if (this.#blower)
      this.binding.context.runtime.place_blower(this.#blower, numbers(this.object.matrixWorld), this.#settings.runtime);
  }

  /** @internal Keeps the lamp of a glowing liquid, if it `mayShine`. Returns whether it does. */
  glow(mayShine: boolean): boolean {
    const { attached, context, copies } = this.binding;
    const drawing = attached?.drawing;
    const isLit = mayShine && drawing instanceof VesselDrawing && drawing.refracts && !this.binding.instanced;
    const glow = isLit ? (context.runtime.glow(copies, 0) as Glow | undefined) : undefined;
    if (!glow) this.#lamp?.removeFromParent();
    else if (isLit) {
      const lamp = (this.#lamp ??= new GlowLamp());
      if (lamp.parent !== drawing.holder.mesh) drawing.holder.mesh.add(lamp);
      lamp.follow(glow);
    }
    return glow !== undefined;
  }
}
