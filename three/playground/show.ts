// Puts a scene in the world, and plays it.

import { Box3, Group, Matrix4, type Object3D, Quaternion, Raycaster, Vector3 } from "three";

import { failure } from "../src/errors.js";
import type { Prop, Settings, Wobble } from "../src/index.js";
import { lineage } from "../src/parts.js";
import { Actor } from "./actor.js";
import { completed, type Poke, type Reaction, type SceneTable } from "./format.js";
import { fallen, isBetween, matrixOf, poseAt } from "./keys.js";
import type { Library } from "./library.js";

/** A held object trails the pointer by this many seconds, as a mouse moves in jerks that no hand makes. */
const LAG = 0.07;

export class Show {
  readonly root = new Group();
  /** Round the objects at the start, and round everywhere that they go. */
  readonly atStart = new Box3();
  readonly visited = new Box3();
  /** In seconds. It is negative until the first frame. */
  time = -1;
  /** Whether a visitor is there to poke it, as in the studio's window. */
  isLive = false;
  /** When each object's reaction was set off. */
  readonly #reacting = new Map<Actor, number>();
  /** Until when a scripted finger holds each. */
  readonly #gripped = new Map<Prop, number>();

  static async open(wobble: Wobble, table: SceneTable, library: Library): Promise<Show> {
    const actors = (table.object ?? []).map(async (object) => {
      const texture = object.material?.texture;
      return new Actor(
        object,
        await library.model(object),
        texture === undefined ? undefined : await library.texture(texture),
      );
    });
    return new Show(wobble, table, library, await Promise.all(actors));
  }

  private constructor(
    private readonly wobble: Wobble,
    public table: SceneTable,
    private readonly library: Library,
    readonly actors: Actor[],
  ) {
    for (const actor of actors) {
      const parent = actor.keys.parent === undefined ? this.root : this.#named(actor.keys.parent).roots[0];
      if (lineage(null, parent).includes(actor.roots[0]))
        throw failure(`${actor.keys.name} is its own ancestor; change a \`parent\`.`);
      parent.add(...actor.roots);
    }
    for (let step = 12; step >= 0; step--) {
      actors.forEach((actor) => actor.place(matrixOf(poseAt(actor.keys, (this.duration * step) / 12)), 0));
      this.root.updateMatrixWorld(true);
      this.root.traverse((own) => "isInstancedMesh" in own && Object.assign(own, { boundingBox: null }));
      this.visited.union(this.atStart.setFromObject(this.root));
    }
  }

  get duration(): number {
    return completed<Required<SceneTable>>("Scene", this.table).duration;
  }

