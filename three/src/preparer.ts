// Has shapes prepared in a worker, one at a time.

import workerSource from "./generated/worker-source.js";
import { failure } from "./errors.js";
import { node } from "./node.js";
import type { PartData, Prepared } from "./runtime.js";

export interface Job {
  module: WebAssembly.Module;
  settings: unknown;
  matrix: Float32Array;
  parts: PartData[];
  /** What its masks name. */
  files: Record<string, unknown>;
}

export type Answer = { prepared: Prepared } | { problem: string; hasCrashed: boolean };

/** A worker's memory only grows, so one that has had nothing to do for this long is let go. In milliseconds. */
const IDLE = 5000;

interface Thread {
  send(job: Job): void;
  /** Whether it keeps Node from ending. */
  hold(isBusy: boolean): void;
  stop(): void;
}

export class Preparer {
  #thread?: Thread;
  #queue: Promise<unknown> = Promise.resolve();
  #hear?: (answer: Answer) => void;
  #idling?: ReturnType<typeof setTimeout>;

  constructor(private readonly module: WebAssembly.Module) {}

  /** `job` is asked for when its turn comes, and gives nothing if it is no longer wanted. */
  prepare(job: () => Omit<Job, "module"> | undefined): Promise<Prepared> {
    const result = this.#queue.then(() => this.#run(job()));
    this.#queue = result.catch(() => undefined);
    return result;
  }

  async #run(job: Omit<Job, "module"> | undefined): Promise<Prepared> {
    if (!job) throw failure("it was removed before it was ready");
    clearTimeout(this.#idling);
    const thread = (this.#thread ??= start((answer) => this.#hear?.(answer)));
    thread.hold(true);
    const answer = await new Promise<Answer>((resolve) => {
      this.#hear = resolve;
      thread.send({ ...job, module: this.module });
    });
    thread.hold(false);
    this.#idling = setTimeout(() => this.stop(), IDLE);
    (this.#idling as { unref?: () => void }).unref?.();
    if ("prepared" in answer) return answer.prepared;
    if (answer.hasCrashed) this.stop();
    throw failure(answer.hasCrashed ? `its shape could not be prepared: ${answer.problem}` : answer.problem);
  }

  stop(): void {
    clearTimeout(this.#idling);
    this.#thread?.stop();
    this.#thread = undefined;
    this.#hear?.({ problem: "it was removed before it was ready", hasCrashed: false });
  }
}

function start(hear: (answer: Answer) => void): Thread {
  const threads = typeof Worker === "undefined" ? node("node:worker_threads") : undefined;
  if (threads) {
    const worker = new threads.Worker(workerSource, { eval: true, execArgv: [] });
    worker.on("message", hear).on("error", (error) => hear({ problem: error.message, hasCrashed: true }));
    return {
      send: (job) => worker.postMessage(job),
      hold: (isBusy) => (isBusy ? worker.ref() : worker.unref()),
      stop: () => void worker.terminate(),
    };
  }
  const url = URL.createObjectURL(new Blob([workerSource], { type: "text/javascript" }));
  const worker = new Worker(url, { name: "Wobble" });
  const problem = "the worker did not start; allow `worker-src blob:` in the page's Content-Security-Policy";
  worker.onmessage = (event: MessageEvent<Answer>) => hear(event.data);
  worker.onerror = () => hear({ problem, hasCrashed: true });
  return {
    send: (job) => worker.postMessage(job),
    hold: () => undefined,
    stop: () => {
      worker.terminate();
      URL.revokeObjectURL(url);
    },
  };
}
