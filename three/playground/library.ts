// The models and pictures that a scene names: those that come with the page, and the visitor's own files.

import { DRACOLoader } from "three/addons/loaders/DRACOLoader.js";
import { type GLTF, GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { LoadingManager, RepeatWrapping, SRGBColorSpace, type Texture, TextureLoader } from "three";

import { failure, messageOf } from "../src/errors.js";
import { readBytes } from "../src/files.js";
import { rules, type SceneObject } from "./format.js";
import pictures from "./generated/pictures.json";

export const shapes = rules.Shape.words ?? [];

export class MissingFile extends Error {}

/** A scene can name only these, so that a link never makes the page ask another address for anything. */
export class Library {
  /** Object URLs, by the files' names in lower case. */
  readonly #files = new Map<string, { name: string; url: string }>();
  readonly #models = new Map<string, Promise<GLTF>>();
  readonly #textures = new Map<string, Promise<Texture>>();
  readonly #draco: DRACOLoader;

  /** `folder` is where the page's own files are. */
  constructor(private readonly folder = "./") {
    this.#draco = new DRACOLoader().setDecoderPath(`${folder}draco/`);
  }

  add(name: string, file: Blob): void {
    const key = name.toLowerCase();
    URL.revokeObjectURL(this.#files.get(key)?.url ?? "");
    this.#files.set(key, { name, url: URL.createObjectURL(file) });
  }

  /** The visitor's models. */
  get modelNames(): string[] {
    return [...this.#files.values()].map(({ name }) => name).filter(isModelName);
  }

  /** A file is found by its name, whatever its folder. */
  urlOf(path: string): string {
    const picture = /^builtin:(.*)/.exec(path)?.[1];
    if (picture !== undefined && pictures.includes(picture)) return `${this.folder}pictures/${picture}.png`;
    const name = path.split(/[/\\]/).pop() ?? "";
    const file = this.#files.get(name.toLowerCase());
    if (!file) throw new MissingFile(`The scene needs the file ${name}; drop that here too.`);
    return file.url;
  }

  model({ model, shape }: Partial<SceneObject>): Promise<GLTF> {
    if ((model === undefined) === (shape === undefined))
      throw failure("An object needs either `model` or `shape`; give it one of them.");
    if (shape !== undefined && !shapes.includes(shape))
      throw failure(`There is no shape ${JSON.stringify(shape)}; use one of ${shapes.join(", ")}.`);
    if (model !== undefined && !isModelName(model))
      throw failure(`This page cannot open ${model}; export it as a .glb file.`);
    const url = model === undefined ? `${this.folder}models/${shape}.glb` : this.urlOf(model);
    return remembered(this.#models, url, () => this.#load(url, model ?? shape ?? ""));
  }

  async #load(url: string, name: string): Promise<GLTF> {
    let missing: Error | undefined;
    const manager = new LoadingManager().setURLModifier((inner) => {
      try {
        return /^(data|blob):/.test(inner) ? inner : this.urlOf(decodeURIComponent(inner));
      } catch (error) {
        missing ??= error as Error;
        return "data:,";
      }
    });
    const loader = new GLTFLoader(manager).setMeshoptDecoder(MeshoptDecoder).setDRACOLoader(this.#draco);
    const bytes = await readBytes(url);
    const loaded = await loader
      .parseAsync(bytes, "")
      .catch((error: unknown) => failure(complaint(name, bytes, messageOf(error))));
    if (missing) throw missing;
    if (loaded instanceof Error) throw loaded;
    if (!loaded.scene?.getObjectByProperty("isMesh", true))
      throw failure(`${name} has no meshes; export it with its geometry.`);
    return loaded;
  }

  texture(path: string): Promise<Texture> {
    const url = this.urlOf(path);
    return remembered(this.#textures, url, async () => {
      const texture = await new TextureLoader().loadAsync(url).catch(() => {
        throw failure(`${path} is no picture that this browser reads; use a PNG or a JPEG.`);
      });
      return Object.assign(texture, {
        flipY: false,
        colorSpace: SRGBColorSpace,
        wrapS: RepeatWrapping,
        wrapT: RepeatWrapping,
        anisotropy: 4,
      });
    });
  }
}

export function isModelName(name: string): boolean {
  return /\.(glb|gltf)$/i.test(name);
}

/** What fails is tried again when it is next asked for. */
function remembered<T>(known: Map<string, Promise<T>>, key: string, load: () => Promise<T>): Promise<T> {
  const own = known.get(key) ?? load();
  known.set(key, own);
  own.catch(() => known.delete(key));
  return own;
}

function complaint(name: string, bytes: ArrayBuffer, cause: string): string {
  const start = new TextDecoder().decode(bytes.slice(0, 64)).trimStart();
  const isBinary = start.startsWith("glTF");
  if (!isBinary && !start.startsWith("{")) return `${name} is not a glTF model; export it again as a .glb file.`;
  if (isBinary && (bytes.byteLength < 12 || new DataView(bytes).getUint32(8, true) > bytes.byteLength)) {
    return `${name} is cut short; download or export it again.`;
  }
  if (cause.includes("KTX2"))
    return `${name} has KTX2 textures, which this page cannot read; export it with PNG or JPEG ones.`;
  return `${name} is damaged (${cause}); export it again.`;
}
