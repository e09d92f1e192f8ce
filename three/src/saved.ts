// The effects in a scene file, for a game's own objects.

import { Checker, isTable, type Table } from "./check.js";
import { failure, messageOf, suggestion } from "./errors.js";
import { locate, parseVersioned, readText } from "./files.js";
import { definitions, sceneVersion } from "./generated/facts.js";
import type { Ingredient, Settings, Wind } from "./generated/settings.js";
import { isBuiltIn } from "./pixels.js";
import { visitFiles } from "./settings.js";

/** A scene file that the studio saved. The keys that stage its objects are passed over. */
export class SceneFile {
  /** The whole file, as it was written. */
  readonly table: Table;
  /** Its wind and its ingredients, for `Wobble.set`. */
  readonly world: { wind?: Wind; ingredient?: Record<string, Ingredient> };
  /** Each object's effects, in the file's order, for `Wobble.add`. */
  readonly objects: { name: string; settings: Settings }[];

  /** Its masks' files are found beside it. */
  static async load(url: string | URL): Promise<SceneFile> {
    const beside = (name: string): string =>
      isBuiltIn(name) ? name : new URL(name.split(/[/\\]/).map(encodeURIComponent).join("/"), locate(url)).href;
    return new SceneFile(await readText(url), String(url), beside);
  }

  /** Reads a file's text. `name` is for messages, and `urlOf` finds the files that its masks name. */
  constructor(text: string, name = "the scene file", urlOf: (path: string) => string = (path) => path) {
    this.table = parseVersioned(text, name, sceneVersion);
    const { wind, ingredient, object = [] } = this.table;
    if (!Array.isArray(object) || !object.every(isTable)) {
      throw failure(`${name}: \`object\` is a list of tables; write its header as [[object]]`);
    }
    const keys = Object.keys(definitions.Settings.keys);
    try {
      const checker = new Checker();
      this.world = checker.plain({ wind, ingredient }, { keys: SHARED_KEYS }, "") as typeof this.world;
      this.objects = object.map((own, index) => {
        const effects = Object.fromEntries(keys.map((key) => [key, own[key]]));
        const plain = checker.plain(effects, { is: "Settings" }, `object[${index}]`);
        const settings = visitFiles(plain, (_, path) => urlOf(path as string)) as Settings;
        return { name: nameOf(own), settings };
      });
    } catch (error) {
      throw failure(`${name}: ${messageOf(error)}`);
    }
  }

  /** The effects of the object with this name, or else of the first that has any. */
  object(name?: string): Settings {
    const hasEffect = (settings: Settings): boolean => Object.values(settings).some(isTable);
    const found = this.objects.find((own) => (name === undefined ? hasEffect(own.settings) : own.name === name));
    if (found) return found.settings;
    if (name === undefined) throw failure("the scene file has no effects; add one in the studio");
    const names = this.objects.map((own) => own.name);
    throw failure(`the scene file has no object named ${JSON.stringify(name)}; ${suggestion(name, names)}`);
  }
}

/** @internal By default, an object is named after its model or its shape. */
export function nameOf({ name, model, shape }: Table): string {
  const stem = typeof model === "string" && model.replace(/^.*[/\\]|\.\w*$/g, "");
  return [name, stem, shape].find((own): own is string => typeof own === "string" && own !== "") ?? "object";
}

/** The keys that a scene file and `Wobble.set` both have. */
export const SHARED_KEYS = { wind: { is: "Wind" }, ingredient: { each: { is: "Ingredient" } } };
