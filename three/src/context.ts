// What the props of one `Wobble` share.

import type { Box3, Matrix4, Object3D, Vector3 } from "three";

import { Stage } from "./draw/stage.js";
import { Warnings } from "./errors.js";
import { Preparer } from "./preparer.js";
import { Runtime } from "./runtime.js";
import type { Shape } from "./shape.js";
import { Shared } from "./shared.js";

/** A tag is its prop's serial times this, plus its instance. */
export const MOST_INSTANCES = 2 ** 22;

export const NONE = new Float32Array();

export function numbers(value: Matrix4 | Vector3 | null | undefined): Float32Array {
  return value ? new Float32Array(value.toArray()) : NONE;
}

export function corners({ min, max }: Box3): Float32Array {
  return new Float32Array([...min, ...max]);
}

export class Context {
  readonly runtime = new Runtime();
  readonly warnings = new Warnings();
  readonly stage = new Stage(this.warnings);
  readonly shapes = new Shared<Shape>();
  readonly preparer: Preparer;
  /** The objects that an ancestor's effects leave out: those with effects of their own, and those that are carried. */
  readonly apart = new Map<Object3D, number>();
  /** What a prop was drawn with before. It is kept for a frame, so that three.js keeps the shaders that it shares. */
  retired: { dispose(): void }[] = [];
  /** How many the runtime has taken. */
  steps = 0;
  /** Whether the game's ray caster is running. The runtime is then in the middle of a step. */
  isCasting = false;
  #settling?: Promise<void>;

  /** `show` gives the props their records, with no time passing. */
  constructor(
    module: WebAssembly.Module,
    private readonly show: () => void,
  ) {
    this.preparer = new Preparer(module);
  }

  readonly isApart = (object: Object3D): boolean => this.apart.has(object);

  /** Returns what undoes that. */
  setApart(object: Object3D): () => void {
    this.apart.set(object, (this.apart.get(object) ?? 0) + 1);
    return () => {
      const left = (this.apart.get(object) ?? 1) - 1;
      if (left > 0) this.apart.set(object, left);
      else this.apart.delete(object);
    };
  }

  /** Once for all the props that have just become ready. */
  settle(): Promise<void> {
    return (this.#settling ??= Promise.resolve().then(() => {
      this.#settling = undefined;
      this.show();
    }));
  }
}
