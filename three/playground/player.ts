// Draws a scene in the canvas, frame after frame.

import { Timer, WebGLRenderer } from "three";

import { messageOf } from "../src/errors.js";
import { Wobble } from "../src/index.js";
import { say } from "./dom.js";
import { type SceneTable, stagingOf } from "./format.js";
import { Hands } from "./hands.js";
import type { Library } from "./library.js";
import { Show } from "./show.js";
import { Stage } from "./stage.js";

/** Finer pixels than these cost more than they show. */
const MOST_PIXEL_RATIO = 2;
/** In seconds. A slow device plays slowly, and does not jump. */
const LONGEST_FRAME = 0.1;

interface Playing {
  wobble: Wobble;
  show: Show;
  stage: Stage;
  hands: Hands;
}

export class Player {
  playing?: Playing;
  isPaused = false;
  readonly #renderer: WebGLRenderer;
  readonly #timer = new Timer();
  #isStarting = false;

  /** `choose` hears of the object that the visitor touches. */
  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly wasm: string,
    private readonly library: Library,
    private readonly choose: (index: number) => void,
  ) {
    this.#renderer = new WebGLRenderer({ canvas, antialias: true });
    this.#renderer.setAnimationLoop(() => this.#frame());
    canvas.addEventListener("webglcontextlost", () =>
      say("The browser took the graphics away. If they do not come back, reload; the address holds your settings."),
    );
    canvas.addEventListener("webglcontextrestored", () => say());
  }

  /** Whether a scene differs from the one that is playing only in its effects. */
  isStaged(table: SceneTable): boolean {
    return this.playing !== undefined && stagingOf(table) === stagingOf(this.playing.show.table);
  }

  /** If it cannot be staged, the one that is playing goes on. Call `start` next. */
  async stage(table: SceneTable): Promise<void> {
    const wobble = await Wobble.load({ wasm: this.wasm });
    try {
      const show = await Show.open(wobble, table, this.library);
      const stage = new Stage(show);
      show.isLive = true;
      wobble.set(stage.world);
      Object.values({ ...this.playing })
        .reverse()
        .forEach((own) => own.dispose());
      wobble.connect(this.canvas, stage.camera);
      this.playing = { wobble, show, stage, hands: new Hands(this.canvas, stage, show, this.choose) };
      stage.setUp(this.#renderer);
      this.#isStarting = true;
    } catch (error) {
      wobble.dispose();
      throw error;
    }
  }

  /** It rejects with the first effect that cannot be had, and the rest play. */
  async start(): Promise<void> {
    if (!this.playing) return;
    const { show, stage } = this.playing;
    try {
      await show.start();
      if (this.#renderer.extensions.has("KHR_parallel_shader_compile"))
        await this.#renderer.compileAsync(stage.scene, stage.camera);
    } finally {
      this.#isStarting = false;
    }
  }

  #frame(): void {
    const seconds = Math.min(this.#timer.update().getDelta(), LONGEST_FRAME);
    if (!this.playing || this.#isStarting) return;
    const { show, stage } = this.playing;
    try {
      if (show.isOver) show.rewind();
      show.advance(this.isPaused ? 0 : seconds);
    } catch (error) {
      say(messageOf(error));
    }
    const [width, height] = [Math.max(this.canvas.clientWidth, 1), Math.max(this.canvas.clientHeight, 1)];
    const ratio = Math.min(
      devicePixelRatio,
      MOST_PIXEL_RATIO,
      this.#renderer.capabilities.maxTextureSize / 2 / Math.max(width, height),
    );
    const [across, down] = [Math.ceil(width * ratio), Math.ceil(height * ratio)];
    if (across !== this.canvas.width || down !== this.canvas.height) this.#renderer.setSize(across, down, false);
    stage.fit(width / height, true);
    this.#renderer.render(stage.scene, stage.camera);
  }
}
