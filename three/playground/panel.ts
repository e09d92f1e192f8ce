// The controls for one of the scene's objects, and for what they all share.

import { nameOf } from "../src/saved.js";
import { deformers } from "../src/generated/facts.js";
import { Controls, inner, item, type Slot } from "./controls.js";
import { find, make, menu } from "./dom.js";
import { rules, type SceneObject, type SceneTable } from "./format.js";
import { shapes } from "./library.js";

const EFFECTS = ["liquid", ...deformers, "source", "wind"];

/** What the panel edits. */
export interface Subject {
  table: SceneTable;
  change(table: SceneTable): void;
  modelNames: string[];
  partNames(object: number): string[];
}

export class Panel {
  #chosen = 0;
  readonly #controls = new Controls(() => this.draw());

  constructor(private readonly subject: Subject) {}

  /** Shows an object with its effects unfolded: by default the first that has any. */
  choose(index?: number): void {
    const objects = this.subject.table.object ?? [];
    this.#chosen =
      index ??
      Math.max(
        objects.findIndex((own) => EFFECTS.some((key) => key in own)),
        0,
      );
    EFFECTS.forEach((key) => this.#controls.unfolded.add(key));
    this.draw();
  }

  draw(): void {
    const { subject } = this;
    const scene: Slot = { path: [], get: () => subject.table, set: (table) => subject.change(table as SceneTable) };
    const { wind, ingredient, stage } = rules.Scene.keys ?? {};
    const shared = Object.entries({ wind, ingredient, stage }).map(([key, rule]) =>
      this.#controls.of(rule, { ...inner(scene, key), path: [`scene's ${key}`] }),
    );
    const hasObject = this.#chosen < (subject.table.object?.length ?? 0);
    const own = hasObject ? this.#object({ ...item(inner(scene, "object"), this.#chosen), path: [] }) : [];
    find("aside", "panel").replaceChildren(...own, ...shared);
  }

  #object(slot: Slot): HTMLElement[] {
    const { subject } = this;
    const object = (): Partial<SceneObject> => slot.get() as Partial<SceneObject>;
    const control = (key: string, words?: string[]): HTMLElement =>
      this.#controls.of(rules.Object.keys?.[key] ?? {}, inner(slot, key), words);
    const row = (name: string, select: HTMLElement): HTMLElement =>
      make("div", { className: "row given" }, make("span", {}, name), select);

    const names = (subject.table.object ?? []).map((own, index): [string, string] => [String(index), nameOf(own)]);
    const current = object().model ?? object().shape ?? "";
    const models = [...new Set([...subject.modelNames, ...shapes, current])].map((name): [string, string] => [
      name,
      name,
    ]);
    const remodel = (name: string): void => {
      // Other objects may name it, and what fitted the old model would not fit this one.
      const kept = Object.entries({ ...object(), name: nameOf(object()) }).filter(
        ([key]) => !["model", "shape", "part", "animation", "up", "units"].includes(key),
      );
      slot.set({ ...Object.fromEntries(kept), [shapes.includes(name) ? "shape" : "model"]: name });
      this.draw();
    };
    const absent = EFFECTS.filter((key) => !(key in object())).map((key): [string, string] => [key, key]);
    const add = (key: string): void => {
      inner(slot, key).set({});
      this.choose(this.#chosen);
    };
    return [
      row(
        "object",
        menu("object", names, String(this.#chosen), (index) => this.choose(Number(index))),
      ),
      row("model", menu("model", models, current, remodel)),
      control("part", subject.partNames(this.#chosen)),
      control("obstacle"),
      menu("Add an effect", [["", "Add an effect…"], ...absent], "", add),
      ...EFFECTS.filter((key) => key in object()).map((key) => control(key)),
      control("material"),
    ];
  }
}
