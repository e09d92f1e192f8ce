// A scene as a link, a file or code.

import { stringify } from "smol-toml";

import { isTable } from "../src/check.js";
import { failure } from "../src/errors.js";
import { sceneVersion } from "../src/generated/facts.js";
import { nameOf } from "../src/saved.js";
import { checkScene, parseScene, type SceneTable, settingsOf } from "./format.js";
import generated from "./generated/gallery.json";

export const gallery = new Map(Object.entries(generated));

export interface NamedScene {
  name: string;
  table: SceneTable;
}

/** The end of its address. One of the gallery's needs only its name. */
export function linkTo({ name, table }: NamedScene): string {
  const isPlain = gallery.has(name) && JSON.stringify(fromGallery(name).table) === JSON.stringify(table);
  return `#${new URLSearchParams({ scene: name, ...(!isPlain && { keys: JSON.stringify(table) }) }).toString()}`;
}

export function fromLink(hash: string): NamedScene {
  const link = new URLSearchParams(hash.slice(1));
  const [name, keys] = [link.get("scene") ?? "potion", link.get("keys")];
  if (keys === null) return fromGallery(name);
  let table: unknown;
  try {
    table = JSON.parse(keys);
  } catch {
    throw failure("This link is cut short or damaged; copy the whole of it again.");
  }
  return { name: name.slice(0, 80), table: checkScene(table, "This link") };
}

export function fromGallery(name: string): NamedScene {
  const text = gallery.get(name);
  if (text === undefined)
    throw failure(`There is no scene ${JSON.stringify(name.slice(0, 80))}; pick one from the list.`);
  return { name, table: parseScene(text, name) };
}

export function fileOf(table: SceneTable): string {
  return `${stringify({ version: sceneVersion, ...table })}\n`;
}

/** For a game whose `scene` has objects with the same names. */
export function codeOf({ wind, ingredient, object = [] }: SceneTable): string {
  const adds = object.flatMap((own) => {
    const settings = settingsOf(own);
    const hasEffect = Object.keys(settings).some((key) => key !== "part");
    return hasEffect ? [`wobble.add(scene.getObjectByName(${literal(nameOf(own))}), ${literal(settings)});`] : [];
  });
  const shared = (wind ?? ingredient) ? literal({ ...(wind && { wind }), ...(ingredient && { ingredient }) }) : "";
  return [
    'import { Wobble } from "wobble-three";\n',
    `const wobble = await Wobble.load(${shared});`,
    ...adds,
    "\n// In each frame, after moving things and before drawing:",
    "wobble.update(seconds);\n",
  ].join("\n");
}

/** No text in it can end its string, or a page's script. */
function literal(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  if (!isTable(value)) return JSON.stringify(value).replaceAll("<", "\\u003c");
  const entries = Object.entries(value).map(
    ([key, own]) => `${/^[a-z]\w*$/i.test(key) ? key : `[${literal(key)}]`}: ${literal(own)}`,
  );
  return entries.length > 0 ? `{ ${entries.join(", ")} }` : "{}";
}
