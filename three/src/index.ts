export type { CarryOptions } from "./carried.js";
export { WobbleError } from "./errors.js";
export type { WobbleEvents } from "./events.js";
export type * from "./generated/settings.js";
export type { Amounts, RunningLiquid } from "./liquid.js";
export type { Instance, PokeOptions, Prop } from "./prop.js";
export { SceneFile } from "./saved.js";
export { type LoadOptions, type RayCaster, type Totals, Wobble, type WorldSettings } from "./wobble.js";
