// Scene files, by the rules that come from the studio's schema.

import { Checker, type Rule as BareRule, type Table } from "../src/check.js";
import { failure, messageOf } from "../src/errors.js";
import { parseVersioned } from "../src/files.js";
import { sceneVersion } from "../src/generated/facts.js";
import { type Ingredient, type Settings, type Wind, Wobble } from "../src/index.js";
import generated from "./generated/rules.json";

export interface Rule extends BareRule {
  keys?: Record<string, Rule>;
  each?: Rule;
  about?: string;
  unit?: string;
  usual?: unknown;
}

export const rules = generated as Record<string, Rule>;

export type Triple = [number, number, number];

export interface Pose {
  position: Triple;
  rotation: Triple;
  scale: Triple;
}

export interface Key extends Partial<Pose> {
  time: number;
  ease: boolean;
  teleport: boolean;
}

export interface Style {
  color?: string;
  texture?: string;
  roughness?: number;
  metallic?: number;
  transmission?: number;
  emissive?: string;
}

export interface SceneObject extends Settings, Pose {
  name: string;
  model?: string;
  shape?: string;
  up: string;
  units: "m" | "cm" | "mm" | "in";
  animation?: string;
  parent?: string;
  attach: "fixed" | "ride" | "float";
  density?: number;
  grid: Triple;
  spacing: number;
  material?: Style;
  key?: Partial<Key>[];
  action?: { time?: number; do?: string }[];
  on_first_poke?: Partial<Reaction>;
}

export interface Reaction extends Partial<Pose> {
  of?: string;
  duration: number;
}

export interface Poke {
  time: number;
  from: Triple;
  toward: Triple;
  strength: number;
  hold: number;
  in_window: boolean;
  pull?: Triple;
}

export interface CameraKeys {
  position?: Triple;
  look_at?: Triple;
  ortho_height?: number;
  pitch?: number;
  fov: number;
}

export interface StageKeys {
  background?: string;
  color?: string;
  floor: boolean;
  floor_height?: number;
  light: number;
  drying: number;
}

/** As it is written, with only the keys that it gives. */
export interface SceneTable {
  duration?: number;
  camera?: Partial<CameraKeys>;
  stage?: Partial<StageKeys>;
  wind?: Wind;
  ingredient?: Record<string, Ingredient>;
  object?: Partial<SceneObject>[];
  poke?: Partial<Poke>[];
}

/** More would take a browser's tab down. */
const MOST_COPIES = 20_000;

/** A table of the type with this name, with the default for each key that it leaves out. */
export function completed<T>(type: string, table: Partial<T> | undefined): T {
  const usual = Object.entries(rules[type].keys ?? {}).filter(([, rule]) => rule.usual !== undefined);
  return { ...Object.fromEntries(usual.map(([key, rule]) => [key, rule.usual])), ...table } as T;
}

export function parseScene(text: string, name: string): SceneTable {
  return checkScene(parseVersioned(text, name, sceneVersion), name);
}

/** Whatever it is given, the result is plain data with only the format's keys. */
export function checkScene(table: unknown, name: string): SceneTable {
  try {
    const scene = new Checker(rules).plain(table, { is: "Scene" }, "") as SceneTable;
    // The runtime judges the words in effects, and has short forms of some.
    const staging = new Checker(rules);
    staging.plain(withoutEffects(scene), { is: "Scene" }, "");
    if (staging.doubt) throw staging.doubt;
    const copies = (scene.object ?? []).reduce((sum, { grid = [1] }) => sum + grid.reduce((a, b) => a * b), 0);
    if (copies > MOST_COPIES)
      throw failure(`it has ${copies} objects, and this page shows up to ${MOST_COPIES}; lower its \`grid\``);
    return scene;
  } catch (error) {
    throw failure(`${name}: ${messageOf(error)}`);
  }
}

/** An object's keys that `Wobble.add` takes. */
export function settingsOf(object: Partial<SceneObject>): Settings {
  return Object.fromEntries(Object.entries(object as Table).filter(([key]) => Wobble.keys.includes(key)));
}

function withoutEffects(table: SceneTable): Table {
  const effects = Wobble.keys.filter((key) => key !== "part");
  const object = table.object?.map((own) => ({
    ...Object.fromEntries(Object.entries(own).filter(([key]) => !effects.includes(key))),
    up: own.up?.toLowerCase(),
  }));
  return { ...table, wind: null, ingredient: null, object };
}

/** It changes with anything but the effects. */
export function stagingOf(table: SceneTable): string {
  return JSON.stringify(withoutEffects(table));
}
