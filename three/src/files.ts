// Reads what a URL names, in a page or in Node.

import { parse } from "smol-toml";

import { failure, messageOf } from "./errors.js";
import { node } from "./node.js";

/** In Node, a path is a file's. */
export function locate(name: string | URL): URL {
  if (typeof name !== "string") return name;
  if (typeof document !== "undefined") return new URL(name, document.baseURI);
  const urls = /^\w\w+:/.test(name) ? undefined : node("node:url");
  return urls?.pathToFileURL(name) ?? new URL(name, globalThis.location?.href);
}

export async function readBytes(name: string | URL): Promise<ArrayBuffer> {
  const url = locate(name);
  try {
    const files = url.protocol === "file:" ? node("node:fs/promises") : undefined;
    if (files) return new Uint8Array(await files.readFile(url)).buffer;
    const response = await fetch(url);
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    return await response.arrayBuffer();
  } catch (error) {
    throw failure(`cannot read ${String(name)}: ${messageOf(error)}; check its path`);
  }
}

/** `name` is for messages. */
export async function readText(url: string | URL, name = String(url)): Promise<string> {
  const bytes = await readBytes(url);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw failure(`${name} is not UTF-8 text; save it as UTF-8`);
  }
}

/** A newer file is refused for its version, and not for whichever new key comes first. */
export function parseVersioned(text: string, name: string, newest: number): Record<string, unknown> {
  let table;
  try {
    table = parse(text);
  } catch (error) {
    throw failure(`${name}: ${messageOf(error).trim()}`);
  }
  if (Number(table.version) > newest) {
    throw failure(`${name}: this Wobble reads up to version ${newest}; update Wobble to open it`);
  }
  return table;
}
