// Node's own modules, reached with no import for a bundler to trip over.

interface Modules {
  "node:fs/promises": typeof import("node:fs/promises");
  "node:url": typeof import("node:url");
  "node:worker_threads": typeof import("node:worker_threads");
}

/** `undefined` in a browser. */
export function node<Name extends keyof Modules>(name: Name): Modules[Name] | undefined {
  const host = globalThis as { process?: { getBuiltinModule?: (name: Name) => Modules[Name] } };
  return host.process?.getBuiltinModule?.(name);
}