  #named(name: string): Actor {
    const actor = this.actors.find((own) => own.keys.name === name);
    if (!actor) throw failure(`The scene names ${JSON.stringify(name)}, which is no object.`);
    return actor;
  }

  /** Gives the objects their effects. It rejects with the first that cannot be had, and the others still run. */
  async start(): Promise<void> {
    // Each is set apart first, so that none is taken for a part of its parent.
    this.actors.forEach((actor) => (actor.props = actor.roots.map((root) => this.wobble.add(root))));
    for (const actor of this.actors) {
      const { attach, parent, density, on_first_poke: reaction } = actor.keys;
      if (attach !== "fixed" && parent !== undefined)
        actor.roots.forEach((root) => this.#named(parent).props[0].carry(root, { density }));
      const trigger = reaction && (reaction.of ?? parent);
      for (const prop of trigger ? this.#named(trigger).props : []) {
        prop.addEventListener("poked", ({ first }) => first && this.#reacting.set(actor, this.time));
      }
    }
    await this.retune(this.table);
  }

  /** For a table that differs only in its effects. */
  async retune(table: SceneTable): Promise<void> {
    this.table = table;
    this.wobble.set({ wind: null, ingredient: null });
    this.wobble.set({ wind: table.wind, ingredient: table.ingredient });
    this.actors.forEach((actor, index) => actor.props.forEach((prop) => prop.replace(this.#settings(index))));
    await Promise.all(this.actors.flatMap((actor) => actor.props.map((prop) => prop.ready)));
  }

  /** With the actions that have been played so far. */
  #settings(index: number): Settings {
    const actor = this.actors[index];
    const settings = actor.settings(this.table.object?.[index] ?? {}, this.library);
    const actions = (actor.keys.action ?? [])
      .map(({ time = 0, do: deed = "uncork" }) => ({ time, deed }))
      .sort((a, b) => a.time - b.time);
    let blows = actions.find(({ deed }) => deed.startsWith("turn"))?.deed !== "turn_on";
    for (const { deed } of actions.filter(({ time }) => isBetween(time, -1, this.time))) {
      if (deed.endsWith("cork") && settings.liquid) settings.liquid.open = deed === "uncork";
      if (!deed.startsWith("turn")) continue;
      blows = deed === "turn_on";
      [...(settings.liquid?.outlet ?? []), settings.source].forEach((own) => own && (own.open = blows));
    }
    return blows ? settings : { ...settings, wind: null };
  }

  /** Whether its script has been played. One that the visitor has a hand in goes on. */
  get isOver(): boolean {
    const isScripted =
      this.#pokes.length > 0 || this.actors.some(({ keys }) => keys.key?.length || keys.action?.length);
    return isScripted && this.time > this.duration && !this.actors.some((actor) => actor.held);
  }

  /** Back to the start, with its vessels as they were filled. */
  rewind(): void {
    this.time = -1;
    this.#gripped.forEach((_, prop) => prop.release());
    this.#gripped.clear();
    this.wobble.wipe(new Vector3(), 1e6);
    this.actors.forEach((actor, index) => {
      const settings = this.#settings(index);
      const { fill, litres, contents } = completed<NonNullable<Settings["liquid"]>>("Liquid", settings.liquid ?? {});
      const hasMoved = !actor.pose.equals(matrixOf(poseAt(actor.keys, 0)));
      actor.held = undefined;
      for (const prop of actor.props) {
        prop.replace(settings);
        if (settings.liquid) prop.set({ liquid: { fill, litres, contents } });
        if (hasMoved) prop.teleport();
        prop.object.visible = true;
      }
    });
  }

  /** The first frame has no length. */
  advance(seconds: number): void {
    const after = this.time;
    const step = after < 0 ? 0 : seconds;
    const now = (this.time = Math.max(after, 0) + step);
    this.actors.forEach((actor, index) => {
      actor.place(this.#poseOf(actor, step), now);
      if (actor.keys.key?.some(({ time = 0, teleport }) => teleport && isBetween(time, after, now)))
        actor.props.forEach((prop) => prop.teleport());
      for (const action of actor.keys.action?.filter(({ time = 0 }) => isBetween(time, after, now)) ?? []) {
        actor.props.forEach((prop) => prop.replace(this.#settings(index)));
        if (action.do === "burst") actor.props.forEach((prop) => (prop.object.visible = !prop.liquid?.burst()));
      }
    });
    this.#poke(after, now);
    this.wobble.update(step);
  }

  #poseOf(actor: Actor, step: number): Matrix4 {
    if (actor.held) {
      const [from, to] = [actor.pose, actor.held].map((own) => {
        const parts = [new Vector3(), new Quaternion(), new Vector3()] as const;
        own.decompose(...parts);
        return parts;
      });
      const share = 1 - Math.exp(-step / LAG);
      return new Matrix4().compose(from[0].lerp(to[0], share), from[1].slerp(to[1], share), to[2]);
    }
    const [pose, since] = [poseAt(actor.keys, this.time), this.#reacting.get(actor)];
    if (since === undefined) return matrixOf(pose);
    // It stays fallen when the scene starts again.
    if (this.time < since) this.#reacting.set(actor, -1e3);
    return matrixOf(
      fallen(
        pose,
        completed<Reaction>("Reaction", actor.keys.on_first_poke),
        this.time - (this.#reacting.get(actor) ?? 0),
      ),
    );
  }

  get #pokes(): Poke[] {
    return (this.table.poke ?? [])
      .map((own) => completed<Poke>("ScriptedPoke", own))
      .filter((poke) => poke.in_window || !this.isLive);
  }

  #poke(after: number, now: number): void {
    for (const [prop, until] of this.#gripped) if (until <= now && this.#gripped.delete(prop)) prop.release();
    const due = this.#pokes.filter(({ time }) => isBetween(time, after, now));
    for (const { from, toward, strength, hold, pull, time } of due) {
      const direction = new Vector3(...toward).sub(new Vector3(...from)).normalize();
      const jellies = this.actors.flatMap((actor) => actor.props).filter((prop) => prop.settings.jelly);
      const hits = new Raycaster(new Vector3(...from), direction).intersectObjects(jellies.map((prop) => prop.object));
      const hit = hits.find(({ object }) => this.wobble.propOf(object)?.settings.jelly);
      const prop = hit && this.wobble.propOf(hit.object);
      if (!hit || !prop) continue;
      prop.instance(hit.instanceId ?? 0).poke(hit.point, { direction, strength });
      if (hold <= 0) continue;
      prop.grip(hit.point, pull && new Vector3(...pull));
      this.#gripped.set(prop, time + hold);
    }
  }

  /** The one that an object is a part of, and then its ancestors. */
  actorsOf(object: Object3D): Actor[] {
    return lineage(null, object).flatMap((node) => this.actors.filter((actor) => actor.roots.includes(node as Group)));
  }

  dispose(): void {
    this.actors.forEach((actor) => actor.dispose());
    this.root.removeFromParent();
  }
}
