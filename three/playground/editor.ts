// The scene that the visitor is working on, and what they open, change and save.

import { failure, messageOf } from "../src/errors.js";
import { readText } from "../src/files.js";
import { find, make, say, showProgress } from "./dom.js";
import { checkScene, parseScene, type SceneTable } from "./format.js";
import { isModelName, Library, MissingFile } from "./library.js";
import { Panel, type Subject } from "./panel.js";
import { Player } from "./player.js";
import { fileOf, fromLink, gallery, linkTo, type NamedScene } from "./sharing.js";

/** In milliseconds. Browsers limit how often a page may change its address. */
const ADDRESS_DELAY = 300;

/** The history's state, while the address has changes that are not saved. */
const EDITED = "edited";

export class Editor implements Subject {
  name = "";
  table: SceneTable = {};
  readonly player: Player;
  readonly #library = new Library();
  readonly #panel = new Panel(this);
  /** The last table that had no wrong value. It is what is played, linked to and saved. */
  #sound: SceneTable = {};
  /** What it held when it was opened or saved, or when the visitor agreed to leave it for one that is waiting. */
  #saved = "{}";
  /** A scene that needs files which the visitor has yet to drop. */
  #waiting?: NamedScene;
  #queue = Promise.resolve();
  #addressing?: ReturnType<typeof setTimeout>;

  constructor(wasm: string) {
    this.player = new Player(find("canvas", "view"), wasm, this.#library, (index) => this.#panel.choose(index));
  }

  get scene(): NamedScene {
    return { name: this.name, table: this.#sound };
  }

  get #isEdited(): boolean {
    return JSON.stringify(this.table) !== this.#saved;
  }

  get modelNames(): string[] {
    return this.#library.modelNames;
  }

  partNames(object: number): string[] {
    return this.player.playing?.show.actors.at(object)?.partNames ?? [];
  }

  /** One thing at a time, with any problem shown. */
  #attempt(work: () => Promise<void>): Promise<void> {
    const run = async (): Promise<void> => {
      const slow = setTimeout(() => showProgress(true), 150);
      say();
      try {
        await work();
      } catch (error) {
        say(messageOf(error));
      }
      clearTimeout(slow);
      showProgress(false);
      this.#listScenes();
    };
    return (this.#queue = this.#queue.then(run));
  }

  #listScenes(): void {
    const names = [...new Set([...gallery.keys(), this.name])];
    find("select", "scene").replaceChildren(...names.map((name) => new Option(name, name, false, name === this.name)));
  }

  open(scene: () => NamedScene): Promise<void> {
    return this.#attempt(() => this.#open(scene()));
  }

  /** The scene in an address, which after a reload may still have changes that are not saved. */
  openAddress(address: string): Promise<void> {
    const isEdited = history.state === EDITED;
    return this.#attempt(() => this.#open(fromLink(new URL(address).hash), isEdited));
  }

  async #open(scene: NamedScene, isEdited = false): Promise<void> {
    if (this.#isEdited && !confirm(`Your changes to ${this.name} are not saved. Leave them?`)) return;
    try {
      this.#waiting = undefined;
      await this.player.stage(scene.table);
      [this.name, this.table, this.#sound] = [scene.name, scene.table, scene.table];
      this.#saved = isEdited ? "" : JSON.stringify(scene.table);
      this.#listScenes();
      this.#panel.choose();
      this.#keepInAddress();
      await this.player.start();
    } catch (error) {
      // One that is staged goes on with any changes that it has had by then.
      if (error instanceof MissingFile && scene.table !== this.table)
        [this.#waiting, this.#saved] = [scene, JSON.stringify(this.table)];
      throw error;
    }
  }

  /** A scene file, a model, or what those name. */
  openFiles(files: File[]): Promise<void> {
    return this.#attempt(async () => {
      files.forEach((file) => this.#library.add(file.name, file));
      const tables = files.filter(({ name }) => /\.toml$/i.test(name));
      const texts = await Promise.all(
        tables.map(async ({ name }) => ({ name, text: await readText(this.#library.urlOf(name), name) })),
      );
      // A painting is TOML too.
      const scene = texts.find(({ text }) => !/^\s*dabs\s*=/m.test(text));
      const model = files.find(({ name }) => isModelName(name))?.name;
      const stem = (name: string): string => name.replace(/\.\w+$/, "");
      if (scene) return this.#open({ name: stem(scene.name), table: parseScene(scene.text, scene.name) });
      const waiting = this.#waiting;
      if (waiting && (!model || JSON.stringify(waiting.table).toLowerCase().includes(model.toLowerCase())))
        return this.#open(waiting);
      if (model) return this.#open({ name: stem(model), table: { object: [{ model }] } });
      const stranger = files.find(({ name }) => !/\.(png|jpe?g|webp|toml|bin)$/i.test(name));
      if (stranger)
        throw failure(`This page cannot open ${stranger.name}; it takes .glb and .gltf models, and .toml scene files.`);
      await this.#follow(true);
      say(`${files.map(({ name }) => name).join(", ")} can now be named as a texture or a mask.`);
    });
  }

  /** A wrong value stays in its control, to be mended, and the scene plays as it was. */
  change(table: SceneTable): void {
    this.table = table;
    try {
      this.#sound = checkScene(table, this.name);
    } catch {
      // Following it says what is wrong.
    }
    this.#keepInAddress();
    void this.#attempt(async () => {
      if (table === this.table) await this.#follow();
    });
  }

  async #follow(hasNewFiles = false): Promise<void> {
    const table = checkScene(this.table, this.name);
    if (!hasNewFiles && this.player.isStaged(table)) return this.player.playing?.show.retune(table);
    const parts = (): string => JSON.stringify(table.object?.map((_, index) => this.partNames(index)));
    const oldParts = parts();
    await this.player.stage(table);
    if (parts() !== oldParts) this.#panel.draw();
    await this.player.start();
  }

  #keepInAddress(): void {
    clearTimeout(this.#addressing);
    const write = (): void => history.replaceState(this.#isEdited ? EDITED : null, "", linkTo(this.scene));
    this.#addressing = setTimeout(write, ADDRESS_DELAY);
  }

  save(): void {
    const href = URL.createObjectURL(new Blob([fileOf(this.#sound)], { type: "application/toml" }));
    make("a", { href, download: `${this.name}.toml` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    this.#saved = JSON.stringify(this.table);
    this.#keepInAddress();
  }
}
