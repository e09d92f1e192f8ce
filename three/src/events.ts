// What happens to props.

import { Color, Vector3 } from "three";

import type { Amounts } from "./liquid.js";
import type { Prop } from "./prop.js";
import type { AmountPairs } from "./runtime.js";

interface Happening {
  /** `undefined` for liquid whose vessel has been removed since it left. */
  prop: Prop | undefined;
  /** Which of an `InstancedMesh`'s, and otherwise 0. */
  instance: number;
}

/** Both the `Wobble` and the prop dispatch each, at the end of an update. Points are in the world. */
export interface WobbleEvents {
  /** A jelly was clicked or poked. */
  poked: Happening & { point: Vector3; strength: number; first: boolean };
  /** Liquid arrived in a vessel. Its `speed` is 0 if there was no stream. */
  poured: Happening & {
    into: Prop | undefined;
    intoInstance: number;
    point: Vector3;
    contents: Amounts;
    speed: number;
  };
  /** So many m³ landed on an obstacle, or on the floor. */
  spilled: Happening & { on: Prop | undefined; point: Vector3; volume: number; color: Color; speed: number };
  /** The last of a vessel's liquid left it. */
  emptied: Happening;
  /** A vessel's liquid reached its brim. */
  filled: Happening;
  /** A vessel began to run over because it had too much, and not because it was tipped or shaken. */
  overflowed: Happening;
}

export type WobbleEvent = { [Type in keyof WobbleEvents]: WobbleEvents[Type] & { type: Type } }[keyof WobbleEvents];

/** @internal As the runtime gives one. */
export interface RawEvent {
  kind: keyof WobbleEvents;
  tag: number;
  into?: number;
  on?: number;
  point?: Float32Array;
  color?: Float32Array;
  contents?: AmountPairs;
}

/** @internal */
export function converted(raw: RawEvent, find: (tag: number) => [Prop | undefined, number]): WobbleEvent {
  const { kind, tag, into, on, point, color, contents, ...rest } = raw;
  const [prop, instance] = find(tag);
  const [receiver, intoInstance] = find(into ?? 0);
  return {
    ...rest,
    ...(point && { point: new Vector3().fromArray(point) }),
    ...(color && { color: new Color().fromArray(color), on: find(on ?? 0)[0] }),
    ...(contents && { contents: Object.fromEntries(contents), into: receiver, intoInstance }),
    type: kind,
    prop,
    instance,
  } as WobbleEvent;
}
