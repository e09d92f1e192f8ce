// An object's settings, once they have been checked.

import type { Texture } from "three";

import { Checker, isTable, isTexture, type Table } from "./check.js";
import type { Settings } from "./generated/settings.js";
import { Settings as RuntimeSettings } from "./runtime.js";

/** A file that a mask names. */
export type MaskSource = { painted: string } | { texture: string | Texture };

export class Checked {
  /** As the user is shown them. */
  readonly given: Settings;
  /** With a name in place of each `Texture`, so that they can go to the worker. */
  readonly sent: Table;
  readonly masks = new Map<string, MaskSource>();
  readonly runtime: RuntimeSettings;

  constructor(settings: unknown) {
    const checker = new Checker();
    this.given = checker.plain(settings, { is: "Settings" }, "") as Settings;
    this.sent = visitFiles(this.given, (key, file) => {
      const name = isTexture(file) ? `${file.uuid} ${file.version}` : file;
      this.masks.set(name, key === "texture" ? { texture: file } : { painted: name });
      return name;
    }) as Table;
    this.runtime = checker.confirm(() => new RuntimeSettings(this.sent));
  }
}

/** A copy of plain settings, with each mask's files as `replace` gives them. */
export function visitFiles(
  value: unknown,
  replace: (key: "texture" | "painted", file: string | Texture) => unknown,
): unknown {
  if (Array.isArray(value)) return value.map((item) => visitFiles(item, replace));
  if (!isTable(value)) return value;
  const entries = Object.entries(value).map(([key, own]) => {
    const isFile = (key === "texture" || key === "painted") && (typeof own === "string" || isTexture(own));
    return [key, isFile ? replace(key, own) : visitFiles(own, replace)];
  });
  return Object.fromEntries(entries);
}

/** Each effect keeps the keys that `changes` leaves out. */
export function merged<T extends object>(settings: T, changes: T): T {
  if (!isTable(changes)) return changes;
  const entries = Object.entries(changes).filter(([, value]) => value !== undefined);
  const each = entries.map(([key, value]) => {
    const old = (settings as Table)[key];
    // The one stands in for the other.
    const replaced = key === "liquid" && isTable(value) && "fill" in value ? { litres: null } : {};
    return [key, isTable(old) && isTable(value) ? { ...old, ...replaced, ...value } : value];
  });
  return { ...settings, ...(Object.fromEntries(each) as T) };
}

/** What a vessel keeps of what pouring has changed: its fill, and its contents. */
export type Kept = [fill: boolean, contents: boolean];

export function keptThrough({ liquid }: Settings): Kept {
  return [liquid?.fill === undefined && liquid?.litres === undefined, liquid?.contents === undefined];
}

export function keptBetween({ liquid: old }: Settings, { liquid }: Settings): Kept {
  const hasSameContents = JSON.stringify(old?.contents) === JSON.stringify(liquid?.contents);
  return [old?.fill === liquid?.fill && old?.litres === liquid?.litres, hasSameContents];
}
