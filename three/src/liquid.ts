// What a running liquid is doing, and what a game can do to it.

import { Color, Vector3 } from "three";

import type { Binding } from "./binding.js";
import { numbers } from "./context.js";
import { failure, messageOf } from "./errors.js";
import type { AmountPairs, Copies, Runtime } from "./runtime.js";

/** Litres, by the names of the ingredients. */
export type Amounts = Record<string, number>;

type Plain =
  | "capacity"
  | "volume"
  | "fill"
  | "litres"
  | "mass"
  | "isOpen"
  | "isPouring"
  | "slosh"
  | "frequency"
  | "agitation"
  | "swirl"
  | "cloudiness"
  | "outflow"
  | "inflow";
type Reading = Pick<RunningLiquid, Plain> &
  Record<"normal" | "point" | "color", Float32Array> & { contents: AmountPairs };

/** @internal Runs one of the runtime's calls on a prop, and names the prop in any error. */
export function ask<T>(binding: Binding, call: (runtime: Runtime, copies: Copies) => T): T {
  try {
    if (binding.isRemoved) throw failure("it has been removed; add it again");
    if (binding.context.isCasting) throw failure("a ray caster cannot use it; read what you need before `update`");
    return call(binding.context.runtime, binding.copies);
  } catch (error) {
    throw failure(`${binding.name}: ${messageOf(error)}`);
  }
}

/** It reads as of the last update, in the world and in SI units but where it says litres. Changes are made at once. */
export class RunningLiquid {
  readonly #binding: Binding;
  readonly #index: number;

  /** @internal */
  constructor(binding: Binding, index: number) {
    [this.#binding, this.#index] = [binding, index];
  }

  #ask<T>(call: (runtime: Runtime, copies: Copies, index: number) => T): T {
    return ask(this.#binding, (runtime, copies) => call(runtime, copies, this.#index));
  }

  #amounts(call: (runtime: Runtime, copies: Copies, index: number) => unknown): Amounts {
    return Object.fromEntries(this.#ask(call) as AmountPairs);
  }

  get #now(): Reading {
    return this.#ask((runtime, ...own) => runtime.liquid(...own) as Reading);
  }

  /** The unit normal of the mean surface, pointing into the air. */
  get normal(): Vector3 {
    return new Vector3().fromArray(this.#now.normal);
  }

  /** The middle of the mean surface. */
  get point(): Vector3 {
    return new Vector3().fromArray(this.#now.point);
  }

  /** Of the top layer. */
  get color(): Color {
    return new Color().fromArray(this.#now.color);
  }

  /** The litres of each ingredient. */
  get contents(): Amounts {
    return Object.fromEntries(this.#now.contents);
  }

  /** What the vessel holds when it is full, in m³. */
  get capacity(): number {
    return this.#now.capacity;
  }

  /** What it holds now, in m³. */
  get volume(): number {
    return this.#now.volume;
  }

  /** The same in litres. */
  get litres(): number {
    return this.#now.litres;
  }

  /** The same as a share of its capacity. */
  get fill(): number {
    return this.#now.fill;
  }

  /** In kilograms. */
  get mass(): number {
    return this.#now.mass;
  }

  /** Whether it can pour and be filled. */
  get isOpen(): boolean {
    return this.#now.isOpen;
  }

  /** Whether a stream is running from it. */
  get isPouring(): boolean {
    return this.#now.isPouring;
  }

  /** How hard the surface swings, from 0 to 1: a volume for a sloshing sound. */
  get slosh(): number {
    return this.#now.slosh;
  }

  /** Of the slosh, in hertz. */
  get frequency(): number {
    return this.#now.frequency;
  }

  /** How churned it is, from 0 to 1. */
  get agitation(): number {
    return this.#now.agitation;
  }

  /** How fast it turns about the surface's normal, in radians a second. */
  get swirl(): number {
    return this.#now.swirl;
  }

  /** How far its layers are shaken through each other, from 0 to 1. */
  get cloudiness(): number {
    return this.#now.cloudiness;
  }

  /** How fast liquid is leaving it, in litres a second. */
  get outflow(): number {
    return this.#now.outflow;
  }

  /** How fast liquid is arriving, in litres a second. */
  get inflow(): number {
    return this.#now.inflow;
  }

  /** How far a point is under the top with its waves, or `undefined` if it is not in the liquid. */
  depthAt(point: Vector3): number | undefined {
    return this.#ask((runtime, ...own) => runtime.depth_at(...own, numbers(point)));
  }

  centerOfMass(): Vector3 {
    return new Vector3().fromArray(this.#ask((runtime, ...own) => runtime.center_of_mass(...own) as Float32Array));
  }

  /** Adds an ingredient, up to the brim. Returns the litres that there was room for. */
  add(ingredient: string, litres: number): number {
    return this.#ask((runtime, ...own) => runtime.add_liquid(...own, String(ingredient), litres));
  }

  /** Takes up to `litres` from the top, or of one ingredient wherever that is. `Infinity` is all that there is. */
  take(litres: number, ingredient?: string): Amounts {
    return this.#amounts((runtime, ...own) => runtime.take_liquid(...own, ingredient, litres));
  }

  /** Turns up to `litres` of one ingredient into another. Returns the litres that there were to turn. */
  swap(from: string, to: string, litres: number): number {
    return this.#ask((runtime, ...own) => runtime.swap_liquid(...own, String(from), String(to), litres));
  }

  /** Moves up to `litres` from the top into another vessel, with no stream, as far as there is room. */
  transfer(into: RunningLiquid, litres: number): Amounts {
    return this.#amounts((runtime, ...own) => {
      if (!(into instanceof RunningLiquid))
        throw failure("`transfer` needs the other prop's `liquid`; wait until that is ready");
      return runtime.transfer(...own, into.#binding.copies, into.#index, litres);
    });
  }

  /** Lets go of all that it holds, as a splash with the vessel's velocity. */
  burst(): Amounts {
    return this.#amounts((runtime, ...own) => runtime.burst(...own));
  }

  /** Starts rings on the top, over or under a point. A `strength` of 1 is as a pebble that suits the vessel. */
  splash(point: Vector3, strength = 1): void {
    this.#ask((runtime, ...own) => runtime.splash(...own, numbers(point), strength));
  }
}
