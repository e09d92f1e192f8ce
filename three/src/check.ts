// Checks settings against the runtime's schema, and makes plain data of them.

import { Color, type Texture } from "three";

import { failure, suggestion, type WobbleError } from "./errors.js";
import { definitions } from "./generated/facts.js";

/** What a value may be. */
export interface Rule {
  /** The name of another rule, which stands for all the rest. */
  is?: string;
  type?: string;
  words?: string[];
  /** Of a number, or of the length of a list. */
  least?: number;
  most?: number;
  keys?: Record<string, Rule>;
  /** For the items of a list, or the values of a table whose keys are the user's names. */
  each?: Rule;
}

export type Table = Record<string, unknown>;

/** No setting needs more, and the runtime's numbers are 32-bit. */
const LARGEST = 1e9;

export class Checker {
  /** A word that the schema lacks. The runtime may know it all the same, as it has short forms of some. */
  doubt?: WobbleError;

  constructor(readonly rules: Record<string, Rule> = definitions) {}

  /** A copy with three.js's vectors and colours as a scene file has them. What is null is left out. */
  plain(value: unknown, rule: Rule, path: string): unknown {
    if (rule.is !== undefined) return this.plain(value, this.rules[rule.is], path);
    const wrong = (wanted: string): WobbleError =>
      failure(`\`${path || "settings"}\` is ${shown(value)}, and must be ${wanted}`);
    const { least = -LARGEST, most = LARGEST } = rule;
    switch (rule.type) {
      case "number":
      case "integer":
        if (typeof value !== "number") throw wrong("a number");
        if (rule.type === "integer" && !Number.isInteger(value)) throw wrong("a whole number");
        if (!(value >= least && value <= most)) throw wrong(`from ${least} to ${most}`);
        return value;
      case "boolean":
        if (typeof value !== "boolean") throw wrong("true or false");
        return value;
      case "color":
        return color(value) ?? raise(wrong('a colour, such as "#a01030"'));
      case "string":
        if (isTexture(value) && path.endsWith(".texture")) return value;
        if (typeof value !== "string") throw wrong(rule.words ? `one of ${rule.words.join(", ")}` : "text");
        if (rule.words?.includes(value) === false) {
          this.doubt ??= failure(`\`${path}\` cannot be ${shown(value)}; ${suggestion(value, rule.words)}`);
        }
        return value;
      case "array": {
        const isList = typeof value === "object" && value !== null && Symbol.iterator in value;
        const items = isList ? [...(value as Iterable<unknown>)] : undefined;
        const count = least === most ? `${most} items` : `at most ${most} items`;
        if (!items || items.length < least || items.length > most) {
          throw wrong(most < LARGEST ? `a list of ${count}` : "a list");
        }
        return items.map((item, index) => this.plain(item, rule.each ?? {}, `${path}[${index}]`));
      }
      default:
        if (!isTable(value)) throw wrong("an object, such as {}");
        return this.#table(value, rule, path);
    }
  }

  #table(table: Table, { keys = {}, each }: Rule, path: string): Table {
    const entries = Object.entries(table).map(([key, value]): [string, unknown] => {
      const [rule, inner] = [Object.hasOwn(keys, key) ? keys[key] : each, path ? `${path}.${key}` : key];
      if (!rule) throw failure(`unknown key \`${inner}\`; ${suggestion(key, Object.keys(keys))}`);
      return [key, value === undefined || value === null ? undefined : this.plain(value, rule, inner)];
    });
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }

  /** Runs the runtime's own reading of what has been checked. */
  confirm<T>(read: () => T): T {
    try {
      return read();
    } catch (error) {
      throw this.doubt ?? failure(String(error).replace(/^(Error: )+/, ""));
    }
  }
}

export function isTable(value: unknown): value is Table {
  const kind: unknown = typeof value === "object" && value !== null && Object.getPrototypeOf(value);
  return kind === null || (kind !== false && Object.getPrototypeOf(kind) === null);
}

export function isTexture(value: unknown): value is Texture {
  return (value as Texture | null | undefined)?.isTexture === true;
}

function color(value: unknown): string | undefined {
  if (typeof value === "string" && /^\s*#?([\da-f]{3,4}|([\da-f]{2}){3,4})\s*$/i.test(value)) return value;
  const isKnown =
    (value as Color).isColor === true ||
    (typeof value === "number" && value === (value & 0xffffff)) ||
    (typeof value === "string" && Object.hasOwn(Color.NAMES, value.toLowerCase()));
  return isKnown ? `#${new Color(value as Color).getHexString()}` : undefined;
}

function shown(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.slice(0, 80));
  if (Array.isArray(value)) return `a list of ${value.length}`;
  return typeof value === "object" && value !== null ? "another kind of object" : String(value);
}

function raise(error: Error): never {
  throw error;
}
