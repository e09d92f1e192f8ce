// Things that props share for as long as any of them has a use for them.

export interface Disposable {
  dispose(): void;
}

/** One user's hold on a shared thing. Disposing of it lets go. */
export interface Lease<T> extends Disposable {
  readonly value: T;
  /** Whether nothing else holds it. */
  isSole(): boolean;
}

export class Shared<T extends Disposable> {
  readonly #entries = new Map<string, { value: T; users: number }>();

  lease(key: string, make: () => T): Lease<T> {
    const entry = this.#entries.get(key) ?? { value: make(), users: 0 };
    this.#entries.set(key, entry);
    entry.users++;
    let isHeld = true;
    const dispose = (): void => {
      if (isHeld && --entry.users === 0) {
        this.#entries.delete(key);
        entry.value.dispose();
      }
      isHeld = false;
    };
    return { value: entry.value, isSole: () => entry.users === 1, dispose };
  }
}
