// What the worker runs. The build makes text of it, so that it starts from any origin.

import { initSync, prepare, Settings } from "./generated/wobble.js";
import { node } from "./node.js";
import type { Answer, Job } from "./preparer.js";
import type { Prepared } from "./runtime.js";

const port = (node("node:worker_threads")?.parentPort ?? globalThis) as unknown as MessagePort;

port.onmessage = ({ data: job }: MessageEvent<Job>): void => {
  const answer = (message: Answer): void => {
    port.postMessage(message);
  };
  try {
    initSync({ module: job.module });
    const settings = new Settings(job.settings);
    const prepared = prepare(settings, job.matrix, job.parts, job.files) as Prepared;
    settings.free();
    answer({ prepared });
  } catch (error) {
    answer({ problem: (error as Error).message, hasCrashed: error instanceof WebAssembly.RuntimeError });
  }
};
